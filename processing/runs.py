"""Unbroken runs of one value in an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def runs(values: NDArray[Any]) -> tuple[Indices, Indices]:
    """The start and the exclusive end of each run."""
    if not len(values):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.append(0, changes), np.append(changes, len(values))


def runs_of(values: NDArray[Any], value: object) -> tuple[Indices, Indices]:
    starts, ends = runs(values)
    wanted = values[starts] == value
    return starts[wanted], ends[wanted]
