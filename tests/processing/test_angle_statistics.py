from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from processing.angles.eyeball import Eyeball
from processing.angles.methods import PaperFit
from processing.angles.regression import best_subset
from processing.angles.settings import ANGLES
from processing.angles.significance import paired_tests


def problem(seed, rows=30, count=7):
    """Parameters as PCA gives them, centred and orthogonal, and angles that depend on some."""
    rng = np.random.default_rng(seed)
    raw = rng.normal(size=(rows, count))
    parameters = np.linalg.svd(raw - raw.mean(axis=0), full_matrices=False)[0] * np.linspace(9, 2, count)
    return parameters, parameters @ (rng.normal(size=count) * (rng.random(count) < 0.5)) + rng.normal(5, 0.7, rows)


def least_squares(columns, angles):
    design = np.column_stack([np.ones(len(angles)), columns])
    return design @ np.linalg.lstsq(design, angles)[0]


@given(st.integers(0, 10**6), st.sampled_from(["aic", "mdl", "bic"]))
def test_the_sorted_search_finds_what_trying_every_subset_finds(seed, criterion):
    parameters, angles = problem(seed)
    n = len(angles)

    def by_the_paper(subset):
        variance = np.mean((least_squares(parameters[:, subset], angles) - angles) ** 2)
        likelihood, size = -n / 2 * (1 + np.log(2 * np.pi * variance)), len(subset) + 2
        return {
            "aic": -2 * likelihood + 2 * size,
            "mdl": -likelihood + size * np.log(n) / 2,
            "bic": -2 * likelihood + size * np.log(n),
        }[criterion]

    every = [list(subset) for size in range(1, 8) for subset in combinations(range(7), size)]
    model, chosen = best_subset(parameters, angles, criterion)

    assert len(every) == 2**7 - 1
    assert chosen == min(every, key=by_the_paper)
    assert model(parameters) == pytest.approx(least_squares(parameters[:, chosen], angles))


def test_without_selection_it_is_least_squares_even_on_correlated_parameters():
    parameters, angles = problem(0)
    mixed = parameters @ np.random.default_rng(1).normal(size=(7, 7)) + 3

    assert best_subset(mixed, angles, "none")[0](mixed) == pytest.approx(least_squares(mixed, angles))


def test_each_angle_has_its_own_subset_and_the_sequential_variant_adds_head_and_eyes():
    parameters, _ = problem(0, rows=200)
    noise = np.random.default_rng(0).normal(0, 1e-3, (2, 200))
    head, eyes = 3 * parameters[:, 0] + noise[0], 2 * parameters[:, 4] + noise[1]
    labels = dict.fromkeys(ANGLES, np.full(200, np.nan)) | {"head_yaw": head, "gaze_yaw": head + eyes}

    fit = PaperFit.of(parameters, labels)

    assert fit.chosen["bic"] == fit.chosen["mdl"] == {"head_yaw": [0], "gaze_yaw": [0, 4]}
    assert list(fit.estimate(parameters)["sequential"]) == ["gaze_yaw"]
    assert fit.estimate(parameters)["sequential"]["gaze_yaw"] == pytest.approx(head + eyes, abs=0.01)


def test_the_eyeball_s_radius_and_offsets_are_recovered():
    head, gaze = np.random.default_rng(0).uniform(-30, 30, (2, 40))
    offsets = 0.09 * np.sin(np.radians(gaze)) - 0.07 * np.sin(np.radians(head)) + 0.01 * np.cos(np.radians(head))

    eyeball = Eyeball.fit(offsets, head, gaze)

    assert (eyeball.radius, eyeball.depth, eyeball.shift) == pytest.approx((0.09, 0.07, 0.01))
    assert eyeball.gaze_deg(offsets, head) == pytest.approx(gaze)


@given(st.integers(0, 10**6))
def test_paired_tests_match_scipy_and_holm_s_rule(seed):
    errors = dict(zip("abc", np.random.default_rng(seed).uniform(1, 4, (3, 9)) + np.c_[[0, 0.5, 1.5]], strict=True))

    tests = paired_tests(errors)

    for test in tests:
        expected = ttest_rel(errors[test.first], errors[test.second])
        assert (test.p, test.low, test.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))
    ranked = sorted(tests, key=lambda test: test.p)
    holm = np.maximum.accumulate([test.p * factor for test, factor in zip(ranked, (3, 2, 1), strict=True)])
    assert [test.p_holm for test in ranked] == pytest.approx(holm.clip(max=1))


def test_equal_methods_and_single_subjects_are_not_tested():
    same, alone, _ = paired_tests({"a": np.array([1.0, 2]), "b": np.array([1.0, 2]), "c": np.array([np.nan, 5])})

    assert (same.p, same.why_untested) == (None, "the estimates are the same")
    assert (alone.p, alone.subjects, alone.difference) == (None, 1, -3)
