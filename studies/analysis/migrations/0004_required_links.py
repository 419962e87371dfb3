import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0003_calibration_people"),
    ]

    operations = [
        migrations.AlterField(
            model_name="calibrationsubject",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="subjects", to="analysis.calibrationperson"
            ),
        ),
    ]
