"""The points that make up a shape, and simple measurements of one.

A shape is an array (points, 2) of x and y in pixels, with pixel centres at whole numbers.
Left and right are the picture's, not the person's.
"""

import math

import numpy as np

from processing.arrays import Array

# Each outline, as numbers of the mesh network's 468 points, in drawing order.
OUTLINES = {
    "left_eye": (33, 160, 158, 133, 153, 144),
    "right_eye": (263, 387, 385, 362, 380, 373),
    "left_brow": (70, 63, 105, 66, 107),
    "right_brow": (300, 293, 334, 296, 336),
    "bridge": (168, 197, 4),
    "nostrils": (98, 2, 327),
    "mouth": (61, 39, 0, 269, 291, 405, 17, 181),
    "jaw": (162, 234, 132, 172, 150, 152, 379, 397, 361, 454, 389),
}
MESH_POINTS = [point for outline in OUTLINES.values() for point in outline]
CLOSED_OUTLINES = ("left_eye", "right_eye", "mouth")


def rows(*mesh_points: int) -> list[int]:
    """Where these mesh points stand in a shape."""
    return [MESH_POINTS.index(point) for point in mesh_points]


LEFT_EYE, RIGHT_EYE, MOUTH = (rows(*OUTLINES[name]) for name in CLOSED_OUTLINES)
EYES = LEFT_EYE + RIGHT_EYE
UPPER_LIDS, LOWER_LIDS = rows(160, 158, 387, 385), rows(144, 153, 373, 380)
LEFT_CORNER, RIGHT_CORNER = rows(33, 263)
# Points that expressions hardly move.
RIGID = rows(33, 133, 263, 362, 168, 197, 4, 98, 2, 327, 162, 234, 454, 389)


def mirror_order() -> list[int]:
    """For each row of a shape, the row of its partner on the other side of the face."""
    pairs = [(98, 327), (61, 291), (39, 269), (405, 181), *zip(OUTLINES["jaw"], OUTLINES["jaw"][::-1], strict=True)]
    for part in ("eye", "brow"):
        pairs += zip(OUTLINES[f"left_{part}"], OUTLINES[f"right_{part}"], strict=True)
    partners = dict(pairs) | {right: left for left, right in pairs}
    return rows(*(partners.get(point, point) for point in MESH_POINTS))


MIRROR = mirror_order()


def drawing_lines() -> list[list[int]]:
    """The rows of a shape to join when it is drawn."""
    return [rows(*line, *line[: name in CLOSED_OUTLINES]) for name, line in OUTLINES.items()]


def face_size(shape: Array) -> float:
    """About the face's width in pixels, changing little as the head turns or tilts."""
    centred = shape - shape.sum(axis=0) / len(shape)
    return 2.9 * math.sqrt(np.vdot(centred, centred) / len(shape))


def face_centres(shapes: Array) -> Array:
    """The middle of each shape's bounding box: (..., points, 2) to (..., 2)."""
    return (shapes.min(axis=-2) + shapes.max(axis=-2)) / 2


def eye_openness(shapes: Array) -> Array:
    """The gap between the lids over the distance between the outer eye corners, for each shape."""
    gap = np.linalg.norm(shapes[:, UPPER_LIDS] - shapes[:, LOWER_LIDS], axis=2).mean(axis=1)
    return gap / np.linalg.norm(shapes[:, LEFT_CORNER] - shapes[:, RIGHT_CORNER], axis=1)
