from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from processing.gaze.settings import Settings
from processing.tracking import track as track_file
from studies.catalog.files import local_copy
from studies.catalog.models import Consent, Dyad, Person, Recording, Study, Visit
from studies.coding.models import CodingVersion
from studies.jobs.models import Job
from studies.labs.models import Lab, User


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

    def usable_at(self, time_ms: int) -> bool:
        if not self.file:
            return False
        with self.opened() as track:
            return time_ms < track.end_ms and bool(track.usable[track.times_ms.searchsorted(time_ms, "right") - 1])

    @contextmanager
    def opened(self) -> Iterator[track_file.Track]:
        with local_copy(self.file) as path, track_file.Track(path) as track:
            yield track


class CalibrationSet(models.Model):
    """Images of people whose head and gaze angles are known."""

    lab = models.ForeignKey(Lab, models.PROTECT, related_name="calibration_sets")
    name = models.CharField(max_length=200)
    consent = models.CharField(max_length=10, choices=Consent, default=Consent.PENDING)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class RunQuerySet(models.QuerySet["Run"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(study__in=Study.objects.visible_to(user))

    def editable_by(self, user: User) -> Self:
        return self.filter(study__in=Study.objects.editable_by(user))

    def active(self) -> Self:
        return self.filter(job__status__in=Job.ACTIVE)


class Run(models.Model):
    """An analysis. Its settings, meanings and entries are frozen when it starts."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="runs")
    number = models.PositiveIntegerField()
    setting_values = models.JSONField()
    meanings = models.JSONField()
    versions = models.JSONField()  # of gazeweb and the libraries that decide the numbers
    repeats = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # The job whose end is the run's end. Each step that lays out more work points this at the next.
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ("-number",)
        constraints = (models.UniqueConstraint(fields=("study", "number"), name="unique_run_number"),)

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def settings(self) -> Settings:
        return Settings(**self.setting_values)

    @property
    def owner(self) -> str:
        return run_owner(self.study_id, self.number)

    @property
    def error(self) -> str:
        return self.job.error


def run_owner(study_id: int, number: int) -> str:
    return f"run:{study_id}:{number}"


class EntryQuerySet(models.QuerySet["Entry"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.visible_to(user))

    def taking_part(self) -> Self:
        return self.filter(left_out="")


class Entry(models.Model):
    """One recording in a run: the inputs as they stood, and what came of them."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="entries")
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="entries")
    person = models.CharField(max_length=10, choices=Person)
    track = models.ForeignKey(Track, models.RESTRICT, null=True, related_name="entries")
    human = models.ForeignKey(CodingVersion, models.RESTRICT, null=True, related_name="+")
    offset_ms = models.IntegerField(default=0)
    neutral_ms = models.IntegerField(null=True)

    fold = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    left_out = models.TextField(blank=True)  # why
    note = models.TextField(blank=True)
    automatic = models.ForeignKey(CodingVersion, models.RESTRICT, null=True, related_name="+")
    tables = models.JSONField(default=list)  # [subspace, m, confusion table], with the run's own model first

    objects = EntryQuerySet.as_manager()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{reverse('visit', args=[self.visit_id])}?entry={self.pk}"

    @property
    def title(self) -> str:
        return f"{self.visit.dyad.lab}, {self.visit}, {self.person}"


class Model(models.Model):
    """What a run fitted on all its coded dyads, for one person of the pair."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="models")
    person = models.CharField(max_length=10, choices=Person)
    dyads = models.ManyToManyField(Dyad, related_name="fitted_models")
    file = models.FileField(max_length=200)

    def __str__(self) -> str:
        return f"The {self.person} model of {self.run}"


class Report(models.Model):
    """A document that was written about a study, or about one of its runs."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="reports")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="reports")
    dyads = models.ManyToManyField(Dyad, related_name="reports")
    file = models.FileField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.CheckConstraint(condition=~Q(file=""), name="report_has_file"),)

    def __str__(self) -> str:
        return f"A report on {self.run or self.study}"
