"""The steps that put stored rows right: frames into times, closing gaps, and overlaps."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from processing.codings.choices import Question
from processing.codings.formats.stored import Doubt, Level, Mark, Stored
from processing.codings.intervals import Interval, without
from processing.wording import clock

NO_RATE = "it counts frames, and does not state their rate"


def in_ms(
    marks: Iterable[Mark],
    stored: Stored,
    file: str,
    fps: float | None,
    edges_ms: NDArray[np.int64] | None,
    first: int = 0,
) -> list[Mark]:
    """A frame's time comes from a rate only if one is given. Otherwise it is the video's own, or the file's."""
    if not stored.in_frames:
        return list(marks)
    if fps:
        frames, times_ms = np.array([first, first + 1]), np.array([0, 1000 / fps])
    elif edges_ms is not None:
        frames, times_ms = first + np.arange(len(edges_ms)), edges_ms
    elif len(stored.frame_times_ms) > 1:
        frames, times_ms = np.array(sorted(stored.frame_times_ms.items())).T
    else:
        raise Question(file, "fps", NO_RATE)
    marks = list(marks)
    wanted, step_ms = np.array([mark[:2] for mark in marks]).reshape(-1, 2), np.ptp(times_ms) / np.ptp(frames)
    read = np.floor(np.interp(wanted, frames, times_ms) + (wanted - wanted.clip(frames[0], frames[-1])) * step_ms + 0.5)
    return [
        Mark(onset, offset, *mark[2:])
        for (onset, offset), mark in zip(read.astype(np.int64).tolist(), marks, strict=True)
    ]


def close_gaps(stored: Stored, gap: int) -> list[Mark]:
    """Where the next row starts just after an inclusive end, and nothing stands between them, they touch."""
    onsets, points = sorted(mark.onset for mark in stored.marks), {point.onset for point in stored.points}
    closed = []
    for mark in stored.marks if gap else ():
        following = bisect_right(onsets, mark.onset) if mark.offset == mark.onset else bisect_left(onsets, mark.offset)
        near = following < len(onsets) and onsets[following] - mark.offset <= gap and mark.offset not in points
        closed.append(mark._replace(offset=onsets[following]) if near and mark.offset >= mark.onset else mark)
    return closed if gap else stored.marks


def untangle(marks: list[Mark]) -> tuple[list[Interval], list[Doubt]]:
    """Rows of one code that overlap are joined. Time that two codes claim goes to neither."""
    joined: list[Mark] = []
    doubts, contested = [], []
    for mark in sorted(marks, key=lambda mark: (mark.code, mark.onset)):
        if joined and joined[-1].code == mark.code and mark.onset < joined[-1].offset:
            doubts.append(Doubt(mark.place, f"it overlaps {joined[-1].place}, with the same code, and is joined to it"))
            joined[-1] = joined[-1]._replace(offset=max(joined[-1].offset, mark.offset))
        else:
            joined.append(mark)
    joined.sort()
    reaching = None  # the row that reaches furthest so far
    for mark in joined:
        if reaching and mark.onset < reaching.offset:
            contested.append((mark.onset, min(mark.offset, reaching.offset)))
            text = f"{mark.code!r} overlaps {reaching.code!r} in {reaching.place}, at {clock(max(mark.onset, 0))}"
            doubts.append(Doubt(mark.place, text, Level.SERIOUS))
        reaching = mark if not reaching or mark.offset > reaching.offset else reaching
    return without([Interval(*mark[:3]) for mark in joined], contested), doubts
