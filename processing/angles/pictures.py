"""Pictures for the dashboard: a face with its mesh, and what each of an AAM's modes does."""

import cv2
import numpy as np

from processing.angles.appearance import LINES
from processing.angles.faces import Face
from processing.arrays import Array, Image
from processing.tracking.aam import AppearanceModel
from processing.tracking.warp import spline_weights

MINT = (195, 255, 77)  # blue, green, red
TILE, MOST_MODES, REACH = 132, 8, 1.25  # pixels, columns, and standard deviations


def draw_mesh(grey: Image, shape: Array) -> Image:
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    sixteenths = (16 * shape).round().astype(np.int32)
    cv2.polylines(picture, [sixteenths[line] for line in LINES], False, MINT, 1, cv2.LINE_AA, 4)
    for x, y in sixteenths[-2:].tolist():
        cv2.circle(picture, (x, y), 28, MINT, -1, cv2.LINE_AA, 4)
    return np.asarray(picture, np.uint8)


def face_picture(face: Face, shape: Array) -> bytes:
    return cv2.imencode(".jpg", draw_mesh(face.pixels, shape), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def mode_picture(model: AppearanceModel) -> bytes:
    """A JPEG with a column for each of the first modes. The rows are at -REACH, 0 and +REACH."""
    steps = np.diag(np.sqrt(model.combined.variances))[:MOST_MODES]
    if not len(steps):
        steps = np.zeros((1, 0))
    tiles = [np.hstack([render(model, amount * step) for step in steps]) for amount in (-REACH, 0, REACH)]
    return cv2.imencode(".jpg", np.vstack(tiles), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def render(model: AppearanceModel, parameters: Array) -> Image:
    shape, texture = model.instance(parameters)
    placed = shape * 0.78 * TILE + TILE * np.array([0.5, 0.36])
    pixels = np.argwhere(np.ones((TILE, TILE)))[:, ::-1]
    in_grid = (model.mean_shape - model.mean_shape.min(axis=0)) * model.grid.resolution
    sources = (spline_weights(placed, pixels, 0.01) @ in_grid).reshape(TILE, TILE, 2).astype(np.float32)
    flat = np.nan_to_num(150 + 34 * model.grid.picture(texture), nan=255).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.remap(flat, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR, borderValue=(255,)), np.uint8)
