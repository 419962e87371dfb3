"""Fit an Active Appearance Model by project-out inverse composition (Matthews and Baker, 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from processing.arrays import Array
from processing.tracking.aam import AppearanceModel
from processing.tracking.warp import Window, sample, sums_of

MAX_STEPS = 8
SETTLED = 0.04  # A fit ends when a step moves the points less than this share of a grid pixel.
GREY_NOISE = 0.3  # The variance of a standardised grey level, against which the shape prior is weighed.


@dataclass(frozen=True)
class Fit:
    shape: Array
    residual: float  # the share of the texture's variance that the model does not explain


class Fitter:
    """Holds all the terms that do not depend on the picture."""

    def __init__(self, model: AppearanceModel) -> None:
        self.model = model
        mean = model.mean_shape
        x, y = mean.T
        one, zero = np.ones_like(x), np.zeros_like(x)
        similarity = np.array([[x, y], [-y, x], [one, zero], [zero, one]]).transpose(0, 2, 1).reshape(4, -1)
        basis = np.vstack([similarity / np.linalg.norm(similarity, axis=1, keepdims=True), model.shape.basis])

        motion = np.einsum("ap,mad->mpd", model.grid.warp, basis.reshape(len(basis), -1, 2), optimize=True)
        descent = (motion * model.grid.gradient(model.texture.mean)).sum(axis=2)  # (modes, pixels)
        looks = np.vstack([model.texture.mean, model.texture.basis, model.grid.weights])
        appearance = np.linalg.qr(looks.T)[0].T
        descent -= descent @ appearance.T @ appearance
        prior = np.concatenate([np.full(4, 1e-6), GREY_NOISE * np.mean(model.grid.weights**2) / model.shape.variances])
        inverse = np.linalg.inv(descent @ descent.T + np.diag(prior))

        self._terms = (
            model.grid.warp,
            model.grid.weights,
            np.ascontiguousarray(appearance, np.float32),
            np.ascontiguousarray(inverse @ descent, np.float32),
            np.ascontiguousarray(inverse * prior),
            np.ascontiguousarray(basis),
            np.ascontiguousarray(mean),
            float(model.grid.resolution),
        )

    def fit(self, sums: NDArray[np.int32], shape: Array) -> tuple[Array, float]:
        return _fit(sums, shape, *self._terms)


def fit_coarse_to_fine(fitters: Sequence[Fitter], window: Window, start: Array) -> Fit:
    sums, shape, residual = sums_of(window), window.inward(start), 1.0
    for fitter in fitters:
        shape, residual = fitter.fit(sums, shape)
    return Fit(window.outward(shape), residual)


@njit(cache=True, fastmath=True)
def _product(matrix: Array, vector: Array) -> Array:
    """`matrix @ vector`. At these sizes a loop is as quick as BLAS, and it spares numba loading SciPy's."""
    result = np.zeros(len(matrix))
    for row in range(len(matrix)):
        total = matrix.dtype.type(0)
        for n in range(len(vector)):
            total += matrix[row, n] * vector[n]
        result[row] = total
    return result


@njit(cache=True, fastmath=True)
def _fit(
    sums: NDArray[np.int32],
    start: Array,
    warp: NDArray[np.float32],
    weights: NDArray[np.float32],
    appearance: NDArray[np.float32],
    update: NDArray[np.float32],
    pull: Array,
    basis: Array,
    mean: Array,
    resolution: float,
) -> tuple[Array, float]:
    """Returns the fitted shape and its residual. Points are complex numbers, so a similarity is `turn * z + centre`."""
    count = len(mean)
    reference = mean[:, 0] + 1j * mean[:, 1]
    points = start[:, 0] + 1j * start[:, 1]
    shape, offsets = np.empty((count, 2)), np.empty(2 * count)
    texture, moved = np.zeros(len(weights), np.float32), np.inf
    gain, before = 1.0, np.zeros(len(basis))
    for step in range(MAX_STEPS + 1):
        # Bring the points back onto the shape model.
        centre = points.mean()
        turn = ((points - centre) * np.conj(reference)).sum() / (reference * np.conj(reference)).sum()
        if not 1 < abs(turn) < 1e4:
            return start, 1.0
        for n in range(count):
            offset = (points[n] - centre) / turn - reference[n]
            offsets[2 * n], offsets[2 * n + 1] = offset.real, offset.imag
        parameters = _product(basis, offsets)
        for n in range(count):
            point = reference[n]
            for mode in range(4, len(basis)):
                point += parameters[mode] * complex(basis[mode, 2 * n], basis[mode, 2 * n + 1])
            points[n] = turn * point + centre
            shape[n, 0], shape[n, 1] = points[n].real, points[n].imag
        if moved * resolution < SETTLED:  # So small a step leaves the residual as it was.
            break

        texture = sample(sums, warp, shape, abs(turn) / resolution)
        texture -= texture.mean()
        spread = np.sqrt((texture * texture).mean()) + 1e-3
        texture *= weights
        if step == MAX_STEPS:
            break

        # The step that would carry the template to the picture, undone in the picture's frame.
        change = _product(update, texture) / spread + _product(pull, parameters)
        # The template is a blurred mean, so on a sharp face the steps overshoot. Any way back shows by how much.
        back = -(change * before).sum() / ((before * before).sum() + 1e-18)
        gain, before = gain / (1 + max(back, 0.0)), change.copy()
        change *= gain
        for n in range(count):
            for mode in range(len(basis)):
                points[n] -= turn * change[mode] * complex(basis[mode, 2 * n], basis[mode, 2 * n + 1])
        moved = np.sqrt((change * change).sum() / count)

    explained = _product(appearance, texture)
    return shape, 1 - (explained * explained).sum() / ((texture * texture).sum() + 1e-3)
