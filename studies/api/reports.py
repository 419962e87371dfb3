"""A study's measures, and the reports that are kept."""

from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from studies.analysis.models import Report
from studies.api.base import Given, gives, paged
from studies.catalog.models import Study
from studies.labs.access import Request, to_edit, to_see
from studies.reports.documents import pages
from studies.reports.documents.keeping import offered
from studies.reports.looking.pages import measures_table

router = Router(tags=["Measures and kept reports"])
Source = Literal["best", "human", "consensus", "model"]
Table = Literal["measures.csv", "measures_wide.csv", "means.csv", "concordance.csv", "exclusions.csv"]


class KeptReportIn(Given):
    run_id: int | None = Field(
        None, description="One of the study's finished runs. Without one, the study as it stands."
    )
    source: Source = Field(
        "best", description="Whose codings the summaries use. `best` is the coders', or else the model's."
    )


class KeptReportOut(Schema):
    id: int
    run_id: int | None
    source: str
    status: str = Field(description="running, done or failed")
    error: str
    files: list[str]
    created_at: datetime

    @staticmethod
    def resolve_status(report: Report) -> str:
        return "done" if report.file else "running" if report.job and report.job.active else "failed"

    @staticmethod
    def resolve_error(report: Report) -> str:
        return report.job.error if report.job else ""

    @staticmethod
    def resolve_files(report: Report) -> list[str]:
        return offered(report)


@router.get("/studies/{int:study_id}/measures/{table}", openapi_extra=gives("text/csv", "The table"))
def get_measures(request: Request, study_id: int, table: Table, source: Source = "best") -> HttpResponse:
    """A table of the study's measures, as its codings and rules stand now."""
    return measures_table(request, table, study_id=study_id)


@router.get("/studies/{int:study_id}/reports", response=list[KeptReportOut])
@paged
def list_kept_reports(request: Request, study_id: int) -> QuerySet[Report]:
    """Those on the study and on its runs, newest first."""
    study = to_see(request, Study.objects, study_id)
    return Report.objects.visible_to(request.user).filter(study=study).select_related("job")


@router.post("/studies/{int:study_id}/reports", response={202: KeptReportOut})
def make_report(request: Request, study_id: int, wanted: KeptReportIn) -> Status[Report]:
    """Have a report written. If one with the same inputs is there already, this is that one."""
    study = to_edit(request, Study.objects, study_id)
    run_id = 0 if wanted.run_id is None else get_object_or_404(study.runs, pk=wanted.run_id).pk
    return Status(202, pages.make(request, wanted.source, study_id, run_id))


@router.get("/reports/{int:report_id}", response=KeptReportOut)
def get_kept_report(request: Request, report_id: int) -> Report:
    """How a report stands."""
    return to_see(request, Report.objects, report_id)


@router.get("/reports/{int:report_id}/{document}", openapi_extra=gives("application/octet-stream", "The file"))
def get_report_file(request: Request, report_id: int, document: str) -> HttpResponse:
    """One of the files that a report lists."""
    return pages.report_file(request, report_id, document)
