"""A fitted model as plain arrays: a projection, a way to find the neutral, and an RBF SVM."""

from dataclasses import asdict, dataclass, fields
from typing import IO

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from processing.arrays import Array
from processing.gaze.clips import Clip
from processing.gaze.features import FEATURES
from processing.gaze.neutral import NeutralFinder

FORMAT = 1
BLOCK = 1024  # frames scored at once


@dataclass(frozen=True)
class Subspace:
    features: str  # a key of FEATURES
    projection: Array
    finder: NeutralFinder | None  # Without one, the neutral is the chosen frame or else the mean.

    def place(self, clip: Clip) -> Array:
        """Where each usable frame lies, measured from the clip's neutral. No coding of the clip is involved."""
        describe, usable = FEATURES[self.features], clip.track.usable
        [points] = clip.describe(usable, lambda patches, shapes: describe(patches, shapes) @ self.projection)
        chosen = None if clip.neutral_frame is None else points[usable[: clip.neutral_frame].sum()]
        if self.finder:
            return points - self.finder.find(points[~clip.blinks[usable]], chosen)
        return points - (points.mean(axis=0) if chosen is None else chosen)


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
        blocks = np.split(points, range(BLOCK, len(points), BLOCK))
        sums = [rbf_kernel(block, self.vectors, gamma=self.gamma) @ self.weights for block in blocks]
        return np.concatenate(sums) + self.bias


@dataclass(frozen=True)
class Classifier:
    subspace: Subspace
    machine: Machine

    def save(self, file: IO[bytes]) -> None:
        subspace = self.subspace
        parts = asdict(self.machine) | (asdict(subspace.finder) if subspace.finder else {})
        np.savez(file, format=FORMAT, features=subspace.features, projection=subspace.projection, **parts)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Classifier":
        with np.load(file, allow_pickle=False) as arrays:
            names = [field.name for field in fields(NeutralFinder)]
            finder = NeutralFinder(*(arrays[name] for name in names)) if names[0] in arrays else None
            return cls(
                Subspace(arrays["features"].item(), arrays["projection"], finder),
                Machine(arrays["vectors"], arrays["weights"], arrays["bias"].item(), arrays["gamma"].item()),
            )
