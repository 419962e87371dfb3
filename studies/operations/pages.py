"""The operations page, for whoever runs the site. They need not belong to a lab, so it names no family."""

import shutil
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Min, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from studies.analysis.models import AngleTrace, Report, Run, Track
from studies.catalog.models import Recording
from studies.jobs.attempt import OUR_FAULT
from studies.jobs.models import KEPT_DYING, Job, JobQuerySet, Presence, Queue
from studies.jobs.queueing import wake
from studies.jobs.rounds import SCHEDULER
from studies.labs.access import Request
from studies.labs.models import Lab
from studies.operations.usage import usage
from studies.web import page_of

# By the last word of a job's task.
KINDS = {
    "track": "Tracking",
    "make_playback": "Playback copy",
    "trace": "Angles of a video",
    "build": "Report",
    "apply_model": "Coding a new upload",
    "try_now": "Importing a coding",
    "import_upload": "Importing a calibration set",
}
STEP_OF_RUN, RUNS_LISTED_FOR, MOST_LINES = "Step of a run", timedelta(days=30), 40


def require_operator(request: Request) -> None:
    if not request.user.is_first:
        raise Http404


def retriable() -> JobQuerySet:
    """Failures that still stand, and that stand alone. A step of a run is made up for by a new run."""
    standing = (
        Track.objects.filter(file="", candidates=[], recording__binned_at=None).values("job"),
        Recording.objects.in_use().filter(frame_times="").values("playback_job"),
        AngleTrace.objects.filter(file="").values("job"),
        Report.objects.filter(file="").values("job"),
    )
    return Job.objects.filter(Q(*(Q(pk__in=rows) for rows in standing), _connector=Q.OR), status=Job.Status.FAILED)


def kind_of(task: str) -> str:
    return KINDS.get(task.rpartition(".")[2], STEP_OF_RUN)


def whose(shares: set[str]) -> dict[str, str]:
    """The name of the lab behind each."""
    runs = Run.objects.filter(pk__in=[share[4:] for share in shares if share.startswith("run:")])
    names = {lab.share: lab.name for lab in Lab.objects.all()}
    return names | {
        f"run:{pk}": one or other
        for pk, one, other in runs.values_list("pk", "study__owner__name", "calibration__lab__name")
    }


@require_safe
def operations_page(request: Request) -> HttpResponse:
    require_operator(request)
    running, held = Q(status=Job.Status.RUNNING), Q(status=Job.Status.QUEUED) & ~Q(error="")
    counts = {"running": Count("pk", running), "waiting": Count("pk", ~running), "since": Min("created_at")}
    lines: list[Any] = list(Job.objects.active().values("task", "share").annotate(**counts))
    lines = sorted(lines, key=lambda line: line["since"])[:MOST_LINES]
    ours = Q(error__in=(OUR_FAULT, KEPT_DYING), ended_at__gt=timezone.now() - RUNS_LISTED_FOR, owner__startswith="run:")
    page = page_of(request, (retriable() | Job.objects.filter(ours, status=Job.Status.FAILED)).order_by("-pk"), 20)
    names = whose({line["share"] for line in lines} | {job.share for job in page})
    may_retry = set(retriable().filter(pk__in=[job.pk for job in page]).values_list("pk", flat=True))
    present = list(Presence.objects.alive().order_by("role", "host"))
    jobs = Job.objects.filter(running).values_list("worker", "queue").annotate(Count("pk"))
    busy = {(worker, queue): count for worker, queue, count in jobs}
    counted_at, sizes = usage() or (None, {})
    labs = sorted(((sizes.get(lab.pk, 0), lab.name) for lab in Lab.objects.all()), reverse=True)
    context = {
        "present": [(each, busy.get((each.name, each.role), 0)) for each in present],
        "absent": [role for role in (*Queue.values, SCHEDULER) if all(role not in each.role for each in present)],
        "outages": Job.objects.filter(held).values_list("error").annotate(Count("pk")),
        "lines": [line | {"kind": kind_of(line["task"]), "lab": names.get(line["share"], "")} for line in lines],
        "page": page,
        "failures": [(job, kind_of(job.task), names.get(job.share, ""), job.pk in may_retry) for job in page],
        "counted_at": counted_at,
        "labs": [*labs, (sizes[None], "No lab’s")] if None in sizes else labs,
        "free": shutil.disk_usage(settings.HOME).free,
    }
    return render(request, "operations/operations.html", context)


@require_POST
def retry(request: Request, job_id: int) -> HttpResponse:
    require_operator(request)
    job = get_object_or_404(Job, pk=job_id)
    if retriable().filter(pk=job_id).update(status=Job.Status.QUEUED, error="", deaths=0, progress=0, ended_at=None):
        wake(job.queue)
        messages.success(request, f"Job {job_id} is in the queue again.")
    return redirect("operations")
