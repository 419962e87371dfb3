"""Once tracking has ended: decide who takes part, lay out the folds, and close the run after them."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import prefetch_related_objects

from processing.codings.intervals import Gaze
from processing.codings.settling import OVERHANG_MS
from processing.errors import InputError
from processing.gaze.settings import GROUPS, MOST_ALONE
from processing.wording import clock, sentence
from studies.analysis.cases import Scope
from studies.analysis.models import Entry, Run
from studies.analysis.pooling import pooled
from studies.analysis.progress import LEARNING
from studies.analysis.runs import consent_obstacle
from studies.analysis.sheets import values_of
from studies.analysis.tasks.clips import human_codes, opened, require_consent, track_of
from studies.analysis.tasks.trials import lay_out_trials
from studies.analysis.tracks import best_camera
from studies.catalog.models import Person
from studies.jobs.attempt import Attempt
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue

FEWEST_CODED_DYADS = 2
FOLD, TRIAL = "studies.analysis.tasks.folds.fold", "studies.analysis.tasks.folds.trial"


class Part(NamedTuple):
    """One fold's work."""

    person: str
    unseen: list[int]  # the dyads that it must not learn from
    members: list[Entry]  # that it codes


def plan(attempt: Attempt, run_id: int) -> None:
    run = Run.objects.get(pk=run_id)
    entries = list(run.entries.taking_part().select_related("track__job", "track__recording", "visit__dyad__lab"))
    prefetch_related_objects(entries, "visit__study__labs")
    for entry in entries:  # Tracking can take hours, in which consent may change.
        entry.left_out = consent_obstacle(entry.visit) or track_of(entry).problem
    choose_cameras([entry for entry in entries if not entry.left_out])

    folds: list[Part] = []
    obstacles, trials = [], list[dict[str, Any]]()
    for person in Person.values:
        theirs = [entry for entry in entries if entry.person == person and not entry.left_out]
        codes = {entry: check(entry) for entry in theirs}
        if obstacle := theirs and learning_obstacle(codes, person):
            obstacles.append(obstacle)
            for entry in theirs:
                entry.left_out = obstacle
        elif theirs:
            folds += lay_out(theirs)
            trials += [each | {"person": person} for each in lay_out_trials(theirs, run.settings.seed)]

    fields = ["left_out", "note"]
    if not folds:
        Entry.objects.bulk_update(entries, fields)
        raise InputError(obstacles[0] if obstacles else "there is no video that can be analysed")
    with attempt.finishing():
        # The longest go first, so that no core is left waiting at the end.
        jobs = [enqueue(TRIAL, owner=run.owner, label=LEARNING, run_id=run_id, **each) for each in trials]
        for person, unseen, members in folds:
            jobs.append(enqueue(FOLD, owner=run.owner, label=LEARNING, run_id=run_id, person=person, unseen=unseen))
            for entry in members:
                entry.fold = jobs[-1]
        Entry.objects.bulk_update(entries, [*fields, "fold"])
        run.job = enqueue(f"{__name__}.close", owner=run.owner, short=True, after=jobs, run_id=run_id)
        run.save(update_fields=["job"])


def choose_cameras(entries: list[Entry]) -> None:
    cameras = defaultdict(list)
    for entry in entries:
        cameras[entry.visit_id, entry.person].append(entry)
    for group in cameras.values():
        best = best_camera([track_of(entry) for entry in group])
        for entry in group:
            if entry.track != best:
                entry.left_out = "another camera shows the same person's eyes for longer"


def check(entry: Entry) -> set[Gaze]:
    """Note what looks amiss in an entry. Returns which of at and away its coder used on usable frames."""
    with opened(entry) as clip:
        codes = set(human_codes(entry, clip)[clip.track.usable].tolist()) & {Gaze.AT, Gaze.AWAY}
        notes = [sentence(note)] if (note := track_of(entry).recording.note) else []
        if entry.human and entry.human.assisted:
            notes.append("Its coding is model-assisted, so the final model learns from it, but it scores nothing.")
        if entry.neutral_ms is not None and clip.neutral_frame is None:
            notes.append("The eyes cannot be seen at the chosen neutral frame, so the neutral was found automatically.")
        video_ms = clip.track.end_ms + entry.offset_ms
        if entry.human and (coding_ms := entry.human.intervals[-1].offset_ms) > video_ms + OVERHANG_MS:
            notes.append(
                f"The coding runs to {clock(coding_ms)}, but the video ends at {clock(max(video_ms, 0))}. "
                "Check that they belong together, and that the video is whole."
            )
    entry.note = " ".join(notes)
    return codes


def learning_obstacle(codes: dict[Entry, set[Gaze]], person: str) -> str:
    coded = [entry for entry, used in codes.items() if used]
    count = len({entry.visit.dyad_id for entry in coded})
    if count < FEWEST_CODED_DYADS:
        return (
            f"too few dyads: {'only one has' if count else 'none has'} both a usable video and a coding of the "
            f"{person}. At least {FEWEST_CODED_DYADS} are needed, because each is scored by a model that learnt "
            "from the others"
        )
    if len(used := set().union(*codes.values())) < 2:
        return (
            f"the codings of the {person} use only one code, '{Gaze(used.pop()).name.lower()}', where the eyes can be "
            "seen. A model needs examples of both 'at' and 'away'"
        )
    return ""


def lay_out(entries: list[Entry]) -> list[Part]:
    """A fold for each coded dyad, which codes all its visits, and one on all of them for everyone else.

    In a large study the coded dyads leave in groups, so that its time grows no faster than it does.
    A video that is listed under two dyads would bring its labels in under the other name, so those leave together.
    """
    by_dyad, by_video = defaultdict(list), defaultdict(list)
    for entry in entries:
        by_dyad[entry.visit.dyad_id].append(entry)
        by_video[footage(entry)].append(entry)
    folds, uncoded = [], []
    for dyad_id, members in by_dyad.items():
        if not any(entry.human_id for entry in members):
            uncoded += members
            continue
        unseen = {dyad_id}
        for entry in members:
            if twins := [twin for twin in by_video[footage(entry)] if twin.visit.dyad_id != dyad_id and twin.human_id]:
                unseen |= {twin.visit.dyad_id for twin in twins}
                entry.note = f"{entry.note} Another dyad has the same video, so it was not learnt from either.".strip()
        folds.append(Part(members[0].person, sorted(unseen), members))
    if len(folds) > MOST_ALONE:
        groups = [folds[first::GROUPS] for first in range(GROUPS)]
        folds = [
            Part(parts[0].person, sorted({d for p in parts for d in p.unseen}), [e for p in parts for e in p.members])
            for parts in groups
        ]
    return [*folds, Part(entries[0].person, [], uncoded)]


def footage(entry: Entry) -> str:
    return track_of(entry).recording.sha256


def close(attempt: Attempt, run_id: int) -> None:
    require_consent(run_id)
    entries = Entry.objects.filter(run=run_id)
    failed = entries.taking_part().filter(automatic=None).select_related("fold")
    with transaction.atomic():
        for entry in failed:
            entry.left_out = (entry.fold.error if entry.fold else "") or "its part of the run was cancelled"
            entry.save(update_fields=["left_out"])
    if not entries.taking_part().exists():
        folds = Job.objects.filter(awaited_by=attempt.job).exclude(error="")
        raise InputError(folds.order_by("pk").values_list("error", flat=True).first() or "nobody could be coded")
    run = Run.objects.get(pk=run_id)
    assert run.study
    pooled(run)  # These are kept, so that the run's pages open at once.
    values_of(scope := Scope(run.study, run), scope.cases())
