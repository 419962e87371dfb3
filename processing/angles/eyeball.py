"""The paper's baseline: Ishikawa's eyeball model, which finds the head's pose first and the eyes' turn from that."""

from dataclasses import dataclass

import numpy as np

from processing.angles.faces import Face
from processing.angles.features import iris_offsets
from processing.arrays import Array
from processing.tracking.pose import angles, head_axes

AXES = ("yaw", "pitch")


def eye_geometry(face: Face) -> Array:
    """(axis, 2): for yaw and for pitch, the mesh's head angle in degrees and the iris's offset from the corners."""
    offset = iris_offsets(face).mean()
    return np.column_stack([angles(head_axes(face.points)), [offset.real, -offset.imag]])


@dataclass(frozen=True)
class Eyeball:
    """Along one axis, `offset = radius * sin(gaze) - depth * sin(head) + shift * cos(head)`.

    The eyeball's centre lies `depth` behind the middle of the corners, and `shift` beside it, in face sizes.
    """

    radius: float
    depth: float
    shift: float

    @classmethod
    def fit(cls, offsets: Array, head_deg: Array, gaze_deg: Array) -> "Eyeball":
        """Least squares in the gaze, not in the offset, which would magnify the noise of the landmarks."""
        head = np.radians(head_deg)
        terms = np.column_stack([offsets, np.sin(head), -np.cos(head)])
        gain, depth, shift = np.linalg.lstsq(terms, np.sin(np.radians(gaze_deg)))[0].tolist()
        radius = 1 / (gain or 1e-12)
        return cls(radius, depth * radius, shift * radius)

    def gaze_deg(self, offsets: Array, head_deg: Array) -> Array:
        head = np.radians(head_deg)
        sines = (offsets + self.depth * np.sin(head) - self.shift * np.cos(head)) / self.radius
        return np.degrees(np.arcsin(np.clip(sines, -1, 1)))
