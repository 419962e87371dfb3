"""A clip is one tracked recording as the classifier sees it, with or without a person's coding."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array, Image
from processing.gaze.features import FEATURES
from processing.runs import runs_of
from processing.tracking.states import State
from processing.tracking.track import Track

NEUTRAL_WITHIN_MS = 500
MOST_KEPT = 30_000  # frames
CLOSED, LONGEST_BLINK_MS = 0.45, 500  # Lids count as closed below this share of their usual gap.

Describe = Callable[[Image, Array], Array]


@dataclass(frozen=True)
class Clip:
    track: Track
    neutral_ms: int | None = None  # on the video's clock
    _kept: dict[str, Array] = field(default_factory=dict, compare=False)

    @cached_property
    def blinks(self) -> NDArray[np.bool_]:
        """Frames in which the lids are shut, and open again soon."""
        track = self.track
        blinks = np.zeros(len(track), bool)
        if track.usable.any():
            # Shut eyes that no key frame showed are taken for hidden ones by the tracker.
            facing = track.usable | (track.states == State.COVERED)
            closed = facing & (track.openness < CLOSED * np.median(track.openness[track.usable]))
            for start, end in zip(*runs_of(closed, True), strict=True):
                blinks[start:end] = track.edges_ms[end] - track.edges_ms[start] <= LONGEST_BLINK_MS
        return blinks

    @cached_property
    def neutral_frame(self) -> int | None:
        """The frame that the user chose, or the nearest usable one. None if there is no choice, or none is near."""
        track = self.track
        if self.neutral_ms is None or not track.usable.any():
            return None
        frames = np.flatnonzero(track.usable)
        gaps = np.maximum(track.edges_ms[frames] - self.neutral_ms, self.neutral_ms + 1 - track.edges_ms[frames + 1])
        return int(frames[gaps.argmin()]) if gaps.min() <= NEUTRAL_WITHIN_MS else None

    def project(self, kind: str, projection: Array) -> Array:
        """The usable frames' features, times `projection`. A short clip keeps them for the next model."""
        usable, describe = self.track.usable, FEATURES[kind]
        if usable.sum() > MOST_KEPT:
            return self.describe(usable, lambda patches, shapes: describe(patches, shapes) @ projection)[0]
        if kind not in self._kept:
            [self._kept[kind]] = self.describe(usable, describe)
        return self._kept[kind] @ projection

    def describe(self, wanted: NDArray[np.bool_], *describers: Describe) -> list[Array]:
        """Each describer's rows for the `wanted` frames, of which there is at least one. Reads a chunk at a time."""
        parts = []
        for chunk, frames in self.track.chunks():
            if wanted[frames].any():
                patches, shapes = self.track.patches(chunk)[wanted[frames]], self.track.shapes(chunk)[wanted[frames]]
                parts.append([describe(patches, shapes) for describe in describers])
        return [np.concatenate(column) for column in zip(*parts, strict=True)]
