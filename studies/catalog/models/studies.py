from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from studies.catalog.models.binning import Binnable, BinQuerySet
from studies.labs.models import Lab, Link, User
from studies.labs.roles import ADMINS, EDITORS, READERS


class StudyQuerySet(BinQuerySet["Study"]):
    def joined_by(self, user: User, roles: Collection[str] = READERS) -> Self:
        joined = Study.labs.through.objects.filter(lab__in=user.lab_ids(roles))
        return self.in_use().filter(pk__in=joined.values("study"))

    def visible_to(self, user: User) -> Self:
        return self.joined_by(user) | self.filter(owner__in=user.lab_ids())

    def editable_by(self, user: User) -> Self:
        """To add visits and start runs."""
        return self.joined_by(user, EDITORS)

    def designed_by(self, user: User) -> Self:
        """To change its codes and groups."""
        return self.in_use().filter(owner__in=user.lab_ids(EDITORS))

    def led_by(self, user: User) -> Self:
        """To invite and remove labs."""
        return self.in_use().deletable_by(user)

    def deletable_by(self, user: User) -> Self:
        return self.filter(owner__in=user.lab_ids(ADMINS))


class Study(Binnable):
    name = models.CharField(max_length=200)
    owner = models.ForeignKey(Lab, models.PROTECT, related_name="owned_studies")
    labs = models.ManyToManyField(Lab, related_name="studies")  # the owner too
    former_labs = models.ManyToManyField(Lab, related_name="+")  # which only an invitation brings back
    synthetic = models.BooleanField(default=False)
    folder = models.TextField(blank=True)  # that `analyze` imports it from
    created_at = models.DateTimeField(auto_now_add=True)

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)
        constraints = (models.UniqueConstraint(fields=("folder",), condition=~Q(folder=""), name="one_study_a_folder"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def found(cls, name: str, owner: Lab, *, synthetic: bool = False, folder: str = "") -> "Study":
        study = cls.objects.create(name=name, owner=owner, synthetic=synthetic, folder=folder)
        study.labs.add(owner)
        return study

    @property
    def keeper(self) -> Lab:
        return self.owner

    @property
    def prefix(self) -> str:
        return f"studies/{self.pk}"

    @property
    def description(self) -> str:
        return f"The study “{self}”"


class LabInvitation(Link):
    """`lab` is the study's owner. Whoever accepts says which lab they bring."""

    VIEW = "join_study"

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")

    def __str__(self) -> str:
        return f"The invitation of {self.email} to {self.study}"

    @property
    def offer(self) -> str:
        return f"bring a lab into the study “{self.study}”"


class GroupingFieldQuerySet(BinQuerySet["GroupingField"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(study__in=Study.objects.visible_to(user))

    def deletable_by(self, user: User) -> Self:
        return self.filter(study__in=Study.objects.designed_by(user))


class GroupingField(Binnable):
    """Something by which a study tells its visits apart, such as condition. It has fixed levels, and no free text."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="grouping_fields")
    name = models.CharField(max_length=40)
    levels = models.JSONField(default=list)

    objects = GroupingFieldQuerySet.as_manager()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study_groups", args=[self.study_id])

    @property
    def key(self) -> str:
        """In `Visit.groups`."""
        return str(self.pk)

    @property
    def keeper(self) -> Lab:
        return self.study.owner

    @property
    def description(self) -> str:
        return f"The grouping field “{self}” of {self.study}"
