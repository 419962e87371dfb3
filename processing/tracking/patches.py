"""Shape-free eye patches."""

import numpy as np

from processing.arrays import Array, Image
from processing.tracking.landmarks import face_size, rows
from processing.tracking.warp import Window, spline_weights

HEIGHT, WIDTH = 30, 100
# Where the left half's landmarks lie in every person's patch, with their partners on the right.
# Lids and brows are no anchors, because their height tells where the eyes point. Nor are the temples,
# which fold behind the face as it turns.
HALF = {
    (33, 263): (16.0, 19.0),
    (133, 362): (36.5, 19.5),
    (98, 327): (37.5, 46.5),
}
ANCHORS = rows(*(pair[side] for side in (0, 1) for pair in HALF))
PLACES = np.array([*HALF.values(), *((WIDTH - 1 - x, y) for x, y in HALF.values())])
GRID = np.argwhere(np.ones((HEIGHT, WIDTH)))[:, ::-1].astype(float)
WARP = np.ascontiguousarray(spline_weights(PLACES, GRID, stiffness=0.05).T)


def eye_patch(window: Window, shape: Array) -> Image:
    """The face from the brows to the temples, warped to the same landmarks for everyone."""
    levels = window.sample(WARP, shape[ANCHORS], face_size(shape) / 110)
    return (levels + 0.5).astype(np.uint8).reshape(HEIGHT, WIDTH)
