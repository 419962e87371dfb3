"""What runs inside a Celery worker: its one task, and the sweep and chores that need no scheduler."""

import logging
import os
import time
from itertools import count
from threading import Thread

import psutil
from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

from studies.jobs.attempt import work_off
from studies.jobs.crew import CREW_NAME, LAUNCHER_PID, kill_tree
from studies.jobs.models import Job, Queue
from studies.jobs.queueing import WORK, wake

logger = logging.getLogger(__name__)
SWEEP_EVERY_S, CHORES_EVERY_S = 3, 60


@shared_task(name=WORK)
def work(queue: str) -> None:
    work_off(queue, os.environ.get(CREW_NAME, ""))


@worker_ready.connect
def start_sweeping(sender: object, **details: object) -> None:
    worker = sender.controller  # type: ignore[attr-defined]
    queues = list(worker.app.amqp.queues.consume_from)
    Thread(target=sweep_forever, args=(queues, worker.concurrency), daemon=True).start()
    if Queue.ANALYSIS in queues:
        Thread(target=do_chores_forever, daemon=True).start()


def sweep(queues: list[str], processes: int) -> None:
    """Take back dead workers' jobs, and wake idle processes for jobs that no message is on its way for."""
    Job.objects.requeue_stale()
    busy = Job.objects.filter(queue__in=queues, status=Job.Status.RUNNING, worker=os.environ.get(CREW_NAME, ""))
    for queue in queues:
        for _ in range(Job.objects.ready(queue)[: max(0, processes - busy.count())].count()):
            wake(queue)


def sweep_forever(queues: list[str], processes: int) -> None:
    launcher = os.environ.get(LAUNCHER_PID)
    for second in count():
        if launcher and int(launcher) not in [parent.pid for parent in psutil.Process().parents()]:
            kill_tree(os.getpid())  # The launcher was killed outright, and nobody else would stop this worker.
        if second % SWEEP_EVERY_S == 0:
            try:
                close_old_connections()
                sweep(queues, processes)
            except Exception:
                logger.exception("The sweep failed, and will be tried again")
        time.sleep(1)


def do_chores_forever() -> None:
    """A chore looks at what is stored to see what is due, so one that is missed or broken off is made up for."""
    time.sleep(SWEEP_EVERY_S)
    while True:
        for chore in settings.CHORES:
            try:
                close_old_connections()
                import_string(chore)()
            except Exception:
                logger.exception("%s failed, and will be tried again", chore)
        time.sleep(CHORES_EVERY_S)
