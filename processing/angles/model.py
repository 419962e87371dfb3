"""A fitted angle model, as plain arrays, and its use on a tracked video."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from processing.angles.appearance import SubjectAam
from processing.angles.faces import Face
from processing.angles.features import face_features
from processing.angles.kernel import Lift
from processing.angles.methods import Labels
from processing.angles.regression import Linear
from processing.arrays import Array
from processing.gaze.clips import Clip
from processing.progress import Progress, ignore
from processing.tracking.follower import square_around
from processing.tracking.networks import settle_mesh
from processing.tracking.track import Track
from processing.video.reader import Video

FORMAT = 2


@dataclass(frozen=True)
class AngleModel:
    maps: dict[str, Linear]
    ranges: dict[str, tuple[float, float]]  # of the angles that it learnt from
    aam: SubjectAam | None = None  # The maps take its parameters if there is one, and otherwise `face_features`.
    lift: Lift | None = None  # applied to those features first

    @classmethod
    def of(cls, maps: dict[str, Linear], labels: Labels, aam: SubjectAam | None = None) -> "AngleModel":
        return cls(maps, {name: (float(np.nanmin(labels[name])), float(np.nanmax(labels[name]))) for name in maps}, aam)

    def estimate(self, face: Face) -> list[float]:
        features = self.aam.describe(face, use_cascade=False)[0] if self.aam else face_features(face)
        features = self.lift(features) if self.lift else features
        return [float(linear(features[: len(linear.weights)])) for linear in self.maps.values()]

    def trace(self, video: Video, track: Track, on_progress: Progress = ignore) -> Array:
        """(frames, angles), with NaN where the track is unusable, and during blinks.

        The track says where the person is. The face is then measured just as in a calibration image.
        """
        values = np.full((len(track), len(self.maps)), np.nan)
        readable = track.usable & ~Clip(track).blinks
        shapes = (shape for chunk in range(track.chunk_count) for shape in track.shapes(chunk))
        for number, (frame, shape) in enumerate(zip(video.frames(), shapes, strict=True)):
            if readable[number] and (mesh := settle_mesh(frame.rgb, square_around(shape))).presence > 0:
                values[number] = self.estimate(Face.of(frame.rgb, mesh))
            on_progress(number / len(track))
        return values

    def save(self, file: IO[bytes]) -> None:
        np.savez(
            file,
            allow_pickle=False,
            format=FORMAT,
            angles=list(self.maps),
            weights=[linear.weights for linear in self.maps.values()],
            intercepts=[linear.intercept for linear in self.maps.values()],
            ranges=[self.ranges[name] for name in self.maps],
            **(self.aam.as_arrays() if self.aam else {}),
            **(self.lift.as_arrays() if self.lift else {}),
        )

    @classmethod
    def load(cls, path: Path) -> "AngleModel":
        with np.load(path, allow_pickle=False) as arrays:
            names = arrays["angles"].tolist()
            return cls(
                dict(zip(names, map(Linear, arrays["weights"], arrays["intercepts"].tolist()), strict=True)),
                {name: (low, high) for name, (low, high) in zip(names, arrays["ranges"].tolist(), strict=True)},
                SubjectAam.from_arrays(arrays) if "starts" in arrays else None,
                Lift.from_arrays(arrays) if "lift_axes" in arrays else None,
            )
