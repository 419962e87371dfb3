"""Work that is done again and again, whatever became of the last round."""

import logging
import socket
import time
from collections.abc import Callable

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone
from django.utils.module_loading import import_string

from studies.jobs.models import Job, Presence

logger = logging.getLogger(__name__)
SCHEDULER, CHORES_EVERY_S, PRESENT_EVERY_S = "scheduler", 60, 10


def safely(step: Callable[..., object], *arguments: object) -> None:
    try:
        close_old_connections()
        step(*arguments)
    except Exception:
        logger.exception("%s failed, and will be tried again", step.__name__)


def say_present(name: str, role: str, processes: int) -> None:
    about = {"host": socket.gethostname()[:60], "processes": processes, "seen_at": timezone.now()}
    Presence.objects.update_or_create(name=name, role=role, defaults=about)


def load_chores() -> list[Callable[[], object]]:
    return [import_string(chore) for chore in settings.CHORES]


def schedule_forever(name: str, chores: list[Callable[[], object]]) -> None:
    """A chore looks at what is stored to see what is due, so one that is missed or broken off is made up for."""
    while True:
        safely(say_present, name, SCHEDULER, 1)
        for chore in chores:
            safely(chore)
        for _ in range(CHORES_EVERY_S // PRESENT_EVERY_S):
            time.sleep(PRESENT_EVERY_S)
            safely(say_present, name, SCHEDULER, 1)
            safely(Job.objects.requeue_stale)
