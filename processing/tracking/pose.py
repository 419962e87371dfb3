"""A rough head pose, enough to tell a head that is turned too far for its eyes to be read."""

import math

import numpy as np

from processing.arrays import Array
from processing.tracking.landmarks import RIGID, rows

MAX_YAW_DEG, MAX_PITCH_DEG = 50, 40
LEFT, RIGHT = rows(33, 133, 162, 234), rows(263, 362, 389, 454)
UPPER, LOWER = rows(168, 107, 336), rows(98, 327, 61, 291, 152)


def head_axes(points: Array) -> Array:
    """Rows: the head's rightward, downward and backward directions, from a mesh's points (points, 3)."""
    right = points[RIGHT].mean(axis=0) - points[LEFT].mean(axis=0)
    back = np.cross(right, points[LOWER].mean(axis=0) - points[UPPER].mean(axis=0))
    axes = np.array([right, np.cross(back, right), back])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def angles(axes: Array | list[list[float]]) -> Array:
    """Yaw (positive to the picture's right) and pitch (positive up) in degrees, as if the head did not roll."""
    right, down, back = axes
    return np.degrees([math.atan2(right[2], math.hypot(right[0], right[1])), math.atan2(-down[2], back[2])])


def turn(pose: Array) -> Array:
    """How far the head is turned, where 1 is the limit. `pose` is (..., 2)."""
    return np.hypot(pose[..., 0] / MAX_YAW_DEG, pose[..., 1] / MAX_PITCH_DEG)


class HeadModel:
    """One person's rigid points in three dimensions, from which a flat shape gets its pose."""

    def __init__(self, meshes: Array) -> None:
        frontal = np.array([(mesh[RIGID] - mesh[RIGID].mean(axis=0)) @ head_axes(mesh).T for mesh in meshes])
        solid = (frontal / np.linalg.norm(frontal, axis=(1, 2), keepdims=True)).mean(axis=0)
        self._inverse = np.linalg.pinv(solid) @ np.eye(meshes.shape[1])[RIGID]

    def pose(self, shape: Array) -> Array:
        x, y = (self._inverse @ shape).T.tolist()  # the rows of a weak-perspective camera
        depth = [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]]
        lengths = [math.hypot(*axis) + 1e-12 for axis in (x, y, depth)]
        return angles([[a / lengths[0], b / lengths[1], c / lengths[2]] for a, b, c in zip(x, y, depth, strict=True)])
