import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_withdrawal_times"),
    ]

    operations = [
        migrations.AddField(
            model_name="recording",
            name="camera",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="recording",
            name="fingerprint",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="recording",
            name="frame_times",
            field=models.FileField(blank=True, max_length=200, upload_to=""),
        ),
        migrations.AddField(
            model_name="recording",
            name="from_folder",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="recording",
            name="note",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="recording",
            name="offset_chosen",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="recording",
            name="sound_confidence",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="recording",
            name="sound_offset_ms",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="recording",
            name="sound_with",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="catalog.recording"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="manifest_values",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="upload",
            name="recording",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.recording"
            ),
        ),
    ]
