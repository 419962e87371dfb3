from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_frame_times"),
    ]

    operations = [
        migrations.AddField(
            model_name="recording",
            name="face",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
