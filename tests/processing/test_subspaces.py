import numpy as np
import pytest
from scipy.linalg import eigh
from sklearn.utils.estimator_checks import check_estimator

from processing.gaze.cautions import MOST_NEUTRAL_DOUBT
from processing.gaze.neutral import Known, NeutralFinder
from processing.gaze.radial import RadialSubspace
from processing.gaze.spectral import SpectralRegression, eigenmap


def ring(rng, frames, at_share=0.5, size=2):
    """`at` in a small ball, and `away` around it, in the first two of `size` dimensions."""
    is_at = rng.random(frames) < at_share
    bearing = rng.uniform(0, 2 * np.pi, frames)
    points = rng.normal(0, 1, (frames, size))
    points[:, :2] += 8 * ~is_at[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)])
    return points, is_at


def test_spectral_regression_is_a_scikit_learn_estimator():
    results = check_estimator(SpectralRegression(n_components=2), on_fail=None, on_skip=None)

    assert len(results) > 30
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_the_eigenmap_solves_the_paper_s_eigenproblem():
    weights = np.triu(np.random.default_rng(0).random((20, 20)), 1)
    weights += weights.T
    degrees = np.diag(weights.sum(axis=1))

    values, vectors = eigenmap(weights, 5)

    assert values == pytest.approx(eigh(degrees - weights, degrees)[0][1:6])
    assert (degrees - weights) @ vectors == pytest.approx(degrees @ vectors * values)


@pytest.mark.parametrize("weighting", ["binary", "heat"])
def test_the_embedding_keeps_the_class_indicator_and_the_map_is_its_ridge_regression(weighting):
    frames, is_at = ring(np.random.default_rng(0), 200, size=40)

    fitted = SpectralRegression(weighting=weighting, alpha=0.02).fit(frames, is_at, np.arange(200) // 50)

    assert fitted.embedding_.shape == (200, 28)
    assert np.corrcoef(fitted.embedding_[:, 0], is_at)[0, 1] == pytest.approx(1)
    centred = frames - frames.mean(axis=0)
    normal = centred.T @ centred + 0.02 * (centred**2).sum() * np.eye(40)
    assert fitted.projection_ == pytest.approx(np.linalg.solve(normal, centred.T @ fitted.embedding_))


def test_the_weightings_differ():
    frames, is_at = ring(np.random.default_rng(0), 200, size=5)

    binary, heat = (SpectralRegression(weighting=kind).fit(frames, is_at).embedding_ for kind in ("binary", "heat"))

    assert np.abs(binary - heat).max() > 0.1


def test_neighbours_from_other_subjects_keep_the_embedding_from_naming_subjects():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(4), 80)
    frames, is_at = ring(rng, 320, size=6)
    frames[:, 2:] += 30 * np.eye(4)[subjects]

    def between_subjects(groups):
        column = SpectralRegression(2, n_neighbors=10).fit(frames, is_at, groups).embedding_[:, 1]
        return np.var([column[subjects == subject].mean() for subject in range(4)])

    assert between_subjects(subjects) < 0.1 < 0.3 < between_subjects(None)


def test_the_radial_subspace_finds_a_ring_among_louder_noise():
    frames, is_at = ring(np.random.default_rng(0), 2000, size=20)
    frames[:, 2:] *= 10

    projection = RadialSubspace(n_components=2).fit(frames, is_at).projection_

    assert (projection[:2] ** 2).sum() > 0.99 * (projection**2).sum()


def test_the_neutral_is_found_where_the_mean_would_mislead():
    rng = np.random.default_rng(0)
    finder = NeutralFinder.learn(*ring(rng, 2000), offsets=rng.normal(0, 3, (20, 2)), seed=0)
    points, is_at = ring(rng, 1000, at_share=0.25)
    points = points[is_at | (points[:, 0] > 0)]  # This infant looks away to one side only.
    points = np.column_stack([points, points[:, 0] ** 2]) + np.array([40, -7, 100])

    assert points.mean(axis=0)[0] > 42
    assert finder.find(points, np.zeros(len(points)))[0] == pytest.approx([40, -7, 101], abs=0.7)


def test_a_neutral_that_could_lie_in_two_places_is_doubted_until_some_frames_are_coded():
    rng = np.random.default_rng(0)
    finder = NeutralFinder.learn(*ring(rng, 2000), offsets=rng.normal(0, 3, (20, 2)), seed=0)
    points, is_at = ring(rng, 2000)
    near = points[is_at][:150]
    points, level = (
        np.vstack([near, np.array([np.linalg.norm(points[~is_at], axis=1).mean(), 0]) - near]),
        np.zeros(300),
    )

    doubt = finder.find(points, level)[2]
    neutral, _, left = finder.find(points, level, Known(np.arange(20), np.ones(20, bool), 15))

    assert doubt > MOST_NEUTRAL_DOUBT > left
    assert neutral == pytest.approx([0, 0], abs=0.5)
