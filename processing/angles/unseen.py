"""Angles for people who were never calibrated: each subject is estimated from the other subjects' angles alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from processing.angles.appearance import MOST_EXAMPLES, contrast_window, describing_model, network_shape
from processing.angles.eyeball import eye_geometry
from processing.angles.faces import Face
from processing.angles.features import face_features
from processing.angles.kernel import LeavingOut, Lift
from processing.angles.methods import Estimates, Labels, PaperFit, apply, eyeball_estimates, learnable, training_labels
from processing.angles.model import AngleModel
from processing.angles.regression import Linear
from processing.angles.settings import ANGLES
from processing.angles.table import Shot
from processing.arrays import Array
from processing.tracking.aam import AppearanceModel

USUAL_BIAS_DEG = 3.0  # how far a stranger's estimates tend to lie to one side
LARGEST_BIAS_DEG = 12.0
FEWEST_TO_RECENTRE = 15  # pictures


def shared_aam(subjects: Iterable[tuple[Sequence[Face], Sequence[Shot]]], count: int) -> AppearanceModel | None:
    """One AAM for all `count` subjects, from an even sample of their training images. It sees no angle."""
    windows, shapes = [], []
    for faces, shots in subjects:
        training = [face for face, shot in zip(faces, shots, strict=True) if shot.split == "train"]
        for face in training[:: max(1, round(len(training) * count / MOST_EXAMPLES))]:
            windows.append(contrast_window(face))
            shapes.append(network_shape(face))
    return describing_model(windows, np.array(shapes)) if windows else None


@dataclass(frozen=True)
class Pool:
    """Every subject's pictures, one row each."""

    owners: NDArray[np.intp]  # each picture's subject, counted from 0
    checksums: NDArray[np.str_]
    labels: Labels
    lift: Lift
    features: Array  # lifted
    geometry: Array
    parameters: Array | None  # of the shared AAM, if the paper's methods are wanted

    @classmethod
    def gather(cls, subjects: Iterable[tuple[Sequence[Face], Sequence[Shot]]], aam: AppearanceModel | None) -> "Pool":
        owners, all_shots, features, geometry, parameters = [], list[Shot](), [], [], []
        for number, (faces, shots) in enumerate(subjects):
            owners += [number] * len(faces)
            all_shots += shots
            features += [face_features(face) for face in faces]
            geometry += [eye_geometry(face) for face in faces]
            parameters += [aam.parameters(contrast_window(face), network_shape(face)) for face in faces if aam]
        rows = np.array(features)
        lift = Lift.learn(rows, np.array([shot.split == "train" for shot in all_shots]))
        return cls(
            np.array(owners),
            np.array([shot.checksum for shot in all_shots]),
            training_labels(all_shots),
            lift,
            lift(rows),
            np.array(geometry),
            np.array(parameters) if aam else None,
        )

    def estimate(self, subject: int) -> Estimates:
        """For each of the subject's pictures. An angle is missing if too few others have it."""
        own = self.owners == subject
        # A picture that is listed under two names would bring its angles in under the other.
        hidden = own | np.isin(self.checksums, self.checksums[own])
        labels = {name: np.where(hidden, np.nan, self.labels[name]) for name in ANGLES}
        plain = apply(self._ridges(labels), self.features[own])
        estimates = {"ridge": plain}
        if self.parameters is not None:
            estimates |= PaperFit.of(self.parameters, labels).estimate(self.parameters[own])
            estimates["eyeball"] = eyeball_estimates(self.geometry, labels, self.geometry[own])
        return {
            method: {name: self._recentred(values, labels[name]) for name, values in angles.items()}
            for method, angles in estimates.items()
        } | {"uncalibrated": plain}

    def model(self) -> AngleModel | None:
        """From all subjects, for people who are not among them."""
        maps = self._ridges(self.labels)
        return replace(AngleModel.of(maps, self.labels), lift=self.lift) if maps else None

    @cached_property
    def _regressions(self) -> dict[str, LeavingOut]:
        penalty = self.lift.penalty()
        return {name: LeavingOut(self.features, rows, penalty) for name, rows, _ in learnable(self.labels)}

    def _ridges(self, labels: Labels) -> dict[str, Linear]:
        fits = {name: self._regressions[name].fit(labels[name]) for name, _, _ in learnable(labels)}
        return {name: Linear(fit[:-1], float(fit[-1])) for name, fit in fits.items()}

    def _recentred(self, estimates: Array, labels: Array) -> Array:
        """Take out the part of a subject's mean estimate that is more likely their face than where they looked.

        If the others all looked at the same markers, this subject probably did too, and a difference is bias. The more
        the others' means vary, the less is taken out. Too large a difference means other markers, and is left alone.
        """
        known = ~np.isnan(labels)
        means = [labels[known & (self.owners == other)].mean() for other in np.unique(self.owners[known])]
        difference = estimates.mean() - np.mean(means)
        if len(means) < 2 or len(estimates) < FEWEST_TO_RECENTRE or abs(difference) > LARGEST_BIAS_DEG:
            return estimates
        return estimates - difference * USUAL_BIAS_DEG**2 / (USUAL_BIAS_DEG**2 + np.var(means, ddof=1))
