"""One fold of the cross-validation: learn from some clips, and code others without their codings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.classifier import Classifier, Machine, Placed, Subspace
from processing.gaze.clips import Clip
from processing.gaze.examples import Examples, Lesson, TooLittleError, joined
from processing.gaze.looks import as_coders_do, frame_by_frame
from processing.gaze.neutral import NeutralFinder
from processing.gaze.radial import RadialSubspace
from processing.gaze.settings import Method, Settings, Variant, all_variants
from processing.gaze.spectral import SpectralRegression
from processing.progress import Progress, ignore

RADIAL_STRIDE = 10
PRINCIPAL_WEIGHT = 0.3
PENALTY, LEAST_PENALTY = 0.003, 1.5e-6  # on the radial axes: the fewer the frames, the more it is needed


@dataclass(frozen=True)
class Prediction:
    codes: Codes
    confidence: Array  # for each frame. It ranks them, and `doubt.error_rates` makes a probability of it.
    placed: Placed

    @classmethod
    def of(cls, clip: Clip, placed: Placed, machine: Machine, method: Method) -> "Prediction":
        to_codes = frame_by_frame if method == "paper" else as_coders_do
        codes, log_odds = to_codes(clip, machine.personal_margins(placed))
        return cls(codes, np.where(clip.track.usable, expit(np.abs(log_odds)), np.nan), placed)


def strides_of(settings: Settings) -> list[int]:
    """All by which a run takes frames to learn from."""
    return [settings.subspace_stride, RADIAL_STRIDE, *(stride for _, stride in all_variants(settings))]


def adapting_part(clip: Clip, codes: Codes, seconds: int) -> tuple[Codes, Codes]:
    """A coding's first seconds, and the rest of it. Each is uncoded where the other is not."""
    coded = codes != Gaze.UNCODED
    lengths_ms = np.diff(clip.track.edges_ms) * coded
    first = np.cumsum(lengths_ms) - lengths_ms / 2 < 1000 * seconds
    return np.where(first, codes, np.int8(Gaze.UNCODED)), np.where(first, np.int8(Gaze.UNCODED), codes)


class Fold:
    """Everything that sees another person's label is fitted here, from the lessons given and from nothing else."""

    def __init__(
        self, lessons: Sequence[Lesson], settings: Settings, variants: list[Variant], on_progress: Progress = ignore
    ) -> None:
        self.settings, self.classifiers = settings, dict[Variant, Classifier]()
        self._subspaces: dict[str, Subspace] = {}
        examples_of = cache(partial(joined, lessons))
        for done, (name, stride) in enumerate(variants):
            on_progress(done / len(variants))
            # Short videos can hold too few frames for the largest m. Only the first variant is needed.
            with suppress(*[TooLittleError][:done]):
                examples = examples_of("edges" if name == "radial" else "patch")
                if name not in self._subspaces:
                    self._subspaces[name] = fit_subspace(name, examples, settings)
                subspace, chosen = self._subspaces[name], examples.one_of_each(stride)
                machine = Machine.fit(
                    examples.deltas[chosen] @ subspace.projection, examples.is_at[chosen], settings.svm_c
                )
                self.classifiers[name, stride] = Classifier(subspace, machine)

    def code(self, clip: Clip, given: Codes | None = None) -> dict[Variant, Prediction]:
        placed = {name: subspace.place(clip, given) for name, subspace in self._subspaces.items()}
        return {
            variant: Prediction.of(clip, placed[variant[0]], classifier.machine, self.settings.method)
            for variant, classifier in self.classifiers.items()
        }


def fit_subspace(name: str, examples: Examples, settings: Settings) -> Subspace:
    chosen = examples.every(RADIAL_STRIDE if name == "radial" else settings.subspace_stride)
    deltas, is_at = examples.deltas[chosen], examples.is_at[chosen]
    if name == "spectral":
        spectral = SpectralRegression(settings.dimensions, settings.neighbours, settings.weighting, settings.ridge)
        return Subspace("patch", spectral.fit(deltas, is_at, examples.subjects[chosen]).projection_, None)
    if name == "pca":
        return Subspace("patch", principal_axes(deltas, settings.dimensions), None)

    radial = (
        RadialSubspace(alpha=max(LEAST_PENALTY, PENALTY / len(deltas)))
        .fit(deltas, is_at)
        .projection_.astype(np.float32)
    )
    finder = NeutralFinder.learn(deltas @ radial, is_at, examples.offsets @ radial, settings.seed)
    # The radial axes fit the training people closely, the more so the fewer they are. The principal axes have seen
    # no label, and still notice a look that is unlike any in training.
    principal = principal_axes(deltas[::2], settings.dimensions - radial.shape[1])
    weight = np.sqrt((deltas @ radial).var(axis=0).sum() / ((deltas @ principal).var(axis=0).sum() + 1e-12))
    return Subspace("edges", np.hstack([radial, PRINCIPAL_WEIGHT * weight * principal], dtype=np.float32), finder)


def principal_axes(deltas: Array, count: int) -> Array:
    centred, size = deltas - deltas.mean(axis=0), deltas.shape[1]
    return eigh(centred.T @ centred, subset_by_index=[size - min(count, len(deltas)), size - 1])[1]
