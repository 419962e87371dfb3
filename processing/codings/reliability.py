"""How well two coders agree. Time is counted in milliseconds, over the time that both coded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from processing.arrays import Array
from processing.codings.agreement import Bounds, cohen_kappa, defined, ratio
from processing.codings.intervals import Interval, looks, only

TOLERANCE_MS = 500
NO_TIME = "there is no time that both coded"
ONE_CODE = "both used one and the same code throughout"


class Figure(NamedTuple):
    value: float | None
    why: str = ""  # it is undefined


def figure(value: float | None, why: str) -> Figure:
    return Figure(value, why if value is None else "")


class Timeline:
    """A coding as arrays, with its codes as places in a list that it shares with the other coding."""

    def __init__(self, intervals: Sequence[Interval], codes: Sequence[str]) -> None:
        places = {code: place for place, code in enumerate(codes)}
        self.onsets, self.offsets = np.array([each[:2] for each in intervals], np.int64).reshape(-1, 2).T
        self.codes = np.array([places[each.code] for each in intervals], np.intp)

    def at(self, times_ms: Array) -> NDArray[np.intp]:
        """-1 where it has no code."""
        latest = np.searchsorted(self.onsets, times_ms, side="right") - 1
        return np.where(times_ms < np.append(self.offsets, -np.inf)[latest], np.append(self.codes, -1)[latest], -1)

    def has_near(self, times_ms: Array, codes: NDArray[np.intp], tolerance_ms: int) -> NDArray[np.bool_]:
        near = np.zeros(len(times_ms), bool)
        for code in np.unique(self.codes):
            own, asked = self.codes == code, codes == code
            latest = np.searchsorted(self.onsets[own] - tolerance_ms, times_ms[asked], side="right") - 1
            near[asked] = times_ms[asked] < np.append(self.offsets[own] + tolerance_ms, -np.inf)[latest]
        return near


def time_table(one: Timeline, other: Timeline, size: int, tolerance_ms: int = 0) -> NDArray[np.int64]:
    """Milliseconds by `one`'s code and the `other`'s. A moment agrees if the other has that code near it."""
    reach = [other.onsets - tolerance_ms, other.offsets + tolerance_ms]
    edges = np.unique(np.concatenate([one.onsets, one.offsets, other.onsets, other.offsets, *reach]))
    middles = (edges[:-1] + edges[1:]) / 2
    first, second = one.at(middles), other.at(middles)
    both = (first >= 0) & (second >= 0)
    second = np.where(other.has_near(middles, first, tolerance_ms), first, second)
    table = np.bincount(size * first[both] + second[both], np.diff(edges)[both], size * size)
    return table.reshape(size, size).astype(np.int64)


def paired_onsets(one: Sequence[int], other: Sequence[int], tolerance_ms: int) -> int:
    """Taking the earliest pair that fits, again and again, gives as many pairs as there can be."""
    pairs = first = second = 0
    while first < len(one) and second < len(other):
        gap = one[first] - other[second]
        pairs += abs(gap) <= tolerance_ms
        first, second = first + (gap <= tolerance_ms), second + (gap >= -tolerance_ms)
    return pairs


@dataclass(frozen=True)
class Tally:
    """All that the figures need from two codings. Those of several visits add up."""

    tables: NDArray[np.int64]  # (3, codes, codes): exact, then with the tolerance from each side
    pairs: int
    onsets: int
    shorter_ms: int  # the time that the shorter of the two codings covers

    @classmethod
    def of(
        cls, first: Sequence[Interval], second: Sequence[Interval], codes: Sequence[str], tolerance_ms: int
    ) -> "Tally":
        one, other = Timeline(first, codes), Timeline(second, codes)
        sides = [(one, other, 0), (one, other, tolerance_ms), (other, one, tolerance_ms)]
        tables = np.array([time_table(a, b, len(codes), tolerance) for a, b, tolerance in sides])
        shorter_ms = min(int((each.offsets - each.onsets).sum()) for each in (one, other))
        if not (first and second):
            return cls(tables, 0, 0, shorter_ms)
        # Looks are counted from when both have begun until one stops.
        span = (max(first[0].onset_ms, second[0].onset_ms), min(first[-1].offset_ms, second[-1].offset_ms))
        started = [looks(only(coding, [span])) for coding in (first, second)]
        by_code = [[[look.onset_ms for look in each if look.code == code] for each in started] for code in codes]
        return cls(
            tables, sum(paired_onsets(a, b, tolerance_ms) for a, b in by_code), sum(map(len, started)), shorter_ms
        )

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        tables, pairs, onsets, shorter_ms = zip(
            *((t.tables, t.pairs, t.onsets, t.shorter_ms) for t in tallies), strict=True
        )
        return cls(np.sum(tables, axis=0), sum(pairs), sum(onsets), sum(shorter_ms))

    @property
    def both_ms(self) -> int:
        return int(self.tables[0].sum())

    @property
    def coverage(self) -> float | None:
        return defined(ratio(self.both_ms, self.shorter_ms))

    @property
    def kappa(self) -> Figure:
        return figure(cohen_kappa(self.tables[0]), ONE_CODE if self.both_ms else NO_TIME)

    def figures(self) -> dict[str, Figure]:
        table, why = self.tables[0], ONE_CODE if self.both_ms else NO_TIME
        tolerant = [kappa for each in self.tables[1:] if (kappa := cohen_kappa(each)) is not None]
        return {
            "kappa": self.kappa,
            "agreement": figure(defined(ratio(np.trace(table), self.both_ms)), NO_TIME),
            "ac1": figure(gwet_ac1(table), NO_TIME),
            "alpha": figure(krippendorff_alpha(table), why),
            "kappa_tolerant": figure(
                sum(tolerant) / 2 if len(tolerant) == 2 else None,
                "one coder used only one code" if self.kappa.value is not None else why,
            ),
            "agreement_tolerant": figure(
                defined(ratio(np.trace(self.tables[1:].sum(axis=0)), 2 * self.both_ms)), NO_TIME
            ),
            "event_agreement": figure(defined(ratio(2 * self.pairs, self.onsets)), NO_TIME),
        }

    def at_against_away(self, meanings: Sequence[str]) -> tuple[Figure, float | None]:
        """Kappa as a model is scored, with its coverage: the share of the first's at and away that both have."""
        member = np.array([[meaning == wanted for wanted in ("at", "away")] for meaning in meanings], np.int64)
        table = member.T @ self.tables[0] @ member
        why = ONE_CODE if table.sum() else "there is no time that both called at or away"
        return figure(cohen_kappa(table), why), defined(ratio(table.sum(), (member.T @ self.tables[0]).sum()))


