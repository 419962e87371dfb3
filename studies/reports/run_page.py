"""A run's page: its progress while it goes, and then its dashboard."""

from functools import partial
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from studies.analysis.models import Report, Run
from studies.analysis.progress import stages
from studies.jobs.models import Job
from studies.labs import audit
from studies.labs.access import Request, to_see
from studies.labs.models import User
from studies.reports.angles import charts as angle_charts
from studies.reports.angles.downloads import angle_files
from studies.reports.angles.pages import dashboard
from studies.reports.angles.results import AngleResults
from studies.reports.charts import CHARTS
from studies.reports.documents.keeping import PDF, member
from studies.reports.downloads import DESCRIPTIONS, run_files, zipped
from studies.reports.drawing import Picture, offer
from studies.reports.forest import forest_chart, subjects_table
from studies.reports.results import Results
from studies.reports.scopes import finished_run, run_context
from studies.web import download, page_of

EVERYTHING = "all.zip"
MOST_LISTED, SUBJECTS_A_PAGE = 50, 20
RUN_CHARTS = CHARTS | {"subjects": forest_chart}


def results_of(run: Run, reader: User | None = None, focus: str | None = None) -> Results | AngleResults:
    return AngleResults(run, reader, focus) if run.calibration_id else Results(run, reader)


def record_download(request: Request, results: Results | AngleResults, what: str) -> None:
    """Each lab is told whose families are in it."""
    told, detail = results.lab_ids | {results.run.keeper.pk}, f"{what} of {results.run.description}"
    audit.downloaded(told, request.user, detail)


def agreement(request: Request, run: Run) -> dict[str, Any]:
    results = Results(run, request.user)
    pages = [(group, page_of(request, group.subjects, SUBJECTS_A_PAGE)) for group in results.groups]
    groups = [(group, page, subjects_table(list(page))) for group, page in pages]
    return {"results": results, "groups": groups, "left_out": results.left_out(MOST_LISTED), "files": DESCRIPTIONS}


@require_safe
def run_page(request: Request, run_id: int) -> HttpResponse:
    run = to_see(request, Run.objects, run_id)
    context = run_context(request, run)
    if run.job.active:
        return render(request, "reports/run_progress.html", context | {"stages": stages(run)})
    if "HX-Request" in request.headers:  # The progress page is asking, and is out of date.
        return HttpResponse(headers={"HX-Refresh": "true"})
    if run.calibration:
        page, more = "reports/angles/run.html", dashboard(request, run)
    else:
        page, more = "reports/run.html", agreement(request, run)
    return render(request, page if run.job.status == Job.Status.DONE else "reports/run_stopped.html", context | more)


@require_safe
def run_chart(request: Request, run_id: int, topic: str, chart: str, form: str) -> HttpResponse:
    """The topic is a person in a study's run, and an angle in a calibration set's."""
    run, spec = finished_run(request, run_id), None
    results = results_of(run, request.user, request.GET.get("subject"))
    if isinstance(results, AngleResults):
        if chart in angle_charts.CHARTS and (view := results.views.get(topic)):
            spec = angle_charts.CHARTS[chart](view)
    elif chart in RUN_CHARTS and (group := results.group(topic)):
        spec = RUN_CHARTS[chart](group)
    if spec is None:
        raise Http404
    return offer(
        Picture.of(spec), f"run-{run.number}-{chart}", form, partial(record_download, request, results, "A chart")
    )


@require_safe
def run_file(request: Request, run_id: int, name: str) -> HttpResponse:
    run = finished_run(request, run_id)
    results = results_of(run, request.user)
    files = angle_files(results) if isinstance(results, AngleResults) else run_files(results)
    if name not in (*files, EVERYTHING):
        raise Http404
    record_download(request, results, name)
    if name == EVERYTHING:
        if report := Report.objects.visible_to(request.user).filter(run=run).exclude(file="").first():
            files[PDF] = partial(member, report, PDF)
        return download(zipped(files), f"run-{run.number}.zip", "application/zip")
    kind = "application/json" if name.endswith(".json") else "text/csv; charset=utf-8"
    return download(files[name](), f"run-{run.number}-{name}", kind)
