"""From a model's predictions for an entry to its automatic coding, its scores and its cautions."""

from collections.abc import Callable
from functools import partial

import numpy as np

from processing.codings.agreement import confusion
from processing.codings.intervals import Codes, Gaze, Interval, frame_intervals
from processing.gaze.cautions import cautions
from processing.gaze.classifier import Machine
from processing.gaze.clips import Clip
from processing.gaze.doubt import count_errors, grades
from processing.gaze.fold import Prediction, adapting_part
from processing.gaze.settings import Variant
from studies.analysis.models import Entry
from studies.analysis.tasks.clips import human_codes, track_of
from studies.catalog.files import store_written
from studies.coding.models import CodingRole, save_coding

FORMAT = 1


def split_coding(entry: Entry, clip: Clip) -> tuple[Codes | None, Codes | None]:
    """The part that adapts the model, and the part that it is scored on. A model-assisted coding gives neither."""
    if not entry.human or entry.human.assisted:
        return None, None
    if not entry.run.settings.adapt_s:
        return None, human_codes(entry, clip)
    given, rest = adapting_part(clip, human_codes(entry, clip), entry.run.settings.adapt_s)
    return given, rest if (rest != Gaze.UNCODED).any() else None


def settle(
    entry: Entry, clip: Clip, predictions: dict[Variant, Prediction], machine: Machine, truth: Codes | None
) -> Callable[[], None]:
    """The first prediction is the run's own, by this `machine`. Returns what stores it, for the job's end."""
    main = next(iter(predictions.values()))
    intervals, confidence = with_confidence(main, clip.track.edges_ms + entry.offset_ms)
    graded = grades(main.codes, main.confidence)
    write = partial(np.savez_compressed, format=FORMAT, grades=graded)
    entry.grades = store_written(write, entry.visit.dyad.prefix, "grades.npz")
    if entry.run.settings.method == "default":
        entry.cautions = cautions(clip.track, main, machine.vectors)
    if truth is not None:
        entry.error_counts = count_errors(graded, main.codes, truth)
        entry.tables = [[*variant, confusion(truth, each.codes).tolist()] for variant, each in predictions.items()]

    def store() -> None:
        entry.automatic = save_coding(
            entry.visit,
            intervals,
            person=entry.person,
            role=CodingRole.AUTOMATIC,
            coder_name=str(entry.run),
            cameras=[track_of(entry).recording],
            confidence=confidence,
            independent=False,
        )
        entry.save(update_fields=["automatic", "tables", "grades", "error_counts", "cautions"])

    return store


def with_confidence(prediction: Prediction, edges_ms: np.ndarray) -> tuple[list[Interval], list[float | None]]:
    """Each interval's confidence is the mean over the frames in it that the classifier saw."""
    intervals = frame_intervals(prediction.codes, edges_ms)
    confidence = []
    for start, end in np.searchsorted(edges_ms, [interval[:2] for interval in intervals]):
        seen = prediction.confidence[start:end][~np.isnan(prediction.confidence[start:end])]
        confidence.append(round(float(seen.mean()), 3) if len(seen) else None)
    return intervals, confidence
