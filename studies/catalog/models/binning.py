from typing import Self, TypeVar

from django.db import models, transaction
from django.utils import timezone

from studies.labs import audit
from studies.labs.models import Action, Lab, User

B = TypeVar("B", bound="Binnable")


class BinQuerySet(models.QuerySet[B]):
    def in_use(self) -> Self:
        return self.filter(binned_at=None)

    def visible_to(self, user: User) -> Self:
        raise NotImplementedError

    def deletable_by(self, user: User) -> Self:
        """What the user may put into the bin, and take out again."""
        raise NotImplementedError


class Binnable(models.Model):
    """Deleting it puts it into its lab's bin. Lists and new runs pass it over, and finished runs keep it."""

    binned_at = models.DateTimeField(null=True, blank=True)
    binned_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")  # None: a manifest

    class Meta:
        abstract = True

    @property
    def keeper(self) -> Lab:
        """The lab into whose bin it goes."""
        raise NotImplementedError

    @property
    def description(self) -> str:
        """What it is, for the bin and the audit trail."""
        raise NotImplementedError

    def record(self, action: Action, by: User | None, detail: str = "") -> None:
        audit.in_lab(self.keeper.pk, action, by, detail=detail or self.description)

    def put_in_bin(self, by: User | None) -> None:
        self._move(by, into_bin=True)

    def restore(self, by: User | None) -> None:
        self._move(by, into_bin=False)

    @transaction.atomic
    def _move(self, by: User | None, *, into_bin: bool) -> None:
        if bool(self.binned_at) != into_bin:
            self.binned_at, self.binned_by = (timezone.now(), by) if into_bin else (None, None)
            self.save(update_fields=["binned_at", "binned_by"])
            self.record(Action.DELETE if into_bin else Action.RESTORE, by)
