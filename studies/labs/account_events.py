"""What follows from the things that happen inside allauth's views."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.contrib.auth import signals as auth
from django.contrib.auth import update_session_auth_hash
from django.dispatch import receiver
from django.http import HttpRequest

from studies.labs import audit
from studies.labs.models import Action, User


@receiver(auth.user_logged_in)
def signed_in(user: User, **details: Any) -> None:
    audit.of_account(user, Action.SIGN_IN)


@receiver(auth.user_login_failed)
def gave_wrong_password(credentials: dict[str, str], **details: Any) -> None:
    if user := User.objects.filter(email=(credentials.get("email") or "").lower()).first():
        audit.of_account(user, Action.FAILED_SIGN_IN, "Wrong password")


@receiver(mfa.authentication_failed)
def gave_wrong_code(user: User, **details: Any) -> None:
    audit.of_account(user, Action.FAILED_SIGN_IN, "Wrong two-factor code")


@receiver(account.password_changed)
def changed_password(user: User, **details: Any) -> None:
    audit.of_account(user, Action.SECURITY, "Changed their password")


@receiver(account.password_reset)
def reset_password(user: User, **details: Any) -> None:
    user.tokens.all().delete()  # Whoever had the old password could have made one.
    audit.of_account(user, Action.SECURITY, "Reset their password, which revoked their tokens")


@receiver(mfa.authenticator_added)
def turned_on_two_factor(request: HttpRequest, user: User, authenticator: Authenticator, **details: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        user.session_round += 1  # Other browsers got in with the password alone.
        user.save(update_fields=["session_round"])
        update_session_auth_hash(request, user)
        audit.of_account(user, Action.SECURITY, "Turned two-factor sign-in on")


@receiver(mfa.authenticator_removed)
def turned_off_two_factor(user: User, authenticator: Authenticator, **details: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        audit.of_account(user, Action.SECURITY, "Turned two-factor sign-in off")
