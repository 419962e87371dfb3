"""Start Celery workers beside a command, keep them running, and stop them with it."""

import os
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Self
from uuid import uuid4

import psutil
from celery import current_app
from django.conf import settings
from django.db import DatabaseError
from joblib import cpu_count
from kombu.exceptions import OperationalError

from processing.errors import InputError
from studies.jobs.models import Job, Presence, Queue

CREW_NAME, LAUNCHER_PID, MOST_LONG = "GAZEWEB_CREW", "GAZEWEB_LAUNCHER", "GAZEWEB_MOST_LONG"
LONGEST_LOG = 10 * 2**20
NICER = {Queue.ANALYSIS: 4, Queue.PLAYBACK: 6}
MOST_FALSE_STARTS, FALSE_START_S = 5, 5


class Crew:
    def __init__(self, *, for_site: bool = False, cores: int | None = None, log_to_file: bool = True) -> None:
        """A site's crew also makes playback copies, has a process more for short jobs, and yields to the site."""
        self.name, self.for_site, self.cores = uuid4().hex, for_site, cores or cpu_count()
        self.sizes = {Queue.ANALYSIS: self.cores + for_site} | ({Queue.PLAYBACK: 1} if for_site else {})
        self.log = settings.HOME / "workers.log" if log_to_file else None
        self._workers: dict[Queue, tuple[subprocess.Popen[bytes], float]] = {}
        self._false_starts = 0

    def __enter__(self) -> Self:
        try:
            with current_app.connection_for_write() as broker:
                # This also makes the embedded broker's tables, before several processes could try to at once.
                for queue in Queue.values:
                    broker.ensure_connection(max_retries=1).default_channel.queue_declare(queue)
        except OperationalError as error:
            raise InputError(f"the broker that REDIS_URL names cannot be reached: {error}") from error
        with suppress(OSError):
            if self.log and self.log.stat().st_size > LONGEST_LOG:
                self.log.replace(self.log.with_name("workers.earlier.log"))
        for queue in self.sizes:
            self._start(queue)
        return self

    def __exit__(self, *error: object) -> None:
        for process, _ in self._workers.values():
            kill_tree(process.pid)
            process.wait()
        with suppress(DatabaseError):  # Then they go stale instead.
            Job.objects.release(self.name)
            Presence.objects.filter(name=self.name).delete()

    def tend(self, seconds: float) -> None:
        """Wait a moment, and start again any worker that has died."""
        time.sleep(seconds)
        for queue, (process, started) in list(self._workers.items()):
            if process.poll() is not None:
                self._false_starts = self._false_starts + 1 if time.monotonic() - started < FALSE_START_S else 0
                if self._false_starts >= MOST_FALSE_STARTS:
                    raise InputError(f"the workers keep stopping. {self.log or 'Their log'} says why")
                self._start(queue)

    def _start(self, queue: Queue) -> None:
        command = [sys.executable, "-P", "-m", "celery", "--app", "gazeweb.celery_app", "--quiet", "worker"]
        command += ["--queues", queue.value, "--concurrency", str(self.sizes[queue])]
        command += ["--hostname", f"{queue.value}-{self.name}", "--without-mingle", "--without-gossip"]
        variables = os.environ | {
            CREW_NAME: self.name,
            MOST_LONG: str(self.cores),
            LAUNCHER_PID: str(os.getpid()),
            "GAZEWEB_HOME": str(settings.HOME),
        }
        variables["CELERY_SKIP_CHECKS"] = "1"
        variables["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(Path(__file__).parents[2]), os.getenv("PYTHONPATH")])
        )
        with self.log.open("ab") if self.log else nullcontext() as log:
            process = subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if self.for_site:
            low = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or min(
                19, psutil.Process().nice() + NICER[queue]
            )
            psutil.Process(process.pid).nice(low)
        self._workers[queue] = process, time.monotonic()


def kill_tree(pid: int) -> None:
    """A job is safe to stop at any moment, so there is nothing to wait for."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        if pid != os.getpid():
            root.suspend()  # Or it would replace its children as they die.
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
