"""Paired tests between methods, with subjects as the unit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from processing.arrays import Array

SAME_DEG = 1e-6


@dataclass(frozen=True)
class PairedTest:
    """A two-sided paired t-test of the first method's error minus the second's."""

    first: str
    second: str
    subjects: int
    difference: float
    low: float | None = None  # the 95% interval
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None  # adjusted for all the tests of this angle
    why_untested: str = ""


def paired_tests(errors: Mapping[str, Array]) -> list[PairedTest]:
    """`errors` holds each method's mean absolute error for each subject, with NaN where there is none."""
    pairs = ((first, second, errors[first] - errors[second]) for first, second in combinations(errors, 2))
    tests = [paired_test(a, b, gaps[~np.isnan(gaps)]) for a, b, gaps in pairs if not np.isnan(gaps).all()]
    ranked = sorted((test.p, number) for number, test in enumerate(tests) if test.p is not None)
    adjusted = 0.0
    for rank, (p, number) in enumerate(ranked):
        adjusted = min(1.0, max(adjusted, (len(ranked) - rank) * p))
        tests[number] = replace(tests[number], p_holm=adjusted)
    return tests


def paired_test(first: str, second: str, gaps: Array) -> PairedTest:
    test = PairedTest(first, second, len(gaps), float(gaps.mean()))
    if np.abs(gaps).max() < SAME_DEG:
        return replace(test, difference=0.0, why_untested="the estimates are the same")
    if len(gaps) < 2 or np.ptp(gaps) < SAME_DEG:
        return replace(test, why_untested="one subject cannot be tested" if len(gaps) < 2 else "the gap does not vary")
    freedom, error = len(gaps) - 1, float(gaps.std(ddof=1) / np.sqrt(len(gaps)))
    reach, p = float(stdtrit(freedom, 0.975)) * error, 2 * float(stdtr(freedom, -abs(test.difference) / error))
    return replace(test, low=test.difference - reach, high=test.difference + reach, p=p)
