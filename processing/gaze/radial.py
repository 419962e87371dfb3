"""The default method's subspace, in which `at` is a small ball and `away` lies on every side of it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from processing.arrays import Array

AXES = 4


class RadialSubspace(TransformerMixin, BaseEstimator):
    """Find the few directions in which distance from the neutral tells `away` from `at`.

    No straight line parts the two, as there are many ways to look away. The fit starts from the directions in which
    `away` frames spread most against `at` frames, a generalised eigenproblem. It then maximises the likelihood of
    `P(at) = sigmoid(radius - |x W|)`.

    Parameters
    ----------
    n_components : int, default=4
    shrinkage : float, default=0.003
        Added to the `at` frames' scatter in every direction, as a share of their total scatter.
    alpha : float, default=5e-6
        The penalty on the squared length of W.

    Attributes
    ----------
    projection_ : ndarray of shape (n_features, n_components)
        W.
    """

    def __init__(self, n_components: int = AXES, shrinkage: float = 0.003, alpha: float = 5e-6) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`X` holds differences from each subject's neutral, and `y` is true for `at`."""
        deltas, labels = validate_data(self, X, y, dtype=np.float32)
        is_at = labels.astype(bool)
        at, away = ((part.T @ part / len(part)).astype(float) for part in (deltas[is_at], deltas[~is_at]))
        size = len(at)
        at += self.shrinkage * max(np.trace(at), 1e-3 * np.trace(away), 1e-9) * np.eye(size)
        start = eigh(away, at, subset_by_index=[size - self.n_components, size - 1])[1]
        columns = np.ascontiguousarray(deltas.T)  # BLAS is quicker with the thin matrix on the left.
        best = minimize(
            self._loss, np.append(3, start), (deltas, columns, is_at), "L-BFGS-B", jac=True, options={"maxiter": 60}
        ).x
        self.projection_ = best[1:].reshape(start.shape)
        return self

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.projection_

    def _loss(self, parameters: Array, deltas: Array, columns: Array, is_at: NDArray[np.bool_]) -> tuple[float, Array]:
        radius, flat = parameters[0], parameters[1:]
        points = flat.reshape(len(columns), -1).T.astype(np.float32) @ columns
        distances = np.sqrt((points * points).sum(axis=0) + 0.1)
        logits = radius - distances
        slopes = (expit(logits) - is_at) / len(is_at)
        towards = ((points * (-slopes / distances)).astype(np.float32) @ deltas).T
        loss = (np.logaddexp(0, logits) - is_at * logits).mean() + self.alpha * flat @ flat
        return float(loss), np.append(slopes.sum(), towards.ravel() + 2 * self.alpha * flat)
