from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError
from filelock import FileLock

from processing.errors import InputError


def migrate() -> None:
    """Bring the database up to date, one command at a time."""
    try:
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise InputError(f"the database cannot be used: {error}") from error
