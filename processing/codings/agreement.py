"""How well two codings agree. A value that is undefined is None, never 0 or NaN."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from processing.codings.intervals import Codes, Gaze

RESAMPLES = 2000
Counts = NDArray[np.int64]
Bounds = tuple[float, float]


def confusion(human: Codes, model: Codes) -> Counts:
    """Frames by the human's code (rows) and the model's (columns), both in the order at, away, uncodable."""
    both = (human != Gaze.UNCODED) & (model != Gaze.UNCODED)
    return np.bincount(3 * human[both] + model[both], minlength=9).reshape(3, 3)


def ratio(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return np.divide(part, np.where(np.asarray(whole) > 0, whole, np.nan))


def defined(value: Any) -> float | None:
    return None if math.isnan(value) else float(value)


def kappas(tables: NDArray[Any]) -> NDArray[np.float64]:
    """Cohen's kappa of each square table in (..., codes, codes); NaN where chance alone gives full agreement."""
    counts = tables.astype(float)
    total = counts.sum(axis=(-2, -1))
    chance = (counts.sum(axis=-1) * counts.sum(axis=-2)).sum(axis=-1)
    return ratio(total * np.trace(counts, axis1=-2, axis2=-1) - chance, total * total - chance)


def cohen_kappa(table: ArrayLike) -> float | None:
    return defined(kappas(np.asarray(table)))


@dataclass(frozen=True)
class Score:
    """Agreement on the frames that both called at or away, and how many of the human's those are."""

    frames: int
    kappa: float | None
    agreement: float | None
    coverage: float | None
    coverage_at: float | None
    coverage_away: float | None

    @classmethod
    def of(cls, table: Counts) -> "Score":
        return cls.of_each([table])[0]

    @classmethod
    def of_each(cls, tables: ArrayLike) -> list["Score"]:
        coded = np.reshape(tables, (-1, 3, 3))[:, :2]
        scored = coded[:, :, :2]
        frames = scored.sum(axis=(1, 2))
        shares = [ratio(np.trace(scored, axis1=1, axis2=2), frames), ratio(frames, coded.sum(axis=(1, 2)))]
        rows = np.column_stack([kappas(scored), *shares, ratio(scored.sum(axis=2), coded.sum(axis=2))]).tolist()
        return [cls(count, *map(defined, row)) for count, row in zip(frames.tolist(), rows, strict=True)]

    @property
    def why_undefined(self) -> str:
        if self.kappa is not None:
            return ""
        if self.frames:
            return "the coder and the model both used one and the same code throughout"
        return "no frame was called at or away by both the coder and the model"


@dataclass(frozen=True)
class Summary:
    """Agreement over several subjects. The 95% intervals come from resampling subjects, not frames."""

    subjects: int
    subjects_with_kappa: int
    mean_kappa: float | None
    mean_kappa_bounds: Bounds | None
    mean_agreement: float | None
    mean_coverage: float | None
    pooled: Score
    pooled_kappa_bounds: Bounds | None

    @classmethod
    def of(cls, tables: Sequence[Counts], seed: int) -> "Summary":
        stacked = np.array(tables, np.int64).reshape(-1, 3, 3)
        scored = stacked[:, :2, :2]
        each = kappas(scored)
        each = each[~np.isnan(each)]
        agreements = ratio(np.trace(scored, axis1=1, axis2=2), scored.sum(axis=(1, 2)))
        coverages = ratio(scored.sum(axis=(1, 2)), stacked[:, :2].sum(axis=(1, 2)))
        pooled_draws = (draws(len(scored), seed) @ scored.reshape(-1, 4).astype(float)).reshape(-1, 2, 2)
        return cls(
            subjects=len(stacked),
            subjects_with_kappa=len(each),
            mean_kappa=mean(each),
            mean_kappa_bounds=mean_bounds(each, seed),
            mean_agreement=mean(agreements),
            mean_coverage=mean(coverages),
            pooled=Score.of(stacked.sum(axis=0)),
            pooled_kappa_bounds=bounds(kappas(pooled_draws)),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Summary":
        return replace(cls(**stored), pooled=Score(**stored["pooled"]))


def mean(values: NDArray[np.float64]) -> float | None:
    return defined(ratio(np.nansum(values), np.isfinite(values).sum()))


@lru_cache(maxsize=64)  # A dashboard resamples the same few numbers of subjects again and again.
def draws(subjects: int, seed: int) -> NDArray[np.uint8]:
    """(resamples, subjects): how often each subject is drawn. One subject cannot be resampled."""
    if subjects < 2:
        return np.empty((0, subjects), np.uint8)
    drawn = np.random.default_rng(seed).multinomial(subjects, np.full(subjects, 1 / subjects), RESAMPLES)
    return drawn.astype(np.uint8)


def mean_bounds(values: NDArray[np.float64], seed: int) -> Bounds | None:
    return bounds(ratio(draws(len(values), seed) @ values, len(values)))


def bounds(values: NDArray[np.float64]) -> Bounds | None:
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
