"""Open a run's entries for the classifier."""

from collections.abc import Iterator
from contextlib import contextmanager

from processing.codings.intervals import Codes, frame_codes, in_meanings
from processing.errors import InputError
from processing.gaze.clips import Clip
from studies.analysis.models import Entry, Track


def require_consent(run_id: int) -> None:
    """Going on without them would give a run whose models learnt from different people."""
    if Entry.objects.lapsed().filter(run=run_id).exists():
        raise InputError("a family's consent changed while this run was using their data. Start another run")


def track_of(entry: Entry) -> Track:
    assert entry.track, "an entry without a track is left out from the start"
    return entry.track


@contextmanager
def opened(entry: Entry) -> Iterator[Clip]:
    with track_of(entry).opened() as track:
        yield Clip(track, None if entry.neutral_ms is None else entry.neutral_ms - entry.offset_ms)


def human_codes(entry: Entry, clip: Clip) -> Codes:
    intervals = in_meanings(entry.human.intervals, entry.run.meanings) if entry.human else []
    return frame_codes(intervals, clip.track.edges_ms + entry.offset_ms)
