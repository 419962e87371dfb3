from collections.abc import Iterable, Sequence
from typing import Self

from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from processing.codings.intervals import MEANINGS, Interval
from studies.catalog.models import PartOfVisit, Person, Recording, Study, Visit
from studies.labs.models import User


def plain_codes() -> dict[str, str]:
    return {meaning: meaning for meaning in MEANINGS}


class Scheme(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="scheme")
    meanings = models.JSONField(default=plain_codes)  # each code, in lower case, and what it counts as

    def __str__(self) -> str:
        return f"The codes of {self.study}"

    @classmethod
    def meanings_in(cls, study: Study | None) -> dict[str, str]:
        scheme = cls.objects.filter(study=study).first() if study else None
        return dict(sorted((scheme.meanings if scheme else plain_codes()).items()))


class CodingRole(models.TextChoices):
    PRIMARY = "primary"
    RELIABILITY = "reliability"
    CONSENSUS = "consensus"
    AUTOMATIC = "automatic"


# A visit has at most one of each of these for a person, and a run uses the first of them that it has.
REFERENCE_ROLES = (CodingRole.CONSENSUS, CodingRole.PRIMARY)


class CodingQuerySet(models.QuerySet["Coding"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.visible_to(user))

    def editable_by(self, user: User) -> Self:
        return self.human().filter(visit__in=Visit.objects.editable_by(user))

    def human(self) -> Self:
        return self.exclude(role=CodingRole.AUTOMATIC)

    def in_use(self) -> Self:
        return self.filter(set_aside_at=None)


class Coding(PartOfVisit):
    """One coder's or model's intervals for one person in one visit. Its content is in its versions."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="codings")
    person = models.CharField(max_length=10, choices=Person)
    role = models.CharField(max_length=12, choices=CodingRole)
    coder = models.ForeignKey(User, models.PROTECT, null=True, related_name="codings")
    coder_name = models.CharField(max_length=120, blank=True)  # A coder need not have an account.
    cameras = models.ManyToManyField(Recording, related_name="+")  # that the coder saw, where that is known

    objects = CodingQuerySet.as_manager()

    class Meta:
        ordering = ("person", "role", "pk")
        constraints = (
            models.UniqueConstraint(
                fields=("visit", "person", "role"),
                condition=Q(role__in=REFERENCE_ROLES, set_aside_at=None),
                name="one_reference_coding",
            ),
        )

    def __str__(self) -> str:
        return self.get_role_display() + (f" · {self.coder_name}" if self.coder_name else "")

    def rivals(self) -> CodingQuerySet:
        """The codings that this one takes the place of."""
        same = Coding.objects.in_use().filter(visit=self.visit_id, person=self.person, role=self.role)
        return same.filter(role__in=REFERENCE_ROLES).exclude(pk=self.pk)

    @transaction.atomic
    def bring_back(self) -> None:
        self.rivals().update(set_aside_at=timezone.now())
        super().bring_back()


class CodingVersion(models.Model):
    """Never changed once it is saved."""

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    rows = models.JSONField()  # [onset_ms, offset_ms, code] on the visit's clock
    confidence = models.JSONField(null=True)  # a model's, for each row
    file_name = models.CharField(max_length=255, blank=True)
    from_manifest = models.BooleanField(default=False)
    saved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    saved_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("coding", "number"), name="unique_version_number"),)

    def __str__(self) -> str:
        return f"{self.coding}, version {self.number}"

    @property
    def intervals(self) -> list[Interval]:
        return [Interval(*row) for row in self.rows]


@transaction.atomic
def save_coding(
    visit: Visit,
    intervals: Sequence[Interval],
    *,
    person: str,
    role: str,
    coder_name: str,
    cameras: Iterable[Recording] = (),
    **about: object,
) -> CodingVersion:
    """Add a version to this coder's coding, unless it says what the latest one says. `about` sets its other fields."""
    Visit.objects.select_for_update(of=["self"]).filter(pk=visit.pk).order_by().get()
    coding, _ = visit.codings.get_or_create(
        person=person, role=role, coder_name=coder_name, defaults={"set_aside_at": timezone.now()}
    )
    coding.bring_back()
    coding.cameras.add(*cameras)
    latest = coding.versions.last()
    if latest and latest.intervals == list(intervals):
        return latest
    return coding.versions.create(number=latest.number + 1 if latest else 1, rows=list(intervals), **about)


class Assignment(models.Model):
    """A request that someone code a visit, or a span of it."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assignments")
    person = models.CharField(max_length=10, choices=Person)
    coder = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    role = models.CharField(max_length=12, choices=CodingRole)
    onset_ms = models.PositiveIntegerField(null=True)
    offset_ms = models.PositiveIntegerField(null=True)
    coding = models.ForeignKey(Coding, models.SET_NULL, null=True, related_name="assignments")
    created_at = models.DateTimeField(auto_now_add=True)
    submitted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.visit} for {self.coder}"
