"""Draw a face that belongs to nobody, looking where it is told to."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from processing.arrays import Array

WIDTH, HEIGHT = 200, 250
MIDDLE, EYE_LEVEL = 100, 118
SKINS = ((240, 200, 172), (214, 160, 122), (168, 116, 82), (232, 186, 150), (190, 138, 100), (246, 210, 190))
HAIRS = ((70, 45, 30), (30, 24, 22), (150, 105, 55), (100, 60, 35))
IRISES = ((70, 45, 28), (60, 90, 125), (75, 85, 50), (45, 30, 22))

Point = tuple[float, float]
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)


@dataclass(frozen=True)
class Pose:
    """Degrees, positive to the picture's right and up. The eyes' angles are relative to the head."""

    head_yaw: float = 0
    eye_yaw: float = 0
    eye_pitch: float = 0
    openness: float = 1
    covered: bool = False


def oval(centre: Point, radii: Point, softness: float = 1.0, part: tuple[slice, slice] = np.s_[:, :]) -> Array:
    """A mask that is 1 inside an ellipse and fades to 0 over `softness` pixels."""
    radius = np.hypot((X[part] - centre[0]) / radii[0], (Y[part] - centre[1]) / radii[1])
    return np.clip((1 - radius) * min(radii) / softness + 0.5, 0, 1).astype(np.float32)


def paint(canvas: Array, mask: Array, colour: Array | tuple[int, int, int]) -> None:
    canvas += mask[..., None] * (np.asarray(colour, np.float32) - canvas)


class Portrait:
    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.skin = np.array(SKINS[seed % len(SKINS)], np.float32)
        self.hair = np.array(HAIRS[rng.integers(len(HAIRS))], np.float32)
        self.iris = np.array(IRISES[rng.integers(len(IRISES))], np.float32)
        self.eye_x, self.eye_width, self.eye_height = rng.uniform((32, 15, 7), (36, 17, 8.5))
        self.brow_y, self.mouth_width = rng.uniform((19, 20), (25, 26))

    @cached_property
    def still_parts(self) -> Array:
        """The face from the front, without its eyes and nose."""
        face = np.broadcast_to(self.skin, (HEIGHT, WIDTH, 3)).copy()
        for x in (MIDDLE - self.eye_x, MIDDLE + self.eye_x):
            paint(face, 0.5 * oval((x, EYE_LEVEL - 3), (24, 15), 14), 0.68 * self.skin)
            paint(face, 0.3 * oval((MIDDLE + 1.35 * (x - MIDDLE), 160), (20, 17), 22), (225, 120, 115))
            brow = oval((x, EYE_LEVEL - self.brow_y + 3), (22, 8), 2.5)
            paint(face, 0.8 * brow * (1 - oval((x, EYE_LEVEL - self.brow_y + 9), (26, 9), 2.5)), self.hair)
        paint(face, 0.35 * oval((MIDDLE, 204), (18, 4), 6), 0.6 * self.skin)
        paint(face, oval((MIDDLE, 187), (self.mouth_width, 9), 2.5), self.skin * (0.85, 0.55, 0.6))
        paint(face, 0.85 * oval((MIDDLE, 186), (self.mouth_width + 1, 1.6), 1.5), (85, 35, 35))
        paint(face, 1 - oval((MIDDLE, 160), (90, 108), 5), self.hair)
        paint(face, oval((MIDDLE, 250), (70, 60), 5) * (1 - oval((MIDDLE, 160), (88, 106), 5)), self.skin)
        return face

    def draw(self, pose: Pose) -> tuple[Array, Array]:
        """The head's colours (HEIGHT, WIDTH, 3) and its mask."""
        face = self.still_parts.copy()
        for x in (MIDDLE - self.eye_x, MIDDLE + self.eye_x):
            self._draw_eye(face, x, pose)
        yaw = np.radians(pose.head_yaw)
        self._draw_nose(face, 16 * np.tan(np.clip(yaw, -0.9, 0.9)))

        # The flat face is wrapped round a head, which is then turned.
        half_width = 84 * np.sqrt(np.clip(1 - ((Y - 122) / 108) ** 2, 1e-3, 1)) ** 0.8
        across = np.clip((X - MIDDLE) / half_width, -1, 1)
        longitude = np.arcsin(across) - yaw
        head = cv2.remap(face, (MIDDLE + half_width * np.sin(longitude)).astype(np.float32), Y, cv2.INTER_LINEAR)
        paint(head, np.clip((np.abs(longitude) - 1.35) * 8, 0, 1) * (Y < 185), self.hair)
        head *= (0.66 + 0.36 * np.sqrt(1 - across**2) - 0.05 * across)[..., None]
        mask = np.clip(half_width - np.abs(X - MIDDLE), 0, 1) * (np.abs(Y - 122) < 108)
        if pose.covered:
            mask = np.maximum(mask, self._draw_hand(head))
        return head, mask.astype(np.float32)

    def _draw_eye(self, face: Array, x: float, pose: Pose) -> None:
        part = np.s_[EYE_LEVEL - 16 : EYE_LEVEL + 16, int(x) - 22 : int(x) + 23]
        eye, along = face[part], np.clip(1 - ((X[part] - x) / self.eye_width) ** 2, -1, 1)
        lower = EYE_LEVEL + (0.7 * self.eye_height - 0.04 * pose.eye_pitch) * along
        upper = lower - pose.openness * (1.7 * self.eye_height + 0.1 * pose.eye_pitch) * along
        centre = (x + 17 * np.sin(np.radians(pose.eye_yaw)), EYE_LEVEL - 1 - 15 * np.sin(np.radians(pose.eye_pitch)))
        ball = np.full_like(eye, 232) * (0.7 + 0.3 * along[..., None])
        paint(ball, oval(centre, (7.5, 7.5), part=part), self.iris)
        paint(ball, oval(centre, (3.2, 3.2), part=part), (12, 10, 10))
        paint(ball, 0.8 * oval((centre[0] - 2, centre[1] - 2.5), (1.2, 1.2), part=part), (255, 255, 255))
        paint(eye, np.clip(np.minimum(Y[part] - upper, lower - Y[part]) + 0.5, 0, 1) * (along > 0), ball)
        paint(eye, 0.9 * np.clip(1.9 - np.abs(Y[part] - upper), 0, 1) * (along > -0.1), (45, 28, 24))
        paint(eye, 0.4 * np.clip(1.2 - np.abs(Y[part] - lower), 0, 1) * (along > 0), 0.5 * self.skin)

    def _draw_nose(self, face: Array, lean: float) -> None:
        part = np.s_[110:180, 50:150]
        nose, x = face[part], MIDDLE + lean
        for side in (-1, 1):
            paint(nose, 0.3 * oval((MIDDLE + lean / 2 + 13 * side, 144), (5, 20), 8, part), 0.62 * self.skin)
        paint(nose, 0.5 * oval((MIDDLE + 0.6 * lean, 160), (18, 8), 5, part), 0.62 * self.skin)
        paint(nose, 0.9 * oval((x, 152), (10, 9), 6, part), 1.04 * self.skin)
        for side in (-1, 1):
            paint(nose, 0.8 * oval((MIDDLE + 0.7 * lean + 8 * side, 161), (4, 2.4), 2, part), 0.3 * self.skin)

    def _draw_hand(self, head: Array) -> Array:
        mask = oval((165, 120), (34, 36))
        paint(head, mask, 0.92 * self.skin)
        for level in (96, 112, 128, 144):
            finger = oval((105, level), (84, 11))
            paint(head, finger, 0.75 * self.skin)
            paint(head, oval((105, level - 1), (80, 7), 5), 0.95 * self.skin)
            mask = np.maximum(mask, finger)
        return mask
