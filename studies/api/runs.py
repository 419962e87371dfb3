"""Runs, their results, and the files that report them."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from processing.gaze.settings import Method, Settings, Weighting
from studies.analysis import runs
from studies.analysis.forms import RunForm
from studies.analysis.models import CalibrationSet, Run
from studies.analysis.views import run_again
from studies.api.base import Given, checked, gives, paged
from studies.catalog.models import Person, Study
from studies.labs.access import Request, to_edit, to_see
from studies.reports import downloads, run_page
from studies.reports.angles import downloads as angle_downloads
from studies.reports.coders.reliability_page import reliability_table
from studies.reports.results import Results
from studies.reports.scopes import finished_run

router = Router(tags=["Runs, results and reports"])


class RunIn(Given):
    method: Method = Settings.method
    svm_stride: int = Field(Settings.svm_stride, description="Train on every m-th frame: 5, 7, 10, 20, 25, 30 or 50.")
    weighting: Weighting = Settings.weighting
    seed: int = Settings.seed
    adapt_s: int = Field(
        0, description="Seconds of each coding that adapt the model to that person, and are not scored."
    )


class RunOut(Schema):
    id: int
    number: int
    study_id: int | None
    status: str = Field(description="running, done, failed or cancelled")
    error: str
    outdated: bool = Field(description="It used someone whose consent has since been withdrawn or narrowed.")
    settings: dict[str, Any] = Field(alias="setting_values")
    created_at: datetime

    @staticmethod
    def resolve_status(run: Run) -> str:
        return "running" if run.job.active else run.job.status


class ScoreOut(Schema):
    frames: int
    coverage: float | None
    kappa: float | None
    agreement: float | None


class SubjectOut(ScoreOut):
    lab: str
    dyad: str
    person: str


class SummaryOut(Schema):
    person: str
    subjects: int
    mean_kappa: float | None
    mean_kappa_bounds: tuple[float, float] | None
    mean_coverage: float | None
    pooled: ScoreOut


class ResultsOut(Schema):
    outdated: bool
    summaries: list[SummaryOut] = Field(description="Over everyone who took part.")
    subjects: list[SubjectOut] = Field(description="Those whom you may see. An undefined value is null.")


class ReportOut(Schema):
    name: str
    description: str


def require_idle(scope: Study | CalibrationSet) -> None:
    if run := runs.going(scope):
        raise HttpError(409, f"{run}, whose id is {run.pk}, is still going. Wait for it, or cancel it.")


@router.get("/studies/{int:study_id}/runs", response=list[RunOut])
@paged
def list_runs(request: Request, study_id: int) -> QuerySet[Run]:
    """The study's runs, newest first."""
    return Run.objects.in_use().filter(study=to_see(request, Study.objects, study_id)).for_list()


@router.post("/studies/{int:study_id}/runs", response={201: RunOut})
@transaction.atomic
def start_run(request: Request, study_id: int, settings: RunIn) -> Status[Run]:
    """Start a run. Send {} for the default settings."""
    study = to_edit(request, Study.objects, study_id)
    form = checked(RunForm(settings.model_dump()))
    require_idle(study)
    return Status(201, runs.start_run(study, Settings(**form.cleaned_data), request.user))


@router.get("/studies/{int:study_id}/reliability", openapi_extra=gives("text/csv", "A row for each figure"))
def get_reliability(
    request: Request,
    study_id: int,
    person: Person = Person.INFANT,
    tolerance: Literal["100", "250", "500", "1000", "2000"] = "500",
) -> HttpResponse:
    """Agreement between coders, for each visit, coder pair and lab. The tolerance is in ms."""
    return reliability_table(request, study_id)


@router.get("/runs/{int:run_id}", response=RunOut)
def get_run(request: Request, run_id: int) -> Run:
    """How a run stands."""
    return to_see(request, Run.objects, run_id)


@router.post("/runs/{int:run_id}/cancel", response=RunOut)
def cancel_run(request: Request, run_id: int) -> Run:
    """Stop a run. The tracks that it has finished are kept."""
    runs.cancel_run(to_edit(request, Run.objects, run_id))
    return Run.objects.get(pk=run_id)


@router.post("/runs/{int:run_id}/repeat", response={201: RunOut})
@transaction.atomic
def repeat_run(request: Request, run_id: int) -> Status[Run]:
    """Run the same inputs and settings again, without anyone whose consent no longer allows it."""
    run = to_edit(request, Run.objects, run_id)
    require_idle(run.scope)
    return Status(201, run_again(run, request.user))


@router.get("/runs/{int:run_id}/results", response=ResultsOut)
def get_results(request: Request, run_id: int) -> dict[str, Any]:
    """Kappa, agreement and coverage of a study's finished run."""
    run = finished_run(request, run_id)
    if run.calibration_id:
        raise Http404
    results = Results(run, request.user)
    run_page.record_download(request, results, "The results")
    return {
        "outdated": run.outdated,
        "summaries": [asdict(group.summary) | {"person": group.person} for group in results.groups],
        "subjects": [
            asdict(each.score) | {"lab": each.lab, "dyad": each.dyad, "person": each.person}
            for each in results.subjects
        ],
    }


@router.get("/runs/{int:run_id}/reports", response=list[ReportOut])
def list_reports(request: Request, run_id: int) -> list[ReportOut]:
    """The files that a finished run offers."""
    run = finished_run(request, run_id)
    described = (angle_downloads if run.calibration_id else downloads).DESCRIPTIONS
    described = described | {run_page.EVERYTHING: "All of these, and any automatic codings"}
    return [ReportOut(name=name, description=description) for name, description in described.items()]


@router.get("/runs/{int:run_id}/reports/{name}", openapi_extra=gives("application/octet-stream", "The file"))
def get_report(request: Request, run_id: int, name: str) -> HttpResponse:
    """One of those files, just as the run's page gives it."""
    return run_page.run_file(request, run_id, name)
