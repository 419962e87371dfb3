from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from django.db import models

from processing.tracking import track as track_file
from studies.catalog import files
from studies.catalog.models import Recording
from studies.jobs.models import Job
from studies.labs.models import User


class TrackQuerySet(models.QuerySet["Track"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(recording__in=Recording.objects.visible_to(user))


class Track(models.Model):
    """The face in every frame of a recording. It is made once for each set of tracker settings."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="tracks")
    settings = models.CharField(max_length=255)  # JSON, as text so that it can be compared
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    file = models.FileField(max_length=200, blank=True)
    frames = models.PositiveIntegerField(default=0)
    state_counts = models.JSONField(default=dict)  # frames that are usable, turned, covered and absent
    camera_faults = models.JSONField(null=True)  # None if the set-up was not checked
    portrait = models.TextField(blank=True)  # of whom it follows: a small JPEG in base 64
    candidates = models.JSONField(default=list)  # the faces to choose from, if the tracker would not guess

    objects = TrackQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("recording", "settings"), name="one_track_for_settings"),)

    def __str__(self) -> str:
        return f"The track of {self.recording}"

    @property
    def usable_share(self) -> float:
        return self.state_counts.get("usable", 0) / max(self.frames, 1)

    @property
    def problem(self) -> str:
        """Why it cannot enter a run, if it cannot."""
        if not self.file:
            return (self.job.error if self.job else "") or "its tracking was cancelled"
        if self.usable_share:
            return ""
        if self.state_counts["absent"] == self.frames:
            return (
                "no face was found in it. Check that it is the right video, or point out the face on the visit's page"
            )
        return "the eyes cannot be seen in any frame. The camera needs to face the person"

    def usable_ms(self) -> float:
        with self.opened() as track:
            return self.usable_share * track.end_ms

    def usable_at(self, time_ms: int) -> bool:
        if not self.file:
            return False
        with self.opened() as track:
            return time_ms < track.end_ms and bool(track.usable[track.times_ms.searchsorted(time_ms, "right") - 1])

    @contextmanager
    def opened(self) -> Iterator[track_file.Track]:
        with files.opened(self.file) as file, track_file.Track(file) as track:
            yield track
