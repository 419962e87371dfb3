"""What a coding says about how someone looked. Its codes are `at`, `away` and `uncodable`."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from processing.codings.intervals import Interval, looks

LABELS = {
    "proportion_at": "Proportion at",
    "shifts_per_min": "Shifts a minute",
    "mean_at_ms": "Mean length of at",
    "mean_away_ms": "Mean length of away",
}


class Measures(NamedTuple):
    proportion_at: float | None  # of the codable time
    shifts_per_min: float | None  # direct changes between at and away, for each codable minute
    mean_at_ms: float | None
    mean_away_ms: float | None

    @classmethod
    def of(cls, intervals: Sequence[Interval]) -> "Measures":
        codable = [look for look in looks(intervals) if look.code in ("at", "away")]
        at, away = (
            [look.offset_ms - look.onset_ms for look in codable if look.code == code] for code in ("at", "away")
        )
        shifts, codable_ms = sum(a.offset_ms == b.onset_ms for a, b in pairwise(codable)), sum(at) + sum(away)
        return cls(
            sum(at) / codable_ms if codable_ms else None,
            60_000 * shifts / codable_ms if codable_ms else None,
            *(fmean(lengths) if lengths else None for lengths in (at, away)),
        )
