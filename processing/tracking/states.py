"""What the tracker can say of a frame, and which losses of the face were a turn of the head."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array
from processing.runs import runs_of
from processing.tracking.pose import turn

TURNING = 0.6  # of the pose limit
LOOK_BACK_MS = 250
SAME_SEAT = 1.5  # face sizes
LONGEST_OPEN_TURN_MS, LONGEST_EDGE_TURN_MS = 10_000, 1000


class State(IntEnum):
    ABSENT = 0
    USABLE = 1
    TURNED = 2
    COVERED = 3


def mark_turns(
    states: NDArray[np.uint8], times_ms: NDArray[np.int64], poses: Array, boxes: Array, size: tuple[int, int]
) -> NDArray[np.uint8]:
    """`states`, with TURNED where the face was lost by turning and not by leaving.

    The back of a head is no face to any network. A loss counts as a turn if the head was turning as it began, and
    came back in the same place. With nothing to come back to, at either end of the video, the loss must be short
    and away from the picture's edge. `boxes` holds x, y and the face's size for each frame.
    """
    marked, turned = states.copy(), np.nan_to_num(turn(poses)) >= TURNING
    for start, end in zip(*runs_of(states == State.ABSENT, True), strict=True):
        edges = [frame for frame in (start - 1, end) if 0 <= frame < len(states)]
        if not edges:
            continue
        low, high = np.searchsorted(times_ms, times_ms[edges[0]] + np.array([-LOOK_BACK_MS, LOOK_BACK_MS]))
        if not (turned[low:start] if start else turned[end:high]).any():
            continue
        centres, side = boxes[edges, :2], boxes[edges, 2].max()
        length_ms = times_ms[end - 1] - times_ms[start]
        inside = bool((centres >= 0.6 * side).all() and (centres <= np.array(size) - 0.6 * side).all())
        if len(edges) == 2:
            # Someone who walks out of the picture and back in does that at one spot too, on its edge.
            same_seat = bool(np.linalg.norm(centres[0] - centres[1]) <= SAME_SEAT * side)
            stayed = same_seat and (inside or length_ms <= LONGEST_EDGE_TURN_MS)
        else:
            stayed = inside and length_ms <= LONGEST_OPEN_TURN_MS
        if stayed:
            marked[start:end] = State.TURNED
    return marked
