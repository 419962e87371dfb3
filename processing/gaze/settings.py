from dataclasses import dataclass
from typing import Literal

Method = Literal["default", "paper"]
Weighting = Literal["binary", "heat"]
Variant = tuple[str, int]  # a subspace, and the SVM's stride m

CURVE_STRIDES = (5, 7, 10, 20, 25, 30, 50)  # the paper's values of m


@dataclass(frozen=True)
class Settings:
    """All that decides a run's result, besides its tracks and codings."""

    method: Method = "default"
    svm_stride: int = 5  # the paper's m
    weighting: Weighting = "binary"
    seed: int = 0
    subspace_stride: int = 15
    dimensions: int = 28
    neighbours: int = 30
    ridge: float = 0.01
    svm_c: float = 0.5


def main_variant(settings: Settings) -> Variant:
    return "spectral" if settings.method == "paper" else "radial", settings.svm_stride


def comparisons(settings: Settings) -> list[Variant]:
    """The run's own subspace, and the two that the paper compares."""
    return list(dict.fromkeys([main_variant(settings), *((name, settings.svm_stride) for name in ("spectral", "pca"))]))


def all_variants(settings: Settings) -> list[Variant]:
    """The comparisons, with the run's own model first, and the learning curve."""
    subspace, _ = main_variant(settings)
    return list(dict.fromkeys([*comparisons(settings), *((subspace, stride) for stride in CURVE_STRIDES)]))
