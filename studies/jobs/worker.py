"""What runs inside a Celery worker: its one task, and the sweep that makes up for lost messages and dead workers."""

import os
import time
from itertools import count
from threading import Thread

import psutil
from celery import shared_task
from celery.signals import worker_ready
from kombu.transport.virtual import Transport

from studies.jobs.attempt import work_off
from studies.jobs.crew import CREW_NAME, LAUNCHER_PID, MOST_LONG, kill_tree
from studies.jobs.models import Job
from studies.jobs.queueing import WORK, wake
from studies.jobs.rounds import PRESENT_EVERY_S, safely, say_present

SWEEP_EVERY_S = 3
# The embedded broker is polled, by default once a second. As a setting, this would be passed on to SQLAlchemy.
Transport.polling_interval = 0.25
CREW = os.environ.get(CREW_NAME, "")
LONG_AT_ONCE = int(os.environ.get(MOST_LONG, 0)) or None


@shared_task(name=WORK)
def work(queue: str) -> None:
    safely(work_off, queue, CREW, LONG_AT_ONCE)


@worker_ready.connect
def start_sweeping(sender: object, **details: object) -> None:
    worker = sender.controller  # type: ignore[attr-defined]
    queues = list(worker.app.amqp.queues.consume_from)
    Thread(target=sweep_forever, args=(queues, worker.concurrency), daemon=True).start()


def sweep(queues: list[str], processes: int) -> None:
    """Take back dead workers' jobs, and wake idle processes for jobs that no message is on its way for."""
    Job.objects.requeue_stale()
    busy = Job.objects.filter(queue__in=queues, status=Job.Status.RUNNING, worker=CREW)
    for queue in queues:
        for _ in range(Job.objects.within_reach(queue, CREW, LONG_AT_ONCE)[: max(0, processes - busy.count())].count()):
            wake(queue)


def sweep_forever(queues: list[str], processes: int) -> None:
    launcher = os.environ.get(LAUNCHER_PID)
    for second in count():
        if launcher and int(launcher) not in [parent.pid for parent in psutil.Process().parents()]:
            kill_tree(os.getpid())  # The launcher was killed outright, and nobody else would stop this worker.
        if second % SWEEP_EVERY_S == 0:
            safely(sweep, queues, processes)
        if second % PRESENT_EVERY_S == 0:
            safely(say_present, CREW, ",".join(queues), processes)
        time.sleep(1)
