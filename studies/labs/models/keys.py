"""Secrets that let someone in: invitations' links and API tokens. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, ClassVar, Self, TypeVar

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

from studies.labs.models.people import Lab, Membership, User
from studies.labs.roles import ADMINS, Role

K = TypeVar("K", bound="Key")
L = TypeVar("L", bound="Link")


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class KeyQuerySet(models.QuerySet[K]):
    def working(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())

    def opened_by(self, secret: str) -> Self:
        return self.working().filter(digest=digest(secret))


class Key(models.Model):
    LASTS: ClassVar[timedelta]
    PREFIX: ClassVar[str] = ""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    def issue(self) -> str:
        """Save it, and return its secret, which cannot be had again."""
        secret = self.PREFIX + secrets.token_hex(20)
        self.digest, self.expires_at = digest(secret), timezone.now() + self.LASTS
        self.save()
        return secret


class LinkQuerySet(KeyQuerySet[L]):
    def working(self) -> Self:
        """An admin who has gone cannot come back through a link that they kept."""
        still_admin = Membership.objects.filter(user=OuterRef("invited_by"), lab=OuterRef("lab"), role__in=ADMINS)
        return super().working().filter(Exists(still_admin))

    def visible_to(self, user: User) -> Self:
        return self.filter(lab__in=user.lab_ids(ADMINS))


class Link(Key):
    """An invitation from a lab's admin, for the holder of one address. Using it deletes it."""

    LASTS = timedelta(days=7)
    VIEW: ClassVar[str]

    lab = models.ForeignKey(Lab, models.CASCADE, related_name="+")
    email = models.EmailField()
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects: ClassVar[Any] = LinkQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def offer(self) -> str:
        """Completes “You are invited to”."""
        raise NotImplementedError


class Invitation(Link):
    VIEW = "join_lab"

    role = models.CharField(max_length=12, choices=Role)

    def __str__(self) -> str:
        return f"The invitation of {self.email} to {self.lab}"

    @property
    def offer(self) -> str:
        return f"join {self.lab} as {'an' if self.role == Role.ADMIN else 'a'} {self.role}"


class Token(Key):
    """It acts as its user, with the roles that they have at the time of each request."""

    LASTS = timedelta(days=365)
    PREFIX = "gazeweb_"

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    may_change = models.BooleanField(default=False)
    used_on = models.DateField(null=True)

    objects: ClassVar[Any] = KeyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
