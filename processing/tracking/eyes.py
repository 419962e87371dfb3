"""Judge whether the eyes can be seen.

The mesh network draws eyes on a hand as readily as on a face, so each eye is held against the person's own.
"""

from dataclasses import dataclass

import numpy as np

from processing.arrays import Array, Image
from processing.tracking.aam import standardised
from processing.tracking.patches import HEIGHT, WIDTH

# These add up the pixels of each eye, two by two.
PAIRED_ROWS = np.eye(HEIGHT, dtype=np.float32)[8:30].reshape(-1, 2, HEIGHT).sum(axis=1)
_LEFT = np.eye(WIDTH, dtype=np.float32)[:, 10:44].reshape(WIDTH, -1, 2).sum(axis=2)
PAIRED_COLUMNS = np.array([_LEFT, _LEFT[::-1]])
_DOWN, _ACROSS = np.mgrid[:11, :17].reshape(2, -1)
SLOPES = np.linalg.qr(np.column_stack([np.ones_like(_DOWN), _DOWN, _ACROSS]))[0].astype(np.float32)

# Likenesses are correlations.
MIN_LIKENESS, MIN_FAR_LIKENESS, TYPICAL = 0.6, 0.4, 0.5
FAR_FROM_DEG = 18  # From this yaw on, the nose and the frames of glasses begin to hide the far eye.
MIN_CONTRAST = 0.35  # of the person's usual
LIKE_TURNS = 15  # key frames


def single_eyes(patches: Image) -> tuple[Array, Array]:
    """Each eye's look (..., 2, pixels), of length 1, and its contrast (..., 2).

    The right eye is mirrored. A slope of brightness is taken out, as any shadow has one.
    """
    levels = (PAIRED_ROWS @ patches[..., None, :, :] @ PAIRED_COLUMNS).reshape(*patches.shape[:-2], 2, -1)
    detail = levels - levels @ SLOPES @ SLOPES.T
    length = np.sqrt((detail * detail).sum(axis=-1)) + 1e-3
    return detail / length[..., None], length / (levels.sum(axis=-1) + 1)


def likeness_to_median(looks: Array, others: Array, axis: int) -> Array:
    return (looks * standardised(np.median(others, axis=axis))).sum(axis=-1) / np.sqrt(looks.shape[-1])


@dataclass(frozen=True)
class EyeModel:
    looks: Array  # (examples, pixels): the person's eyes when nothing hides them
    contrast: float

    @classmethod
    def learn(cls, patches: Image, yaws_deg: Array, presences: Array) -> "EyeModel":
        """From key frames of which some may be covered. `presences` are the mesh network's logits for them."""
        looks, contrasts = single_eyes(patches)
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
        looks, contrasts = single_eyes(patch)
        needed = [MIN_FAR_LIKENESS if side * yaw_deg > FAR_FROM_DEG else MIN_LIKENESS for side in (-1, 1)]
        likeness = (looks @ self.looks.T).max(axis=1)
        return bool((likeness >= needed).all() and contrasts.min() >= MIN_CONTRAST * self.contrast)
