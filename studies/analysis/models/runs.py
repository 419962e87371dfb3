from functools import cached_property
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from processing.angles.settings import AngleSettings
from processing.gaze.settings import Settings
from studies.analysis.models.calibration import CalibrationSet, CalibrationSubject
from studies.analysis.models.tracks import Track
from studies.catalog.models import ANALYSABLE, Binnable, BinQuerySet, Dyad, Person, Study, Visit
from studies.coding.models import CodingVersion
from studies.coding.models.codings import blind_to
from studies.jobs.models import Job
from studies.labs.models import Lab, User

if TYPE_CHECKING:
    from processing.gaze.portable import Portable


class RunQuerySet(BinQuerySet["Run"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(
            Q(study__in=Study.objects.visible_to(user)) | Q(calibration__in=CalibrationSet.objects.visible_to(user))
        )

    def editable_by(self, user: User) -> Self:
        return self.filter(
            Q(study__in=Study.objects.editable_by(user)) | Q(calibration__in=CalibrationSet.objects.editable_by(user))
        )

    def deletable_by(self, user: User) -> Self:
        sets = CalibrationSet.objects.editable_by(user)
        ended = self.exclude(job__status__in=Job.ACTIVE)
        return ended.filter(Q(study__in=Study.objects.designed_by(user)) | Q(calibration__in=sets))

    def active(self) -> Self:
        return self.filter(job__status__in=Job.ACTIVE)

    def outdated(self) -> Self:
        """Those in which someone took part whose consent no longer allows it, or who has been erased."""
        dyads = Entry.objects.lapsed().filter(run=OuterRef("pk"))
        people = CalibrationSubject.objects.filter(entries__run=OuterRef("pk")).exclude(person__consent__in=ANALYSABLE)
        return self.filter(Q(pooled__isnull=False) | Exists(dyads) | Exists(people))

    def for_list(self) -> Self:
        is_outdated = Exists(Run.objects.outdated().filter(pk=OuterRef("pk")))
        return self.select_related("job").defer("pooled", "figures").annotate(outdated=is_outdated)


class Run(Binnable):
    """An analysis of a study or of a calibration set. Its settings, meanings and entries are frozen when it starts."""

    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="runs")
    calibration = models.ForeignKey(CalibrationSet, models.PROTECT, null=True, related_name="runs")
    number = models.PositiveIntegerField()
    setting_values = models.JSONField()
    meanings = models.JSONField(default=dict)
    versions = models.JSONField()  # of gazeweb and the libraries that decide the numbers
    repeats = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    learns = models.BooleanField(default=True)  # If not, it gathers what the model that it `applies` has coded.
    applies = models.ForeignKey("Model", models.SET_NULL, null=True, related_name="uses")
    # The job whose end is the run's end. Each step that lays out more work points this at the next.
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    pooled = models.JSONField(null=True)  # Its figures are kept here before an erasure takes rows that they come from.
    told = models.BooleanField(default=False)  # that it has ended, by mail to whoever started it
    figures = models.JSONField(null=True)  # the same, kept to save time

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(fields=("study", "number"), name="unique_run_number"),
            models.UniqueConstraint(fields=("calibration", "number"), name="unique_angle_run_number"),
            models.CheckConstraint(condition=Q(study=None) ^ Q(calibration=None), name="run_has_one_scope"),
        )

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def settings(self) -> Settings:
        return Settings(**self.setting_values)

    @property
    def angle_settings(self) -> AngleSettings:
        return AngleSettings(**self.setting_values)

    @property
    def scope(self) -> Study | CalibrationSet:
        scope = self.study or self.calibration
        assert scope
        return scope

    @cached_property
    def outdated(self) -> bool:
        return Run.objects.outdated().filter(pk=self.pk).exists()

    @property
    def keeper(self) -> Lab:
        return self.scope.keeper

    @property
    def description(self) -> str:
        return f"{self} of {self.scope}"

    @property
    def owner(self) -> str:
        return self.job.owner

    @property
    def prefix(self) -> str:
        return f"runs/{self.pk}"

    @property
    def error(self) -> str:
        return self.job.error


class EntryQuerySet(models.QuerySet["Entry"]):
    def visible_to(self, user: User) -> Self:
        seen = self.filter(visit__in=Visit.objects.visible_to(user), visit__study__in=Study.objects.visible_to(user))
        return seen.filter(~blind_to(user, "visit", "person"))

    def taking_part(self) -> Self:
        return self.filter(left_out="")

    def coded(self) -> Self:
        return self.exclude(automatic=None)

    def scored(self) -> Self:
        return self.coded().exclude(tables=[])

    def error_counts(self) -> list[list[list[int]]]:
        return list(filter(None, self.values_list("error_counts", flat=True)))

    def lapsed(self) -> Self:
        """Those that took part under a consent that no longer holds."""
        return self.taking_part().exclude(visit__dyad__consent__in=ANALYSABLE)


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
    trials = models.JSONField(default=list)  # [kind, size, confusion table]
    cautions = models.JSONField(default=list)  # why the automatic coding is more likely to be wrong than others
    grades = models.FileField(max_length=200, blank=True)  # how sure the model was of each frame
    error_counts = models.JSONField(null=True)  # by grade, if it was scored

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


class ModelQuerySet(models.QuerySet["Model"]):
    def usable(self) -> Self:
        """Those that may code a video: everyone whom they learnt from still consents to that."""
        lapsed = Dyad.objects.filter(fitted_models=OuterRef("pk")).exclude(consent__in=ANALYSABLE)
        ended = Q(run=None) | Q(run__job__status=Job.Status.DONE, run__binned_at=None)
        return self.filter(ended, ~Exists(lapsed), study__isnull=False)

    def visible_to(self, user: User) -> Self:
        return self.usable().filter(study__in=Study.objects.visible_to(user))

    def managed_by(self, user: User) -> Self:
        return self.usable().filter(study__in=Study.objects.designed_by(user))


class Model(models.Model):
    """What a run fitted on all whom it learnt from: the infants, the parents, or a calibration set's subjects."""

    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="models")  # None if it was imported
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="models")  # whose videos it can code
    name = models.CharField(max_length=120, blank=True)  # of the file that was imported
    chosen_at = models.DateTimeField(null=True)  # to code new uploads
    person = models.CharField(max_length=10, choices=Person, blank=True)
    dyads = models.ManyToManyField(Dyad, related_name="fitted_models")
    file = models.FileField(max_length=200)

    objects = ModelQuerySet.as_manager()

    def __str__(self) -> str:
        return f"The {self.person or 'angle'} model of {self.run or self.name}"

    def portable(self) -> "Portable":
        from processing.gaze.portable import Portable  # It loads scikit-learn, which most processes never need.

        with self.file.open("rb") as file:
            return Portable.read(file.read())

    def error_counts(self) -> list[list[list[int]]]:
        if self.run:
            return self.run.entries.filter(person=self.person).error_counts()
        return list(filter(None, [self.portable().error_counts]))
