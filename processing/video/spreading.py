"""Choose frames that are spread over a video and cheap to reach.

A group is a key frame and the frames up to the next. Each of those can be decoded only after the ones before it.
"""

from collections.abc import Iterable, Iterator

import av
import numpy as np

from processing.arrays import Array

SPARE_PACKETS = 4  # Packets are not quite in the order of their frames.


def early_in_groups(due_ms: Array, keys_ms: Array, frames_a_ms: float) -> tuple[Array, Array]:
    """The times, moved back so that the first in each group is its key frame, and how many packets each group needs."""
    groups = np.maximum(np.searchsorted(keys_ms, due_ms, side="right") - 1, 0)
    into_ms = due_ms - due_ms[np.searchsorted(groups, groups)]
    needed = np.zeros(len(keys_ms))
    np.maximum.at(needed, groups, 1 + into_ms * frames_a_ms + SPARE_PACKETS * (into_ms > 0))
    return np.floor(keys_ms[groups] + into_ms), needed


def starts_of_groups(packets: Iterable[av.Packet], needed: Iterable[float]) -> Iterator[av.Packet]:
    counts, left = iter(needed), 0.0
    for packet in packets:
        left = next(counts, 0) if packet.is_keyframe else left - 1
        if left > 0:
            yield packet
