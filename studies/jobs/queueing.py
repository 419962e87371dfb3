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
    share: str = "",
    short: bool = False,
    after: Iterable[Job] = (),
    **arguments: object,
) -> Job:
    """A worker will call `task(attempt, **arguments)`, once the jobs in `after` have ended. Pass ids, not rows.

    `task` is a dotted name, so that only workers load the decoder and the numeric libraries.
    A job takes turns with those of other shares, and by default its owner is its share. A `short` one goes before all.
    """
    with transaction.atomic():
        about = {"label": label, "queue": queue, "owner": owner, "share": share or owner, "short": short}
        job = Job.objects.create(task=task, arguments=arguments, **about)
        job.waits_for.add(*after)
        transaction.on_commit(partial(wake, queue))
    return job


def wake(queue: str) -> None:
    try:
        current_app.send_task(WORK, [str(queue)], queue=str(queue), expires=WAKE_UP_LASTS_S)
    except Exception as error:  # noqa: BLE001  The job is stored, and the next sweep wakes a worker for it.
        logger.warning("The broker could not be reached: %s", type(error).__name__)
