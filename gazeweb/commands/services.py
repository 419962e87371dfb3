"""The parts of a shared server that run beside `site`: `worker` and `scheduler`, and `health` for all three."""

import argparse
import socket
import sys
import time
from contextlib import suppress
from itertools import count
from uuid import uuid4

from django.db import DatabaseError, connection

from gazeweb.cli import PROGRAM
from gazeweb.commands.database import is_migrated
from processing.errors import InputError
from studies.jobs.crew import Crew
from studies.jobs.models import Presence, Queue
from studies.jobs.rounds import SCHEDULER, load_chores, safely, schedule_forever
from studies.privacy.leftovers import clear_scratch

ROLES = {"worker": Queue.ANALYSIS, "scheduler": SCHEDULER}


def wait_for_site() -> None:
    """Only the site migrates, so that two machines never do at once."""
    for tries in count():
        with suppress(DatabaseError):
            if is_migrated():
                return
        if not tries % 30:
            print("Waiting for the database, and for the site to bring it up to date.", file=sys.stderr)
        connection.close()
        time.sleep(2)


def worker(words: list[str]) -> None:
    parser = argparse.ArgumentParser(f"{PROGRAM} worker", description="Do the site's jobs.")
    parser.add_argument("--cores", type=int, help="how many long jobs to do at once; by default one for each core")
    cores = parser.parse_args(words).cores
    if cores is not None and cores < 1:
        parser.error("--cores must be 1 or more")
    with suppress(KeyboardInterrupt):
        wait_for_site()
        with Crew(for_site=True, cores=cores, log_to_file=False) as crew:
            for second in count():
                if not second % 3600:
                    safely(clear_scratch)  # The scheduler may not share this disk.
                crew.tend(seconds=1)


def scheduler(words: list[str]) -> None:
    argparse.ArgumentParser(f"{PROGRAM} scheduler", description="Erase, tidy up and send mail.").parse_args(words)
    with suppress(KeyboardInterrupt):
        wait_for_site()
        schedule_forever(uuid4().hex, load_chores())


def health(words: list[str]) -> None:
    parser = argparse.ArgumentParser(f"{PROGRAM} health", description="Succeed if this machine's service is alive.")
    parser.add_argument("service", choices=ROLES)
    service = parser.parse_args(words).service
    if not Presence.objects.alive().filter(role=ROLES[service], host=socket.gethostname()[:60]).exists():
        raise InputError(f"no {service} on this machine has been heard from lately")
