from typing import Self

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse

from studies.catalog.models import BinQuerySet, Consent, PartOfVisit, Person, Study, Visit
from studies.coding.models.codings import Coding, CodingRole
from studies.labs.models import Lab, User
from studies.labs.roles import CODERS


class AssignmentQuerySet(BinQuerySet["Assignment"]):
    def given_to(self, user: User) -> Self:
        """All that a coder sees. It holds for as long as consent lets the lab for which they code watch the visit."""
        joined = Study.labs.through.objects.filter(study=OuterRef("visit__study"), lab=OuterRef("lab"))
        allowed = Q(lab=F("visit__dyad__lab")) | Q(Exists(joined), visit__dyad__consent=Consent.SHARED)
        mine = self.in_use().filter(allowed, coder=user, lab__in=user.lab_ids(CODERS))
        return mine.filter(visit__in=Visit.objects.codable_by(user, CODERS))

    def open(self) -> Self:
        return self.filter(submitted_at=None)

    def visible_to(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.visible_to(user))

    def deletable_by(self, user: User) -> Self:
        return self.open().filter(visit__in=Visit.objects.codable_by(user))


class Assignment(PartOfVisit):
    """A request that someone code a visit, or a span of it."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assignments")
    person = models.CharField(max_length=10, choices=Person)
    coder = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="+")  # for which they code it
    role = models.CharField(max_length=12, choices=CodingRole)
    onset_ms = models.PositiveIntegerField(null=True)
    offset_ms = models.PositiveIntegerField(null=True)
    coding = models.ForeignKey(Coding, models.SET_NULL, null=True, related_name="assignments")
    created_at = models.DateTimeField(auto_now_add=True)
    submitted_at = models.DateTimeField(null=True)

    objects = AssignmentQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.visit} for {self.coder}"

    @property
    def coder_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    @property
    def description(self) -> str:
        what = f"the {self.person} in visit {self.visit.label} of {self.visit.study}"
        return f"The request that {self.coder} of {self.lab} code {what}"
