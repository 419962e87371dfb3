from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from processing.angles.table import Shot
from studies.catalog.models import Consent, Transfer
from studies.jobs.models import Job
from studies.labs.models import EDITORS, Lab, User


class CalibrationSetQuerySet(models.QuerySet["CalibrationSet"]):
    """A set belongs to no study, so only its own lab ever sees it."""

    def visible_to(self, user: User) -> Self:
        return self.filter(lab__in=Lab.objects.of(user)).exclude(consent=Consent.WITHDRAWN)

    def editable_by(self, user: User) -> Self:
        return self.visible_to(user).filter(lab__in=Lab.objects.of(user, EDITORS))


class CalibrationSet(models.Model):
    """Images of people whose head and gaze angles are known."""

    lab = models.ForeignKey(Lab, models.PROTECT, related_name="calibration_sets")
    name = models.CharField(max_length=200)
    consent = models.CharField(max_length=10, choices=Consent, default=Consent.PENDING)
    table = models.TextField(blank=True)  # that `angles` imports it from
    # From a browser, the files come joined end to end as one upload. This gives each one's path and size.
    listing = models.JSONField(default=list)
    bundle = models.FileField(max_length=200, blank=True)
    import_job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = CalibrationSetQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)
        constraints = (models.UniqueConstraint(fields=("table",), condition=~Q(table=""), name="one_set_a_table"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("calibration_set", args=[self.pk])

    @property
    def prefix(self) -> str:
        return f"calibration/{self.pk}"


class CalibrationSubject(models.Model):
    """One person's images and angles. They never change: a new import of other ones makes a new row."""

    calibration = models.ForeignKey(CalibrationSet, models.CASCADE, related_name="subjects")
    name = models.CharField(max_length=120)
    current = models.BooleanField(default=True)
    fingerprint = models.CharField(max_length=64)  # of `rows`
    rows = models.JSONField()  # each a Shot
    images = models.FileField(max_length=200)  # a zip whose members are named by checksum
    # What the networks found, which is stored once: the faces, and for each row why it has none.
    faces = models.FileField(max_length=200, blank=True)
    problems = models.JSONField(null=True)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.name

    @property
    def shots(self) -> list[Shot]:
        shots = [Shot(**row) for row in self.rows]
        for shot, problem in zip(shots, self.problems or (), strict=False):
            shot.problem = problem
        return shots


class CalibrationUpload(Transfer):
    calibration = models.ForeignKey(CalibrationSet, models.CASCADE, related_name="uploads")

    def __str__(self) -> str:
        return f"The upload of {self.calibration}"

    @property
    def prefix(self) -> str:
        return self.calibration.prefix

    @property
    def stored(self) -> bool:
        return self.calibration.import_job_id is not None
