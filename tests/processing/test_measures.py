import shutil
import subprocess
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.codings.estimates import Concordance, estimates
from processing.codings.intervals import Interval
from processing.codings.measures import Measures, after_first, by_episode, by_second, numbered, still_face_pair
from tests.support import need

CODES = ["at", "away", "uncodable", None]
moments = st.lists(st.sampled_from(CODES), min_size=40, max_size=40)


def in_seconds(*rows):
    return [Interval(1000 * onset, 1000 * offset, code) for onset, offset, code in rows]


def coding(codes, step_ms=100):
    return [Interval(step_ms * n, step_ms * (n + 1), code) for n, code in enumerate(codes) if code]


def test_measures_worked_out_by_hand():
    infant = in_seconds(
        *((0, 10, "at"), (10, 20, "at"), (20, 30, "away"), (30, 40, "uncodable"), (40, 44, "away"), (44, 70, "at")),
        *((70, 100, "away"), (110, 120, "at")),
    )
    parent = in_seconds((0, 15, "at"), (15, 50, "away"), (50, 65, "at"))

    whole, play, still = by_episode(infant, (0, 120_000), in_seconds((0, 60, "play"), (60, 120, "Still-Face")), parent)

    # At for 20 and 16 s, and away for 10 and 4 s. Neither edge of the uncodable stretch is a shift.
    assert play == (36 / 50, 2.4, 18_000, 7000, 18_000, 7000, 20_000, 50 / 60, 25 / 50, 25_000, None)
    # The look from 44 to 70 s counts here for its last 10 s. The uncoded 10 s are neither codable nor a shift.
    assert still == (20 / 50, 1.2, 10_000, 30_000, 10_000, 30_000, 10_000, 50 / 60, 1, 5000, None)
    assert whole == pytest.approx(
        (0.56, 1.8, 56_000 / 3, 44_000 / 3, 20_000, 10_000, 20_000, 100 / 120, 30 / 55, 30_000, -0.32)
    )


def test_what_cannot_be_measured_is_undefined():
    assert Measures.of([Interval(0, 9, "uncodable")]) == (*(None,) * 7, 0, None, None, None)
    assert Measures.of([]) == (None,) * 11
    assert Measures.of([Interval(0, 9, "at")], partner=[Interval(9, 20, "at")])[6:] == (None, 1, None, None, None)


@given(moments, moments, st.integers(0, 39), st.integers(1, 40))
def test_measures_equal_a_count_moment_by_moment(own, partner, start, length):
    end = min(40, start + length)
    mine, theirs = own[start:end], partner[start:end]
    at, away = ([100 * len(list(run)) for code, run in groupby(mine) if code == wanted] for wanted in ("at", "away"))
    codable_ms, shifts = sum(at + away), sum({a, b} == {"at", "away"} for a, b in pairwise(mine))
    both = [(a, b) for a, b in zip(mine, theirs, strict=True) if {a, b} <= {"at", "away"}]

    found = Measures.of(coding(own), (100 * start, 100 * end), coding(partner))

    assert found.codable_share == pytest.approx(codable_ms / (100 * len(mine)))
    assert found.shifts_per_min == (pytest.approx(60_000 * shifts / codable_ms) if codable_ms else None)
    assert (found.median_at_ms, found.mean_away_ms) == (
        np.median(at) if at else None,
        pytest.approx(np.mean(away)) if away else None,
    )
    assert found.latency_ms == (100 * mine.index("away") if away else None)
    assert found.mutual_gaze_ms == (100 * both.count(("at", "at")) if both else None)
    seconds = [mine[first : first + 10] for first in range(0, len(mine), 10)]
    counted = [[100 * each.count("at"), 100 * (each.count("at") + each.count("away"))] for each in seconds]
    assert by_second(coding(own), (100 * start, 100 * end)).tolist() == counted


@pytest.mark.parametrize(
    ("names", "pair"),
    [
        (["Play", "Still face", "Reunion"], (0, 1)),
        (["FF1", "break", "SF", "FF2", "SF2"], (0, 2)),
        (["Spiel", "stillface"], (0, 1)),
        (["still face", "reunion"], None),
        (["play", "reunion"], None),
    ],
)
def test_the_still_face_is_held_against_the_play_before_it(names, pair):
    assert still_face_pair(names) == pair


def test_an_episode_that_comes_again_gets_a_name_of_its_own():
    assert numbered(["play", "Play", "play 2", "still face", "play"]) == [
        "play",
        "Play 2",
        "play 2 2",
        "still face",
        "play 3",
    ]


def test_the_stretch_that_adapts_a_model_is_counted_in_coded_time():
    assert after_first(in_seconds((5, 10, "at"), (20, 40, "away")), 15_000) == in_seconds((30, 40, "away"))
    assert after_first(in_seconds((5, 10, "at")), 15_000) == []


def test_each_dyad_counts_once_and_is_resampled_whole():
    values = np.array([[0, 1], [0, np.nan], [0, np.nan], [6, np.nan], [3, np.nan]])

    first, second = estimates(values, [7, 7, 7, 2, 5])

    assert first == (3, 3, 3, (0, 6))
    assert second == (1, 1, None, None)


def test_the_interval_of_a_mean_is_as_wide_as_theory_has_it():
    values = np.random.default_rng(0).normal(size=(400, 1))

    [found] = estimates(values, range(400))

    assert found.bounds == pytest.approx(found.mean + np.array([-1.96, 1.96]) * found.sd / 20, abs=0.01)


def test_limits_of_agreement_worked_out_by_hand():
    found = Concordance.of(np.array([1, 2, 3, np.nan]), np.array([2, 4, 6, 1]))

    assert (found.visits, found.bias, found.limits) == (3, 2, pytest.approx((0.04, 3.96)))


def test_the_icc_and_its_interval_equal_those_of_r():
    need(shutil.which("Rscript"), "R with the package psych")
    random = np.random.default_rng(0)
    ratings = random.normal(size=(12, 1)) + random.normal([0, 0.6], 0.5, (12, 2))
    script = f"x <- matrix(c({', '.join(map(str, ratings.T.ravel()))}), ncol=2); "
    script += "cat(unlist(psych::ICC(x, lmer=FALSE)$results['Single_random_raters', c(2, 7, 8)]))"

    theirs = subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout

    found = Concordance.of(*ratings.T)
    assert [found.icc.value, *found.icc_bounds] == pytest.approx(list(map(float, theirs.split())), rel=1e-5)
