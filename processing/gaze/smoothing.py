"""A hidden Markov model of at and away, so that the flicker of single frames does not count as shifts."""

import numpy as np
from numba import njit

from processing.arrays import Array

# Frames are near copies of their neighbours, so it takes this long to gather one frame's worth of evidence.
EVIDENCE_MS = 130
MEAN_LOOK_MS = 3000


def smoothed(log_odds: Array, lengths_ms: Array) -> Array:
    """Each frame's log odds of `at`, given all frames. It goes by time, so the frame rate is no matter."""
    shifting = (1 - np.exp(-2 * lengths_ms / MEAN_LOOK_MS)) / 2
    evidence = log_odds * np.minimum(lengths_ms / EVIDENCE_MS, 1)
    return evidence + _carried(evidence, shifting) + _carried(evidence[::-1].copy(), shifting[::-1].copy())[::-1]


@njit(cache=True)
def _carried(evidence: Array, shifting: Array) -> Array:
    """The log odds that the frames before each one give it."""
    carried = np.zeros(len(evidence))
    for n in range(1, len(evidence)):
        at = 1 / (1 + np.exp(-carried[n - 1] - evidence[n - 1]))
        at += (shifting[n - 1] + shifting[n]) / 2 * (1 - 2 * at)
        carried[n] = np.log(at / (1 - at))
    return carried
