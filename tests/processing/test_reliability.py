from itertools import pairwise

import numpy as np
import pycm
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import linregress
from sklearn.metrics import cohen_kappa_score

from processing.codings.edits import apply
from processing.codings.intervals import Interval
from processing.codings.reliability import NO_TIME, ONE_CODE, Tally, disagreements, drift, icc, paired_onsets
from processing.codings.review import least_sure_first
from processing.gaze.doubt import GRADES, RANKED, error_rates
from processing.runs import runs
from tests.support import SHARED, need

CODES = ["at", "away", "uncodable"]


def coding(by_ms, step=1):
    """From a code's place for each moment, with -1 where there is none."""
    spans = zip(*runs(np.asarray(by_ms)), strict=True)
    return [Interval(int(a * step), int(b * step), CODES[by_ms[a]]) for a, b in spans if by_ms[a] >= 0]


def figures(first, second, tolerance_ms=0):
    return {name: each.value for name, each in Tally.of(first, second, CODES, tolerance_ms).figures().items()}


moments = st.lists(st.tuples(st.integers(-1, 2), st.integers(1, 12)), min_size=1, max_size=12).map(
    lambda pieces: np.resize(np.repeat(*np.transpose(pieces)), 60)
)


def test_the_published_table():
    table = np.array([[13, 0, 0], [0, 20, 7], [0, 4, 56]])
    first, second = (np.repeat(axis.ravel(), table.ravel()) for axis in np.indices((3, 3)))

    found = figures(coding(first, 1000), coding(second, 1000))

    assert [found[name] for name in ("kappa", "ac1", "agreement")] == pytest.approx([0.79641, 0.84933, 0.89], abs=5e-6)


def test_the_published_onsets():
    one, other = [155105, 169855, 264855], [156405, 170852, 264606]

    assert [paired_onsets(one, other, tolerance) for tolerance in (2000, 1000, 249, 248)] == [3, 2, 1, 0]


@given(moments, moments)
def test_the_figures_equal_those_of_other_libraries(first, second):
    both = (first >= 0) & (second >= 0)
    assume(len({*first[both], *second[both]}) > 1)
    theirs = pycm.ConfusionMatrix(first[both].tolist(), second[both].tolist())

    found = figures(coding(first), coding(second))

    assert found["kappa"] == pytest.approx(cohen_kappa_score(first[both], second[both]))
    assert (found["agreement"], found["ac1"], found["alpha"]) == pytest.approx(
        (theirs.Overall_ACC, theirs.AC1, theirs.Alpha)
    )
    assert found["kappa_tolerant"] == pytest.approx(found["kappa"])


@given(moments, moments, st.integers(0, 9))
def test_a_tolerance_equals_looking_around_each_moment_and_the_order_of_coders_is_no_matter(first, second, reach):
    both = np.flatnonzero((first >= 0) & (second >= 0))
    assume(len(both))
    near = [
        a[ms] in b[max(ms - reach, 0) : ms + reach + 1] for a, b in ((first, second), (second, first)) for ms in both
    ]

    found = figures(coding(first), coding(second), reach)

    assert found["agreement_tolerant"] == pytest.approx(np.mean(near))
    assert found == pytest.approx(figures(coding(second), coding(first), reach))
    differing = {ms for span in disagreements(coding(first), coding(second)) for ms in range(*span)}
    assert differing == set(both[first[both] != second[both]])


@given(*[st.sets(st.integers(0, 60), max_size=12).map(sorted)] * 2, st.integers(0, 9))
def test_onsets_make_as_many_pairs_as_there_can_be(one, other, reach):
    fits = np.abs(np.subtract.outer(one, other)) <= reach

    assert paired_onsets(one, other, reach) == fits[linear_sum_assignment(fits, maximize=True)].sum()


