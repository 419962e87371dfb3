"""A run's page: its progress while it goes, and then its dashboard."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from studies.analysis.forms import METHODS, WEIGHTINGS
from studies.analysis.models import Run
from studies.analysis.progress import stages
from studies.coding.views import download
from studies.jobs.models import Job
from studies.labs.access import Request, may_edit, to_see
from studies.reports.charts import CHARTS, as_svg
from studies.reports.downloads import DESCRIPTIONS, run_files, zipped
from studies.reports.results import Results


def finished_results(request: Request, run_id: int) -> Results:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=run_id, job__status=Job.Status.DONE)
    return Results(run, run.entries.visible_to(request.user))


@require_safe
def run_page(request: Request, run_id: int) -> HttpResponse:
    run = to_see(request, Run.objects, run_id)
    context = {
        "run": run,
        "study": run.study,
        "method": METHODS[run.settings.method],
        "weighting": WEIGHTINGS[run.settings.weighting],
        "may_edit": may_edit(request, Run.objects, run_id),
    }
    if run.job.active:
        return render(request, "reports/run_progress.html", context | {"stages": stages(run)})
    if "HX-Request" in request.headers:  # The progress page is asking, and is out of date.
        return HttpResponse(headers={"HX-Refresh": "true"})
    context["results"] = Results(run, run.entries.visible_to(request.user))
    if run.job.status != Job.Status.DONE:
        return render(request, "reports/run_stopped.html", context)
    return render(request, "reports/run.html", context | {"files": DESCRIPTIONS})


@require_safe
def run_chart(request: Request, run_id: int, person: str, chart: str) -> HttpResponse:
    group = next((group for group in finished_results(request, run_id).groups if group.person == person), None)
    if group is None or chart not in CHARTS:
        raise Http404
    return HttpResponse(as_svg(CHARTS[chart](group)), content_type="image/svg+xml")


@require_safe
def run_file(request: Request, run_id: int, name: str) -> HttpResponse:
    results = finished_results(request, run_id)
    if name == "all.zip":
        return download(zipped(results), f"run-{results.run.number}.zip", "application/zip")
    if name not in DESCRIPTIONS:
        raise Http404
    kind = "application/json" if name.endswith(".json") else "text/csv; charset=utf-8"
    return download(run_files(results)[name](), f"run-{results.run.number}-{name}", kind)
