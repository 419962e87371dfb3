"""A fitted model as plain arrays: a projection, a way to find the neutral, and an RBF SVM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.clips import Clip
from processing.gaze.neutral import NOTHING, Known, NeutralFinder, thinned

BLOCK = 1024  # frames scored at once
CHOSEN_WEIGHT, WEIGHT_A_SECOND = 3.0, 1.0  # in separate frames: of a neutral that the user chose, and of a coding
MOST_OWN, OWN_SHARPNESS, OWN_RIDGE = 300, 3.0, 0.5


class Placed(NamedTuple):
    points: Array  # each usable frame's, measured from the clip's neutral
    doubt: float  # about that neutral
    known: Known


@dataclass(frozen=True)
class Subspace:
    features: str  # a key of FEATURES
    projection: Array
    finder: NeutralFinder | None  # Without one, the neutral is the chosen frame or else the mean.

    def place(self, clip: Clip, given: Codes | None = None) -> Placed:
        """Of the clip's coding, only the frames that are `given` are involved."""
        usable = clip.track.usable
        points = clip.project(self.features, self.projection)
        chosen = None if clip.neutral_frame is None else usable[: clip.neutral_frame].sum()
        if not self.finder:
            return Placed(points - (points.mean(axis=0) if chosen is None else points[chosen]), 0, NOTHING)
        open_eyes, yaws_deg = ~clip.blinks[usable], clip.track.poses[usable, 0]
        known = NOTHING if given is None else known_frames(clip, given)
        told = known if known.weight or chosen is None else Known(np.array([chosen]), np.array([True]), CHOSEN_WEIGHT)
        among_open = told._replace(places=np.maximum(np.cumsum(open_eyes) - 1, 0)[told.places])
        neutral, slope, doubt = self.finder.find(points[open_eyes], yaws_deg[open_eyes], among_open)
        return Placed(points - neutral - np.outer(yaws_deg, slope), doubt, known)


def known_frames(clip: Clip, given: Codes) -> Known:
    usable = clip.track.usable
    coded = np.isin(given, (Gaze.AT, Gaze.AWAY)) & usable & ~clip.blinks
    seconds = np.diff(clip.track.edges_ms)[coded].sum() / 1000
    return Known(np.flatnonzero(coded[usable]), given[coded] == Gaze.AT, WEIGHT_A_SECOND * seconds)


@dataclass(frozen=True)
class Machine:
    """A support vector machine with an RBF kernel."""

    vectors: Array
    weights: Array
    bias: float
    gamma: float

    @classmethod
    def fit(cls, points: Array, is_at: NDArray[np.bool_], c: float) -> "Machine":
        gamma = 1 / max(float(points.var(axis=0).sum()), 1e-12)
        # Infants differ widely in how much they look, so the training set's share of `at` is no guide to the next.
        svm = SVC(C=c, gamma=gamma, class_weight="balanced").fit(points, is_at)
        return cls(svm.support_vectors_, svm.dual_coef_[0], float(svm.intercept_[0]), gamma)

    def margins(self, points: Array) -> Array:
        """Above 0 for `at`."""
        vectors, weights = self.vectors.astype(np.float32), self.weights.astype(np.float32)
        towards = np.vstack([2 * vectors.T, -(vectors**2).sum(axis=1), -np.ones(len(vectors), np.float32)])
        rows = self.gamma * np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)])
        blocks = np.split(rows.astype(np.float32), range(BLOCK, len(points), BLOCK))
        return np.concatenate([np.exp(np.clip(block @ towards, -40, 0)) @ weights for block in blocks]) + self.bias

    def personal_margins(self, placed: Placed) -> Array:
        """Where it falls short on the frames whose code is given, frames that are like those are corrected too."""
        margins = self.margins(placed.points)
        if not placed.known.weight:
            return margins
        places, signs = thinned(placed.known.places, MOST_OWN), 2 * thinned(placed.known.is_at, MOST_OWN) - 1
        own, gamma = placed.points[places], OWN_SHARPNESS * self.gamma
        ridge = OWN_RIDGE * len(own) / placed.known.weight / 10 * np.eye(len(own))
        shortfall = signs * np.maximum(1 - signs * margins[places], 0)
        weights = np.linalg.solve(rbf_kernel(own, gamma=gamma) + ridge, shortfall)
        return margins + Machine(own, weights, 0, gamma).margins(placed.points)


@dataclass(frozen=True)
class Classifier:
    subspace: Subspace
    machine: Machine
