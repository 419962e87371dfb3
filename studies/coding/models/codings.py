from collections.abc import Iterable, Sequence
from typing import Any, Self

from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q

from processing.codings.intervals import Interval
from processing.errors import InputError
from processing.names import tidy
from studies.catalog.models import BinQuerySet, PartOfVisit, Person, Recording, Study, Visit
from studies.labs.models import Action, Lab, User
from studies.labs.roles import EDITORS


class CodingRole(models.TextChoices):
    PRIMARY = "primary"
    RELIABILITY = "reliability"
    CONSENSUS = "consensus"
    AUTOMATIC = "automatic"


# A visit has at most one of each of these for a person, and a run uses the first of them that it has.
REFERENCE_ROLES = (CodingRole.CONSENSUS, CodingRole.PRIMARY)


class Task(models.TextChoices):
    CODE = "code", "Code"
    QUALIFY = "qualify", "Code, to qualify"
    REVIEW = "review", "Review the model's coding"
    CONSENSUS = "consensus", "Adjudicate"
    REVISE = "revise", "Revise"
    EPISODES = "episodes", "Mark the episodes"


BLIND_TASKS = (Task.CODE, Task.QUALIFY)


def blind_work(user: User) -> models.QuerySet[Any]:
    return user.assignments.filter(task__in=BLIND_TASKS, submitted_at=None, binned_at=None)


def blind_to(user: User, visit: str, person: str) -> Q:
    """For rows whose visit and person these fields name: the user is coding just that, and has not handed it in."""
    return Q(Exists(blind_work(user).filter(visit=OuterRef(visit), person=OuterRef(person))))


def blind_visits(user: User) -> set[int]:
    """Whose groups the user is not to see."""
    return set(blind_work(user).values_list("visit", flat=True))


class CodingQuerySet(BinQuerySet["Coding"]):
    def visible_to(self, user: User) -> Self:
        """Every route to a coding leads through here, so this is where double coding is kept blind.

        A model's codings are the study's results, which a lab that has left no longer gets.
        """
        theirs = ~Q(role=CodingRole.AUTOMATIC) | Q(visit__study__in=Study.objects.visible_to(user))
        return self.filter(theirs, ~blind_to(user, "visit", "person"), visit__in=Visit.objects.visible_to(user))

    def deletable_by(self, user: User) -> Self:
        """By the family's lab, and by the lab that made it."""
        made = Q(lab__in=user.lab_ids(EDITORS), visit__in=Visit.objects.codable_by(user))
        return self.human().filter(made | Q(visit__in=Visit.objects.deletable_by(user)))

    def revisable_by(self, user: User) -> Self:
        return self.in_use().deletable_by(user).filter(visit__in=Visit.objects.codable_by(user))

    def markable_by(self, user: User) -> Self:
        """As a reference, which is for the lab that coordinates the study."""
        codable = Visit.objects.codable_by(user).filter(study__in=Study.objects.designed_by(user))
        return self.in_use().human().filter(visit__in=codable)

    def human(self) -> Self:
        return self.exclude(role=CodingRole.AUTOMATIC)


