"""Shape-free eye patches, and judging from them whether the eyes can be seen."""

from dataclasses import dataclass

import numpy as np

from processing.arrays import Array, Image
from processing.tracking.aam import Modes, standardised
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
EYE_ROWS, LEFT_COLUMNS, RIGHT_COLUMNS = slice(8, 30), slice(10, 44), slice(56, 90)

MIN_LIKENESS, MIN_FAR_LIKENESS = 0.75, 0.4
FAR_FROM_DEG = 18  # From this yaw on, the nose and the frames of glasses begin to hide the far eye.
MIN_CONTRAST = 0.4
TYPICAL, LIKE_TURNS = 0.55, 15


def eye_patch(window: Window, shape: Array) -> Image:
    """The face from the brows to the temples, warped to the same landmarks for everyone."""
    levels = window.sample(WARP, shape[ANCHORS], face_size(shape) / 110)
    return (levels + 0.5).astype(np.uint8).reshape(HEIGHT, WIDTH)


def single_eyes(patches: Image) -> Array:
    """(..., 2, pixels): each eye's part of the patches, at half resolution, the right one mirrored."""
    band = patches[..., EYE_ROWS, :].astype(np.float32)
    eyes = np.stack([band[..., LEFT_COLUMNS], band[..., RIGHT_COLUMNS][..., ::-1]], axis=-3)
    halved = eyes[..., ::2, ::2] + eyes[..., 1::2, ::2] + eyes[..., ::2, 1::2] + eyes[..., 1::2, 1::2]
    return halved.reshape(*halved.shape[:-2], -1)


def contrast(eyes: Array) -> Array:
    return eyes.std(axis=-1) / (eyes.mean(axis=-1) + 1)


@dataclass(frozen=True)
class EyeModel:
    """How one person's eyes look when nothing hides them.

    The mesh network draws eyes on a hand as readily as on a face, so the eyes are judged by their own residual.
    """

    basis: Array  # (modes, pixels), orthonormal, spanning the usual looks of an eye
    contrast: float

    @classmethod
    def learn(cls, patches: Image, yaws_deg: Array) -> "EyeModel":
        """From patches of which some may be covered: only those that resemble the typical eye are learnt."""
        eyes = single_eyes(patches)
        contrasts, looks = contrast(eyes), standardised(eyes)
        vivid = (contrasts >= 0.5 * np.quantile(contrasts, 0.8)).all(axis=1)
        overall = (looks * standardised(np.median(looks[vivid] if vivid.any() else looks, axis=0))).mean(axis=2)
        # The far eye of a turned head is unlike the typical one, so it is held against those of like turns.
        like_turns = np.argsort(np.abs(yaws_deg[:, None] - yaws_deg), axis=1)[:, :LIKE_TURNS]
        nearby = (looks * standardised(np.median(looks[like_turns], axis=1))).mean(axis=2)
        likeness = np.minimum(overall.max(axis=1), np.maximum(overall, nearby).min(axis=1)) * vivid
        clear = likeness >= min(TYPICAL, np.quantile(likeness, 0.8))
        modes = Modes.learn(looks[clear].reshape(2 * clear.sum(), -1), 0.97, 12)
        basis = np.linalg.qr(np.vstack([modes.mean, modes.basis]).T)[0].T
        return cls(basis, float(np.median(contrasts[clear])))

    def visible(self, patch: Image, yaw_deg: float) -> bool:
        """Whether both eyes can be seen."""
        eyes = single_eyes(patch)
        parts = standardised(eyes) @ self.basis.T
        likeness = np.sqrt((parts * parts).sum(axis=1) / eyes.shape[1])
        needed = [MIN_FAR_LIKENESS if side * yaw_deg > FAR_FROM_DEG else MIN_LIKENESS for side in (-1, 1)]
        return bool((likeness >= needed).all() and contrast(eyes).min() >= MIN_CONTRAST * self.contrast)
