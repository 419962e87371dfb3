"""The thin-plate-spline warp, and sampling a picture at the points that it gives."""

from functools import lru_cache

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

    def inward(self, shape: Array) -> Array:
        return (shape - self.origin) / self.shrink

    def outward(self, shape: Array) -> Array:
        return shape * self.shrink + self.origin

    def sample(self, warp: NDArray[np.float32], shape: Array, spacing: float) -> NDArray[np.float32]:
        """Grey levels at the points that `warp` (anchors, points) gives, which are `spacing` pixels apart."""
        return sample(sums_of(self), warp, self.inward(shape), spacing / self.shrink)


@lru_cache(maxsize=1)
def sums_of(window: Window) -> NDArray[np.int32]:
    """The integral image. It is four times the window's size, so only the latest is kept."""
    return np.asarray(cv2.integral(window.pixels), np.int32)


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
def _band(flat: Array, top: int, bottom: int, left: int, right: int, cuts: tuple[float, float]) -> np.float32:
    """The sum between two rows' starts in the flat integral image, from `left` to `right`, each plus its cut."""
    one = np.uint64(1)
    before, first = flat[bottom + left] - flat[top + left], flat[bottom + left + one] - flat[top + left + one]
    upto, last = flat[bottom + right] - flat[top + right], flat[bottom + right + one] - flat[top + right + one]
    return np.float32(upto - before) + cuts[1] * np.float32(last - upto) - cuts[0] * np.float32(first - before)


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
    # The places are worked out first, in a loop that the processor can do several at a time.
    cells, cuts = np.empty((4, count), np.uint32), np.empty((4, count), np.float32)
    for edge in range(4):
        centres, last = (xs, width - box) if edge < 2 else (ys, height - box)
        start, most, reach = np.float32(0.5 - box / 2), np.float32(last), np.float32(box * (edge % 2))
        for n in range(count):
            place = min(max(centres[n] + start, np.float32(0)), most) + reach
            cells[edge, n] = np.int32(place)
            cuts[edge, n] = place - np.float32(np.int32(place))
    levels, flat, stride = np.empty(count, np.float32), sums.ravel(), np.uint64(sums.shape[1])
    for n in range(count):
        left, right, top, bottom = cells[0, n], cells[1, n], cells[2, n] * stride, cells[3, n] * stride
        across = cuts[0, n], cuts[1, n]
        total = _band(flat, top, bottom, left, right, across)
        total += cuts[3, n] * _band(flat, bottom, bottom + stride, left, right, across)
        levels[n] = total - cuts[2, n] * _band(flat, top, top + stride, left, right, across)
    levels *= np.float32(1 / (box * box))
    return levels
