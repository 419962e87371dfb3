"""Fit every method that a run compares on some labelled pictures, and let each estimate others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from processing.angles.eyeball import AXES, Eyeball
from processing.angles.regression import Linear, best_subset
from processing.angles.settings import ANGLES, FEWEST_ROWS
from processing.angles.table import Shot
from processing.arrays import Array

CRITERIA = ("none", "aic", "mdl", "bic")

Labels = dict[str, Array]  # for each angle, a value for each picture: NaN where it is not to be learnt from
Estimates = dict[str, dict[str, Array]]  # by method, then by angle


def training_labels(shots: Sequence[Shot]) -> Labels:
    """Only `train` rows give their angles, so no method can see a test row's."""
    return {
        name: np.array([shot.angles.get(name, np.nan) if shot.split == "train" else np.nan for shot in shots])
        for name in ANGLES
    }


def learnable(labels: Labels) -> Iterable[tuple[str, NDArray[np.bool_], Array]]:
    """Each angle that has enough labels, with the rows that have one, and their values."""
    for name, values in labels.items():
        if (known := ~np.isnan(values)).sum() >= FEWEST_ROWS:
            yield name, known, values[known]


@dataclass
class PaperFit:
    """The paper's regressions on the AAM's parameters."""

    models: dict[str, dict[str, Linear]] = field(default_factory=dict)  # by method, then by angle
    chosen: dict[str, dict[str, list[int]]] = field(default_factory=dict)

    @classmethod
    def of(cls, parameters: Array, labels: Labels) -> "PaperFit":
        fit = cls()
        for criterion in CRITERIA:
            found = {name: best_subset(parameters[rows], y, criterion) for name, rows, y in learnable(labels)}
            fit.models[criterion] = {name: model for name, (model, _) in found.items()}
            fit.chosen[criterion] = {name: subset for name, (_, subset) in found.items()}
        # The sequential variant finds the head, then the eyes' turn in the head, and adds them. It selects by AIC:
        # without selection, least squares would give the very same estimate as the simultaneous one.
        relative = {f"gaze_{axis}": labels[f"gaze_{axis}"] - labels[f"head_{axis}"] for axis in AXES}
        fit.models["sequential"] = {
            name: fit.models["aic"][name.replace("gaze", "head")] + best_subset(parameters[rows], y, "aic")[0]
            for name, rows, y in learnable(relative)
        }
        return fit

    def estimate(self, parameters: Array) -> Estimates:
        return {method: apply(models, parameters) for method, models in self.models.items()}


def apply(models: dict[str, Linear], features: Array) -> dict[str, Array]:
    return {name: model(features) for name, model in models.items()}


def eyeball_estimates(geometry: Array, labels: Labels, wanted: Array) -> dict[str, Array]:
    """`geometry` and `wanted` hold `eye_geometry` for the labelled pictures and for those to estimate."""
    known = {name: (rows, values) for name, rows, values in learnable(labels)}
    estimates = {}
    for number, axis in enumerate(AXES):
        (head, offsets), (new_head, new_offsets) = geometry[:, number].T, wanted[:, number].T
        if f"head_{axis}" in known:  # The mesh's pose is scaled to the lab's markers.
            rows, values = known[f"head_{axis}"]
            scaled = best_subset(head[rows, None], values, "none")[0]
            head, new_head = scaled(head[:, None]), scaled(new_head[:, None])
            estimates[f"head_{axis}"] = new_head
        if f"gaze_{axis}" in known:
            rows, values = known[f"gaze_{axis}"]
            estimates[f"gaze_{axis}"] = Eyeball.fit(offsets[rows], head[rows], values).gaze_deg(new_offsets, new_head)
    return estimates
