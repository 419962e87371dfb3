"""The paper's 43-point AAM, on the same model and fitter as tracking (its section 2.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from processing.angles.faces import CROP, Face
from processing.arrays import Array
from processing.tracking.aam import AppearanceModel, Modes, TextureGrid
from processing.tracking.fitting import Fit, Fitter, fit_coarse_to_fine
from processing.tracking.landmarks import MESH_POINTS, drawing_lines, rows
from processing.tracking.warp import Window

# The tracker's points, less six on the brows and jaw, and then the two irises' centres.
KEPT = [row for row in range(len(MESH_POINTS)) if row not in rows(63, 66, 293, 296, 150, 379)]
LEFT_EYE, RIGHT_EYE, NOSE_TIP = slice(0, 6), slice(6, 12), KEPT.index(*rows(4))
LINES = [[KEPT.index(row) for row in line if row in KEPT] for line in drawing_lines()]

# Grid points across the face, shape modes and texture modes. The first two levels only bring the fit near.
ROUGH, FINE = ((18, 3, 6), (36, 6, 10)), ((56, 12, 12), (100, 20, 20))
STARTS = 5  # head turns from which a cascade's box is tried
MOST_EXAMPLES = 300


def network_shape(face: Face) -> Array:
    return np.vstack([face.shape[KEPT], face.irises[:, 0]])


def contrast_window(face: Face) -> Window:
    """The face without its shading. That changes as the head turns, and would fill the modes that c has room for."""
    levels = np.log(face.pixels + np.float32(8))
    detail = 128 + 150 * (levels - cv2.blur(levels, (23, 23)))
    return Window(detail.clip(0, 255).astype(np.uint8), np.array([[0, 0], [CROP, CROP]]))


def eye_emphasis(mean_shape: Array, points: Array) -> Array:
    """With every pixel alike, the irises hold less than the 5% of the variance that c leaves out."""
    squares = [
        (((points - mean_shape[eye].mean(axis=0)) / [0.06, 0.033]) ** 2).sum(axis=1) for eye in (LEFT_EYE, RIGHT_EYE)
    ]
    return 0.3 + np.exp(-np.min(squares, axis=0) / 2)


def describing_model(windows: Sequence[Window], shapes: Array) -> AppearanceModel:
    """The model whose combined parameters c hold 95% of the variance."""
    return AppearanceModel.build(
        windows,
        shapes,
        resolution=100,
        shape_modes=20,
        texture_modes=len(shapes),
        texture_share=1.0,
        emphasis=eye_emphasis,
        shape_share=0.15,
    )


@dataclass(frozen=True)
class SubjectAam:
    """Built from one subject's training images, and from nothing else."""

    levels: list[AppearanceModel]  # from coarse to fine
    model: AppearanceModel
    starts: Array  # (starts, 43, 2): usual shapes, in units of the cascade's box
    worst_residual: float

    @classmethod
    def build(cls, faces: Sequence[Face]) -> "SubjectAam":
        faces = faces[:: -(-len(faces) // MOST_EXAMPLES)]
        windows, shapes = [contrast_window(face) for face in faces], np.array([network_shape(face) for face in faces])
        levels = [
            AppearanceModel.build(
                windows,
                shapes,
                resolution=size,
                shape_modes=shape,
                texture_modes=min(texture, len(faces) // 3),
                emphasis=eye_emphasis if (size, shape, texture) in FINE else None,
            )
            for size, shape, texture in ROUGH + FINE
        ]
        # The network's points are moved to where the fit puts them, as a test image's will be.
        fine = [Fitter(level) for level in levels[len(ROUGH) :]]
        fits = [fit_coarse_to_fine(fine, *example) for example in zip(windows, shapes, strict=True)]
        model = describing_model(windows, np.array([fit.shape for fit in fits]))
        return cls(levels, model, usual_starts(faces, shapes), 1.5 * np.quantile([fit.residual for fit in fits], 0.9))

    @cached_property
    def fitters(self) -> list[Fitter]:
        return [Fitter(level) for level in self.levels]

    def fit_from_network(self, face: Face, window: Window) -> Fit:
        return fit_coarse_to_fine(self.fitters[len(ROUGH) :], window, network_shape(face))

    def describe(self, face: Face, *, use_cascade: bool = True) -> tuple[Array, Array, str]:
        """The parameters c, the fitted shape, and what started the fit: `cascade`, or the network and why."""
        window = contrast_window(face)
        if not use_cascade or np.isnan(face.cascade[0]) or not len(self.starts):
            fit, start = self.fit_from_network(face, window), "missed"
        else:
            starts = self.starts * face.cascade[2] + face.cascade[:2]
            near = min((fit_coarse_to_fine(self.fitters[:-1], window, s) for s in starts), key=lambda f: f.residual)
            fit, start = fit_coarse_to_fine(self.fitters[-1:], window, near.shape), "cascade"
            if fit.residual > self.worst_residual:
                second = self.fit_from_network(face, window)
                if second.residual < 0.9 * fit.residual:
                    fit, start = second, "strayed"
        return self.model.parameters(window, fit.shape), fit.shape, start

    def as_arrays(self) -> dict[str, Array]:
        arrays = {"starts": self.starts, "worst_residual": np.array(self.worst_residual)}
        for number, model in enumerate([*self.levels, self.model]):
            arrays[f"aam{number}"] = np.array([model.grid.resolution, model.shape_weight])
            for part in ("shape", "texture", "combined"):
                arrays |= {f"aam{number}_{part}_{name}": values for name, values in vars(getattr(model, part)).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "SubjectAam":
        models = []
        for number in range(len(ROUGH + FINE) + 1):
            shape, texture, combined = (
                Modes(*(arrays[f"aam{number}_{part}_{name}"] for name in ("mean", "basis", "variances")))
                for part in ("shape", "texture", "combined")
            )
            resolution, weight = arrays[f"aam{number}"]
            grid = TextureGrid(
                shape.mean.reshape(-1, 2), int(resolution), eye_emphasis if number >= len(ROUGH) else None
            )
            models.append(AppearanceModel(shape, grid, texture, weight, combined))
        return cls(models[:-1], models[-1], arrays["starts"], arrays["worst_residual"].item())


def usual_starts(faces: Sequence[Face], shapes: Array) -> Array:
    boxes = np.array([face.cascade for face in faces])
    placed = ((shapes - boxes[:, None, :2]) / boxes[:, None, 2:])[~np.isnan(boxes[:, 0])]
    by_turn = np.argsort(placed[:, NOSE_TIP, 0] - placed[:, :12, 0].mean(axis=1))
    return np.array([placed[part].mean(axis=0) for part in np.array_split(by_turn, STARTS) if len(part)])
