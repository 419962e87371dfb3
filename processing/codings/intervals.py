"""A coding is a sorted list of half-open intervals in whole milliseconds that do not overlap."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing.runs import runs

Codes = NDArray[np.int8]


class Gaze(IntEnum):
    """What a code counts as. Time that nobody coded is not `uncodable`, and neither of them is `away`."""

    UNCODED = -1
    AT = 0
    AWAY = 1
    UNCODABLE = 2


MEANINGS = {"at": Gaze.AT, "away": Gaze.AWAY, "uncodable": Gaze.UNCODABLE}


class Interval(NamedTuple):
    onset_ms: int
    offset_ms: int
    code: str


def in_meanings(intervals: Iterable[Interval], meanings: Mapping[str, str]) -> list[Interval]:
    """The intervals with each of a study's own codes replaced by what it counts as."""
    return [interval._replace(code=meanings[interval.code.casefold()]) for interval in intervals]


def frame_codes(intervals: Sequence[Interval], edges_ms: NDArray[np.int64]) -> Codes:
    """For each frame, the meaning of the interval that covers its midpoint. Frame n spans `edges_ms[n : n + 2]`."""
    midpoints = (edges_ms[:-1] + edges_ms[1:]) / 2
    if not intervals:
        return np.full(len(midpoints), Gaze.UNCODED, np.int8)
    onsets, offsets, codes = zip(*intervals, strict=True)
    latest = np.searchsorted(onsets, midpoints, side="right") - 1
    covered = (latest >= 0) & (midpoints < np.array(offsets)[latest])
    return np.where(covered, np.array([MEANINGS[code] for code in codes])[latest], Gaze.UNCODED).astype(np.int8)


def frame_intervals(codes: Codes, edges_ms: NDArray[np.int64]) -> list[Interval]:
    """The reverse of `frame_codes`. Time before 0 is not on the visit's clock, and is cut off."""
    edges = edges_ms.clip(0).tolist()
    return [
        Interval(edges[start], edges[end], Gaze(codes[start]).name.lower())
        for start, end in zip(*runs(codes), strict=True)
        if codes[start] != Gaze.UNCODED and edges[end] > 0
    ]
