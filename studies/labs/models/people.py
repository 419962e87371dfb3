from collections.abc import Collection
from functools import cached_property
from typing import ClassVar, Self

from allauth.mfa.models import Authenticator
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils.crypto import salted_hmac

from processing.names import closest, tidy
from studies.labs.roles import ADMINS, EVERYONE, READERS, Role

COMMAND_LAB = "Calibration"  # to which `angles` gives its sets, since a table names no lab


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=120)
    is_active = models.BooleanField(default=True)
    is_first = models.BooleanField(default=False)  # operates the site, and administers the labs that commands create
    session_round = models.PositiveIntegerField(default=0)  # Raising it signs the user out everywhere.

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    class Meta:
        constraints = (models.UniqueConstraint("is_first", condition=models.Q(is_first=True), name="one_first_user"),)

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        return salted_hmac("session", f"{self.session_round} {self.password}", algorithm="sha256").hexdigest()

    @cached_property
    def places(self) -> list["Membership"]:
        """Read once for each request, which has a `User` of its own."""
        return list(self.memberships.select_related("lab").order_by("lab__name"))

    def lab_ids(self, roles: Collection[str] = READERS) -> list[int]:
        """The labs in which the user has one of these roles. Every permission starts here."""
        return [place.lab_id for place in self.places if place.role in roles]

    @property
    def has_two_factor(self) -> bool:
        return Authenticator.objects.filter(user=self, type=Authenticator.Type.TOTP).exists()

    @property
    def lab_requiring_two_factor(self) -> "Lab | None":
        return next((place.lab for place in self.places if place.lab.requires_two_factor), None)


class LabQuerySet(models.QuerySet["Lab"]):
    def of(self, user: User, roles: Collection[str] = READERS) -> Self:
        return self.filter(pk__in=user.lab_ids(roles))

    def visible_to(self, user: User) -> Self:
        return self.of(user, EVERYONE)

    def editable_by(self, user: User) -> Self:
        return self.of(user, ADMINS)

    def find(self, name: str) -> "Lab | None":
        return closest(name, {lab.name: lab for lab in Lab.objects.all()})

    def named(self, name: str) -> "Lab":
        """The lab that a command means. A new one is given to the site's first account."""
        if known := self.find(name):
            return known
        lab = Lab.objects.create(name=tidy(name))
        for user in User.objects.filter(is_first=True):
            lab.memberships.create(user=user, role=Role.ADMIN)
        return lab


class Lab(models.Model):
    name = models.CharField(max_length=120)
    requires_two_factor = models.BooleanField(default=False)

    objects = LabQuerySet.as_manager()

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(Lower("name"), name="unique_lab_name"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab", args=[self.pk])

    @property
    def share(self) -> str:
        """All work on its videos takes turns with other labs' as one."""
        return f"lab:{self.pk}"


class MembershipQuerySet(models.QuerySet["Membership"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(models.Q(lab__in=user.lab_ids()) | models.Q(user=user))

    def editable_by(self, user: User) -> Self:
        return self.filter(lab__in=user.lab_ids(ADMINS))

    def endable_by(self, user: User) -> Self:
        return self.editable_by(user) | self.filter(user=user)


class Membership(models.Model):
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=12, choices=Role)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("lab", "user"), name="one_role_in_a_lab"),)

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.lab}"