def gwet_ac1(table: NDArray[np.int64]) -> float | None:
    """Chance is spread over the codes that either used, and over at least two."""
    if not table.sum():
        return None
    shares = (table.sum(axis=0) + table.sum(axis=1)) / (2 * table.sum())
    chance = (shares * (1 - shares)).sum() / max(1, np.count_nonzero(shares) - 1)
    return float((np.trace(table) / table.sum() - chance) / (1 - chance))


def krippendorff_alpha(table: NDArray[np.int64]) -> float | None:
    """For nominal codes and two coders."""
    together = (table + table.T).astype(float)
    values, each = together.sum(), together.sum(axis=0)
    return defined(1 - ratio((values - 1) * (values - np.trace(together)), values**2 - (each**2).sum()))


def mean_squares(ratings: Array) -> tuple[float, float, float]:
    """Of subjects, of raters and of error, in the two-way analysis of variance."""
    subjects, raters = ratings.shape
    rows, columns = (ratings.mean(axis=axis, keepdims=True) - ratings.mean() for axis in (1, 0))
    error = ((ratings - ratings.mean() - rows - columns) ** 2).sum() / ((subjects - 1) * (raters - 1))
    return raters * (rows**2).sum() / (subjects - 1), subjects * (columns**2).sum() / (raters - 1), error


def icc(ratings: Array) -> Figure:
    """Two-way, absolute agreement, single rater, for (subjects, raters). Subjects with a missing value are left out."""
    ratings = ratings[~np.isnan(ratings).any(axis=1)]
    subjects, raters = ratings.shape
    if subjects < 3:
        return Figure(None, "it needs three visits for which both have this measure")
    between, bias, error = mean_squares(ratings)
    spread = between + (raters - 1) * error + raters * (bias - error) / subjects
    varies = spread > 1e-12 * max(1.0, float(np.abs(ratings).max())) ** 2
    return figure(float((between - error) / spread) if varies else None, "the measure is the same in every visit")


class Drift(NamedTuple):
    slope: float | None  # the change in kappa over ten visits
    bounds: Bounds | None  # its 95% interval
    why: str = ""


def drift(kappas: Array) -> Drift:
    """A straight line through kappas in the order in which they were coded."""
    if len(kappas) < 4:
        return Drift(None, None, "it needs four visits that have a kappa")
    tens = (np.arange(len(kappas)) - (len(kappas) - 1) / 2) / 10
    slope = float(tens @ kappas / (tens @ tens))
    spread = np.sqrt(((kappas - kappas.mean() - slope * tens) ** 2).sum() / (len(kappas) - 2) / (tens @ tens))
    reach = float(stdtrit(len(kappas) - 2, 0.975) * spread)
    return Drift(slope, (slope - reach, slope + reach))


def disagreements(first: Sequence[Interval], second: Sequence[Interval]) -> list[tuple[int, int]]:
    """The stretches in which both have a code, and not the same one."""
    codes = sorted({each.code for each in (*first, *second)})
    one, other = Timeline(looks(first), codes), Timeline(looks(second), codes)
    edges = np.unique(np.concatenate([one.onsets, one.offsets, other.onsets, other.offsets]))
    mine, theirs = one.at(edges[:-1]), other.at(edges[:-1])
    differ = (mine >= 0) & (theirs >= 0) & (mine != theirs)
    return list(zip(edges[:-1][differ].tolist(), edges[1:][differ].tolist(), strict=True))
