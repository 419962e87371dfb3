"""From the classifier's margins to a code for every frame, and how strongly the evidence speaks for `at` there."""

import numpy as np

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.clips import Clip
from processing.gaze.smoothing import smoothed
from processing.runs import runs_of
from processing.tracking.states import State

BRIDGED_MS = 300
ODDS_A_MARGIN, TURNED_ODDS = 2.5, -6.0  # in log odds


def frame_by_frame(clip: Clip, margins: Array) -> tuple[Codes, Array]:
    """As in the paper: each usable frame stands alone, and every other is dropped. `margins` are the usable frames'."""
    log_odds = np.full(len(clip.track), np.nan)
    log_odds[clip.track.usable] = ODDS_A_MARGIN * margins
    return codes_of(log_odds), log_odds


def as_coders_do(clip: Clip, margins: Array) -> tuple[Codes, Array]:
    """A head that is turned away is `away`, and neither a blink nor a short gap ends a look."""
    track, (_, log_odds) = clip.track, frame_by_frame(clip, margins)
    log_odds[track.states == State.TURNED] = TURNED_ODDS
    log_odds[clip.blinks] = np.nan
    edges, unseen = track.edges_ms, np.isnan(log_odds)
    blinked_ms = np.append(0, np.cumsum(np.diff(edges) * clip.blinks))
    for start, end in zip(*runs_of(unseen, True), strict=True):
        gap_ms = edges[end] - edges[start] - (blinked_ms[end] - blinked_ms[start])
        unseen[start:end] = start == 0 or end == len(unseen) or gap_ms >= BRIDGED_MS
    log_odds = np.where(unseen, np.nan, smoothed(np.nan_to_num(log_odds), np.diff(edges)))
    return codes_of(log_odds), log_odds


def codes_of(log_odds: Array) -> Codes:
    return np.select([log_odds > 0, log_odds <= 0], [Gaze.AT, Gaze.AWAY], Gaze.UNCODABLE).astype(np.int8)
