"""Build an Active Appearance Model from pictures with landmarks (Cootes, Edwards and Taylor, 2001)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array
from processing.tracking.landmarks import face_size
from processing.tracking.warp import Window, spline_weights

STIFFNESS = 0.002  # Keeps the spline from folding where two landmarks nearly meet, as the lids do.

Emphasis = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Modes:
    """A linear model `mean + parameters @ basis`, from PCA (Cadavid et al., Eqs. 1 and 2)."""

    mean: Array  # (values,)
    basis: Array  # (modes, values), orthonormal
    variances: Array  # (modes,)

    @classmethod
    def learn(cls, rows: Array, share: float, most: int) -> "Modes":
        """The fewest modes that hold `share` of the variance of `rows`, and no more than `most`."""
        mean = rows.mean(axis=0)
        centred = (rows - mean).astype(float)
        # There are fewer examples than values, so the examples' Gram matrix is the small one.
        energies, mixes = np.linalg.eigh(centred @ centred.T)
        energies, mixes = energies[::-1], mixes[:, ::-1]
        enough = int(np.searchsorted(np.cumsum(energies.clip(0)), share * energies.sum())) + 1
        count = min(enough, most, int((energies > 1e-8).sum()))
        basis = mixes[:, :count].T @ centred / np.sqrt(energies[:count, None])
        signs = np.array([np.sign(mode[np.abs(mode).argmax()]) for mode in basis])
        return cls(mean, (basis * signs[:, None]).astype(rows.dtype), energies[:count] / len(rows))

    def project(self, rows: Array) -> Array:
        return (rows - self.mean) @ self.basis.T

    def rebuild(self, parameters: Array) -> Array:
        return self.mean + parameters @ self.basis


def align(shapes: Array, onto: Array) -> Array:
    """Move, turn and scale each of `shapes` (..., points, 2) into the tangent plane of the centred shape `onto`."""
    points = shapes @ np.array([1, 1j])
    target = onto @ np.array([1, 1j])
    points = points - points.mean(axis=-1, keepdims=True)
    points = points / (points @ target.conj() / (target @ target.conj()))[..., None]
    return np.stack([points.real, points.imag], axis=-1)


def procrustes_mean(shapes: Array) -> Array:
    """The mean of `shapes` (n, points, 2) once they are aligned: centred, and of face size 1."""
    mean = shapes[0] - shapes[0].mean(axis=0)
    for _ in range(5):
        mean = align(shapes, mean).mean(axis=0)
    return mean / face_size(mean)


def standardised(levels: Array) -> Array:
    """Grey levels with the lighting's offset and gain taken out, along the last axis."""
    centred = levels - levels.mean(axis=-1, keepdims=True)
    return centred / (np.sqrt((centred * centred).mean(axis=-1, keepdims=True)) + 1e-3)


class TextureGrid:
    """The pixels of the shape-free face: a grid over the mean shape, `resolution` points to a face's width.

    `emphasis` gives each pixel's weight from the mean shape and the pixels' places. Without it, all count alike.
    """

    def __init__(self, mean_shape: Array, resolution: int, emphasis: Emphasis | None = None) -> None:
        self.resolution = resolution
        low = mean_shape.min(axis=0)
        in_pixels = (mean_shape - low) * resolution
        self.mask = np.zeros(np.ceil(in_pixels.max(axis=0)[::-1]).astype(int) + 1, np.uint8)
        cv2.fillConvexPoly(self.mask, cv2.convexHull(in_pixels.round().astype(np.int32)), (1,))
        points = np.argwhere(self.mask)[:, ::-1] / resolution + low
        self.warp: NDArray[np.float32] = np.ascontiguousarray(spline_weights(mean_shape, points, STIFFNESS).T)
        self.weights = (emphasis(mean_shape, points) if emphasis else np.ones(len(points))).astype(np.float32)

    def texture(self, window: Window, shape: Array) -> Array:
        return self.weights * standardised(window.sample(self.warp, shape, face_size(shape) / self.resolution))

    def picture(self, texture: Array) -> Array:
        """A texture laid out in rows and columns, with NaN outside the face."""
        picture = np.full(self.mask.shape, np.nan)
        picture[self.mask > 0] = texture / self.weights
        return picture

    def gradient(self, texture: Array) -> Array:
        """(pixels, 2): the change in grey level for a step of one face width in x and in y; 0 at the rim."""
        down, across = np.gradient(self.picture(texture))
        return np.nan_to_num(np.stack([across, down], axis=-1)[self.mask > 0]) * self.resolution * self.weights[:, None]


@dataclass(frozen=True)
class AppearanceModel:
    """One person's shape modes, shape-free grey-level modes, and the combined modes of both."""

    shape: Modes
    grid: TextureGrid
    texture: Modes
    shape_weight: float  # makes shape parameters commensurate with grey-level ones
    combined: Modes

    @classmethod
    def build(
        cls,
        windows: Sequence[Window],
        shapes: Array,
        *,
        resolution: int,
        shape_modes: int,
        texture_modes: int,
        texture_share: float = 0.97,
        emphasis: Emphasis | None = None,
        shape_share: float = 1.0,
        combined_share: float = 0.95,
    ) -> "AppearanceModel":
        """From one window and one shape (points, 2) for each training picture.

        In the combined modes, shape has `shape_share` times the variance of the grey levels.
        """
        mean_shape = procrustes_mean(shapes)
        aligned = align(shapes, mean_shape).reshape(len(shapes), -1)
        shape = Modes.learn(aligned, 0.995, shape_modes)
        grid = TextureGrid(shape.mean.reshape(-1, 2), resolution, emphasis)
        textures = np.array([grid.texture(*example) for example in zip(windows, shapes, strict=True)])
        texture = Modes.learn(textures, texture_share, texture_modes)
        weight = float(np.sqrt(shape_share * texture.variances.sum() / max(shape.variances.sum(), 1e-12)))
        joined = np.hstack([weight * shape.project(aligned), texture.project(textures)])
        return cls(shape, grid, texture, weight, Modes.learn(joined, combined_share, joined.shape[1]))

    @property
    def mean_shape(self) -> Array:
        return self.shape.mean.reshape(-1, 2)

    def parameters(self, window: Window, shape: Array) -> Array:
        """The combined parameters c of the face that has this shape."""
        of_shape = self.shape.project(align(shape, self.mean_shape).ravel())
        of_texture = self.texture.project(self.grid.texture(window, shape))
        return self.combined.project(np.concatenate([self.shape_weight * of_shape, of_texture]))

    def instance(self, parameters: Array) -> tuple[Array, Array]:
        """The shape and the shape-free texture that the combined parameters c describe."""
        of_shape, of_texture = np.split(self.combined.rebuild(parameters), [len(self.shape.basis)])
        return self.shape.rebuild(of_shape / self.shape_weight).reshape(-1, 2), self.texture.rebuild(of_texture)
