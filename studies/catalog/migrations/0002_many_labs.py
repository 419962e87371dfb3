import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        ("labs", "0002_many_labs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name="recording",
            old_name="set_aside_at",
            new_name="binned_at",
        ),
        migrations.AddField(
            model_name="dyad",
            name="withdrawn_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="recording",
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
            model_name="study",
            name="binned_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="study",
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
            model_name="study",
            name="former_labs",
            field=models.ManyToManyField(related_name="+", to="labs.lab"),
        ),
        migrations.AddField(
            model_name="visit",
            name="age_days",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="visit",
            name="binned_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="visit",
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
            model_name="visit",
            name="groups",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="consentrecord",
            name="level",
            field=models.CharField(
                choices=[
                    ("pending", "Pending: only your lab sees it, and it enters no run"),
                    ("analysis", "Analysis: it enters runs; other labs see numbers, never pictures"),
                    ("shared", "Shared: the study's other labs may also watch and code it"),
                    ("withdrawn", "Withdrawn: nobody sees it, and it is erased after 7 days"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="dyad",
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
            name="GroupingField",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("binned_at", models.DateTimeField(blank=True, null=True)),
                ("name", models.CharField(max_length=40)),
                ("levels", models.JSONField(default=list)),
                (
                    "binned_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grouping_fields", to="catalog.study"
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="LabInvitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("email", models.EmailField(max_length=254)),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "lab",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="labs.lab"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="catalog.study"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
