"""Ask for a report, tell whether it is still current, and read from it."""

import hashlib
import zipfile

from django.db import transaction
from django.db.models import Count, Max
from django.forms import model_to_dict

from studies.analysis.cases import Scope
from studies.analysis.models import Report, Rules, Run
from studies.analysis.runs import lock
from studies.analysis.sheets import keys_of
from studies.catalog.files import opened
from studies.catalog.models import Study
from studies.coding.models import Coding, CodingVersion
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue
from studies.labs.models import User
from studies.reports.results import latest_run

PDF, WORKBOOK, ARCHIVE = "report.pdf", "workbook.xlsx", "archive.zip"
TYPES = {
    PDF: "application/pdf",
    WORKBOOK: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ARCHIVE: "application/zip",
}
BUILD = "studies.reports.documents.building.build"


def inputs_of(study: Study | None, run: Run | None) -> str:
    """Changes whenever a new report would say something else."""
    if study is None:
        return ""
    scope, scored = Scope(study, run), run or latest_run(study)
    cases = scope.cases()
    coders = Coding.objects.in_use().human().filter(visit__in=scope.released)
    made_from = (
        keys_of(scope, cases),
        [(case.lab, case.dyad, case.label, case.age_days, case.groups) for case in cases],
        (study.name, scope.visits.count(), scored and (scored.pk, scored.outdated)),
        model_to_dict(Rules.of(study), exclude=["id"]),
        list(study.grouping_fields.in_use().values_list("name", "levels")),
        CodingVersion.objects.filter(coding__in=coders).aggregate(Count("pk"), Max("pk")),
    )
    return hashlib.sha256(repr(made_from).encode()).hexdigest()


def request_report(study: Study | None, run: Run | None, source: str, user: User | None) -> Report:
    """One that is being written, or that would come out the same, is not made again."""
    inputs = inputs_of(study, run)
    subject = run.scope if run else study
    assert subject
    with transaction.atomic():
        lock(subject)
        same = Report.objects.released().filter(study=study, run=run, source=source, inputs=inputs)
        if report := same.filter(job__status__in=(*Job.ACTIVE, Job.Status.DONE)).first():
            return report
        report = Report.objects.create(study=study, run=run, source=source, inputs=inputs, made_by=user)
        report.job = enqueue(
            BUILD, owner=f"report:{report.pk}", share=subject.keeper.share, short=True, report_id=report.pk
        )
        report.save(update_fields=["job"])
    return report


def member(report: Report, name: str) -> bytes:
    with opened(report.file) as file:
        if name == ARCHIVE:
            return file.read()
        with zipfile.ZipFile(file) as archive:
            return archive.read(name)


def offered(report: Report) -> list[str]:
    return [] if not report.file else list(TYPES) if report.study_id else [PDF]
