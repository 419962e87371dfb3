from django.db import migrations


def ask_for_frame_times(apps, schema_editor):
    """They come from the job that makes the playback copy, which keeps a copy that is there already."""
    recordings = apps.get_model("catalog", "Recording").objects
    recordings.filter(manifest_values__isnull=False).update(from_folder=True)
    recordings.exclude(offset_ms=0).update(offset_chosen=True)
    for recording in recordings.exclude(playback=""):
        recording.offset_chosen = True
        recording.playback_job = apps.get_model("jobs", "Job").objects.create(
            task="studies.catalog.tasks.make_playback",
            arguments={"recording_id": recording.pk},
            queue="playback",
            owner=f"recording:{recording.pk}",
        )
        recording.save(update_fields=["offset_chosen", "playback_job"])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_imports")]
    operations = [migrations.RunPython(ask_for_frame_times)]
