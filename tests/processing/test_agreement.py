import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from processing.codings.agreement import Score, Summary, cohen_kappa, confusion
from processing.wording import decimal, percent


def table(scored, missed=(0, 0)):
    return np.array([[*scored[0], missed[0]], [*scored[1], missed[1]], [0, 0, 0]])


def test_kappa_of_a_published_table():
    assert cohen_kappa([[13, 0, 0], [0, 20, 7], [0, 4, 56]]) == pytest.approx(0.79641, abs=1e-5)


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), min_size=2))
def test_kappa_matches_scikit_learn_on_the_frames_that_both_called_at_or_away(pairs):
    scored = [pair for pair in pairs if set(pair) <= {0, 1}]
    assume(len({code for pair in scored for code in pair}) == 2)

    score = Score.of(confusion(*np.array(pairs, np.int8).T))

    assert score.frames == len(scored)
    assert score.kappa == pytest.approx(cohen_kappa_score(*zip(*scored, strict=True)), abs=1e-12)


def test_coverage_counts_what_the_model_left_uncoded_for_each_code():
    score = Score.of(table([[30, 10], [5, 15]], missed=(0, 20)))

    assert (score.coverage, score.coverage_at, score.coverage_away, score.agreement) == (0.75, 1, 0.5, 0.75)


def test_kappa_is_undefined_when_both_use_one_code():
    score = Score.of(table([[50, 0], [0, 0]]))

    assert (score.kappa, score.agreement, score.coverage_away) == (None, 1, None)
    assert "one and the same code" in score.why_undefined


def test_mean_and_pooled_kappa_are_different_figures():
    perfect, chance, undefined = table([[10, 0], [0, 10]]), table([[20, 20], [20, 20]]), table([[0, 0], [0, 0]], (5, 5))

    summary = Summary.of([perfect, chance, undefined], seed=0)

    assert (summary.subjects, summary.subjects_with_kappa, summary.mean_kappa) == (3, 2, 0.5)
    assert summary.pooled.kappa == pytest.approx(0.2)  # 60 of 100 agree, and chance gives 50
    assert summary.mean_kappa_bounds == (0, 1)


def test_intervals_do_not_narrow_with_more_frames_of_the_same_subjects():
    tables = [table([[40, n], [n, 40]]) for n in range(1, 30, 4)]

    few, many = Summary.of(tables, seed=0), Summary.of([1000 * each for each in tables], seed=0)

    assert many.pooled_kappa_bounds == pytest.approx(few.pooled_kappa_bounds)
    assert few.pooled_kappa_bounds[0] < few.pooled.kappa < few.pooled_kappa_bounds[1]


def test_one_subject_has_no_interval():
    assert Summary.of([table([[9, 1], [1, 9]])], seed=0).mean_kappa_bounds is None


def test_figures_are_never_rounded_to_all_or_nothing():
    assert [percent(share) for share in (0.99999, 1, 0.00001, None)] == ["99.9%", "100%", "0.1%", "undefined"]
    assert [decimal(value) for value in (-0.001, -0.25)] == ["0.00", "−0.25"]
