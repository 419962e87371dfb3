"""The numbers that describe one frame's eyes."""

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array, Image, blur
from processing.tracking.aam import standardised
from processing.tracking.landmarks import EYES, MIRROR, rows
from processing.tracking.patches import HEIGHT, WIDTH

GEOMETRY = EYES + rows(168, 197, 4, 98, 2, 327, 162, 389, 234, 454, 105, 334, 107, 336)
GEOMETRY_WEIGHT, TURN_WEIGHT = 1.5, 2.0
MOST_TURN = 0.5  # The nose's tip is this far off centre, in distances between the eyes, at a yaw of about 35°.


def halving_blur(length: int, sigma: float) -> NDArray[np.float32]:
    return blur(length, np.arange(0.5, length, 2), sigma)


LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 8)
FINE, COARSE = ((halving_blur(HEIGHT, sigma), halving_blur(WIDTH, sigma).T) for sigma in (1.0, 8.0))
_Y, _X = np.mgrid[0.5:HEIGHT:2, 0.5:WIDTH:2]
NEAR_EYES = np.exp(-0.5 * (((np.minimum(_X, WIDTH - 1 - _X) - 26.5) / 14) ** 2 + ((_Y - 18.5) / 7) ** 2), dtype="f4")

# Edges are taken only from the rows and columns that the cells reach.
_ROWS, _COLUMNS, _CELLS = np.arange(6, HEIGHT), np.r_[9:45, 55:91], np.arange(13, 42, 3)
_DOWN, _ACROSS = blur(HEIGHT, range(HEIGHT), 0.7), blur(WIDTH, range(WIDTH), 0.7)
SMOOTH_DOWN, SLOPE_DOWN = _DOWN[_ROWS], np.gradient(_DOWN, axis=0)[_ROWS]
SMOOTH_ACROSS, SLOPE_ACROSS = _ACROSS[_COLUMNS].T, np.gradient(_ACROSS, axis=0)[_COLUMNS].T
CELL_ROWS = blur(HEIGHT, range(10, 28, 4), 1.8)[:, _ROWS]
CELL_COLUMNS = blur(WIDTH, [*_CELLS, *(WIDTH - 1 - _CELLS)], 1.8)[:, _COLUMNS].T
DIRECTIONS = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4], np.float32)
HALVES = blur(len(CELL_ROWS), [0.75, 3.25], 1.125)  # of an eye's rows of cells, upper and lower
HALVES /= np.linalg.norm(HALVES, axis=1, keepdims=True)
TURN_FEATURES = len(DIRECTIONS) * len(HALVES) * 2 * len(_CELLS)
EDGE_FEATURES = len(DIRECTIONS) * len(CELL_ROWS) * 2 * len(_CELLS) + 2 * len(GEOMETRY) + TURN_FEATURES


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


def edges(patches: Image) -> Array:
    """For each eye, how strongly the brightness rises in each of eight directions, in a grid of cells.

    The rim of an iris and the line of a lid look much the same in these, whatever the colour of eye and skin.
    """
    levels = LOG_LEVELS[patches]
    down, across = SLOPE_DOWN @ levels @ SMOOTH_ACROSS, SMOOTH_DOWN @ levels @ SLOPE_ACROSS
    half = 0.5 * np.sqrt(down * down + across * across)
    rises = (np.maximum(across * cos + down * sin - half, 0) for cos, sin in DIRECTIONS)
    cells = np.sqrt(np.stack([CELL_ROWS @ rise @ CELL_COLUMNS for rise in rises], axis=1))
    return np.hstack(
        [0.7 * unit_rows(eye.reshape(len(eye), len(DIRECTIONS), -1)) for eye in np.split(cells, 2, axis=3)]
    )


def eye_features(patches: Image, shapes: Array) -> Array:
    """The edges in each eye, the landmarks around them, and the edges times the head's turn.

    With the last, a linear map can read the same edge differently in a turned head, where one eye is half hidden.
    """
    points = shapes @ np.array([1, 1j])
    left, right = (points[:, rows(*corners)].mean(axis=1, keepdims=True) for corners in ((33, 133), (263, 362)))
    places, cells = (points - (left + right) / 2) / (right - left), edges(patches)
    geometry, turn = GEOMETRY_WEIGHT * places[:, GEOMETRY], np.clip(places[:, rows(4)].real, -MOST_TURN, MOST_TURN)
    halves = (HALVES @ cells.reshape(-1, len(CELL_ROWS), len(_CELLS))).reshape(len(cells), -1)
    return np.hstack([cells, geometry.real, geometry.imag, TURN_WEIGHT * turn * halves], dtype=np.float32)


def mirrored_eye_features(patches: Image, shapes: Array) -> Array:
    return eye_features(patches[:, :, ::-1], shapes[:, MIRROR] * [-1, 1])


FEATURES = {"patch": patch_features, "edges": eye_features}
