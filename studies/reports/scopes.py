"""What the pages of a study and those of its runs share."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from studies.analysis.angles.forms import ANGLE_METHODS
from studies.analysis.cases import Scope
from studies.analysis.changes import changes_since
from studies.analysis.forms import METHODS, WEIGHTINGS
from studies.analysis.models import Run
from studies.catalog.models import Study
from studies.jobs.models import Job
from studies.labs.access import Request, may_edit, to_see


def finished_run(request: Request, run_id: int) -> Run:
    return get_object_or_404(Run.objects.visible_to(request.user), pk=run_id, job__status=Job.Status.DONE)


def scope_of(request: Request, study_id: int = 0, run_id: int = 0) -> Scope:
    if not run_id:
        return Scope(to_see(request, Study.objects, study_id))
    run = finished_run(request, run_id)
    if not run.study:
        raise Http404
    return Scope(run.study, run)


def run_context(request: Request, run: Run) -> dict[str, Any]:
    return {
        "run": run,
        "study": run.study,
        "calibration": run.calibration,
        "settings_line": settings_line(run),
        "may_edit": may_edit(request, Run.objects, run.pk),
        "may_delete": Run.objects.deletable_by(request.user).filter(pk=run.pk).exists(),
        "changes": changes_since(run) if run.study and run.job.status == Job.Status.DONE else [],
        "base": "reports/run_base.html",
        "here": run.get_absolute_url(),
    }


def scope_context(request: Request, scope: Scope) -> dict[str, Any]:
    if scope.run:
        return run_context(request, scope.run)
    editor = may_edit(request, Study.objects, scope.study.pk)
    return {
        "study": scope.study,
        "may_edit": editor,
        "base": "catalog/study_base.html",
        "here": scope.study.get_absolute_url(),
    }


def settings_line(run: Run) -> str:
    if run.calibration:
        angles = run.angle_settings
        source = "the other subjects alone" if angles.unseen else "their own training images"
        criterion = f", by {angles.criterion.upper()}" if angles.method == "paper" else ""
        return f"Method: {ANGLE_METHODS[angles.method]}{criterion} · subjects are estimated from {source}"
    if not run.learns:
        return f"Coded with: {run.applies or 'a model that has since been erased'}"
    gaze = run.settings
    adapted = f" · adapted with the first {gaze.adapt_s} s of each coding, which are not scored" * bool(gaze.adapt_s)
    weights = WEIGHTINGS[gaze.weighting].lower()
    return (
        f"Method: {METHODS[gaze.method]} · m = {gaze.svm_stride} · graph weights: {weights} · seed {gaze.seed}{adapted}"
    )
