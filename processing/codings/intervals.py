"""A coding is a sorted list of half-open intervals in whole milliseconds that do not overlap."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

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


def without(intervals: Iterable[Interval], spans: Iterable[Sequence[Any]]) -> list[Interval]:
    """What is left of the intervals outside these spans, which may overlap."""
    holes: list[list[int]] = []
    for start, end in sorted((span[0], span[1]) for span in spans if span[1] > span[0]):
        if holes and start <= holes[-1][1]:
            holes[-1][1] = max(holes[-1][1], end)
        else:
            holes.append([start, end])
    if not holes:
        return sorted(intervals)
    ends, left = [end for _, end in holes], []
    for onset, offset, code in intervals:
        at = bisect_right(ends, onset)
        while at < len(holes) and holes[at][0] < offset:
            left += [Interval(onset, holes[at][0], code)] if holes[at][0] > onset else []
            onset, at = ends[at], at + 1
        left += [Interval(onset, offset, code)] if offset > onset else []
    return sorted(left)


def only(intervals: Sequence[Interval], spans: Iterable[Sequence[Any]]) -> list[Interval]:
    """What is left of the intervals inside these spans."""
    everything = [Interval(0, intervals[-1].offset_ms, "")] if intervals else []
    return without(intervals, without(everything, spans))


def looks(intervals: Iterable[Interval]) -> list[Interval]:
    """Unbroken runs of one code."""
    joined: list[Interval] = []
    for interval in intervals:
        if joined and (joined[-1].offset_ms, joined[-1].code) == (interval.onset_ms, interval.code):
            joined[-1] = Interval(joined[-1].onset_ms, *interval[1:])
        else:
            joined.append(interval)
    return joined


def covering(intervals: Sequence[Interval], edges_ms: NDArray[np.int64]) -> NDArray[np.intp]:
    """For each frame, the place of the interval over its midpoint, or -1. Frame n spans `edges_ms[n : n + 2]`."""
    midpoints = (edges_ms[:-1] + edges_ms[1:]) / 2
    latest = np.searchsorted([interval.onset_ms for interval in intervals], midpoints, side="right") - 1
    offsets = np.array([*(interval.offset_ms for interval in intervals), -np.inf])
    return np.where(midpoints < offsets[latest], latest, -1)


def frame_codes(intervals: Sequence[Interval], edges_ms: NDArray[np.int64]) -> Codes:
    meanings = np.array([*(MEANINGS[interval.code] for interval in intervals), Gaze.UNCODED], np.int8)
    return meanings[covering(intervals, edges_ms)]


def frame_intervals(codes: Codes, edges_ms: NDArray[np.int64]) -> list[Interval]:
    """The reverse of `frame_codes`. Time before 0 is not on the visit's clock, and is cut off."""
    edges = edges_ms.clip(0).tolist()
    return [
        Interval(edges[start], edges[end], Gaze(codes[start]).name.lower())
        for start, end in zip(*runs(codes), strict=True)
        if codes[start] != Gaze.UNCODED and edges[end] > 0
    ]
