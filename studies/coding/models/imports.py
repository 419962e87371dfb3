from typing import Self

from django.db import models
from django.urls import reverse

from processing.codings.choices import Choices
from studies.catalog.models import Binnable, BinQuerySet, Person, Recording, Visit
from studies.coding.models.codings import CodingRole
from studies.jobs.models import Job
from studies.labs.models import Lab, User
from studies.labs.roles import EDITORS


class CodingUploadQuerySet(models.QuerySet["CodingUpload"]):
    def visible_to(self, user: User) -> Self:
        """The file may hold names and birth dates, so it is for the lab that brought it."""
        return self.filter(lab__in=user.lab_ids(EDITORS), visit__in=Visit.objects.codable_by(user))


class CodingUpload(models.Model):
    """A coding file that waits to be imported. Only its intervals are kept after that."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="coding_uploads")
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")  # that was coded
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    person = models.CharField(max_length=10, choices=Person)
    role = models.CharField(max_length=12, choices=CodingRole)
    coder_name = models.CharField(max_length=120, blank=True)
    file = models.FileField(max_length=200)
    file_name = models.CharField(max_length=255)
    layout = models.CharField(max_length=64)  # the same for files of one format with the same columns
    choice_values = models.JSONField(default=dict)
    visit_clock = models.BooleanField(default=True)  # whether a plain table's times are on it, or on the video's
    problem = models.TextField(blank=True)  # why it was not imported unasked
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # that will try to

    objects = CodingUploadQuerySet.as_manager()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("preview", args=[self.pk])

    @property
    def choices(self) -> Choices:
        return Choices(**self.choice_values)


class SavedChoicesQuerySet(BinQuerySet["SavedChoices"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(lab__in=user.lab_ids(EDITORS))

    deletable_by = visible_to

    def named(self, name: str) -> "SavedChoices | None":
        return next((each for each in self.in_use() if each.name.casefold() == name.casefold()), None)


class SavedChoices(Binnable):
    """How a lab's files of one kind are read."""

    lab = models.ForeignKey(Lab, models.CASCADE, related_name="saved_choices")
    name = models.CharField(max_length=60)
    values = models.JSONField()

    objects = SavedChoicesQuerySet.as_manager()

    class Meta:
        ordering = ("name", "-pk")
        verbose_name_plural = "saved choices"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bin", args=[self.lab_id])

    @property
    def choices(self) -> Choices:
        return Choices(**self.values)

    @property
    def keeper(self) -> Lab:
        return self.lab

    @property
    def description(self) -> str:
        return f"The saved choices “{self}”"
