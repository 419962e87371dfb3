import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import studies.coding.models.schemes


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_coding_room"),
        ("coding", "0005_imports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="coverage",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="edited_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="independent",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="kappa",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="sources",
            field=models.ManyToManyField(related_name="+", to="coding.codingversion"),
        ),
        migrations.AddField(
            model_name="assignment",
            name="start",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="assignment",
            name="stretches",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="task",
            field=models.CharField(
                choices=[
                    ("code", "Code"),
                    ("qualify", "Code, to qualify"),
                    ("review", "Review the model's coding"),
                    ("consensus", "Adjudicate"),
                    ("revise", "Revise"),
                    ("episodes", "Mark the episodes"),
                ],
                default="code",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="coding",
            name="is_reference",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="codingversion",
            name="assisted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="codingversion",
            name="independent",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="scheme",
            name="episodes",
            field=models.JSONField(default=studies.coding.models.schemes.still_face),
        ),
        migrations.AddField(
            model_name="scheme",
            name="instructions",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="scheme",
            name="pass_kappa",
            field=models.FloatField(default=0.75),
        ),
        migrations.AddField(
            model_name="scheme",
            name="styles",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="created_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="person",
            field=models.CharField(blank=True, choices=[("infant", "Infant"), ("parent", "Parent")], max_length=10),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="role",
            field=models.CharField(
                blank=True,
                choices=[
                    ("primary", "Primary"),
                    ("reliability", "Reliability"),
                    ("consensus", "Consensus"),
                    ("automatic", "Automatic"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Remark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("person", models.CharField(choices=[("infant", "Infant"), ("parent", "Parent")], max_length=10)),
                ("at_ms", models.PositiveIntegerField()),
                ("text", models.CharField(max_length=2000)),
                ("written_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "visit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="remarks", to="catalog.visit"
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("terms", models.CharField(max_length=64)),
                ("counts", models.JSONField()),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="coding.codingversion"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="coding.codingversion"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("first", "second", "terms"), name="each_comparison_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.UUIDField()),
                ("apart", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField()),
                ("patches", models.JSONField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="edits", to="coding.assignment"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("assignment", "token"), name="each_edit_once")],
            },
        ),
    ]
