from collections.abc import Collection, Iterable
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.urls import reverse

from processing.names import closest, tidy
from studies.catalog.models.binning import Binnable, BinQuerySet
from studies.catalog.models.consent import ANALYSABLE, Consent, Dyad
from studies.catalog.models.studies import GroupingField, Study
from studies.labs import audit
from studies.labs.models import Action, Lab, User
from studies.labs.roles import EDITORS, READERS


class Person(models.TextChoices):
    INFANT = "infant"
    PARENT = "parent"


def still_offered() -> Q:
    """Neither the visit nor its study is deleted, and its lab has not left the study."""
    joined = Study.labs.through.objects.filter(study=OuterRef("study"), lab=OuterRef("dyad__lab"))
    return Q(Exists(joined), binned_at=None, study__binned_at=None)


class VisitQuerySet(BinQuerySet["Visit"]):
    """The rules of consent. Whatever belongs to a visit is reached through one of these."""

    def present(self) -> Self:
        return self.exclude(dyad__consent=Consent.WITHDRAWN)

    def owned_by(self, user: User, roles: Collection[str] = READERS) -> Self:
        """A lab keeps its own families' visits, whatever becomes of the study."""
        return self.present().filter(dyad__lab__in=user.lab_ids(roles))

    def visible_to(self, user: User) -> Self:
        """Pseudonyms, codings and numbers."""
        released = Q(dyad__consent__in=ANALYSABLE, study__in=Study.objects.joined_by(user))
        return self.present().filter(Q(dyad__lab__in=user.lab_ids()) | released)

    def watchable_by(self, user: User, roles: Collection[str] = READERS) -> Self:
        """Pictures and sound, which thumbnails, meshes and eye patches count as."""
        shared = Q(still_offered(), dyad__consent=Consent.SHARED, study__in=Study.objects.joined_by(user, roles))
        return self.present().filter(Q(dyad__lab__in=user.lab_ids(roles)) | shared)

    def codable_by(self, user: User, roles: Collection[str] = EDITORS) -> Self:
        return self.watchable_by(user, roles).filter(still_offered())

    def editable_by(self, user: User) -> Self:
        return self.owned_by(user, EDITORS).filter(still_offered())

    def deletable_by(self, user: User) -> Self:
        return self.owned_by(user, EDITORS)

    def find(self, study: Study, dyad: Dyad, label: str) -> "Visit | None":
        return closest(label, {visit.label: visit for visit in self.filter(study=study, dyad=dyad)})

    def add(self, study: Study, dyad: Dyad, label: str) -> "Visit":
        label = tidy(label)
        known = self.find(study, dyad, label)
        return known or self.get_or_create(study=study, dyad=dyad, label__iexact=label, defaults={"label": label})[0]


class Visit(Binnable):
    study = models.ForeignKey(Study, models.PROTECT, related_name="visits")
    dyad = models.ForeignKey(Dyad, models.CASCADE, related_name="visits")
    label = models.CharField(max_length=40, default="1")
    age_days = models.PositiveIntegerField(null=True, blank=True)  # the infant's
    groups = models.JSONField(default=dict)  # for a grouping field's key, one of its levels
    manifest_values = models.JSONField(null=True, blank=True)  # what the last import said

    objects = VisitQuerySet.as_manager()

    class Meta:
        ordering = ("dyad__lab__name", "dyad__folded", "label")
        constraints = (models.UniqueConstraint("study", "dyad", Lower("label"), name="unique_visit_of_dyad"),)

    def __str__(self) -> str:
        return f"{self.dyad}, visit {self.label}"

    def get_absolute_url(self) -> str:
        return reverse("visit", args=[self.pk])

    @property
    def keeper(self) -> Lab:
        return self.dyad.lab

    @property
    def description(self) -> str:
        return f"Visit {self.label} in {self.study}"

    @property
    def owner(self) -> str:
        """The owner key of the jobs that work on it."""
        return f"visit:{self.pk}"

    def record(self, action: Action, by: User | None, detail: str = "") -> None:
        audit.about([self.dyad], action, by, detail or self.description)

    def levels(self, fields: Iterable[GroupingField]) -> dict[str, str | None]:
        return {field.name: self.groups.get(field.key) for field in fields}

    def coding_labs(self) -> models.QuerySet[Lab]:
        """The labs that consent lets code it, its own first."""
        labs = self.study.labs.all() if self.dyad.consent == Consent.SHARED else Lab.objects.filter(pk=self.dyad.lab_id)
        return labs.alias(own=Q(pk=self.dyad.lab_id)).order_by("-own", "name")


class PartOfVisit(Binnable):
    visit: "models.ForeignKey[Visit, Visit]"

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return self.visit.get_absolute_url()

    @property
    def keeper(self) -> Lab:
        return self.visit.keeper

    def record(self, action: Action, by: User | None, detail: str = "") -> None:
        self.visit.record(action, by, detail or self.description)


class Episode(models.Model):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="episodes")
    name = models.CharField(max_length=60)
    onset_ms = models.PositiveIntegerField()
    offset_ms = models.PositiveIntegerField()

    class Meta:
        ordering = ("onset_ms",)
        constraints = (models.CheckConstraint(condition=Q(offset_ms__gt=models.F("onset_ms")), name="episode_lasts"),)

    def __str__(self) -> str:
        return self.name
