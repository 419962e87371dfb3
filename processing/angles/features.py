"""What the default method regresses on: the eye patch of the tracker, the landmarks, and the irises."""

import numpy as np

from processing.angles.faces import Face
from processing.arrays import Array
from processing.gaze.features import each_eye, edges, local_contrast, unit_rows
from processing.tracking.landmarks import RIGID, face_size, rows
from processing.tracking.patches import eye_patch

# Ridge treats all features alike, so each kind is scaled to the say that it should have.
WHOLE_PATCH, LANDMARKS, IRISES, EDGES = 0.7, 2.0, 20.0, 2.5


def level(face: Face, points: Array) -> Array:
    """Points (..., 2) as complex numbers: from between the eyes, with the head's roll and size taken out."""
    left, right = (face.shape[rows(*corners)].mean(axis=0) @ [1, 1j] for corners in ((33, 133), (263, 362)))
    return (points @ [1, 1j] - (left + right) / 2) * abs(right - left) / (right - left) / face_size(face.points[RIGID])


def iris_offsets(face: Face) -> Array:
    """For each eye, from the middle of its corners to the centre of its iris."""
    irises = level(face, face.irises)
    return irises[:, 0] - irises[:, 1:].mean(axis=1)


def face_features(face: Face) -> Array:
    """New kinds go at the end, so that a stored model's weights keep their meaning."""
    patches = eye_patch(face.window, face.shape)[None]
    contrast = local_contrast(patches)
    points, irises = level(face, face.shape), iris_offsets(face)
    depths = (face.points[:, 2] - face.points[:, 2].mean()) / face_size(face.points[RIGID])
    parts = [each_eye(contrast)[0], WHOLE_PATCH * unit_rows(contrast)[0]]
    parts += [LANDMARKS * points.real, LANDMARKS * points.imag, LANDMARKS * depths]
    return np.concatenate(
        [*parts, IRISES * irises.real, IRISES * irises.imag, EDGES * edges(patches)[0]], dtype=np.float32
    )