class Coding(PartOfVisit):
    """One coder's or model's intervals for one person in one visit. Its content is in its versions."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="codings")
    person = models.CharField(max_length=10, choices=Person)
    role = models.CharField(max_length=12, choices=CodingRole)
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="codings")  # that made it
    coder = models.ForeignKey(User, models.PROTECT, null=True, related_name="codings")
    coder_name = models.CharField(max_length=120, blank=True)  # A coder need not have an account.
    cameras = models.ManyToManyField(Recording, related_name="+")  # that the coder saw, where that is known
    is_reference = models.BooleanField(default=False)  # against which new coders qualify

    objects = CodingQuerySet.as_manager()

    class Meta:
        ordering = ("person", "role", "pk")
        constraints = (
            models.UniqueConstraint(
                fields=("visit", "person", "role"),
                condition=Q(role__in=REFERENCE_ROLES, binned_at=None),
                name="one_reference_coding",
            ),
        )

    def __str__(self) -> str:
        return self.get_role_display() + (f" · {self.coder_name}" if self.coder_name else "")

    @property
    def description(self) -> str:
        by = f" by {self.coder_name}" if self.coder_name else ""
        return f"The {self.role} coding{by} of the {self.person} in visit {self.visit.label} of {self.visit.study}"

    def latest(self) -> "CodingVersion":
        return self.versions.latest("number")

    @transaction.atomic
    def add_version(self, intervals: Sequence[Interval], by: User | None, **about: object) -> "CodingVersion":
        """Unless it says what the latest one says. `about` sets its other fields."""
        lock(self.visit)
        latest = self.versions.last()
        same_standing = latest and latest.assisted == about.get("assisted", latest.assisted)
        if latest and same_standing and latest.intervals == list(intervals):
            return latest
        version = self.versions.create(
            number=latest.number + 1 if latest else 1, rows=list(intervals), saved_by=by, **about
        )
        if self.role != CodingRole.AUTOMATIC:
            version.record(Action.CODING, by)
        return version

    def rivals(self) -> CodingQuerySet:
        """The codings that this one takes the place of."""
        same = Coding.objects.in_use().filter(visit=self.visit_id, person=self.person, role=self.role)
        return same.filter(role__in=REFERENCE_ROLES).exclude(pk=self.pk)

    def displace_rivals(self, by: User | None) -> None:
        for rival in self.rivals():
            if by and not Coding.objects.deletable_by(by).filter(pk=rival.pk).exists():
                raise InputError(
                    f"{rival.lab} has given this visit its {self.role} coding, and only they or {self.keeper} can "
                    "replace it. Add yours as a reliability coding"
                )
            rival.put_in_bin(by)

    @transaction.atomic
    def restore(self, by: User | None) -> None:
        lock(self.visit)
        self.displace_rivals(by)
        super().restore(by)


def reference_among(codings: Iterable[Coding]) -> Coding | None:
    """The one that a run uses, of one person's codings of a visit that have a reference role."""
    return min(codings, key=lambda coding: REFERENCE_ROLES.index(coding.role), default=None)


class CodingVersionQuerySet(models.QuerySet["CodingVersion"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(coding__in=Coding.objects.visible_to(user))


class CodingVersion(models.Model):
    """Never changed once it is saved."""

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    rows = models.JSONField()  # [onset_ms, offset_ms, code] on the visit's clock
    confidence = models.JSONField(null=True)  # a model's, for each row
    independent = models.BooleanField(default=True)  # made by a person without sight of another coding
    assisted = models.BooleanField(default=False)  # It began as a model's coding, so it never scores one.
    file_name = models.CharField(max_length=255, blank=True)
    from_manifest = models.BooleanField(default=False)
    saved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    saved_at = models.DateTimeField(auto_now_add=True)

    objects = CodingVersionQuerySet.as_manager()

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("coding", "number"), name="unique_version_number"),)

    def __str__(self) -> str:
        return f"{self.coding}, version {self.number}"

    @property
    def intervals(self) -> list[Interval]:
        return [Interval(*row) for row in self.rows]

    def record(self, action: Action, by: User | None) -> None:
        self.coding.record(action, by, f"{self.coding.description}, version {self.number}")


def lock(visit: Visit) -> None:
    Visit.objects.select_for_update(of=["self"]).filter(pk=visit.pk).order_by().get()


@transaction.atomic
def save_coding(
    visit: Visit,
    intervals: Sequence[Interval],
    *,
    person: str,
    role: str,
    coder_name: str,
    coder: User | None = None,
    lab: Lab | None = None,
    cameras: Iterable[Recording] = (),
    saved_by: User | None = None,
    **about: object,
) -> CodingVersion:
    """Add a version to this coder's coding. `lab` made it, and is by default the family's own."""
    lock(visit)
    identity = {"visit": visit, "person": person, "role": role, "coder_name": tidy(coder_name), "coder": coder}
    identity["lab"] = lab or visit.dyad.lab
    coding = Coding.objects.filter(**identity).first() or Coding(**identity)
    if coding.pk:
        coding.restore(saved_by)
    else:
        coding.displace_rivals(saved_by)
        coding.save()
    coding.cameras.add(*cameras)
    return coding.add_version(intervals, saved_by, **about)
