import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="lab",
            name="requires_two_factor",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="session_round",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("email", models.EmailField(max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("researcher", "Researcher"),
                            ("coder", "Coder"),
                            ("viewer", "Viewer"),
                        ],
                        max_length=12,
                    ),
                ),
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("name", models.CharField(max_length=60)),
                ("may_change", models.BooleanField(default=False)),
                ("used_on", models.DateField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("sign_in", "Signed in"),
                            ("failed_sign_in", "Failed to sign in"),
                            ("security", "Security changed"),
                            ("invitation", "Invitation"),
                            ("role", "Role changed"),
                            ("partner", "Study's labs changed"),
                            ("watch", "Watched"),
                            ("download", "Downloaded"),
                            ("upload", "Uploaded"),
                            ("consent", "Consent changed"),
                            ("coding", "Coding changed"),
                            ("assignment", "Assigned"),
                            ("delete", "Deleted"),
                            ("restore", "Restored"),
                            ("purge", "Deleted for good"),
                            ("erase", "Erased"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.TextField(blank=True)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("labs", models.TextField(blank=True)),
                ("origin", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("subject_key", models.CharField(blank=True, max_length=400)),
                ("detail", models.TextField(blank=True)),
                (
                    "lab",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="events", to="labs.lab"
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
                "indexes": [
                    models.Index(fields=["lab", "-id"], name="events_of_lab"),
                    models.Index(fields=["lab", "action", "-id"], name="events_of_action"),
                    models.Index(fields=["lab", "subject_key", "-id"], name="events_of_subject"),
                    models.Index(fields=["lab", "email", "-id"], name="events_of_person"),
                ],
            },
        ),
    ]
