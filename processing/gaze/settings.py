from dataclasses import dataclass
from typing import Literal

Method = Literal["default", "paper"]
Weighting = Literal["binary", "heat"]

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
