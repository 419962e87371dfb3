"""Measures over many visits: their means, and how well a model's agree with a person's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtri

from processing.arrays import Array
from processing.codings.agreement import Bounds, bounds, defined, draws, ratio
from processing.codings.reliability import Figure, icc, mean_squares

SEED = 0


class Estimate(NamedTuple):
    dyads: int
    mean: float | None
    sd: float | None
    bounds: Bounds | None  # its 95% interval


def estimates(values: Array, dyads: ArrayLike) -> list[Estimate]:
    """For each column of `values` (visits, columns), in which NaN is undefined.

    A dyad's visits are averaged first, so each dyad counts once. The intervals come from resampling dyads.
    """
    _, first, owners = np.unique(dyads, return_index=True, return_inverse=True)
    sums, counts = np.zeros((2, len(first), values.shape[1]))
    np.add.at(sums, owners, np.nan_to_num(values))
    np.add.at(counts, owners, np.isfinite(values))
    each = ratio(sums, counts)[np.argsort(first)]  # in the order given, whatever the dyads are called
    known, drawn = np.isfinite(each), draws(len(each), SEED).astype(float)
    means = ratio(drawn @ np.nan_to_num(each), drawn @ known.astype(float))
    found = []
    for column, resampled in zip(each.T, means.T, strict=True):
        there = column[np.isfinite(column)]
        spread = (float(there.std(ddof=1)), bounds(resampled)) if len(there) > 1 else (None, None)
        found.append(Estimate(len(there), defined(ratio(there.sum(), len(there))), *spread))
    return found


class Concordance(NamedTuple):
    """Differences are the model's value minus the person's."""

    visits: int
    icc: Figure
    icc_bounds: Bounds | None
    bias: float | None
    limits: Bounds | None  # of agreement: the bias ± 1.96 SD (Bland and Altman, 1986)

    @classmethod
    def of(cls, human: Array, model: Array) -> "Concordance":
        pairs = np.column_stack([human, model])[np.isfinite(human + model)]
        gaps, figure = pairs[:, 1] - pairs[:, 0], icc(pairs)
        bias, reach = defined(ratio(gaps.sum(), len(gaps))), 1.96 * float(gaps.std(ddof=1)) if len(gaps) > 1 else None
        limits = None if bias is None or reach is None else (bias - reach, bias + reach)
        return cls(len(pairs), figure, None if figure.value is None else icc_bounds(pairs, figure.value), bias, limits)


def icc_bounds(ratings: Array, value: float) -> Bounds | None:
    """The 95% interval of ICC(A,1), from Table 7 of McGraw and Wong (1996)."""
    (n, k), (between, bias, error) = ratings.shape, mean_squares(ratings)
    with np.errstate(all="ignore"):
        a = np.divide(k * value, n * (1 - value))
        b = 1 + a * (n - 1)
        freedom = (a * bias + b * error) ** 2 / ((a * bias) ** 2 / (k - 1) + (b * error) ** 2 / ((n - 1) * (k - 1)))
        rest = k * bias + (k * n - k - n) * error
        factors = np.array([1 / fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)])
        low, high = n * (factors * between - error) / (rest + n * factors * between)
    return (float(low), float(high)) if low <= value <= high else None