def test_event_agreement_counts_looks_and_not_rows():
    first = [Interval(0, 500, "at"), Interval(500, 1000, "at"), Interval(1000, 3000, "away")]
    second = [Interval(0, 1100, "at"), Interval(1100, 2000, "away"), Interval(2000, 3000, "at")]

    assert [figures(first, second, reach)["event_agreement"] for reach in (100, 99)] == [4 / 5, 2 / 5]


def test_undefined_figures_say_why():
    early, late = [Interval(0, 9, "at")], [Interval(9, 20, "at")]
    same = Tally.of(early, early, CODES, 0).figures()

    assert set(Tally.of(early, late, CODES, 0).figures().values()) == {(None, NO_TIME)}
    assert (same["kappa"], same["alpha"], same["ac1"]) == ((None, ONE_CODE), (None, ONE_CODE), (1, ""))
    assert "three visits" in icc(np.array([[1, 2], [2, 3], [3, np.nan]])).why
    assert "the same in every visit" in icc(np.full((5, 2), 0.1)).why
    assert "four visits" in drift(np.ones(3)).why


def test_drift_is_the_slope_over_ten_visits():
    kappas = np.random.default_rng(0).normal(0.9 - np.arange(30) / 200, 0.03)
    line, found = linregress(np.arange(30) / 10, kappas), drift(kappas)

    assert (found.slope, found.bounds[1]) == pytest.approx((line.slope, line.slope + 2.0484 * line.stderr), abs=1e-6)


def test_the_means_of_45_real_recordings():
    need((path := SHARED / "data" / "lookit-45.npz").exists(), "the shared data")
    with np.load(path) as arrays:
        recordings = [arrays[name].T for name in arrays if name.endswith("_codes")]

    def mean_kappa(column, merged):
        codes = [np.minimum(each, 1) if merged else each for each in recordings]
        return np.mean([figures(coding(each[0], 33), coding(each[column], 33))["kappa"] for each in codes])

    assert len(recordings) == 45
    assert sorted(mean_kappa(column, merged) for column in (1, 2) for merged in (False, True)) == pytest.approx(
        [0.6224, 0.7477, 0.8484, 0.8528], abs=1e-4
    )


@given(moments, st.integers(0, 59), st.integers(1, 60), st.integers(-1, 2))
def test_an_edit_changes_its_span_and_nothing_else(before, start, length, code):
    end, after = min(start + length, 60), before.copy()
    after[start:end] = code
    patch = {"layer": "looks", "from": start, "to": end, "rows": [[start, end, CODES[code]]] * (code >= 0)}

    rows = apply({"looks": list(map(list, coding(before)))}, [patch])["looks"]

    by_ms = [(ms, name) for onset, offset, name in rows for ms in range(onset, offset)]
    assert by_ms == [(ms, CODES[place]) for ms, place in enumerate(after) if place >= 0]


@given(moments, st.integers(0, 99))
def test_a_review_meets_every_frame_once_and_the_least_sure_first(codes, seed):
    random = np.random.default_rng(seed)
    edges_ms, doubts = np.append(0, random.integers(20, 400, 60).cumsum()), random.random(60)

    stretches = least_sure_first(codes, doubts, edges_ms)

    in_time = sorted(stretches)
    assert [each.onset_ms for each in in_time] == [0, *(each.offset_ms for each in in_time[:-1])]
    assert all(len(set(codes[slice(*np.searchsorted(edges_ms, each[:2]))])) == 1 for each in stretches)
    assert all(a.doubt >= b.doubt for a, b in pairwise(stretches))
    assert sum(each.doubt * (each.offset_ms - each.onset_ms) for each in stretches) == pytest.approx(
        doubts @ np.diff(edges_ms), rel=1e-3
    )


def test_a_surer_grade_never_gets_a_higher_error_rate():
    wrong = np.zeros(GRADES, int)
    wrong[:4] = 500, 100, 300, 50

    rates = error_rates([[[1000] * GRADES, wrong]])

    assert rates[:4] == pytest.approx([0.5, 0.2, 0.2, 0.05], abs=1e-3)
    assert (np.diff(rates[:RANKED]) <= 0).all()
