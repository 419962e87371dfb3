"""What a coding says about how someone looked. Its codes are `at`, `away` and `uncodable`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing.codings.intervals import Interval, looks, only, without

Span = tuple[int, int]
CENTRES: tuple[Callable[[list[int]], float], ...] = (fmean, median)
STILL_FACE = re.compile(r"(the)?(still(face)?|sf)(episode|phase)?1?")
PLAY = re.compile(r".*(play|baseline|facetoface).*|ff\d?")


class Measures(NamedTuple):
    proportion_at: float | None  # of the codable time
    shifts_per_min: float | None  # direct changes between at and away, for each codable minute
    mean_at_ms: float | None
    mean_away_ms: float | None
    median_at_ms: float | None
    median_away_ms: float | None
    latency_ms: float | None  # to the first look away
    codable_share: float | None
    mutual_gaze_share: float | None = None  # of the time in which both partners are codable
    mutual_gaze_ms: float | None = None
    still_face_effect: float | None = None  # only for a whole visit

    @classmethod
    def of(
        cls, intervals: Sequence[Interval], span: Span | None = None, partner: Sequence[Interval] = ()
    ) -> "Measures":
        """A look that crosses an edge of the span counts for the part inside. By default it spans the coding."""
        start, end = span or extent(intervals)
        codable = [look for look in looks(only(intervals, [(start, end)])) if look.code != "uncodable"]
        at, away = ([look for look in codable if look.code == code] for code in ("at", "away"))
        lengths = [[look.offset_ms - look.onset_ms for look in each] for each in (at, away)]
        shifts, codable_ms = sum(a.offset_ms == b.onset_ms for a, b in pairwise(codable)), length_ms(codable)
        both_ms = length_ms(only(codable, [each for each in partner if each.code != "uncodable"])) if partner else 0
        mutual_ms = length_ms(only(at, [each for each in partner if each.code == "at"])) if both_ms else 0
        means, medians = (
            (centre(lengths[0]) if at else None, centre(lengths[1]) if away else None) for centre in CENTRES
        )
        return cls(
            length_ms(at) / codable_ms if codable_ms else None,
            60_000 * shifts / codable_ms if codable_ms else None,
            *means,
            *medians,
            away[0].onset_ms - start if away else None,
            codable_ms / (end - start) if end > start else None,
            mutual_ms / both_ms if both_ms else None,
            mutual_ms if both_ms else None,
        )


def length_ms(intervals: Iterable[Interval]) -> int:
    return sum(offset - onset for onset, offset, _ in intervals)


def extent(*codings: Sequence[Sequence[int | str]]) -> Span:
    """From the first onset to the last offset of any of them."""
    ends = [(int(each[0][0]), int(each[-1][1])) for each in codings if each] or [(0, 0)]
    return min(start for start, _ in ends), max(end for _, end in ends)


def spans(whole: Span, episodes: Iterable[Interval]) -> list[Span]:
    return [whole, *((onset, offset) for onset, offset, _ in episodes)]


def by_episode(
    intervals: Sequence[Interval], span: Span, episodes: Sequence[Interval], partner: Sequence[Interval] = ()
) -> list[Measures]:
    """For the whole visit, which is the `span`, and then for each episode."""
    whole, *parts = (Measures.of(intervals, part, partner) for part in spans(span, episodes))
    if pair := still_face_pair([episode.code for episode in episodes]):
        play, still = (parts[place].proportion_at for place in pair)
        whole = whole._replace(still_face_effect=None if play is None or still is None else still - play)
    return [whole, *parts]


def plain_name(episode: str) -> str:
    """`Still-Face` and `still face` are one episode."""
    return re.sub(r"[\W_]+", "", episode.casefold()) or episode


def numbered(names: Iterable[str]) -> list[str]:
    """A name that comes again in one visit becomes `play 2`, and so on."""
    taken, given = Counter[str](), []
    for name in names:
        taken[plain_name(name)] += 1
        while (count := taken[plain_name(name)]) > 1:
            taken[plain_name(name := f"{name} {count}")] += 1
        given.append(name)
    return given


def still_face_pair(names: Sequence[str]) -> tuple[int, int] | None:
    """The places of the play and of the first still face. If nothing before that is called play, its forerunner is."""
    plain = [plain_name(name) for name in names]
    still = next((place for place, name in enumerate(plain) if STILL_FACE.fullmatch(name)), 0)
    if not still:
        return None
    return max((place for place in range(still) if PLAY.fullmatch(plain[place])), default=still - 1), still


def after_first(intervals: Sequence[Interval], skipped_ms: int) -> list[Interval]:
    """What is left once this much of the coded time has passed."""
    for onset, offset, _ in intervals:
        if skipped_ms < offset - onset:
            return without(intervals, [(0, onset + skipped_ms)])
        skipped_ms -= offset - onset
    return []


def by_second(intervals: Sequence[Interval], span: Span) -> NDArray[np.uint16]:
    """(seconds, 2): the ms of `at` and of codable time in each second from the span's start, the last cut short."""
    edges = np.append(np.arange(*span, 1000), span[1])
    counts = []
    for codes in (("at",), ("at", "away")):
        ends = np.array([(-2, -1), *(each[:2] for each in intervals if each.code in codes)])
        passed = np.cumsum(ends[:, 1] - ends[:, 0]).repeat(2)
        counts.append(np.diff(np.interp(edges, ends.ravel(), np.append(0, passed[:-1]))))
    return np.column_stack(counts).round().astype(np.uint16)
