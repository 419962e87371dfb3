from copy import deepcopy
from typing import Self

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from processing.codings.edits import Layers, apply
from studies.catalog.models import BinQuerySet, Consent, PartOfVisit, Person, Study, Visit
from studies.coding.models.codings import BLIND_TASKS, Coding, CodingRole, CodingVersion, Task, blind_to
from studies.labs.models import Lab, User
from studies.labs.roles import CODERS, EDITORS


class AssignmentQuerySet(BinQuerySet["Assignment"]):
    def given_to(self, user: User) -> Self:
        """All that a coder sees. It holds for as long as consent lets the lab for which they code watch the visit."""
        joined = Study.labs.through.objects.filter(study=OuterRef("visit__study"), lab=OuterRef("lab"))
        allowed = Q(lab=F("visit__dyad__lab")) | Q(Exists(joined), visit__dyad__consent=Consent.SHARED)
        # Any other room of the same visit would show what a blind one hides.
        shut = blind_to(user, "visit", "person") & ~Q(task__in=BLIND_TASKS, submitted_at=None)
        suited = Q(task__in=(*BLIND_TASKS, Task.EPISODES, Task.REVIEW)) | Q(lab__in=user.lab_ids(EDITORS))
        mine = self.in_use().filter(allowed, suited, ~shut, coder=user, lab__in=user.lab_ids(CODERS))
        return mine.filter(visit__in=Visit.objects.codable_by(user, CODERS))

    def open(self) -> Self:
        return self.filter(submitted_at=None)

    def visible_to(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.visible_to(user))

    def deletable_by(self, user: User) -> Self:
        return self.open().filter(visit__in=Visit.objects.codable_by(user))


class Assignment(PartOfVisit):
    """A piece of work in the coding room, on a visit or a span of it. Its draft is `start`, and then its edits."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assignments")
    task = models.CharField(max_length=10, choices=Task, default=Task.CODE)
    person = models.CharField(max_length=10, choices=Person, blank=True)  # empty for episodes
    coder = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="+")  # for which they code it
    role = models.CharField(max_length=12, choices=CodingRole, blank=True)
    onset_ms = models.PositiveIntegerField(null=True)
    offset_ms = models.PositiveIntegerField(null=True)
    independent = models.BooleanField(default=True)  # False if the coder may have seen another coding of it
    # What it starts from, compares, or is scored against
    sources = models.ManyToManyField(CodingVersion, related_name="+")
    start = models.JSONField(default=list)
    stretches = models.JSONField(null=True)  # to be led through
    revision = models.PositiveIntegerField(default=0)
    edited_at = models.DateTimeField(null=True)

    coding = models.ForeignKey(Coding, models.SET_NULL, null=True, related_name="assignments")
    kappa = models.FloatField(null=True)  # of a qualifying coding, with its coverage
    coverage = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    told = models.BooleanField(default=False)  # to the coder, by mail
    submitted_at = models.DateTimeField(null=True)

    objects = AssignmentQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.visit} for {self.coder}"

    @property
    def coder_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    @property
    def span(self) -> tuple[int, int]:
        return self.onset_ms or 0, self.offset_ms or 2**31

    @property
    def description(self) -> str:
        what = f"the {self.person}" if self.person else "the episodes"
        return (
            f"The request that {self.coder} of {self.lab} code {what} in visit {self.visit.label} of {self.visit.study}"
        )

    def restore(self, by: User | None) -> None:
        """Meanwhile, the other codings were open to anyone who reads the study."""
        if self.binned_at and Coding.objects.visible_to(self.coder).filter(visit=self.visit, person=self.person):
            Assignment.objects.filter(pk=self.pk).update(independent=False)
        super().restore(by)

    def draft(self, until: "Edit | None" = None) -> Layers:
        """As it is now, or as it was after an edit."""
        edits = self.edits.filter(apart=False)
        if until:
            apart = Q(apart=True, revision=until.revision, pk__lte=until.pk) if until.apart else Q(pk=until.pk)
            edits = self.edits.filter(Q(apart=False, revision__lte=until.revision) | apart)
        ordered = edits.order_by("apart", "pk").values_list("patches", flat=True)
        return apply({"looks": deepcopy(self.start)}, (patch for patches in ordered for patch in patches))


class Edit(models.Model):
    """One step of a draft. It is never changed, so every earlier state can be had again."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="edits")
    token = models.UUIDField()  # from the browser, so that sending it again does nothing
    # From a window that was out of date. It follows `revision`, and is no part of the draft.
    apart = models.BooleanField(default=False)
    revision = models.PositiveIntegerField()
    patches = models.JSONField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("assignment", "token"), name="each_edit_once"),)

    def __str__(self) -> str:
        return f"Edit {self.revision} of {self.assignment}"


class Remark(models.Model):
    """A post in the thread about one person's codings of a visit."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="remarks")
    person = models.CharField(max_length=10, choices=Person)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    at_ms = models.PositiveIntegerField()
    text = models.CharField(max_length=2000)
    written_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.text


class Comparison(models.Model):
    """What was counted in two versions, which never change. It spares a dashboard from reading every coding."""

    first = models.ForeignKey(CodingVersion, models.CASCADE, related_name="+")
    second = models.ForeignKey(CodingVersion, models.CASCADE, related_name="+")
    terms = models.CharField(max_length=64)  # a hash of the tolerance and the scheme
    counts = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("first", "second", "terms"), name="each_comparison_once"),)

    def __str__(self) -> str:
        return f"{self.first} against {self.second}"
