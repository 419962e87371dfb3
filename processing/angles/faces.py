"""Find the face in a photograph or a frame, and keep what every angle method needs of it."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import IO

import cv2
import numpy as np

from processing.arrays import Array, Image
from processing.errors import InputError
from processing.tracking.networks import Mesh, Square, detect_faces, fit_irises, fit_mesh, settle_mesh
from processing.tracking.warp import Window

FORMAT = 1
CROP, CROP_MARGIN = 288, 1.6
LONGEST_SIDE, CASCADE_FACE = 2000, 64  # pixels
PRESENT = 2.0  # the mesh's logit
RIVAL_SIZE = 0.75  # of the largest face


@dataclass(frozen=True)
class Face:
    """A square of grey pixels around a face. All points are in its coordinates."""

    pixels: Image
    points: Array  # (points, 3), from the mesh network
    irises: Array  # as from `fit_irises`
    cascade: Array  # x, y and side of the Haar cascade's box; NaN if it missed the face or was not asked

    @property
    def shape(self) -> Array:
        return self.points[:, :2]

    @cached_property
    def window(self) -> Window:
        return Window(self.pixels, np.array([[0, 0], [CROP, CROP]]))

    @classmethod
    def of(cls, rgb: Image, mesh: Mesh, cascade: Square | None = None) -> "Face":
        view = Square(mesh.box.x, mesh.box.y, CROP_MARGIN * mesh.box.side)
        scale, corner = CROP / view.side, view.to_picture(CROP)[:, 2]
        box = [*(scale * ([cascade.x, cascade.y] - corner)), scale * cascade.side] if cascade else [np.nan] * 3
        return cls(
            np.asarray(cv2.cvtColor(view.crop(rgb, CROP), cv2.COLOR_RGB2GRAY), np.uint8),
            scale * (mesh.points - [*corner, 0]),
            scale * (fit_irises(rgb, mesh.shape) - corner),
            np.array(box),
        )


def read_photograph(content: bytes) -> Image:
    """Upright: OpenCV applies the EXIF rotation."""
    try:
        rgb = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)
    except cv2.error:
        rgb = None
    if rgb is None:
        raise InputError("it is not a picture that can be read. Save it as JPEG or PNG, of up to 200 megapixels")
    if (shrink := LONGEST_SIDE / max(rgb.shape)) < 1:
        rgb = cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return np.asarray(rgb, np.uint8)


def find_face(rgb: Image) -> Face:
    height, width = rgb.shape[:2]
    meshes: list[Mesh] = []
    for zoom in (1, 0.6, 2):  # as it is, then for a face that fills the picture, then for a small one
        view = Square(width / 2, height / 2, max(width, height) / zoom)
        meshes = [mesh for face in detect_faces(rgb, view)[:6] if (mesh := settle_mesh(rgb, face)).presence > PRESENT]
        if meshes:
            break
    else:
        raise InputError("no face was found in it")
    largest = max(meshes, key=lambda mesh: mesh.box.side)
    if any(mesh.box.distance(largest.box) > 0.5 and mesh.box.side > RIVAL_SIZE * largest.box.side for mesh in meshes):
        raise InputError("it shows two faces of about the same size. Crop it to one")
    return Face.of(rgb, fit_mesh(rgb, largest.box), cascade_search(rgb, largest.box))


@cache
def cascade() -> "cv2.CascadeClassifier":
    return cv2.CascadeClassifier(str(Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_default.xml"))


def cascade_search(rgb: Image, face: Square) -> Square | None:
    """The Haar cascade's box for this face (the paper's section 2.1). Boxes elsewhere in the picture are not it."""
    scale = CASCADE_FACE / face.side
    small = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    sizes = {"minSize": (int(0.7 * CASCADE_FACE),) * 2, "maxSize": (2 * CASCADE_FACE,) * 2}
    found = cascade().detectMultiScale(small, 1.1, 3, **sizes)  # type: ignore[call-overload]
    boxes = [Square((x + side / 2) / scale, (y + side / 2) / scale, side / scale) for x, y, side, _ in found]
    return min((box for box in boxes if box.distance(face) < 0.3), key=face.distance, default=None)


def save_faces(file: IO[bytes], faces: list[Face]) -> None:
    columns = {field.name: np.array([getattr(face, field.name) for face in faces]) for field in fields(Face)}
    np.savez(file, allow_pickle=False, format=FORMAT, **columns)


def load_faces(path: Path) -> list[Face]:
    with np.load(path, allow_pickle=False) as arrays:
        return [Face(*row) for row in zip(*(arrays[field.name] for field in fields(Face)), strict=True)]
