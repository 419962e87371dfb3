"""A job's row is the truth. The broker only wakes workers, so a lost or doubled message does no harm."""

from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q
from django.utils import timezone

ABSENT_AFTER = timedelta(seconds=90)
MOST_ATTEMPTS = 3
KEPT_DYING = (
    f"the worker crashed or hung {MOST_ATTEMPTS} times on this step. The computer may be short of memory, "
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
        queued = self.filter(~Exists(unfinished), queue=queue, status=Job.Status.QUEUED)
        return queued.exclude(held_until__gt=timezone.now()).order_by("pk")

    def long_running(self, queue: str, worker: str) -> int:
        return self.filter(queue=queue, worker=worker, status=Job.Status.RUNNING, short=False).count()

    def within_reach(self, queue: str, worker: str, most_long: int | None) -> Self:
        """A worker does only so many long jobs at once, which keeps a process free for the short ones."""
        full = most_long and self.long_running(queue, worker) >= most_long
        return self.ready(queue).filter(short=True) if full else self.ready(queue)

    def in_turn(self, queue: str) -> "Job | None":
        """A short job first. Then one of the share that has the fewest running, and that has waited longest."""
        firsts = list(self.order_by().values_list("short", "share").annotate(Min("pk")))
        theirs = Job.objects.filter(share__in={share for _, share, _ in firsts}, queue=queue)
        served = theirs.values_list("share").annotate(
            running=Count("pk", Q(status=Job.Status.RUNNING)), last=Max("beat_at")
        )
        turns = {share: (running, last.timestamp() if last else 0) for share, running, last in served}
        chosen = min(firsts, key=lambda each: (not each[0], turns.get(each[1], (0, 0)), each[2]), default=None)
        return Job.objects.filter(pk=chosen[2]).first() if chosen else None

    def claim_next(self, queue: str, worker: str, most_long: int | None = None) -> "Job | None":
        while job := self.within_reach(queue, worker, most_long).in_turn(queue):
            unclaimed = self.filter(pk=job.pk, status=Job.Status.QUEUED, claims=job.claims)
            job.status, job.claims = Job.Status.RUNNING, job.claims + 1
            if unclaimed.update(status=job.status, claims=job.claims, worker=worker, beat_at=timezone.now(), error=""):
                if job.short or not most_long or self.long_running(queue, worker) <= most_long:
                    return job
                # Two processes took the last place together.
                self.filter(pk=job.pk, status=job.status, claims=job.claims).update(status=Job.Status.QUEUED)
        return None

    def requeue_stale(self) -> None:
        """Take back the jobs whose workers have died. One that keeps killing its worker fails."""
        stale = self.filter(status=Job.Status.RUNNING, beat_at__lt=timezone.now() - timedelta(seconds=settings.STALE_S))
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
    share = models.CharField(max_length=60, blank=True, db_index=True)  # Those of different shares take turns.
    short = models.BooleanField(default=False)
    held_until = models.DateTimeField(null=True)  # after an outage, which `error` then names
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


class PresenceQuerySet(models.QuerySet["Presence"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=timezone.now() - ABSENT_AFTER)


class Presence(models.Model):
    """A worker or a scheduler, as it last reported."""

    name = models.CharField(max_length=60)  # as in `Job.worker`
    role = models.CharField(max_length=40)
    host = models.CharField(max_length=60)
    processes = models.PositiveIntegerField()
    seen_at = models.DateTimeField()

    objects = PresenceQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("name", "role"), name="one_presence_a_role"),)

    def __str__(self) -> str:
        return f"{self.role} on {self.host}"
