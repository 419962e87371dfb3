"""A job's row is the truth. The broker only wakes workers, so a lost or doubled message does no harm."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

STALE_AFTER = timedelta(seconds=30)
MOST_ATTEMPTS = 3
KEPT_DYING = (
    f"the worker stopped {MOST_ATTEMPTS} times on this step. The computer may be short of memory, "
    "or the video may be damaged: export it again as MP4"
)


class Queue(models.TextChoices):
    """Each has its own workers, so that analysis never waits for a playback copy."""

    ANALYSIS = "analysis"
    PLAYBACK = "playback"


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(status__in=Job.ACTIVE)

    def ready(self, queue: str) -> Self:
        """Queued jobs that wait for nothing, oldest first."""
        unfinished = Job.objects.active().filter(awaited_by=OuterRef("pk"))
        return self.filter(~Exists(unfinished), queue=queue, status=Job.Status.QUEUED).order_by("pk")

    def claim_next(self, queue: str, worker: str) -> "Job | None":
        while job := self.ready(queue).first():
            unclaimed = self.filter(pk=job.pk, status=Job.Status.QUEUED, claims=job.claims)
            if unclaimed.update(
                status=Job.Status.RUNNING, claims=job.claims + 1, worker=worker, beat_at=timezone.now()
            ):
                job.status, job.claims = Job.Status.RUNNING, job.claims + 1
                return job
        return None

    def requeue_stale(self) -> None:
        """Take back the jobs whose workers have died. One that keeps killing its worker fails."""
        stale = self.filter(status=Job.Status.RUNNING, beat_at__lt=timezone.now() - STALE_AFTER)
        stale.filter(deaths__gte=MOST_ATTEMPTS - 1).end(Job.Status.FAILED, KEPT_DYING)
        stale.update(status=Job.Status.QUEUED, deaths=F("deaths") + 1, progress=0)

    def release(self, worker: str) -> None:
        """Take back the jobs of a worker that was stopped on purpose, which is not held against them."""
        self.filter(status=Job.Status.RUNNING, worker=worker).update(status=Job.Status.QUEUED, progress=0)

    def cancel(self, owner: str) -> None:
        """Cancel an owner's jobs, except those that someone else is waiting for."""
        others = Job.objects.active().filter(waits_for=OuterRef("pk")).exclude(owner=owner)
        self.active().filter(~Exists(others), owner=owner).end(Job.Status.CANCELLED)

    def end(self, status: str, error: str = "") -> int:
        return self.update(status=status, error=error, ended_at=timezone.now())


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    task = models.CharField(max_length=200)  # a function's dotted name
    arguments = models.JSONField(default=dict)
    label = models.CharField(max_length=60, blank=True)  # the stage that people see it under
    queue = models.CharField(max_length=20, choices=Queue)
    owner = models.CharField(max_length=60, db_index=True)
    # A job starts when these have ended, however they ended.
    waits_for = models.ManyToManyField("self", symmetrical=False, related_name="awaited_by")

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    worker = models.CharField(max_length=60, blank=True)
    claims = models.PositiveIntegerField(default=0)
    deaths = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    beat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.task} ({self.status})"

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE
