"""Erase those who withdrew, once the time to undo it has passed.

Files go before the rows that name them are committed as gone, so an erasure that breaks off is simply done again.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import FileField, Q, QuerySet

from studies.analysis.models import AngleEntry, AngleTrace, CalibrationPerson, Entry, Model, Report, Run, Track
from studies.catalog.files import remove_folder, remove_scratch
from studies.catalog.models import Dyad, Participant, Recording
from studies.jobs.models import Job, JobQuerySet
from studies.labs import audit
from studies.labs.models import Action
from studies.privacy.leftovers import drop_bundles
from studies.reports.run_page import results_of

ERASED = "Their pictures, codings and results, and the models and reports made from them"


def erase_due() -> None:
    for rows, erase in ((Dyad.objects, erase_dyad), (CalibrationPerson.objects, erase_person)):
        for pk in rows.due_for_erasure().values_list("pk", flat=True):
            with transaction.atomic():
                participant: Any = rows.due_for_erasure().select_for_update().filter(pk=pk).first()
                if participant:
                    erase(participant)
            if connection.vendor == "sqlite":  # The write-ahead log still holds the rows as they were.
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def erase_dyad(dyad: Dyad) -> None:
    entries = Entry.objects.filter(visit__dyad=dyad)
    runs = Run.objects.filter(pk__in=entries.values("run"))
    jobs = jobs_on_recordings(Recording.objects.filter(visit__dyad=dyad).values_list("pk", flat=True))
    visits = list(dyad.visits.all())
    jobs |= Job.objects.filter(
        Q(arguments__visit_id__in=[each.pk for each in visits]) | Q(owner__in=[each.owner for each in visits])
    )
    reports = Report.objects.filter(dyads=dyad)
    jobs |= Job.objects.filter(pk__in=list(reports.exclude(job=None).values_list("job", flat=True)))
    jobs.filter(status=Job.Status.QUEUED).end(Job.Status.CANCELLED)
    if still_working(jobs, runs):
        return
    used = list(runs.filter(pk__in=entries.taking_part().values("run")))
    keep_pooled_figures(used)
    remove_reports(reports)
    remove_models(Model.objects.filter(dyads=dyad), used)
    finish(dyad, jobs)


def erase_person(person: CalibrationPerson) -> None:
    entries = AngleEntry.objects.filter(subject__person=person)
    runs = Run.objects.filter(pk__in=entries.values("run"))
    # A trace that is being made may have their model, or the shared one, in hand.
    tracing = Job.objects.filter(pk__in=AngleTrace.objects.filter(run__in=runs).values("job"))
    reports = Report.objects.filter(run__in=runs)
    tracing |= Job.objects.filter(pk__in=reports.values("job"))
    if still_working(tracing | Job.objects.filter(owner=person.calibration.prefix), runs):
        return
    used, traces = list(runs), AngleTrace.objects.filter(entry__in=entries)
    jobs = Job.objects.filter(pk__in=[*entries.values_list("job", flat=True), *traces.values_list("job", flat=True)])
    keep_pooled_figures(used)
    remove_reports(reports)
    remove_models(Model.objects.filter(run__in=used), used)
    AngleEntry.objects.filter(run__in=[run for run in used if run.angle_settings.unseen]).update(modes="")
    for rows in (traces, entries, person.subjects.all()):
        remove(rows)
    drop_bundles()
    remove_scratch(person.calibration.prefix, older_than=timedelta(0))
    finish(person, jobs)


def erase_recording(recording: Recording) -> None:
    """With whatever else follows someone in the same video."""
    twins = Recording.objects.filter(pk__in=list(recording.twins().values_list("pk", flat=True)))
    jobs = jobs_on_recordings(twins.values_list("pk", flat=True))
    for rows in (
        AngleTrace.objects.filter(track__recording__in=twins),
        Track.objects.filter(recording__in=twins),
        twins,
    ):
        remove(rows)
    jobs.delete()


def jobs_on_recordings(recording_ids: Iterable[int]) -> JobQuerySet:
    """Also earlier tries that no row points at any more. It stays the same set when the recordings are gone."""
    recordings = list(recording_ids)
    tracks = list(Track.objects.filter(recording__in=recordings).values_list("pk", flat=True))
    return Job.objects.filter(Q(owner__in=[f"recording:{pk}" for pk in recordings]) | Q(arguments__track_id__in=tracks))


def still_working(jobs: JobQuerySet, runs: QuerySet[Run]) -> bool:
    """A job could write a file just after its folder was removed, so erasure waits for the next round of chores."""
    return jobs.active().exists() or runs.filter(job__status__in=Job.ACTIVE).exists()


def keep_pooled_figures(runs: list[Run]) -> None:
    for run in runs:
        if run.job.status == Job.Status.DONE:
            run.pooled = results_of(run).pooled
            run.save(update_fields=["pooled"])


def remove(rows: QuerySet[Any]) -> None:
    """Rows, with the files that they name."""
    for row in rows:
        for field in row._meta.fields:
            if isinstance(field, FileField):
                getattr(row, field.name).delete(save=False)
    rows.delete()


def remove_reports(reports: QuerySet[Report]) -> None:
    for report in reports:
        remove_folder(report.prefix)
    remove(reports)


def remove_models(models: QuerySet[Model], runs: list[Run]) -> None:
    remove(models)
    for run in runs:  # A worker that was killed may have stored one that no row names.
        remove_folder(run.prefix, keep=set(run.models.values_list("file", flat=True)))


def finish(participant: Participant, jobs: JobQuerySet) -> None:
    remove_folder(participant.prefix)
    audit.about([participant], Action.ERASE, None, ERASED)
    participant.delete()
    jobs.delete()
