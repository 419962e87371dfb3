"""Take in a video."""

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from studies.catalog.files import fingerprint, opened
from studies.catalog.models import Person, Recording, Visit
from studies.jobs.models import Queue
from studies.jobs.queueing import enqueue
from studies.labs.models import Action, User

MAX_VIDEO_BYTES = 50 * 10**9
TOO_LARGE = f"it is larger than the limit of {MAX_VIDEO_BYTES // 10**9} GB"
HALVES = {"left": "0,0,0.5,1", "right": "0.5,0,0.5,1", "top": "0,0,1,0.5", "bottom": "0,0.5,1,0.5"}
OTHER_HALF = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}


@transaction.atomic
def add_recording(
    visit: Visit, person: str, stored: str, file_name: str, sha256: str = "", by: User | None = None
) -> Recording:
    recording = Recording(visit=visit, person=person, video=stored, file_name=file_name[-255:], sha256=sha256)
    recording.fingerprint = fingerprint(recording.video)
    recording.save()
    recording.record(Action.UPLOAD, by)
    request_playback(recording)
    return recording


def show_too(recording: Recording, person: str) -> Recording:
    """The recording of another person in the same video. The two share their files and their offset."""
    if twin := recording.twins().filter(person=person).first():
        return twin
    twin = Recording.objects.get(pk=recording.pk)
    twin.pk, twin._state.adding = None, True
    twin.person, twin.region, twin.pointer, twin.neutral_ms, twin.manifest_values = person, "", None, None, None
    twin.binned_at = twin.binned_by = twin.face = None
    twin.save()
    return twin


@transaction.atomic
def split_screen(recording: Recording, infant_half: str, by: User) -> list[Recording]:
    both = [show_too(recording, person) for person in (Person.INFANT, Person.PARENT)]
    for each, half in zip(both, (infant_half, OTHER_HALF[infant_half]), strict=True):
        each.restore(by)
        if each.region != HALVES[half]:
            each.region, each.pointer, each.neutral_ms = HALVES[half], None, None
            each.save(update_fields=["region", "pointer", "neutral_ms"])
    return both


def request_playback(recording: Recording) -> None:
    if not recording.frame_times and not (recording.playback_job and recording.playback_job.active):
        task = "studies.catalog.tasks.make_playback"
        recording.playback_job = enqueue(
            task, owner=recording.owner, share=recording.keeper.share, queue=Queue.PLAYBACK, recording_id=recording.pk
        )
        recording.twins().update(playback_job=recording.playback_job)


def frame_edges(recording: Recording) -> NDArray[np.int64] | None:
    """Frame n lasts from `edges[n]` to `edges[n + 1]` on the video's clock. They come with the playback copy."""
    if not recording.frame_times:
        return None
    with opened(recording.frame_times) as file, np.load(file, allow_pickle=False) as arrays:
        return arrays["edges_ms"]
