"""Find a person's neutral, the centre of their `at` frames, with few of their labels or none."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from processing.arrays import Array

AWAY_CLUSTERS, FRAMES_A_CLUSTER = 32, 25
MIXTURES = 3  # Any one fit of the clusters is partly chance.
STRAY_SHARE, STRAY_REACH = 0.02, 4  # One wide cluster stands for looks that nobody in training took.
MOST_FRAMES, MOST_CANDIDATES = 300, 100
# Frames are near copies of their neighbours. A whole recording is given the weight of this many separate ones.
EVIDENCE = 40
STIFFNESS = 60  # in squared degrees of yaw: how unwillingly the neutral follows the head


class Known(NamedTuple):
    """Frames of this person whose code is given."""

    places: NDArray[np.intp]  # among the points
    is_at: NDArray[np.bool_]
    weight: float  # They count as this many separate frames.


NOTHING = Known(np.zeros(0, np.intp), np.zeros(0, bool), 0)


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
        at, away, blur = points[is_at], thinned(points[~is_at], 1500).astype(float), np.eye(points.shape[1])
        count = min(AWAY_CLUSTERS, 1 + len(away) // FRAMES_A_CLUSTER)
        mixture = GaussianMixture(count, reg_covar=0.3, max_iter=10, random_state=np.random.RandomState(seed))
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            fits = [(mixture.fit(away).weights_, mixture.means_, mixture.covariances_) for _ in range(MIXTURES)]
        weights, means, covariances = map(np.concatenate, zip(*fits, strict=True))
        return cls(
            at.T @ at / len(at) + 0.35 * blur,
            np.append(weights / MIXTURES, STRAY_SHARE),
            np.vstack([means, np.zeros(len(blur))]),
            np.array([*covariances, STRAY_REACH * away.T @ away / len(away) + blur]),
            2 * offsets.T @ offsets / len(offsets) + 0.1 * blur,
        )

    def find(self, points: Array, yaws_deg: Array, known: Known = NOTHING) -> tuple[Array, Array, float]:
        """The neutral for a head that faces the camera, its change with each degree of yaw, and the doubt about it.

        The search is in the leading dimensions, which this was learnt on. In any further ones, the neutral is the
        mean of the frames that lie near it in those. The doubt is in standard deviations of the `at` frames.
        """
        size = len(self.at_covariance)
        centre, doubt = self._search(points[:, :size], known)
        frames, yaws_deg = thinned(points, 10 * MOST_FRAMES), thinned(yaws_deg, 10 * MOST_FRAMES)
        deltas, slope, usual_deg = frames[:, :size] - centre, np.zeros(size), 0.0
        for _ in range(3):  # Faces differ in how far the eyes seem to move as the head turns and the gaze stays.
            at, away = self._log_densities(deltas - np.outer(yaws_deg - usual_deg, slope))
            weights = expit(at - away) + 1e-12
            usual_deg = weights @ yaws_deg / weights.sum()
            turns = weights * (yaws_deg - usual_deg) / len(frames)
            slope = turns @ deltas / (turns @ (yaws_deg - usual_deg) + STIFFNESS)
        further = softmax(log_normal(deltas, 2 * self.at_covariance)) @ frames[:, size:]
        return np.append(centre - usual_deg * slope, further), np.append(slope, 0 * further), doubt

    def _search(self, points: Array, known: Known) -> tuple[Array, float]:
        frames = thinned(points, MOST_FRAMES)
        candidates = np.vstack([points.mean(axis=0), thinned(points, MOST_CANDIDATES)])
        at, away = self._log_densities(frames - candidates[:, None])
        weights = expit(at - away) + 1e-12  # Each candidate moves to the middle of the frames that it would call `at`.
        candidates = weights @ frames / weights.sum(axis=1, keepdims=True)
        support = EVIDENCE * np.logaddexp(*self._log_densities(frames - candidates[:, None])).mean(axis=1)
        support += log_normal(points.mean(axis=0) - candidates, self.offset_covariance)
        if known.weight:
            places, is_at = thinned(known.places, MOST_FRAMES), thinned(known.is_at, MOST_FRAMES)
            at, away = self._log_densities(points[places] - candidates[:, None])
            support -= known.weight * np.logaddexp(0, np.where(is_at, away - at, at - away)).mean(axis=1)
        centre = softmax(support) @ candidates
        # Rivals are given more of a hearing here than in the choice.
        rivals = softmax(support / 4) @ whitened(candidates - centre, self.at_covariance) ** 2
        return centre, float(np.sqrt(rivals.sum()))

    def _log_densities(self, deltas: Array) -> tuple[Array, Array]:
        precisions = np.linalg.inv(self.away_covariances)
        pulls = np.einsum("cij,cj->ci", precisions, self.away_means)
        levels = np.log(self.away_weights) + (np.linalg.slogdet(precisions)[1] - (pulls * self.away_means).sum(1)) / 2
        products = (deltas[..., :, None] * deltas[..., None, :]).reshape(*deltas.shape[:-1], -1)
        each = levels + deltas @ pulls.T - products @ precisions.reshape(len(levels), -1).T / 2
        most = each.max(axis=-1)
        away = most + np.log(np.exp(np.maximum(each - most[..., None], -30), dtype=np.float32).sum(axis=-1))
        return log_normal(deltas, self.at_covariance), away


def whitened(deltas: Array, covariance: Array) -> Array:
    return deltas @ np.linalg.cholesky(np.linalg.inv(covariance))


def log_normal(deltas: Array, covariance: Array) -> Array:
    """Without the constant that all normal densities of this dimension share."""
    return -((whitened(deltas, covariance) ** 2).sum(axis=-1) + np.linalg.slogdet(covariance)[1]) / 2


def thinned(rows: NDArray[Any], most: int) -> NDArray[Any]:
    return rows[:: -(-len(rows) // most)]
