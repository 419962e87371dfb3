from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from studies.labs import audit
from studies.labs.models import Action, User


class Command(BaseCommand):
    help = "Hand the first account's part to someone else: the operations page, and the labs that commands create."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def handle(self, *words: str, **options: Any) -> None:
        if not (user := User.objects.filter(email=options["email"].strip().lower()).first()):
            raise CommandError(f"no account has the address {options['email']}")
        User.objects.filter(is_first=True).update(is_first=False)
        User.objects.filter(pk=user.pk).update(is_first=True)
        audit.of_account(user, Action.SECURITY, "Made the site's operator by command", by_them=False)
