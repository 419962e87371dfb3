from collections.abc import Collection
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower


class Role(models.TextChoices):
    ADMIN = "admin"
    RESEARCHER = "researcher"
    CODER = "coder"
    VIEWER = "viewer"


# The roles that may look through a lab's studies, and those that may change them and start runs.
READERS = (Role.ADMIN, Role.RESEARCHER, Role.VIEWER)
EDITORS = (Role.ADMIN, Role.RESEARCHER)


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=120)
    is_active = models.BooleanField(default=True)
    is_first = models.BooleanField(default=False)  # administers the labs that commands create

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    class Meta:
        constraints = (models.UniqueConstraint("is_first", condition=models.Q(is_first=True), name="one_first_user"),)

    def __str__(self) -> str:
        return self.name


class LabQuerySet(models.QuerySet["Lab"]):
    def of(self, user: User, roles: Collection[str] = READERS) -> Self:
        """The labs in which the user has one of these roles. Every permission starts here."""
        return self.filter(memberships__user=user, memberships__role__in=roles)

    def named(self, name: str) -> "Lab":
        """The lab of this name, in any letter case. A new one is given to the site's first account."""
        for known in Lab.objects.all():
            if known.name.casefold() == name.casefold():
                return known
        lab = Lab.objects.create(name=name)
        for user in User.objects.filter(is_first=True):
            lab.memberships.create(user=user, role=Role.ADMIN)
        return lab


class Lab(models.Model):
    name = models.CharField(max_length=120)

    objects = LabQuerySet.as_manager()

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(Lower("name"), name="unique_lab_name"),)

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=12, choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("lab", "user"), name="one_role_in_a_lab"),)

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.lab}"
