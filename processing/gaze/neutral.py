"""Find a person's neutral, the centre of their `at` frames, without their labels."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from processing.arrays import Array

AWAY_CLUSTERS = 8
MOST_FRAMES, MOST_CANDIDATES = 400, 120
# Frames are near copies of their neighbours. A whole recording is given the weight of this many separate ones.
EVIDENCE = 15


@dataclass(frozen=True)
class NeutralFinder:
    """How `at` and `away` frames lie around the neutral in the subspace, as other people's codings show."""

    at_covariance: Array
    away_weights: Array
    away_means: Array
    away_covariances: Array
    offset_covariance: Array  # of a recording's mean around its neutral

    @classmethod
    def learn(cls, points: Array, is_at: NDArray[np.bool_], offsets: Array, seed: int) -> "NeutralFinder":
        """`points` and each recording's mean, `offsets`, are measured from the true neutrals."""
        at, away = points[is_at], thinned(points[~is_at], 2000)
        mixture = GaussianMixture(min(AWAY_CLUSTERS, len(away)), reg_covar=1.0, random_state=seed)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            mixture.fit(away)
        blur = np.eye(points.shape[1])
        return cls(
            at.T @ at / len(at) + 0.3 * blur,
            mixture.weights_,
            mixture.means_,
            mixture.covariances_,
            offsets.T @ offsets / len(offsets) + 0.1 * blur,
        )

    def find(self, points: Array, known_at: Array | None = None) -> Array:
        """The expected neutral of a recording's `points`. `known_at` is a point that the user says is `at`.

        The search is in the leading dimensions, which this was learnt on. In any further ones, the neutral is the
        mean of the frames that lie near it in those.
        """
        size = len(self.at_covariance)
        centre = self._search(points[:, :size], None if known_at is None else known_at[:size])
        nearness = softmax(log_normal(points[:, :size] - centre, 2 * self.at_covariance))
        return np.concatenate([centre, nearness @ points[:, size:]])

    def _search(self, points: Array, known_at: Array | None) -> Array:
        frames = thinned(points, MOST_FRAMES)
        candidates = np.vstack([points.mean(axis=0), thinned(points, MOST_CANDIDATES)])
        for _ in range(2):  # Each candidate moves to the middle of the frames that it would call `at`.
            at, away = self._log_densities(frames - candidates[:, None])
            weights = expit(at - away) + 1e-12
            candidates = weights @ frames / weights.sum(axis=1, keepdims=True)
        support = EVIDENCE * np.logaddexp(*self._log_densities(frames - candidates[:, None])).mean(axis=1)
        support += log_normal(points.mean(axis=0) - candidates, self.offset_covariance)
        if known_at is not None:
            support += log_normal(known_at - candidates, self.at_covariance)
        return softmax(support) @ candidates

    def _log_densities(self, deltas: Array) -> tuple[Array, Array]:
        clusters = zip(self.away_weights, self.away_means, self.away_covariances, strict=True)
        away = [np.log(weight) + log_normal(deltas - mean, covariance) for weight, mean, covariance in clusters]
        return log_normal(deltas, self.at_covariance), logsumexp(away, axis=0)


def log_normal(deltas: Array, covariance: Array) -> Array:
    return np.reshape(multivariate_normal.logpdf(deltas, cov=covariance), deltas.shape[:-1])


def thinned(rows: Array, most: int) -> Array:
    return rows[:: -(-len(rows) // most)]
