"""Start a run of a calibration set, and ask for a recording's angles.

A run is one job for each subject, and one that waits for those and does all that involves several subjects.
"""

from django.db import transaction

from processing.angles.settings import AngleSettings
from processing.errors import InputError
from studies.analysis.models import AngleEntry, AngleTrace, CalibrationSet, Run, Track
from studies.analysis.progress import COMPARING, MEASURING
from studies.analysis.runs import consent_obstacle, new_run
from studies.catalog.models import ANALYSABLE
from studies.jobs.queueing import enqueue
from studies.labs.models import User

TASKS = "studies.analysis.tasks"


@transaction.atomic
def start_angle_run(calibration: CalibrationSet, settings: AngleSettings, user: User | None = None) -> Run:
    current = calibration.subjects.filter(current=True).defer("rows")
    subjects = sorted(current.filter(person__consent__in=ANALYSABLE), key=lambda subject: subject.name)
    if not subjects:
        why = "nobody whose consent allows analysis, so it enters no run" if current else "no images yet"
        raise InputError(f"{calibration} has {why}")
    run = new_run(calibration, settings, user, f"{TASKS}.angle_pool.compare")
    run.job.label = COMPARING
    run.job.save(update_fields=["label"])
    for subject in subjects:
        job = enqueue(
            f"{TASKS}.angle_subjects.fit", owner=run.owner, label=MEASURING, run_id=run.pk, subject_id=subject.pk
        )
        run.angle_entries.create(subject=subject, job=job)
        run.job.waits_for.add(job)
    return run


@transaction.atomic
def request_trace(track: Track, run: Run, entry: AngleEntry | None) -> AngleTrace:
    """With an `entry`, that subject's own model is used. Without, the one for people who were not calibrated."""
    if obstacle := consent_obstacle(track.recording.visit):
        raise InputError(f"{obstacle}, so this visit is not analysed")
    Track.objects.select_for_update().get(pk=track.pk)
    trace, _ = track.traces.get_or_create(run=run, entry=entry)
    if not trace.file and not (trace.job and trace.job.active):
        trace.job = enqueue(
            f"{TASKS}.angle_traces.trace",
            owner=track.recording.owner,
            share=track.recording.keeper.share,
            trace_id=trace.pk,
        )
    trace.save(update_fields=["job", "asked_at"])
    return trace
