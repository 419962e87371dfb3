from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0004_required_links"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="error_counts",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="grades",
            field=models.FileField(blank=True, max_length=200, upload_to=""),
        ),
    ]
