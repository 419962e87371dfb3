"""Code videos with a model that is there already. What one model codes is gathered in one run, which grows."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from processing.gaze.settings import Settings
from studies.analysis.models import Entry, Model, Run, Track
from studies.analysis.runs import PLAN, consent_obstacle, lock, new_run
from studies.analysis.tracks import best_camera, track_settings
from studies.catalog.models import ANALYSABLE, Person, Recording, Study, Visit
from studies.coding.models import REFERENCE_ROLES, Coding
from studies.coding.models.codings import reference_among
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue

APPLY = "studies.analysis.tasks.applying.apply_model"


def current_models(study: Study) -> list[Model]:
    """For each person, the one that was made or chosen last."""
    chosen = Model.objects.usable().filter(study=study).exclude(chosen_at=None).order_by("-chosen_at")
    return [model for person in Person.values if (model := chosen.filter(person=person).first())]


def code_new_uploads(study_id: int | None = None) -> None:
    """Those that no run has taken in. As a chore, it also finds the ones whose consent came later."""
    studies = Study.objects.filter(binned_at=None, pk__in=Model.objects.exclude(chosen_at=None).values("study"))
    taken = Entry.objects.filter(track=OuterRef("pk")).exclude(
        run__job__status__in=(Job.Status.FAILED, Job.Status.CANCELLED)
    )
    for study in studies.filter(pk=study_id) if study_id else studies:
        for model in current_models(study):
            apply(model, ~Q(Exists(taken)))


@transaction.atomic
def apply(model: Model, wanted: Q) -> Run | None:
    """To the tracks that are `wanted`, if their consent allows it."""
    assert model.study
    lock(model.study)
    run = model.uses.filter(binned_at=None, pooled__isnull=True).first()  # An erasure has frozen the others.
    visits = Visit.objects.present().in_use().filter(study=model.study, dyad__consent__in=ANALYSABLE)
    recordings = Recording.objects.in_use().filter(visit__in=visits, person=model.person)
    tracks = Track.objects.filter(wanted, recording__in=recordings, state_counts__usable__gt=0)
    if run:
        tracks = tracks.exclude(recording__visit__in=run.entries.values("visit"))
    cameras = defaultdict(list)
    for track in tracks.select_related("recording__visit__dyad").order_by("pk"):
        if track.settings == track_settings(track.recording) and not consent_obstacle(track.recording.visit):
            cameras[track.recording.visit].append(track)
    for visit, theirs in cameras.items():
        run, track = run or open_run(model), best_camera(theirs)
        codings = Coding.objects.in_use().filter(visit=visit, person=model.person, role__in=REFERENCE_ROLES)
        reference = reference_among(codings)
        run.entries.create(
            visit=visit,
            person=model.person,
            track=track,
            human=reference.latest() if reference else None,
            offset_ms=track.recording.offset_ms,
            neutral_ms=track.recording.neutral_ms,
            fold=enqueue(APPLY, owner=run.owner, short=True, run_id=run.pk, visit_id=visit.pk),
        )
    return run


def open_run(model: Model) -> Run:
    assert model.study
    run = new_run(model.study, Settings(), None, PLAN)
    run.applies, run.learns = model, False
    run.save(update_fields=["applies", "learns"])
    Job.objects.filter(pk=run.job_id).end(Job.Status.DONE)
    return run
