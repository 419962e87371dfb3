"""Ask for a recording's track, which is made only if it is not stored already."""

import json

from django.db import transaction

from processing.tracking.track import TRACKER_VERSION
from studies.analysis.models import Track
from studies.catalog.models import Recording
from studies.catalog.recordings import request_playback
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue

TRACKING = "Tracking faces"


def track_settings(recording: Recording) -> str:
    settings = {"tracker": TRACKER_VERSION, "region": recording.region, "pointer": recording.pointer}
    return json.dumps(settings, sort_keys=True)


def current_track(recording: Recording) -> Track | None:
    """Makes no query if the recording's tracks were prefetched."""
    settings = track_settings(recording)
    return next((track for track in recording.tracks.all() if track.settings == settings), None)


@transaction.atomic
def request_track(recording: Recording, owner: str) -> Track:
    track, _ = Track.objects.select_for_update().get_or_create(recording=recording, settings=track_settings(recording))
    ensure_job(track, owner)
    return track


def ensure_job(track: Track, owner: str) -> None:
    """A track that failed is tried again, unless it is waiting for someone to choose a face."""
    if not (track.file or track.candidates or (track.job and track.job.active)):
        task, share = "studies.analysis.tasks.tracking.track", track.recording.keeper.share
        track.job = enqueue(task, owner=owner, share=share, label=TRACKING, track_id=track.pk)
        track.save(update_fields=["job"])


@transaction.atomic
def track_anew(recording: Recording) -> None:
    """Ask for the track that the recording's settings now call for, and stop any that they called for before."""
    wanted = request_track(recording, recording.owner)
    outdated = recording.tracks.exclude(pk=wanted.pk).filter(entries=None).values("job")
    Job.objects.active().filter(pk__in=outdated).end(Job.Status.CANCELLED)
    request_playback(recording)


def best_camera(tracks: list[Track]) -> Track:
    """Of several that show one person, the one that sees the eyes for longest."""
    return max(tracks, key=Track.usable_ms) if len(tracks) > 1 else tracks[0]
