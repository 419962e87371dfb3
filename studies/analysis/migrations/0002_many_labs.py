import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0001_initial"),
        ("catalog", "0002_many_labs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="calibrationset",
            name="added_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="calibrationset",
            name="binned_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="calibrationset",
            name="binned_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="calibrationset",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="calibration_sets",
                to="catalog.study",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="binned_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="binned_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="pooled",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="calibrationset",
            name="consent",
            field=models.CharField(
                choices=[
                    ("pending", "Pending: only your lab sees it, and it enters no run"),
                    ("analysis", "Analysis: it enters runs; other labs see numbers, never pictures"),
                    ("shared", "Shared: the study's other labs may also watch and code it"),
                    ("withdrawn", "Withdrawn: nobody sees it, and it is erased after 7 days"),
                ],
                default="pending",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="CalibrationPerson",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "consent",
                    models.CharField(
                        choices=[
                            ("pending", "Pending: only your lab sees it, and it enters no run"),
                            ("analysis", "Analysis: it enters runs; other labs see numbers, never pictures"),
                            ("shared", "Shared: the study's other labs may also watch and code it"),
                            ("withdrawn", "Withdrawn: nobody sees it, and it is erased after 7 days"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=120)),
                ("folded", models.CharField(max_length=360)),
                (
                    "calibration",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="people", to="analysis.calibrationset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CalibrationConsentRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "level",
                    models.CharField(
                        choices=[
                            ("pending", "Pending: only your lab sees it, and it enters no run"),
                            ("analysis", "Analysis: it enters runs; other labs see numbers, never pictures"),
                            ("shared", "Shared: the study's other labs may also watch and code it"),
                            ("withdrawn", "Withdrawn: nobody sees it, and it is erased after 7 days"),
                        ],
                        max_length=10,
                    ),
                ),
                ("from_manifest", models.BooleanField(default=False)),
                ("recorded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "recorded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consent_history",
                        to="analysis.calibrationperson",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="calibrationsubject",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="subjects",
                to="analysis.calibrationperson",
            ),
        ),
        migrations.AddConstraint(
            model_name="calibrationperson",
            constraint=models.UniqueConstraint(fields=("calibration", "folded"), name="unique_person_in_set"),
        ),
    ]
