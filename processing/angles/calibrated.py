"""Angles for a subject from their own training images, as in the paper."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from processing.angles.appearance import SubjectAam
from processing.angles.eyeball import eye_geometry
from processing.angles.faces import Face
from processing.angles.features import face_features
from processing.angles.methods import Estimates, PaperFit, apply, eyeball_estimates, learnable, training_labels
from processing.angles.model import AngleModel
from processing.angles.regression import ridge
from processing.angles.settings import FEWEST_ROWS, AngleSettings
from processing.angles.table import Shot
from processing.arrays import Array
from processing.errors import InputError


@dataclass(frozen=True)
class Calibration:
    estimates: Estimates  # for every picture, in the order given
    chosen: dict[str, dict[str, list[int]]]  # by criterion, then by angle
    starts: Counter[str]  # what started the fits of the test pictures
    shapes: Array  # as the AAM fitted them
    aam: SubjectAam
    model: AngleModel


def calibrate(faces: Sequence[Face], shots: Sequence[Shot], settings: AngleSettings) -> Calibration:
    labels = training_labels(shots)
    if not any(learnable(labels)):
        most = max((~np.isnan(values)).sum() for values in labels.values())
        raise InputError(
            f"too few rows: {most} training images have both a face and an angle, and {FEWEST_ROWS} are needed"
        )

    aam = SubjectAam.build([face for face, shot in zip(faces, shots, strict=True) if shot.split == "train"])
    described = [aam.describe(face, use_cascade=shot.split == "test") for face, shot in zip(faces, shots, strict=True)]
    parameters, shapes = (np.array([each[column] for each in described]) for column in (0, 1))
    paper = PaperFit.of(parameters, labels)
    features, geometry = (np.array([measure(face) for face in faces]) for measure in (face_features, eye_geometry))
    ridges = {name: ridge(features[rows], values) for name, rows, values in learnable(labels)}

    estimates = {"ridge": apply(ridges, features), **paper.estimate(parameters)}
    estimates["eyeball"] = eyeball_estimates(geometry, labels, geometry)
    starts = Counter(start for (_, _, start), shot in zip(described, shots, strict=True) if shot.split == "test")
    if settings.method == "paper":
        model = AngleModel.of(paper.models[settings.criterion], labels, aam)
    else:
        model = AngleModel.of(ridges, labels)
    return Calibration(estimates, paper.chosen, starts, shapes, aam, model)
