from typing import Self

from django.db import models

from studies.analysis.models.calibration import CalibrationPerson, CalibrationSubject
from studies.analysis.models.runs import Run
from studies.analysis.models.tracks import Track
from studies.coding.models.codings import blind_to
from studies.jobs.models import Job
from studies.labs.models import User


class AngleEntryQuerySet(models.QuerySet["AngleEntry"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(subject__person__in=CalibrationPerson.objects.visible_to(user))

    def watchable_by(self, user: User) -> Self:
        return self.filter(subject__person__in=CalibrationPerson.objects.watchable_by(user))


class AngleEntry(models.Model):
    """One subject in a run of a calibration set, and what came of them. Lists follow the subject's `test` rows."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="angle_entries")
    subject = models.ForeignKey(CalibrationSubject, models.CASCADE, related_name="entries")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    left_out = models.TextField(blank=True)  # why
    estimates = models.JSONField(default=dict)  # by method, then by angle; null for a row with no face
    chosen = models.JSONField(default=dict)  # by criterion, then by angle: the AAM parameters, counted from 0
    starts = models.JSONField(default=dict)  # how many test fits the cascade started, missed, or led astray
    shapes = models.JSONField(null=True)  # as the AAM fitted them
    worst = models.JSONField(default=dict)  # by test row: a JPEG in base 64, if it is among the run's worst
    modes = models.TextField(blank=True)  # a JPEG in base 64
    model = models.FileField(max_length=200, blank=True)

    objects = AngleEntryQuerySet.as_manager()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return self.subject.name


class AngleTraceQuerySet(models.QuerySet["AngleTrace"]):
    def visible_to(self, user: User) -> Self:
        """It takes the right to watch the video, and to know whose model it comes from."""
        known = models.Q(entry=None) | models.Q(entry__in=AngleEntry.objects.visible_to(user))
        known &= ~blind_to(user, "track__recording__visit", "track__recording__person")
        return self.filter(known, track__in=Track.objects.visible_to(user), run__in=Run.objects.visible_to(user))


class AngleTrace(models.Model):
    """An angle model's estimates for every frame of a track."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="traces")
    run = models.ForeignKey(Run, models.CASCADE, related_name="traces")
    entry = models.ForeignKey(AngleEntry, models.CASCADE, null=True, related_name="traces")  # None: not calibrated
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    file = models.FileField(max_length=200, blank=True)
    ranges = models.JSONField(default=list)  # [angle, lowest, highest] that the model learnt from, for each column
    asked_at = models.DateTimeField(auto_now=True)

    objects = AngleTraceQuerySet.as_manager()

    class Meta:
        ordering = ("-asked_at",)

    def __str__(self) -> str:
        return f"{self.run.scope}, {self.run}, {self.entry or 'not calibrated'}"
