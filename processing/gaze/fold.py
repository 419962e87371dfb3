"""One fold of the cross-validation: learn from some clips, and code others without their codings."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.classifier import Classifier, Machine, Subspace
from processing.gaze.clips import Clip
from processing.gaze.examples import CodedClip, Examples, TooLittleError, gather, too_little
from processing.gaze.looks import as_coders_do, frame_by_frame
from processing.gaze.neutral import NeutralFinder
from processing.gaze.radial import RadialSubspace
from processing.gaze.settings import Settings, Variant
from processing.gaze.spectral import SpectralRegression
from processing.progress import Progress, ignore

RADIAL_STRIDE = 10


@dataclass(frozen=True)
class Prediction:
    codes: Codes
    confidence: Array  # for each frame, from the SVM's margin; it ranks frames, and is no probability


class Fold:
    """Everything that sees a label is fitted here, from the clips given and from nothing else."""

    def __init__(
        self,
        training: Iterable[CodedClip],
        settings: Settings,
        variants: list[Variant],
        thin: int = 1,
        on_progress: Progress = ignore,
    ) -> None:
        self.settings = settings
        strides = [settings.subspace_stride, RADIAL_STRIDE, *(stride for _, stride in variants)]
        self._examples = gather(training, strides, thin)
        self._subspaces: dict[str, Subspace] = {}
        self.classifiers = {variants[0]: self._fit(*variants[0])}
        for done, variant in enumerate(variants[1:], 1):
            on_progress(done / len(variants))
            with suppress(TooLittleError):  # Short videos can hold too few frames for the largest m.
                self.classifiers[variant] = self._fit(*variant)

    def code(self, clip: Clip) -> dict[Variant, Prediction]:
        usable = clip.track.usable
        placed = {name: subspace.place(clip) for name, subspace in self._subspaces.items()}
        to_codes = frame_by_frame if self.settings.method == "paper" else as_coders_do
        predictions = {}
        for variant, classifier in self.classifiers.items():
            margins = classifier.machine.margins(placed[variant[0]])
            codes = to_codes(clip, margins)
            confidence = np.full(len(codes), np.nan)
            confidence[usable] = expit(2 * np.where(codes[usable] == Gaze.AT, margins, -margins))
            predictions[variant] = Prediction(codes, confidence)
        return predictions

    def _fit(self, name: str, stride: int) -> Classifier:
        examples = self._examples["eyes" if name == "radial" else "patch"]
        if examples is None:
            raise too_little("at")
        if name not in self._subspaces:
            self._subspaces[name] = fit_subspace(name, examples, self.settings)
        subspace, chosen = self._subspaces[name], examples.every(stride)
        points = examples.deltas[chosen] @ subspace.projection
        return Classifier(subspace, Machine.fit(points, examples.is_at[chosen], self.settings.svm_c))


def fit_subspace(name: str, examples: Examples, settings: Settings) -> Subspace:
    chosen = examples.every(RADIAL_STRIDE if name == "radial" else settings.subspace_stride)
    deltas, is_at = examples.deltas[chosen], examples.is_at[chosen]
    if name == "spectral":
        spectral = SpectralRegression(settings.dimensions, settings.neighbours, settings.weighting, settings.ridge)
        return Subspace("patch", spectral.fit(deltas, is_at, examples.subjects[chosen]).projection_, None)
    if name == "pca":
        return Subspace("patch", principal_axes(deltas, settings.dimensions), None)

    radial = RadialSubspace().fit(deltas, is_at).projection_
    finder = NeutralFinder.learn(deltas @ radial, is_at, examples.offsets @ radial, settings.seed)
    # The radial axes fit the training people closely, the more so the fewer they are. The principal axes have seen
    # no label, and given equal weight they still notice a look that is unlike any in training.
    principal = principal_axes(deltas, settings.dimensions - radial.shape[1])
    weight = np.sqrt((deltas @ radial).var(axis=0).sum() / ((deltas @ principal).var(axis=0).sum() + 1e-12))
    return Subspace("eyes", np.hstack([radial, weight * principal]), finder)


def principal_axes(deltas: Array, count: int) -> Array:
    return PCA(min(count, len(deltas)), svd_solver="covariance_eigh").fit(deltas).components_.T
