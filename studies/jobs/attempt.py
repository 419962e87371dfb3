"""One try at a job, which shows that it is alive and notices when the job is taken from it."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from processing.errors import InputError
from studies.jobs.models import Job

logger = logging.getLogger(__name__)
BEAT_S = 1.0
OUR_FAULT = "gazeweb ran into a fault of its own. Try again; if it comes back, workers.log has the details"


class TakenAwayError(Exception):
    """The job was cancelled, or given to another worker."""


class Attempt:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._mine = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, claims=job.claims)
        self._progress = 0.0
        self._taken_away, self._over = Event(), Event()

    def report(self, share: float) -> None:
        """The progress callback. It is cheap, and it stops the work if the job has been taken away."""
        self._progress = share
        if self._taken_away.is_set():
            raise TakenAwayError

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Store results in here. They and the job's end are one transaction, so they are stored exactly once."""
        with transaction.atomic():
            if not self._mine.end(Job.Status.DONE):
                raise TakenAwayError
            yield

    def run(self) -> None:
        heart = Thread(target=self._beat, daemon=True)
        heart.start()
        try:
            import_string(self.job.task)(self, **self.job.arguments)
            self._mine.end(Job.Status.DONE)
        except TakenAwayError:
            pass
        except InputError as error:
            self._mine.end(Job.Status.FAILED, str(error))
        except (OperationalError, InterfaceError):
            raise  # The database is away. The job goes stale and is tried again.
        except Exception as error:
            logger.exception("Job %s failed", self.job.pk)
            disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
            self._mine.end(
                Job.Status.FAILED, "the disk is full. Free some space and try again" if disk_full else OUR_FAULT
            )
        finally:
            self._over.set()
            heart.join()

    def _beat(self) -> None:
        while not self._over.wait(BEAT_S):
            with suppress(DatabaseError, InterfaceError):
                if not self._mine.update(beat_at=timezone.now(), progress=self._progress):
                    self._taken_away.set()
            connection.close_if_unusable_or_obsolete()
        connection.close()


def work_off(queue: str, worker: str) -> None:
    """Do a queue's jobs until none is ready."""
    while job := Job.objects.claim_next(queue, worker):
        Attempt(job).run()
