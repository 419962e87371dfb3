"""The numbers that describe one frame's eyes."""

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array, Image
from processing.tracking.aam import standardised
from processing.tracking.landmarks import EYES, mirror_order, rows
from processing.tracking.patches import HEIGHT, WIDTH

GEOMETRY = EYES + rows(168, 197, 4, 98, 2, 327, 162, 389, 234, 454, 105, 334, 107, 336)
GEOMETRY_WEIGHT = 1.5
MIRROR = mirror_order()


def halving_blur(length: int, sigma: float) -> NDArray[np.float32]:
    """The matrix (length / 2, length) that blurs a line of pixels and keeps one value for each pair."""
    weights = np.exp(-0.5 * ((np.arange(0.5, length, 2)[:, None] - np.arange(length)) / sigma) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 8)
FINE, COARSE = ((halving_blur(HEIGHT, sigma), halving_blur(WIDTH, sigma).T) for sigma in (1.0, 8.0))
_Y, _X = np.mgrid[0.5:HEIGHT:2, 0.5:WIDTH:2]
NEAR_EYES = np.exp(-0.5 * (((np.minimum(_X, WIDTH - 1 - _X) - 26.5) / 14) ** 2 + ((_Y - 18.5) / 7) ** 2), dtype="f4")


def local_contrast(patches: Image) -> Array:
    """(n, 15, 50): the patches without their lighting, weighted towards the eyes.

    The paper does not say how it treats grey levels. Left as they are, the shadows of a turning head outweigh the iris.
    """
    levels = LOG_LEVELS[patches]
    return (FINE[0] @ levels @ FINE[1] - COARSE[0] @ levels @ COARSE[1]) * NEAR_EYES


def unit_rows(pictures: Array) -> Array:
    size = pictures.shape[1] * pictures.shape[2]
    return standardised(pictures.reshape(len(pictures), size)) * size**-0.5


def each_eye(contrast: Array) -> Array:
    """Each eye's part of `local_contrast`, scaled by itself, with the right one mirrored."""
    return np.hstack([unit_rows(side[:, 3:, 3:23]) * 0.5**0.5 for side in (contrast, contrast[:, :, ::-1])])


def patch_features(patches: Image, shapes: Array) -> Array:
    """The paper's representation: the eye patch alone."""
    return unit_rows(local_contrast(patches))


def eye_features(patches: Image, shapes: Array) -> Array:
    """Each eye's patch by itself, and the landmarks around them, which tell how the head is turned."""
    points = shapes @ np.array([1, 1j])
    left, right = (points[:, rows(*corners)].mean(axis=1, keepdims=True) for corners in ((33, 133), (263, 362)))
    geometry = GEOMETRY_WEIGHT * (points[:, GEOMETRY] - (left + right) / 2) / (right - left)
    return np.hstack([each_eye(local_contrast(patches)), geometry.real, geometry.imag], dtype=np.float32)


def mirrored_eye_features(patches: Image, shapes: Array) -> Array:
    return eye_features(patches[:, :, ::-1], shapes[:, MIRROR] * [-1, 1])


FEATURES = {"patch": patch_features, "eyes": eye_features}
