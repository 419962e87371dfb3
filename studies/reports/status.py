"""Where a recording stands, in a few words."""

from dataclasses import dataclass

from processing.wording import percent
from studies.analysis.models import Track
from studies.analysis.tracks import current_track
from studies.catalog.models import Recording
from studies.jobs.models import Job


@dataclass(frozen=True)
class Status:
    recording: Recording
    track: Track | None
    kind: str  # idle, busy, good, warn or bad
    text: str

    @classmethod
    def of(cls, recording: Recording) -> "Status":
        track = current_track(recording)
        return cls(recording, track, *describe(track))


def describe(track: Track | None) -> tuple[str, str]:
    if track is None or track.job is None or track.job.status == Job.Status.CANCELLED:
        return "idle", "Not tracked yet"
    if track.job.status == Job.Status.QUEUED:
        return "busy", "Waiting its turn"
    if track.job.status == Job.Status.RUNNING:
        return "busy", f"Tracking, {track.job.progress:.0%}"
    if not track.file:
        return ("warn", "Choose whom to follow") if track.candidates else ("bad", "Cannot be tracked")
    if track.problem:
        return "bad", "No usable frames"
    usable = f"{percent(track.usable_share)} usable"
    if track.camera_faults:
        return "warn", f"{usable}, check the camera"
    return "good", usable
