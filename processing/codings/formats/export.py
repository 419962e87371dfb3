"""What a writer is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from processing.codings.intervals import Interval


@dataclass(frozen=True)
class Export:
    intervals: list[Interval]  # on the visit's clock
    person: str = "infant"
    video: str = "video.mp4"  # the name under which the other program will look for it
    offset_ms: int = 0  # the visit's time at the video's first frame
    edges_ms: NDArray[np.int64] | None = None  # of its frames, on its own clock

    @property
    def video_s(self) -> float:
        return (int(self.edges_ms[-1]) if self.edges_ms is not None else self.intervals[-1].offset_ms) / 1000

    def with_inclusive_ends(self) -> Iterator[Interval]:
        """An interval that touches the next ends 1 ms sooner.

        A real gap of 1 ms would then look the same, so it is marked by an empty code that lasts no time.
        """
        for this, following in pairwise(self.intervals):
            yield this._replace(offset_ms=this.offset_ms - (this.offset_ms == following.onset_ms))
            if this.offset_ms + 1 == following.onset_ms:
                yield Interval(this.offset_ms, this.offset_ms, "")
        yield from self.intervals[-1:]
