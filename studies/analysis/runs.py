"""Start, repeat and cancel runs.

A run is one job for each recording that needs tracking, a planning job that waits for those, one job for each fold,
and a last job that waits for the folds.
"""

from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version

from django.db import transaction
from django.db.models import Max, Prefetch

from processing import __version__
from processing.angles.settings import AngleSettings
from processing.gaze.settings import Settings
from studies.analysis.models import CalibrationSet, Entry, Run
from studies.analysis.tracks import ensure_job, request_track
from studies.catalog.models import ANALYSABLE, Consent, Person, Study, Visit
from studies.coding.models import REFERENCE_ROLES, Coding, CodingVersion, Scheme
from studies.coding.models.codings import reference_among
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue
from studies.labs.models import User

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "av", "ai-edge-litert", "opencv-contrib-python-headless")
PLAN = "studies.analysis.tasks.planning.plan"


@transaction.atomic
def start_run(study: Study, settings: Settings, user: User | None = None) -> Run:
    run = new_run(study, settings, user, PLAN)
    enter_study(run)
    return run


@transaction.atomic
def repeat_run(original: Run, user: User) -> Run:
    """The same inputs, settings and seed again, for the dyads whose consent still allows it."""
    run = new_run(original.scope, original.settings, user, PLAN)
    run.repeats, run.meanings = original, original.meanings
    run.save()
    entries = []
    present = original.entries.exclude(visit__dyad__consent=Consent.WITHDRAWN)
    for old in present.select_related("visit__dyad", "track__job").prefetch_related("visit__study__labs"):
        entry = Entry(run=run, visit=old.visit, person=old.person, left_out=consent_obstacle(old.visit))
        if old.track and not entry.left_out:
            entry.track, entry.human_id = old.track, old.human_id
            entry.offset_ms, entry.neutral_ms = old.offset_ms, old.neutral_ms
            ensure_job(old.track, run.owner)
        else:
            entry.left_out = entry.left_out or old.left_out
        entries.append(entry)
    enter(run, entries)
    return run


@transaction.atomic
def cancel_run(run: Run) -> None:
    """Tracks that are finished stay, and the next run starts from them."""
    Job.objects.cancel(run.owner)


def lock(scope: Study | CalibrationSet) -> None:
    type(scope).objects.select_for_update().get(pk=scope.pk)


def going(scope: Study | CalibrationSet) -> Run | None:
    """The run that is under way. Call this in a transaction, and no other starts until that ends."""
    lock(scope)
    return scope.runs.active().first()


def new_run(scope: Study | CalibrationSet, settings: Settings | AngleSettings, user: User | None, task: str) -> Run:
    """Call this in a transaction, and give the run's job what it must wait for in the same one."""
    lock(scope)
    run = scope.runs.create(
        number=(scope.runs.aggregate(last=Max("number"))["last"] or 0) + 1,
        setting_values=asdict(settings),
        meanings=Scheme.meanings_in(scope) if isinstance(scope, Study) else {},
        versions={"gazeweb": __version__} | {name: version(name) for name in LIBRARIES},
        started_by=user,
        job=enqueue(task, owner="", short=isinstance(scope, Study)),
    )
    run.job.owner = run.job.share = f"run:{run.pk}"
    run.job.arguments = {"run_id": run.pk}
    run.job.save(update_fields=["owner", "share", "arguments"])
    return run


def enter_study(run: Run) -> None:
    """Freeze the study's recordings and codings as they are now."""
    versions = Prefetch("versions", CodingVersion.objects.defer("rows"))
    codings = Coding.objects.in_use().filter(role__in=REFERENCE_ROLES).prefetch_related(versions)
    visits = Visit.objects.present().in_use().filter(study=run.study).select_related("dyad__lab")
    visits = visits.prefetch_related("study__labs", "recordings", Prefetch("codings", codings))
    # Sorted here, so that the order of training, and with it the result, is the same on any database.
    ordered = sorted(visits, key=lambda visit: (visit.dyad.lab.name, visit.dyad.folded, visit.label))
    enter(run, [entry for visit in ordered for entry in visit_entries(run, visit)])


def visit_entries(run: Run, visit: Visit) -> Iterator[Entry]:
    recordings, codings = [each for each in visit.recordings.all() if not each.binned_at], visit.codings.all()
    # A visit whose videos are all in the bin is meant to stay out. One that never had any is reported.
    expected = [] if visit.recordings.all() else [Person.INFANT]
    for person in sorted({each.person for each in recordings} | {each.person for each in codings}) or expected:
        cameras = [recording for recording in recordings if recording.person == person]
        if obstacle := consent_obstacle(visit) or ("" if cameras else f"there is no video of the {person}"):
            yield Entry(run=run, visit=visit, person=person, left_out=obstacle)
            continue
        theirs = [coding for coding in codings if coding.person == person]
        reference = reference_among(theirs)
        for camera in cameras:
            yield Entry(
                run=run,
                visit=visit,
                person=person,
                track=request_track(camera, run.owner),
                human=list(reference.versions.all())[-1] if reference else None,
                offset_ms=camera.offset_ms,
                neutral_ms=camera.neutral_ms,
            )


def consent_obstacle(visit: Visit) -> str:
    if visit.dyad.consent not in ANALYSABLE:
        return f"the family's consent is {visit.dyad.consent}"
    return "" if visit.dyad.lab_id in (lab.pk for lab in visit.study.labs.all()) else "its lab has left the study"


def enter(run: Run, entries: list[Entry]) -> None:
    Entry.objects.bulk_create(entries)
    run.job.waits_for.add(*(entry.track.job for entry in entries if entry.track and entry.track.job))
