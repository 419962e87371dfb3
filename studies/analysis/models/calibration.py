from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from processing.angles.table import Shot
from studies.catalog.models import ANALYSABLE, Binnable, BinQuerySet, Consent, ConsentEntry, Study, Transfer
from studies.catalog.models.consent import Participant, ParticipantQuerySet
from studies.jobs.models import Job
from studies.labs.models import Lab, User
from studies.labs.roles import EDITORS


class CalibrationSetQuerySet(BinQuerySet["CalibrationSet"]):
    def visible_to(self, user: User) -> Self:
        """Its own lab, and the labs of the study that it is offered to."""
        joined = Study.labs.through.objects.filter(study=OuterRef("study"), lab=OuterRef("lab"))
        offered = Q(Exists(joined), binned_at=None, study__in=Study.objects.joined_by(user))
        return self.filter(Q(lab__in=user.lab_ids()) | offered)

    def editable_by(self, user: User) -> Self:
        return self.in_use().deletable_by(user)

    def deletable_by(self, user: User) -> Self:
        return self.filter(lab__in=user.lab_ids(EDITORS))


class CalibrationSet(Binnable):
    """Images of people whose head and gaze angles are known."""

    lab = models.ForeignKey(Lab, models.PROTECT, related_name="calibration_sets")
    name = models.CharField(max_length=200)
    study = models.ForeignKey(Study, models.PROTECT, null=True, blank=True, related_name="calibration_sets")
    consent = models.CharField(max_length=10, choices=Consent, default=Consent.PENDING)  # that its people start with
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    table = models.TextField(blank=True)  # that `angles` imports it from
    # From a browser, the files come joined end to end as one upload. This gives each one's path and size.
    # Both are cleared after the import, because they mix everyone's pictures.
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

    @property
    def keeper(self) -> Lab:
        return self.lab

    @property
    def description(self) -> str:
        return f"The calibration set “{self}”"


class CalibrationPersonQuerySet(ParticipantQuerySet["CalibrationPerson"]):
    def of_labs(self, lab_ids: list[int]) -> Self:
        return self.filter(calibration__lab__in=lab_ids)

    def visible_to(self, user: User, levels: tuple[Consent, ...] = ANALYSABLE) -> Self:
        released = Q(consent__in=levels, calibration__in=CalibrationSet.objects.visible_to(user))
        return self.present().filter(Q(calibration__lab__in=user.lab_ids()) | released)

    def watchable_by(self, user: User) -> Self:
        """Their photographs, and faces drawn by a model of them."""
        return self.visible_to(user, (Consent.SHARED,))


class CalibrationPerson(Participant):
    calibration = models.ForeignKey(CalibrationSet, models.CASCADE, related_name="people")
    name = models.CharField(max_length=120)
    folded = models.CharField(max_length=360)  # the name as it is compared

    objects = CalibrationPersonQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("calibration", "folded"), name="unique_person_in_set"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("participant", args=["person", self.pk])

    @property
    def lab(self) -> Lab:
        return self.calibration.lab

    @property
    def lab_id(self) -> int:
        return self.calibration.lab_id

    @property
    def key(self) -> str:
        return f"set {self.calibration_id}:{self.name.casefold()}"

    @property
    def prefix(self) -> str:
        return f"{self.calibration.prefix}/{self.pk}"


class CalibrationConsentRecord(ConsentEntry):
    person = models.ForeignKey(CalibrationPerson, models.CASCADE, related_name="consent_history")

    def __str__(self) -> str:
        return f"{self.person}: {self.level}"


class CalibrationSubject(models.Model):
    """One person's images and angles. They never change: a new import of other ones makes a new row."""

    calibration = models.ForeignKey(CalibrationSet, models.CASCADE, related_name="subjects")
    person = models.ForeignKey(CalibrationPerson, models.CASCADE, related_name="subjects")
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
