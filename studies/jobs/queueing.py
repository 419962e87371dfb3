"""Put work in a queue."""

import logging
from collections.abc import Iterable
from functools import partial

from celery import current_app
from django.db import transaction

from studies.jobs.models import Job, Queue

logger = logging.getLogger(__name__)
WORK = "gazeweb.work"
WAKE_UP_LASTS_S = 60


def enqueue(
    task: str,
    *,
    owner: str,
    label: str = "",
    queue: Queue = Queue.ANALYSIS,
    after: Iterable[Job] = (),
    **arguments: object,
) -> Job:
    """A worker will call `task(attempt, **arguments)`, once the jobs in `after` have ended. Pass ids, not rows.

    `task` is a dotted name, so that only workers load the decoder and the numeric libraries.
    """
    with transaction.atomic():
        job = Job.objects.create(task=task, arguments=arguments, label=label, queue=queue, owner=owner)
        job.waits_for.add(*after)
        transaction.on_commit(partial(wake, queue))
    return job


def wake(queue: str) -> None:
    try:
        current_app.send_task(WORK, [str(queue)], queue=str(queue), expires=WAKE_UP_LASTS_S)
    except Exception as error:  # noqa: BLE001  The job is stored, and the next sweep wakes a worker for it.
        logger.warning("The broker could not be reached: %s", error)
