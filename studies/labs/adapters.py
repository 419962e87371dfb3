"""How allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.http import HttpRequest

from studies.labs import mail
from studies.labs.models import User


class Accounts(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        """The page says the same whether or not this works, so that it does not tell who has an account."""
        mail.send(user.email, "Set a new password", "labs/mail/password.txt", {"link": context["password_reset_url"]})


class TwoFactor(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_delete_authenticator": "One of your labs requires two-factor sign-in, so it stays on.",
        "incorrect_code": "That code is wrong, or has run out. Try the next one.",
    }

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return authenticator.user.lab_requiring_two_factor is None
