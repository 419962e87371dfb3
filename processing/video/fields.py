"""An interlaced frame holds two moments. It becomes a whole picture of the first, which its timestamp names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import av

MILLISECOND = Fraction(1, 1000)


def deinterlaced(
    frames: Iterable[tuple[int, av.VideoFrame]], like: av.VideoFrame
) -> Iterator[tuple[int, av.VideoFrame]]:
    """Each frame with its time. The filter lags by a frame, so the time goes through it as the timestamp."""
    graph = av.filter.Graph()
    source = graph.add_buffer(width=like.width, height=like.height, format=like.format, time_base=MILLISECOND)
    graph.link_nodes(source, graph.add("bwdif", "send_frame:auto:interlaced"), graph.add("buffersink")).configure()
    for timed in chain(frames, [None]):
        frame = None
        if timed:
            frame = timed[1].reformat(like.width, like.height, like.format.name)
            frame.pts, frame.time_base = timed[0], MILLISECOND
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while isinstance(ready := graph.pull(), av.VideoFrame):
                yield round(1000 * ready.time), ready
