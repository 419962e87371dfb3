from collections.abc import Iterator
from functools import partial

import numpy as np

from processing.codings.agreement import confusion
from processing.codings.intervals import Interval, frame_intervals
from processing.errors import InputError
from processing.gaze.doubt import count_errors, grades
from processing.gaze.examples import CodedClip, thinning
from processing.gaze.fold import Fold, Prediction
from processing.gaze.settings import all_variants, main_variant
from processing.progress import stage
from studies.analysis.models import Entry, Run
from studies.analysis.tasks.clips import human_codes, opened, require_consent, track_of
from studies.catalog.files import store_written
from studies.coding.models import CodingRole, save_coding
from studies.jobs.attempt import Attempt

FORMAT = 1


def fold(attempt: Attempt, run_id: int, person: str, unseen: list[int]) -> None:
    """Learn from all coded dyads but the `unseen`, and code the entries that were given to this job."""
    run = Run.objects.get(pk=run_id)
    require_consent(run_id)
    everyone = run.entries.taking_part().filter(person=person).select_related("track", "visit__dyad__lab")
    members, teaching = (
        list(everyone.filter(fold=attempt.job)),
        everyone.exclude(human=None).exclude(visit__dyad__in=unseen),
    )
    scored = [entry for entry in members if entry.human and not entry.human.assisted]
    # A model-assisted coding holds traces of the codings that its model learnt from, which may be the very ones scored.
    teachers = list(teaching.exclude(human__assisted=True) if scored else teaching)
    if not teachers:
        raise InputError(
            "too few dyads: no other dyad with a person's own coding and a video of its own is left to learn from"
        )
    settings, main = run.settings, main_variant(run.settings)
    thin = thinning(sum(track_of(entry).frames for entry in teachers))
    variants = all_variants(settings) if scored else [main]
    model = Fold(coded_clips(teachers, attempt), settings, variants, thin, stage(attempt.report, 0.3, 0.9))

    codings = {}
    for entry in members:
        with opened(entry) as clip:
            predictions = model.code(clip)
            codings[entry] = with_confidence(predictions[main], clip.track.edges_ms + entry.offset_ms)
            graded = grades(predictions[main].codes, predictions[main].confidence)
            entry.grades = store_written(
                partial(np.savez_compressed, format=FORMAT, grades=graded), entry.visit.dyad.prefix, "grades.npz"
            )
            if entry in scored:
                human = human_codes(entry, clip)
                entry.error_counts = count_errors(graded, predictions[main].codes, human)
                entry.tables = [[*variant, confusion(human, p.codes).tolist()] for variant, p in predictions.items()]
        attempt.report(0.95)
    stored = "" if unseen else store_written(model.classifiers[main].save, f"runs/{run.pk}", "model.npz")

    with attempt.finishing():
        for entry, (intervals, confidence) in codings.items():
            entry.automatic = save_coding(
                entry.visit,
                intervals,
                person=person,
                role=CodingRole.AUTOMATIC,
                coder_name=str(run),
                cameras=[track_of(entry).recording],
                confidence=confidence,
                independent=False,
            )
            entry.save(update_fields=["automatic", "tables", "grades", "error_counts"])
        if stored:
            run.models.create(person=person, file=stored).dyads.set({entry.visit.dyad_id for entry in teachers})


def coded_clips(entries: list[Entry], attempt: Attempt) -> Iterator[CodedClip]:
    """One at a time, so that only one track is open."""
    for done, entry in enumerate(entries):
        attempt.report(0.3 * done / len(entries))
        with opened(entry) as clip:
            yield CodedClip(clip, human_codes(entry, clip), entry.visit.dyad_id)


def with_confidence(prediction: Prediction, edges_ms: np.ndarray) -> tuple[list[Interval], list[float | None]]:
    """Each interval's confidence is the mean over the frames in it that the classifier saw."""
    intervals = frame_intervals(prediction.codes, edges_ms)
    confidence = []
    for start, end in np.searchsorted(edges_ms, [interval[:2] for interval in intervals]):
        seen = prediction.confidence[start:end][~np.isnan(prediction.confidence[start:end])]
        confidence.append(round(float(seen.mean()), 3) if len(seen) else None)
    return intervals, confidence
