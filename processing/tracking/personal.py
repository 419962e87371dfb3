"""Build all that the tracker knows about one person from their key frames, with no landmarks placed by hand."""

from dataclasses import dataclass

import numpy as np

from processing.arrays import Array
from processing.tracking.aam import AppearanceModel
from processing.tracking.eyes import EyeModel
from processing.tracking.fitting import Fit, Fitter, fit_coarse_to_fine
from processing.tracking.patches import eye_patch
from processing.tracking.people import Person, Sighting
from processing.tracking.pose import HeadModel, turn
from processing.tracking.survey import CONFIDENT
from processing.tracking.warp import Window

# Grid points across the face, shape modes and texture modes, from coarse to fine.
LEVELS = ((18, 3, 6), (44, 12, 20))
FEWEST_EXAMPLES = 5


@dataclass(frozen=True)
class PersonalModel:
    fitters: list[Fitter]
    eyes: EyeModel
    head: HeadModel
    usual_residual: float

    @classmethod
    def build(cls, person: Person) -> "PersonalModel":
        keys = keep(person.sightings, [face.mesh.presence > CONFIDENT for face in person.sightings])
        keys = keep(keys, [turn(face.pose).item() < 1 for face in keys])
        patches = np.array([eye_patch(face.window, face.mesh.shape) for face in keys])
        yaws_deg, presences = np.array([(face.pose[0], face.mesh.presence) for face in keys]).T
        eyes = EyeModel.learn(patches, yaws_deg, presences)
        keys = keep(keys, list(map(eyes.visible, patches, yaws_deg)))

        windows, shapes = [face.window for face in keys], np.array([face.mesh.shape for face in keys])
        # Few examples get few modes: a model that knew each by heart would make every new frame look wrong.
        most = max(1, len(keys) // 4)
        fitters = [
            Fitter(
                AppearanceModel.build(
                    windows, shapes, resolution=size, shape_modes=min(shape, most), texture_modes=min(texture, most)
                )
            )
            for size, shape, texture in LEVELS
        ]
        residuals = [
            fit_coarse_to_fine(fitters[-1:], *example).residual for example in zip(windows, shapes, strict=True)
        ]
        head = HeadModel(np.array([face.mesh.points for face in keys]))
        return cls(fitters, eyes, head, float(np.median(residuals)))

    def fit(self, window: Window, start: Array, enough: float) -> Fit:
        """The coarse fit reaches further but can go astray, so it is tried only if the fine one is not `enough`."""
        near = fit_coarse_to_fine(self.fitters[-1:], window, start)
        if near.residual <= enough:
            return near
        return min(near, fit_coarse_to_fine(self.fitters, window, start), key=lambda fit: fit.residual)


def keep(faces: list[Sighting], good: list[bool]) -> list[Sighting]:
    """The good faces, unless too few would be left."""
    kept = [face for face, is_good in zip(faces, good, strict=True) if is_good]
    return kept if len(kept) >= min(FEWEST_EXAMPLES, len(faces)) else faces
