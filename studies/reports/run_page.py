"""A run's page: its progress while it goes, and then its dashboard."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from studies.analysis.angles.forms import ANGLE_METHODS
from studies.analysis.forms import METHODS, WEIGHTINGS
from studies.analysis.models import Run
from studies.analysis.progress import stages
from studies.jobs.models import Job
from studies.labs import audit
from studies.labs.access import Request, may_edit, to_see
from studies.labs.models import User
from studies.reports.angles import charts as angle_charts
from studies.reports.angles.downloads import angle_files
from studies.reports.angles.pages import dashboard
from studies.reports.angles.results import AngleResults
from studies.reports.charts import CHARTS, as_svg
from studies.reports.downloads import DESCRIPTIONS, run_files, zipped
from studies.reports.results import Results
from studies.web import download

EVERYTHING = "all.zip"


def results_of(run: Run, reader: User | None = None) -> Results | AngleResults:
    return AngleResults(run, reader) if run.calibration_id else Results(run, reader)


def finished_run(request: Request, run_id: int) -> Run:
    return get_object_or_404(Run.objects.visible_to(request.user), pk=run_id, job__status=Job.Status.DONE)


def record_download(request: Request, results: Results | AngleResults, what: str) -> None:
    """Each lab is told whose families are in it."""
    told, detail = results.lab_ids | {results.run.keeper.pk}, f"{what} of {results.run.description}"
    audit.downloaded(told, request.user, detail)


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


@require_safe
def run_page(request: Request, run_id: int) -> HttpResponse:
    run = to_see(request, Run.objects, run_id)
    context = {"run": run, "study": run.study, "calibration": run.calibration, "settings_line": settings_line(run)}
    context["may_edit"] = may_edit(request, Run.objects, run_id)
    context["may_delete"] = Run.objects.deletable_by(request.user).filter(pk=run_id).exists()
    if run.job.active:
        return render(request, "reports/run_progress.html", context | {"stages": stages(run)})
    if "HX-Request" in request.headers:  # The progress page is asking, and is out of date.
        return HttpResponse(headers={"HX-Refresh": "true"})
    if run.calibration:
        page, more = "reports/angles/run.html", dashboard(request, run)
    else:
        page, more = "reports/run.html", {"results": Results(run, request.user), "files": DESCRIPTIONS}
    return render(request, page if run.job.status == Job.Status.DONE else "reports/run_stopped.html", context | more)


@require_safe
def run_chart(request: Request, run_id: int, topic: str, chart: str) -> HttpResponse:
    """The topic is a person in a study's run, and an angle in a calibration set's."""
    run, spec = finished_run(request, run_id), None
    if run.calibration:
        view = AngleResults(run, request.user, request.GET.get("subject")).views.get(topic)
        if chart in angle_charts.CHARTS and view:
            spec = angle_charts.CHARTS[chart](view)
    elif chart in CHARTS:
        spec = next(
            (CHARTS[chart](group) for group in Results(run, request.user).groups if group.person == topic), None
        )
    if spec is None:
        raise Http404
    return HttpResponse(as_svg(spec), content_type="image/svg+xml")


@require_safe
def run_file(request: Request, run_id: int, name: str) -> HttpResponse:
    run = finished_run(request, run_id)
    results = results_of(run, request.user)
    files = angle_files(results) if isinstance(results, AngleResults) else run_files(results)
    if name not in (*files, EVERYTHING):
        raise Http404
    record_download(request, results, name)
    if name == EVERYTHING:
        return download(zipped(files), f"run-{run.number}.zip", "application/zip")
    kind = "application/json" if name.endswith(".json") else "text/csv; charset=utf-8"
    return download(files[name](), f"run-{run.number}-{name}", kind)
