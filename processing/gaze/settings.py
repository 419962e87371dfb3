from dataclasses import dataclass
from typing import Literal

from processing.errors import InputError

Method = Literal["default", "paper"]
Weighting = Literal["binary", "heat"]
Variant = tuple[str, int]  # a subspace and the SVM's stride m, or a kind of trial and its size
NEW_LAB, FEWER_DYADS = "lab", "dyads"  # the kinds of trial
MOST_ADAPT_S = 600
MOST_ALONE, GROUPS = 24, 12  # With more coded dyads than the first, they are left out in this many groups.

CURVE_STRIDES = (5, 7, 10, 20, 25, 30, 50)  # the paper's values of m


@dataclass(frozen=True)
class Settings:
    """All that decides a run's result, besides its tracks and codings."""

    method: Method = "default"
    svm_stride: int = 5  # the paper's m
    weighting: Weighting = "binary"
    seed: int = 0
    adapt_s: int = 0  # This much of each coding, from its start, adapts the model to that person, and is not scored.
    subspace_stride: int = 15
    dimensions: int = 28
    neighbours: int = 30
    ridge: float = 0.01
    svm_c: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.adapt_s <= MOST_ADAPT_S:
            raise InputError(f"the stretch that adapts the model can be from 0 to {MOST_ADAPT_S} seconds")
        if self.adapt_s and self.method == "paper":
            raise InputError("the paper's method cannot adapt to a coded stretch. Use the default method for that")


def main_variant(settings: Settings) -> Variant:
    return "spectral" if settings.method == "paper" else "radial", settings.svm_stride


def comparisons(settings: Settings) -> list[Variant]:
    """The run's own subspace, and the two that the paper compares."""
    return list(dict.fromkeys([main_variant(settings), *((name, settings.svm_stride) for name in ("spectral", "pca"))]))


def all_variants(settings: Settings) -> list[Variant]:
    """The comparisons, with the run's own model first, and the learning curve."""
    subspace, _ = main_variant(settings)
    return list(dict.fromkeys([*comparisons(settings), *((subspace, stride) for stride in CURVE_STRIDES)]))
