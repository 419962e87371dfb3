"""The job that writes a report."""

from processing.errors import InputError
from processing.progress import stage
from studies.analysis.cases import Scope
from studies.analysis.models import Report
from studies.catalog.files import remove_folder, store_written
from studies.catalog.models import ANALYSABLE, Dyad
from studies.jobs.attempt import Attempt
from studies.reports.documents.angles import angle_report
from studies.reports.documents.archive import archive_files
from studies.reports.documents.contents import study_report
from studies.reports.documents.keeping import PDF, inputs_of
from studies.reports.documents.material import Material
from studies.reports.downloads import Files, zipped


def build(attempt: Attempt, report_id: int) -> None:
    report = Report.objects.get(pk=report_id)
    remove_folder(report.prefix)  # An earlier try may have been cut off.
    inputs = inputs_of(report.study, report.run)  # Taken first, so a change during the writing shows as one.
    if report.study:
        # From here on, an erasure of any of them waits for this job, and then takes what it wrote.
        report.dyads.set(Dyad.objects.filter(visits__study=report.study, consent__in=ANALYSABLE))
        material = Material(Scope(report.study, report.run), report.source, report.created_at)
        pdf = study_report(material, stage(attempt.report, 0.1, 0.7)).pdf()
        files: Files = {PDF: lambda: pdf, **archive_files(material)}
    else:
        assert report.run
        if report.run.outdated:
            raise InputError("someone's consent has changed since this run. Run it again, and report on that")
        files = {PDF: angle_report(report.run, report.created_at).pdf}
    content = zipped(files)
    if report.study:  # and any whose consent came meanwhile
        report.dyads.add(*Dyad.objects.filter(visits__study=report.study, consent__in=ANALYSABLE))
    stored = store_written(lambda file: file.write(content), report.prefix, "report.zip")
    with attempt.finishing():
        Report.objects.filter(pk=report_id).update(file=stored, inputs=inputs)
