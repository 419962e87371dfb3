"""The thin-plate-spline warp, and sampling a picture at the points that it gives."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from processing.arrays import Array, Image
from processing.tracking.landmarks import face_size

WINDOW_MARGIN = 0.3  # in face sizes, on each side of the shape
MAX_WINDOW = 400  # pixels


def spline_weights(anchors: Array, points: Array, stiffness: float = 0.0) -> NDArray[np.float32]:
    """The matrix W (points, anchors) for which `W @ moved_anchors` carries `points` along (Bookstein, 1989).

    With `stiffness` above 0 the spline passes near the moved anchors instead of through them,
    and it tends to an affine map as that grows.
    """
    centre, scale = anchors.mean(axis=0), anchors.std(axis=0).max()
    anchors, points = (anchors - centre) / scale, (points - centre) / scale

    def terms(at: Array) -> Array:
        squared = ((at[:, None] - anchors) ** 2).sum(axis=2)
        return np.column_stack([squared * np.log(np.maximum(squared, 1e-30)) / 2, np.ones(len(at)), at])

    count = len(anchors)
    system = np.zeros((count + 3, count + 3))
    system[:count] = terms(anchors)
    system[count:, :count] = system[:count, count:].T
    system[:count, :count] += (stiffness + 1e-8) * np.eye(count)
    return (terms(points) @ np.linalg.inv(system)[:, :count]).astype(np.float32)


class Window:
    """The grey pixels around a face. Shapes go in and come out in the whole picture's pixels."""

    def __init__(self, grey: Image, shape: Array) -> None:
        left, top, width, height, self.shrink = _bounds(shape, WINDOW_MARGIN * face_size(shape), *grey.shape)
        part = grey[top : top + height * self.shrink, left : left + width * self.shrink]
        self.pixels = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
        self.origin = np.array([left, top]) + (self.shrink - 1) / 2

    def sums(self) -> NDArray[np.int32]:
        return np.asarray(cv2.integral(self.pixels), np.int32)

    def inward(self, shape: Array) -> Array:
        return (shape - self.origin) / self.shrink

    def outward(self, shape: Array) -> Array:
        return shape * self.shrink + self.origin

    def sample(self, warp: NDArray[np.float32], shape: Array, spacing: float) -> NDArray[np.float32]:
        """Grey levels at the points that `warp` (anchors, points) gives, which are `spacing` pixels apart."""
        return sample(self.sums(), warp, self.inward(shape), spacing / self.shrink)


@njit(cache=True)
def _bounds(shape: Array, margin: float, rows: int, columns: int) -> tuple[int, int, int, int, int]:
    """The left and top edges, the width and height after shrinking, and by how much it shrinks."""
    left = int(min(max(shape[:, 0].min() - margin, 0), columns - 2))
    top = int(min(max(shape[:, 1].min() - margin, 0), rows - 2))
    width = int(min(max(shape[:, 0].max() + margin, left + 2), columns)) - left
    height = int(min(max(shape[:, 1].max() + margin, top + 2), rows)) - top
    shrink = min(max(width, height) // MAX_WINDOW + 1, min(width, height) // 2)
    return left, top, width // shrink, height // shrink, shrink


@njit(cache=True, fastmath=True, inline="always")
def _sum_up_to(sums: NDArray[np.int32], x: float, y: float) -> float:
    column, row = np.uint32(x), np.uint32(y)
    right, below = column + np.uint32(1), row + np.uint32(1)
    across, down = x - column, y - row
    top = sums[row, column] + across * (sums[row, right] - sums[row, column])
    bottom = sums[below, column] + across * (sums[below, right] - sums[below, column])
    return top + down * (bottom - top)


@njit(cache=True, fastmath=True)
def sample(sums: NDArray[np.int32], warp: NDArray[np.float32], shape: Array, spacing: float) -> NDArray[np.float32]:
    """The mean grey level in a box around each warped point, from the picture's integral image.

    The box is as wide as the points' spacing, so a face gives the same texture at any size.
    """
    count = warp.shape[1]
    xs, ys = np.zeros(count, np.float32), np.zeros(count, np.float32)
    for anchor in range(warp.shape[0]):
        anchor_x, anchor_y = np.float32(shape[anchor, 0]), np.float32(shape[anchor, 1])
        for n in range(count):
            xs[n] += warp[anchor, n] * anchor_x
            ys[n] += warp[anchor, n] * anchor_y
    height, width = sums.shape[0] - 1.001, sums.shape[1] - 1.001
    box = min(max(spacing, 1.0), width, height)
    levels = np.empty(count, np.float32)
    for n in range(count):
        x = min(max(xs[n] + 0.5 - box / 2, 0.0), width - box)
        y = min(max(ys[n] + 0.5 - box / 2, 0.0), height - box)
        total = _sum_up_to(sums, x + box, y + box) - _sum_up_to(sums, x, y + box)
        levels[n] = (total - _sum_up_to(sums, x + box, y) + _sum_up_to(sums, x, y)) / (box * box)
    return levels
