"""Take in a video."""

from django.db import transaction

from studies.catalog.files import checksum, local_copy
from studies.catalog.models import Recording, Visit
from studies.jobs.models import Queue
from studies.jobs.queueing import enqueue
from studies.labs.models import Action, User

MAX_VIDEO_BYTES = 50 * 10**9
TOO_LARGE = f"it is larger than the limit of {MAX_VIDEO_BYTES // 10**9} GB"


@transaction.atomic
def add_recording(
    visit: Visit, person: str, stored: str, file_name: str, sha256: str = "", by: User | None = None
) -> Recording:
    recording = visit.recordings.create(person=person, video=stored, file_name=file_name[-255:], sha256=sha256)
    recording.record(Action.UPLOAD, by)
    request_playback(recording)
    return recording


def request_playback(recording: Recording) -> None:
    if not recording.playback and not (recording.playback_job and recording.playback_job.active):
        recording.playback_job = enqueue(
            "studies.catalog.tasks.make_playback",
            owner=recording.owner,
            queue=Queue.PLAYBACK,
            recording_id=recording.pk,
        )
        recording.save(update_fields=["playback_job"])


def ensure_checksum(recording: Recording) -> None:
    if not recording.sha256:
        with local_copy(recording.video) as path:
            recording.sha256 = checksum(path)
        recording.save(update_fields=["sha256"])
