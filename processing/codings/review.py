"""The order in which a person should look through an automatic coding."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array
from processing.codings.intervals import Codes
from processing.runs import runs

LONGEST_MS = 1000  # One key settles a stretch, so it should seldom hold a shift.


class Stretch(NamedTuple):
    onset_ms: int
    offset_ms: int
    doubt: float  # the share of it that is expected to be wrong


def least_sure_first(codes: Codes, doubts: Array, edges_ms: NDArray[np.int64]) -> list[Stretch]:
    """Each run of one code, cut into equal pieces. `doubts` is each frame's chance of being wrong."""
    cuts = [0]
    for start, end in zip(*runs(codes), strict=True):
        pieces = min(end - start, -(-(edges_ms[end] - edges_ms[start]) // LONGEST_MS))
        cuts += np.linspace(start, end, pieces + 1)[1:].round().astype(int).tolist()
    times_ms = edges_ms[cuts]
    means = np.add.reduceat(doubts * np.diff(edges_ms), cuts[:-1]) / np.diff(times_ms)
    order = np.argsort(-means, kind="stable")
    return [
        Stretch(max(0, int(times_ms[n])), int(times_ms[n + 1]), round(float(means[n]), 4))
        for n in order
        if times_ms[n + 1] > 0
    ]
