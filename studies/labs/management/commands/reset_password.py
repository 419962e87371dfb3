from argparse import ArgumentParser
from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.urls import reverse

from studies.labs import audit
from studies.labs.models import Action, User


class Command(BaseCommand):
    help = "Print a link with which a person sets a new password. It works once, for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--two-factor", action="store_true", help="also turn off two-factor, for a lost phone")

    def handle(self, *words: str, **options: Any) -> None:
        served = settings.SERVED_AT
        user = User.objects.filter(email=options["email"].strip().lower()).first() if served.exists() else None
        if user is None:
            raise CommandError(f"no account in {settings.HOME} has the address {options['email']}")
        if options["two_factor"]:
            Authenticator.objects.filter(user=user).delete()
            audit.of_account(user, Action.SECURITY, "Two-factor sign-in was turned off by command", by_them=False)
        audit.of_account(user, Action.SECURITY, "A link to set a new password was made by command", by_them=False)
        key = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
        self.stdout.write(served.read_text() + reverse("account_reset_password_from_key", args=key))
