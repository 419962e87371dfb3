import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("coding", "0003_labs_of_codings"),
        ("labs", "0003_guards"),
    ]

    operations = [
        migrations.AlterField(
            model_name="assignment",
            name="lab",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="labs.lab"),
        ),
        migrations.AlterField(
            model_name="coding",
            name="lab",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="codings", to="labs.lab"),
        ),
    ]
