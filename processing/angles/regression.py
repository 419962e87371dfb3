"""Linear maps from features to one angle: least squares on the best subset, and ridge."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV

from processing.arrays import Array

RIDGE_PENALTIES = np.logspace(-4, 2, 13)


@dataclass(frozen=True)
class Linear:
    weights: Array
    intercept: float

    def __call__(self, features: Array) -> Array:
        return features @ self.weights + self.intercept

    def __add__(self, other: "Linear") -> "Linear":
        return Linear(self.weights + other.weights, self.intercept + other.intercept)


def score(criterion: str, residual_squares: Array, rows: int, regressors: Array) -> Array:
    """The paper's Eqs. 8 to 11. MDL, as defined there, is half of BIC, so the two choose the same subset."""
    log_likelihood = -rows / 2 * (1 + np.log(2 * np.pi * np.maximum(residual_squares, 1e-12) / rows))
    freedom = regressors + 2  # with the intercept and the variance
    return {
        "aic": -2 * log_likelihood + 2 * freedom,
        "mdl": -log_likelihood + freedom * np.log(rows) / 2,
        "bic": -2 * log_likelihood + freedom * np.log(rows),
    }[criterion]


def best_subset(parameters: Array, angles: Array, criterion: str) -> tuple[Linear, list[int]]:
    """Least squares on the best of all 2^d - 1 subsets of the principal axes, or on all of them for "none".

    An AAM's parameters are the principal axes of its own training images, so then the subset is one of the parameters
    themselves, counted from 0. The axes are orthogonal, so each lowers the residual by its own amount whichever others
    are in, and the best subset of any size is the top of one sorted list.
    """
    mean, centred = parameters.mean(axis=0), angles - angles.mean()
    scores, lengths, axes = np.linalg.svd((parameters - mean).astype(float), full_matrices=False)
    count = min(int((lengths > 1e-6 * lengths.max(initial=0)).sum()), len(angles) - 2)
    parts = scores[:, :count].T @ centred
    chosen = np.argsort(-(parts**2), kind="stable")
    if criterion != "none" and count:
        residuals = centred @ centred - np.cumsum(parts[chosen] ** 2)
        chosen = chosen[: score(criterion, residuals, len(angles), np.arange(1, count + 1)).argmin() + 1]
    weights = parts[chosen] / lengths[chosen] @ axes[chosen]
    return Linear(weights, float(angles.mean() - mean @ weights)), sorted(chosen.tolist())


def ridge(features: Array, angles: Array) -> Linear:
    """The penalty is the one that predicts best when each training row is left out in turn."""
    fitted = RidgeCV(RIDGE_PENALTIES).fit(features.astype(float), angles)
    return Linear(fitted.coef_, float(fitted.intercept_))
