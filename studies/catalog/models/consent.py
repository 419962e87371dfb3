"""The people who were filmed, and what they agreed to."""

from datetime import datetime, timedelta
from typing import Any, Self, TypeVar

from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from processing.errors import InputError
from processing.names import folded, tidy
from studies.catalog.models.studies import Study
from studies.labs import audit
from studies.labs.models import Action, Event, Lab, User
from studies.labs.roles import EDITORS

UNDO_WITHIN = timedelta(days=7)
P = TypeVar("P", bound="Participant")


class Consent(models.TextChoices):
    PENDING = "pending", "Pending: only your lab sees it, and it enters no run"
    ANALYSIS = "analysis", "Analysis: it enters runs; other labs see numbers, never pictures"
    SHARED = "shared", "Shared: the study's other labs may also watch and code it"
    WITHDRAWN = "withdrawn", "Withdrawn: nobody sees it, and it is erased after 7 days"


ANALYSABLE = (Consent.ANALYSIS, Consent.SHARED)


class ParticipantQuerySet(models.QuerySet[P]):
    def of_labs(self, lab_ids: list[int]) -> Self:
        raise NotImplementedError

    def present(self) -> Self:
        return self.exclude(consent=Consent.WITHDRAWN)

    def owned_by(self, user: User) -> Self:
        return self.present().of_labs(user.lab_ids())

    def editable_by(self, user: User) -> Self:
        return self.present().of_labs(user.lab_ids(EDITORS))

    def withdrawn_from(self, user: User) -> Self:
        """All that is left of them is the means to undo it."""
        return self.filter(consent=Consent.WITHDRAWN).of_labs(user.lab_ids(EDITORS))

    def due_for_erasure(self) -> Self:
        return self.filter(consent=Consent.WITHDRAWN, withdrawn_at__lte=timezone.now() - UNDO_WITHIN)


class Participant(models.Model):
    """A dyad, or a person in a calibration set."""

    consent = models.CharField(max_length=10, choices=Consent, default=Consent.PENDING)
    withdrawn_at = models.DateTimeField(null=True)

    consent_history: Any
    lab_id: Any

    class Meta:
        abstract = True

    @property
    def key(self) -> str:
        """Names them within their lab, in the audit trail, also when their row is gone.

        The trail cannot be changed, so this must not follow `folded`, which a migration may work out anew.
        """
        raise NotImplementedError

    @property
    def prefix(self) -> str:
        """All files that derive from them alone are stored under here."""
        raise NotImplementedError

    @property
    def erased_at(self) -> datetime | None:
        return self.withdrawn_at + UNDO_WITHIN if self.withdrawn_at else None

    def was_erased(self) -> bool:
        """Then the name is not taken again, so that no import can bring back what a family withdrew."""
        erased = Event.objects.filter(lab=self.lab_id, action=Action.ERASE).values_list("subject_key", flat=True)
        return folded(self.key) in map(folded, erased)

    @transaction.atomic
    def record_consent(self, level: str, by: User | None, *, from_manifest: bool = False, undo: bool = False) -> None:
        """Only `undo` leads out of a withdrawal, so that a form that was open all along cannot."""
        self.refresh_from_db(from_queryset=type(self)._default_manager.select_for_update())
        before = self.consent
        if self.erased_at and level != Consent.WITHDRAWN and (not undo or self.erased_at <= timezone.now()):
            raise InputError(f"the consent of {self} is withdrawn{', and it is too late to undo that' * undo}")
        known = self.consent_history.exists()
        if level != before or not known or from_manifest:
            self.consent_history.create(level=level, recorded_by=by, from_manifest=from_manifest)
            self.consent = level
            self.withdrawn_at = (self.withdrawn_at or timezone.now()) if level == Consent.WITHDRAWN else None
            self.save(update_fields=["consent", "withdrawn_at"])
            audit.about([self], Action.CONSENT, by, f"From {before} to {level}" if known else f"Recorded as {level}")

    def undo_withdrawal(self, by: User) -> None:
        before = self.consent_history.exclude(level=Consent.WITHDRAWN).last()
        self.record_consent(before.level if before else Consent.PENDING, by, undo=True)


class ConsentEntry(models.Model):
    level = models.CharField(max_length=10, choices=Consent)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    from_manifest = models.BooleanField(default=False)
    recorded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ("pk",)


class DyadQuerySet(ParticipantQuerySet["Dyad"]):
    def of_labs(self, lab_ids: list[int]) -> Self:
        return self.filter(lab__in=lab_ids)

    def visible_to(self, user: User) -> Self:
        in_study = Study.objects.joined_by(user).values("visits__dyad")
        return self.present().filter(Q(lab__in=user.lab_ids()) | Q(consent__in=ANALYSABLE, pk__in=in_study))

    def find(self, lab: Lab, pseudonym: str) -> "Dyad | None":
        """Another spelling never makes a second dyad, whose visits could then be learnt from to score the first."""
        return self.filter(lab=lab, folded=folded(pseudonym)).first()

    def is_gone(self, lab: Lab, pseudonym: str) -> bool:
        """Whether this pseudonym's consent was withdrawn, be it erased yet or not."""
        known = self.find(lab, pseudonym)
        return known.consent == Consent.WITHDRAWN if known else Dyad(lab=lab, pseudonym=tidy(pseudonym)).was_erased()

    def add(self, lab: Lab, pseudonym: str) -> "Dyad":
        return self.get_or_create(lab=lab, folded=folded(pseudonym), defaults={"pseudonym": tidy(pseudonym)})[0]


class Dyad(Participant):
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="dyads")
    pseudonym = models.CharField(max_length=60)
    folded = models.CharField(max_length=180)  # the pseudonym as it is compared

    objects = DyadQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("lab", "folded"), name="unique_pseudonym_in_lab"),)

    def __str__(self) -> str:
        return self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("participant", args=["dyad", self.pk])

    @property
    def key(self) -> str:
        return f"dyad:{self.pseudonym.casefold()}"

    @property
    def prefix(self) -> str:
        return f"dyads/{self.pk}"


class ConsentRecord(ConsentEntry):
    dyad = models.ForeignKey(Dyad, models.CASCADE, related_name="consent_history")

    def __str__(self) -> str:
        return f"{self.dyad}: {self.level}"
