"""One try at a job, which shows that it is alive and notices when the job is taken from it."""

import faulthandler
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from processing.errors import InputError
from studies.jobs.models import Job
from studies.jobs.outages import outage

logger = logging.getLogger(__name__)
BEAT_S, STDERR = 1.0, 2
OUR_FAULT = "gazeweb ran into a fault of its own. Try again; if it comes back, the workers' log has the details"


class TakenAwayError(Exception):
    """The job was cancelled, or given to another worker."""


class Attempt:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._mine = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, claims=job.claims)
        self._progress = 0.0
        self._wound_at: float | None = None
        self._taken_away, self._over = Event(), Event()

    def report(self, share: float) -> None:
        """The progress callback. It is cheap, and it stops the work if the job has been taken away."""
        self._progress = share
        if self._wound_at and time.monotonic() - self._wound_at > BEAT_S:
            self._wind_up()
        if self._taken_away.is_set():
            raise TakenAwayError

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Store results in here. They and the job's end are one transaction, so they are stored exactly once."""
        with transaction.atomic():
            if not self._mine.end(Job.Status.DONE):
                raise TakenAwayError
            yield

    @contextmanager
    def watched(self) -> Iterator[None]:
        """If no progress is reported in here for long, as when a decoder hangs, the process ends itself.

        The timer needs no Python to run, and it logs where the process stood. The job then counts as a death.
        """
        self._wind_up()
        try:
            yield
        finally:
            self._wound_at = None
            faulthandler.cancel_dump_traceback_later()

    def _wind_up(self) -> None:
        self._wound_at = time.monotonic()
        faulthandler.dump_traceback_later(settings.STUCK_S, exit=True, file=STDERR)

    def run(self) -> None:
        heart, started = Thread(target=self._beat, daemon=True), time.monotonic()
        heart.start()
        logger.info("Job %s began: %s", self.job.pk, self.job.task)
        try:
            outcome = self._try()
        finally:
            self._over.set()
            heart.join()
        logger.info("Job %s %s after %.1f s", self.job.pk, outcome, time.monotonic() - started)

    def _try(self) -> str:
        try:
            import_string(self.job.task)(self, **self.job.arguments)
            self._mine.end(Job.Status.DONE)
        except TakenAwayError:
            return "was taken away"
        except Exception as error:
            if what := outage(error):  # If even this cannot be stored, the job goes stale and is tried again.
                connection.close()
                held_until = timezone.now() + timedelta(seconds=settings.STALE_S)
                self._mine.update(status=Job.Status.QUEUED, error=what, held_until=held_until, progress=0)
                return f"waits, since {what},"
            if not isinstance(error, InputError):
                logger.exception("Job %s met a fault", self.job.pk)
            self._mine.end(Job.Status.FAILED, str(error) if isinstance(error, InputError) else OUR_FAULT)
            return "failed"
        return "was done"

    def _beat(self) -> None:
        while not self._over.wait(BEAT_S):
            with suppress(DatabaseError, InterfaceError):
                if not self._mine.update(beat_at=timezone.now(), progress=self._progress):
                    self._taken_away.set()
            connection.close_if_unusable_or_obsolete()
        connection.close()


def work_off(queue: str, worker: str, most_long: int | None = None) -> None:
    """Do a queue's jobs until none is ready."""
    while job := Job.objects.claim_next(queue, worker, most_long):
        Attempt(job).run()
