"""Judge whether the eyes can be seen.

The mesh network draws eyes on a hand as readily as on a face, so each eye is held against the person's own.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from processing.arrays import Array, Image
from processing.tracking.aam import standardised
from processing.tracking.patches import WIDTH

TOP, EDGE, ROWS, COLUMNS = 8, 10, 11, 17  # An eye starts this far from the top and the side, and has so many 2×2 cells.
_DOWN, _ACROSS = np.mgrid[:ROWS, :COLUMNS].reshape(2, -1)
SLOPES = np.linalg.qr(np.column_stack([np.ones_like(_DOWN), _DOWN, _ACROSS]))[0].T.astype(np.float32, order="C")

# Likenesses are correlations.
MIN_LIKENESS, MIN_FAR_LIKENESS, TYPICAL = 0.6, 0.4, 0.5
FAR_FROM_DEG = 18  # From this yaw on, the nose and the frames of glasses begin to hide the far eye.
MIN_CONTRAST = 0.35  # of the person's usual
LIKE_TURNS = 15  # key frames


@njit(cache=True, fastmath=True)
def single_eyes(patch: Image) -> tuple[Array, Array]:
    """Each eye's look (2, pixels), of length 1, and its contrast (2,).

    The right eye is mirrored. A slope of brightness is taken out, as any shadow has one.
    """
    looks, contrasts = np.zeros((2, ROWS * COLUMNS), np.float32), np.empty(2)
    for row in range(2 * ROWS):
        for column in range(2 * COLUMNS):
            looks[0, row // 2 * COLUMNS + column // 2] += patch[TOP + row, EDGE + column]
            looks[1, row // 2 * COLUMNS + column // 2] += patch[TOP + row, WIDTH - 1 - EDGE - column]
    for side in range(2):
        look, brightness = looks[side], looks[side].sum()
        for slope in SLOPES:
            look -= (look * slope).sum() * slope
        length = np.sqrt((look * look).sum()) + 1e-3
        look /= length
        contrasts[side] = length / (brightness + 1)
    return looks, contrasts


@njit(cache=True, fastmath=True)
def _visible(patch: Image, yaw_deg: float, examples: Array, contrast: float) -> bool:
    looks, contrasts = single_eyes(patch)
    for side in range(2):
        needed = MIN_FAR_LIKENESS if (2 * side - 1) * yaw_deg > FAR_FROM_DEG else MIN_LIKENESS
        for example in examples:
            if (example * looks[side]).sum() >= needed:
                break
        else:
            return False
    return contrasts.min() >= MIN_CONTRAST * contrast


def likeness_to_median(looks: Array, others: Array, axis: int) -> Array:
    return (looks * standardised(np.median(others, axis=axis))).sum(axis=-1) / np.sqrt(looks.shape[-1])


@dataclass(frozen=True)
class EyeModel:
    looks: Array  # (examples, pixels): the person's eyes when nothing hides them
    contrast: float

    @classmethod
    def learn(cls, patches: Image, yaws_deg: Array, presences: Array) -> "EyeModel":
        """From key frames of which some may be covered. `presences` are the mesh network's logits for them."""
        looks, contrasts = map(np.array, zip(*map(single_eyes, patches), strict=True))
        vivid = (contrasts >= 0.4 * np.quantile(contrasts, 0.8, axis=0)).all(axis=1)
        sure = presences >= 0.75 * np.quantile(presences, 0.8)
        overall = likeness_to_median(looks, looks[sure], axis=0)
        # A turned head's eyes are unlike the typical ones, so they may resemble those of like turns instead.
        like_turns = np.argsort(np.abs(yaws_deg[:, None] - yaws_deg), axis=1, kind="stable")[:, :LIKE_TURNS]
        likeness = np.maximum(overall, likeness_to_median(looks, looks[like_turns], axis=1)).min(axis=1)
        likeness *= vivid & (sure | (overall.max(axis=1) >= TYPICAL))
        clear = likeness >= min(TYPICAL, np.quantile(likeness, 0.8))
        return cls(looks[clear].reshape(2 * clear.sum(), -1), float(np.median(contrasts[clear].min(axis=1))))

    def visible(self, patch: Image, yaw_deg: float) -> bool:
        """Whether both eyes can be seen."""
        return _visible(patch, yaw_deg, self.looks, self.contrast)
