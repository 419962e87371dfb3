"""Changes to who is in a lab."""

from django.db import transaction

from processing.errors import InputError
from studies.labs import audit
from studies.labs.models import Action, Invitation, Lab, Membership, User
from studies.labs.roles import Role


def admit(user: User, lab: Lab, role: str, how: str) -> None:
    """Someone who is a member already keeps the role that they have."""
    _, new = lab.memberships.get_or_create(user=user, defaults={"role": role})
    vars(user).pop("places", None)
    if new:
        audit.in_lab(lab.pk, Action.ROLE, user, user.email, f"Joined as {role}, {how}")


@transaction.atomic
def change_role(membership: Membership, role: str, by: User) -> None:
    if role != membership.role:
        keep_an_admin(membership)
        audit.in_lab(membership.lab_id, Action.ROLE, by, membership.user.email, f"From {membership.role} to {role}")
        Membership.objects.filter(pk=membership.pk).update(role=role)


@transaction.atomic
def remove_member(membership: Membership, by: User) -> None:
    """The account stays, because codings and the audit trail name it."""
    keep_an_admin(membership)
    user = membership.user
    audit.in_lab(membership.lab_id, Action.ROLE, by, user.email, f"No longer a member; was {membership.role}")
    Invitation.objects.filter(lab=membership.lab, email=user.email).delete()
    membership.delete()
    if not user.memberships.exists():
        user.tokens.all().delete()


def keep_an_admin(leaving: Membership) -> None:
    lab = Lab.objects.select_for_update().get(pk=leaving.lab_id)
    if not lab.memberships.filter(role=Role.ADMIN).exclude(pk=leaving.pk).exists():
        raise InputError(f"{leaving.user} is the only admin of {lab}. Make someone else an admin first")


@transaction.atomic
def require_two_factor(lab: Lab, required: bool, by: User) -> None:
    if required and not by.has_two_factor:
        raise InputError("turn on two-factor sign-in for your own account first")
    Lab.objects.filter(pk=lab.pk).update(requires_two_factor=required)
    detail = f"Two-factor sign-in is {'now' if required else 'no longer'} required"
    audit.in_lab(lab.pk, Action.SECURITY, by, lab, detail)
