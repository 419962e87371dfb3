"""From the classifier's margins to a code for every frame."""

import numpy as np
from scipy.ndimage import median_filter

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.clips import Clip
from processing.runs import runs_of
from processing.tracking.states import State

BRIDGED_MS = 300
STEADY_MS = 400  # A median over this long removes flickers of up to half of it, and moves no real boundary.


def frame_by_frame(clip: Clip, margins: Array) -> Codes:
    """As in the paper: each usable frame stands alone, and every other is dropped. `margins` are the usable frames'."""
    codes = np.full(len(clip.track), Gaze.UNCODABLE, np.int8)
    codes[clip.track.usable] = np.where(margins > 0, Gaze.AT, Gaze.AWAY)
    return codes


def as_coders_do(clip: Clip, margins: Array) -> Codes:
    """A head that is turned away is `away`, and neither a blink nor a short gap ends a look."""
    track = clip.track
    codes = frame_by_frame(clip, margins)
    codes[track.states == State.TURNED] = Gaze.AWAY
    codes[clip.blinks] = Gaze.UNCODABLE
    edges = track.edges_ms
    blinked_ms = np.append(0, np.cumsum(np.diff(edges) * clip.blinks))
    for start, end in zip(*runs_of(codes, Gaze.UNCODABLE), strict=True):
        gap_ms = edges[end] - edges[start] - (blinked_ms[end] - blinked_ms[start])
        if start > 0 and end < len(codes) and gap_ms < BRIDGED_MS:
            codes[start:end] = codes[start - 1]
    width = 2 * int(STEADY_MS / 2 / np.median(np.diff(edges))) + 1
    for start, end in zip(*runs_of(codes != Gaze.UNCODABLE, True), strict=True):
        codes[start:end] = median_filter(codes[start:end], width, mode="mirror")
    return codes
