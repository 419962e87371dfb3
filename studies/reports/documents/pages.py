"""The list of a study's or a run's reports, and their files."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from studies.analysis.models import Report, Run
from studies.catalog.models import Study
from studies.labs import audit
from studies.labs.access import Request, to_edit, to_see
from studies.reports.documents.keeping import TYPES, inputs_of, member, offered, request_report
from studies.reports.looking.findings import SOURCES
from studies.reports.scopes import finished_run, run_context, scope_context, scope_of
from studies.web import download, page_of

REPORTS_A_PAGE = 15


@require_safe
def reports_page(request: Request, study_id: int = 0, run_id: int = 0) -> HttpResponse:
    context: dict[str, Any] = (
        run_context(request, finished_run(request, run_id))
        if run_id
        else scope_context(request, scope_of(request, study_id))
    )
    study, run = context["study"], context.get("run")
    own = Report.objects.filter(study=study, run=run)
    page = page_of(request, own.visible_to(request.user).select_related("job", "made_by"), REPORTS_A_PAGE)
    inputs = inputs_of(study, run) if page else ""
    context |= {
        "page": page,
        "rows": [(each, SOURCES[each.source], offered(each), each.inputs == inputs) for each in page],
        "withheld": own.count() - page.paginator.count,
        "busy": any(each.job and each.job.active for each in page),
        "sources": SOURCES.items(),
    }
    return render(request, "reports/documents.html", context)


def make(request: Request, source: str, study_id: int = 0, run_id: int = 0) -> Report:
    if not run_id:
        return request_report(to_edit(request, Study.objects, study_id), None, source, request.user)
    to_edit(request, Run.objects, run_id)
    run = finished_run(request, run_id)
    return request_report(run.study, run, source if run.study else "best", request.user)


@require_POST
def make_report(request: Request, **where: int) -> HttpResponse:
    report = make(request, request.POST["source"] if request.POST.get("source") in SOURCES else "best", **where)
    return redirect("run_reports", report.run_id) if report.run_id else redirect("study_reports", report.study_id)


@require_safe
def report_file(request: Request, report_id: int, document: str) -> HttpResponse:
    report = to_see(request, Report.objects, report_id)
    if document not in offered(report):
        raise Http404
    told = {*report.dyads.values_list("lab", flat=True), *([report.run.keeper.pk] if report.run else [])}
    audit.downloaded(told, request.user, f"{report}: {document}")
    return download(member(report, document), f"{report.created_at:%Y-%m-%d}-{document}", TYPES[document])
