"""Run the face detector, the face-mesh network and the iris network on parts of a picture."""

import os
import sys
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from processing.arrays import Array, Image
from processing.tracking.landmarks import MESH_POINTS, MIRROR, rows
from processing.tracking.weights import DETECTOR, IRIS, MESH, read_weights

SIDE = 192  # The detector and the mesh take a square of this many pixels.
GRID = 48  # The detector has one anchor in each cell of this grid.
MESH_MARGIN, MOST_ASKEW = 1.5, 0.05  # in face sizes, and in radians
IRIS_SIDE, IRIS_MARGIN = 64, 2.3


@dataclass(frozen=True)
class Square:
    """A square part of a picture, turned by `roll` radians."""

    x: float
    y: float
    side: float
    roll: float = 0.0

    def scaled(self, factor: float) -> "Square":
        return Square(self.x, self.y, self.side * factor, self.roll)

    def distance(self, other: "Square") -> float:
        """Between the centres, in sides of the larger square."""
        return float(np.hypot(self.x - other.x, self.y - other.y)) / max(self.side, other.side)

    def to_picture(self, pixels: int) -> Array:
        """The affine map (2, 3) from a crop of `pixels` a side to the picture."""
        cos, sin = np.cos(self.roll), np.sin(self.roll)
        turn = self.side / pixels * np.array([[cos, -sin], [sin, cos]])
        return np.column_stack([turn, [self.x, self.y] - turn.sum(axis=1) * (pixels - 1) / 2])

    def crop(self, picture: Image, pixels: int) -> Image:
        # Sampled at twice the size and then halved where the crop shrinks the picture, against aliasing.
        sampled = pixels * (2 if self.side > 1.5 * pixels else 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(picture, self.to_picture(sampled), (sampled, sampled), flags=flags)
        return np.asarray(cv2.resize(crop, (pixels, pixels), interpolation=cv2.INTER_AREA), np.uint8)


@dataclass(frozen=True)
class Mesh:
    points: Array  # (points, 3): a shape, with depth in the same pixels, growing away from the camera
    box: Square
    presence: float  # a logit: above 0, the network takes this for a face

    @property
    def shape(self) -> Array:
        return self.points[:, :2]


class Network:
    def __init__(self, name: str) -> None:
        weights = read_weights(name)
        # LiteRT announces its delegate on the process's standard error, and has no setting for that.
        sys.stderr.flush()
        with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2)) as kept:
            os.dup2(nowhere.fileno(), 2)
            try:
                self._interpreter = Interpreter(model_content=weights, num_threads=1)
                self._interpreter.allocate_tensors()
            finally:
                os.dup2(kept.fileno(), 2)
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: Array) -> list[Array]:
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


@cache
def network(name: str) -> Network:
    return Network(name)


def detect_faces(rgb: Image, within: Square) -> list[Square]:
    """The faces in a part of the picture, surest first."""
    boxes, logits = network(DETECTOR)(within.crop(rgb, SIDE) * np.float32(2 / 255) - 1)
    to_picture = within.to_picture(SIDE)
    faces: list[Square] = []
    hits = np.flatnonzero(logits[:, 0] > -0.4)
    for hit in hits[np.argsort(-logits[hits, 0])]:
        (x, y), (width, height), left_eye, right_eye, _, mouth = boxes[hit, :12].reshape(6, 2).astype(float)
        anchor = (np.array([hit % GRID, hit // GRID]) + 0.5) * SIDE / GRID - 0.5
        centre = to_picture @ [anchor[0] + x, anchor[1] + y, 1]
        # In profile the eyes overlap, so the roll comes from the line between them and the mouth.
        down = mouth - (left_eye + right_eye) / 2
        roll = within.roll + float(np.arctan2(-down[0], down[1]))
        face = Square(centre[0], centre[1], max(width, height, 1) * within.side / SIDE, roll)
        if all(face.distance(other) > 0.5 for other in faces):
            faces.append(face)
    return faces


def fit_mesh(rgb: Image, face: Square, *, mirrored: bool = False) -> Mesh:
    """The mesh network's answer for a face that is roughly in this square."""
    view = face.scaled(MESH_MARGIN)
    crop = view.crop(rgb, SIDE)
    flat, presence = network(MESH)((cv2.flip(crop, 1) if mirrored else crop) * np.float32(1 / 255))
    points = flat.reshape(-1, 3).astype(float)
    if mirrored:
        points[MESH_POINTS] = points[MESH_POINTS][MIRROR]
        points[:, 0] = SIDE - points[:, 0]
    to_picture = view.to_picture(SIDE)
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    x, y = to_picture @ [*((low + high) / 2 - 0.5), 1]
    across = points[263] - points[33]
    scale = view.side / SIDE
    box = Square(x, y, float((high - low).max()) * scale, view.roll + float(np.arctan2(across[1], across[0])))
    chosen = points[MESH_POINTS]
    shape = (chosen[:, :2] - 0.5) @ to_picture[:, :2].T + to_picture[:, 2]
    return Mesh(np.column_stack([shape, chosen[:, 2] * scale]), box, float(presence.item()))


def settle_mesh(rgb: Image, face: Square) -> Mesh:
    """Like `fit_mesh`, but asks again if the face was off centre or askew, where the network is less exact."""
    mesh = fit_mesh(rgb, face)
    askew = abs(np.log(mesh.box.side / face.side)) > 0.1 or abs(mesh.box.roll - face.roll) > MOST_ASKEW
    return fit_mesh(rgb, mesh.box) if mesh.presence > -5 and (askew or mesh.box.distance(face) > 0.06) else mesh


def both_ways(rgb: Image, mesh: Mesh) -> Mesh:
    """The mean of a mesh and that of the mirror image. The network's errors in the two partly cancel."""
    return replace(mesh, points=(mesh.points + fit_mesh(rgb, mesh.box, mirrored=True).points) / 2)


def fit_irises(rgb: Image, shape: Array) -> Array:
    """(2, 3, 2): for the left eye and the right, the iris's centre, the outer corner and the inner one."""
    eyes = []
    for corners, flip in ((rows(33, 133), 1), (rows(362, 263), -1)):  # The network knows only the left eye.
        across = shape[corners[1]] - shape[corners[0]]
        x, y = shape[corners].mean(axis=0)
        view = Square(x, y, IRIS_MARGIN * max(float(np.hypot(*across)), 1), float(np.arctan2(across[1], across[0])))
        outline, iris = network(IRIS)(view.crop(rgb, IRIS_SIDE)[:, ::flip] * np.float32(1 / 255))
        points = np.array([iris.reshape(-1, 3).mean(axis=0), *outline.reshape(-1, 3)[[0, 8]]])[:, :2] - 0.5
        points[:, 0] = (points[:, 0] - (IRIS_SIDE - 1) / 2) * flip + (IRIS_SIDE - 1) / 2
        to_picture = view.to_picture(IRIS_SIDE)
        eyes.append(points @ to_picture[:, :2].T + to_picture[:, 2])
    return np.array(eyes)
