"""Ridge regression with a linear and an RBF kernel together, for people whom the model has never seen.

The eyes of strangers do not lie on one plane, and the RBF part bends the map to them. Far from every face that it
learnt from, that part fades and the linear one is left.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array

DIMENSIONS, MOST_CENTRES = 400, 1200
SHARPNESS, LINEAR_WEIGHT, PENALTY = 0.5, 0.7, 0.05


@dataclass(frozen=True)
class Lift:
    """From `face_features` to their principal coordinates, and their likeness to each of some pictures."""

    mean: Array
    axes: Array  # scaled, so that the kernel is exp(-distance²)
    centres: Array

    @classmethod
    def learn(cls, rows: Array, training: NDArray[np.bool_]) -> "Lift":
        """It sees no angle. The centres are taken from the `training` rows."""
        mean = rows.mean(axis=0)
        energies, axes = np.linalg.eigh((rows - mean).T @ (rows - mean))
        count = min(DIMENSIONS, len(rows))
        axes = axes[:, -count:] * np.sqrt(SHARPNESS * len(rows) / max(energies[-count:].sum(), 1e-9))
        centres = np.random.default_rng(0).permutation(rows[training])[:MOST_CENTRES]
        return cls(mean, axes.astype(np.float32), ((centres - mean) @ axes).astype(np.float32))

    def __call__(self, features: Array) -> Array:
        points = ((features[..., : len(self.mean)] - self.mean) @ self.axes).astype(float)
        return np.concatenate([points, self._likeness(points)], axis=-1)

    def penalty(self) -> Array:
        """The matrix P for which `weights @ P @ weights` is the penalty."""
        size, count = self.axes.shape[1], len(self.centres)
        matrix = np.diag(np.r_[np.full(size, LINEAR_WEIGHT**-2), np.full(count, 1e-4)])
        matrix[size:, size:] += self._likeness(self.centres.astype(float))
        return PENALTY * matrix

    def _likeness(self, points: Array) -> Array:
        centres = self.centres.astype(float)
        return np.exp(2 * points @ centres.T - (points**2).sum(axis=-1, keepdims=True) - (centres**2).sum(axis=1))

    def as_arrays(self) -> dict[str, Array]:
        return {f"lift_{name}": values for name, values in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Lift":
        return cls(*(arrays[f"lift_{name}"] for name in ("mean", "axes", "centres")))


class LeavingOut:
    """A ridge regression on some rows that can be fitted again, at little cost, without a few of them."""

    def __init__(self, features: Array, rows: NDArray[np.bool_], penalty: Array) -> None:
        self.rows, self.design = rows, np.column_stack([features[rows], np.ones(rows.sum())])
        self.inverse = np.linalg.inv(self.design.T @ self.design + np.pad(penalty, (0, 1)))

    def fit(self, labels: Array) -> Array:
        """The weights, and last the intercept. Rows whose label is NaN are taken out, by Woodbury's identity."""
        labels = labels[self.rows]
        weights = self.inverse @ (np.nan_to_num(labels) @ self.design)
        out = self.design[np.isnan(labels)]
        reach = out @ self.inverse
        return weights + np.linalg.solve(np.eye(len(out)) - reach @ out.T, out @ weights) @ reach
