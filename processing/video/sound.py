"""A video's sound, and lining two cameras up by it."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from numpy.lib.stride_tricks import sliding_window_view

from processing.arrays import Array
from processing.video.reader import Video, decode, open_container, packets

RATE, WINDOW, HOP, STEP_MS = 8000, 256, 32, 4
BAND_EDGES = np.array([4, 8, 14, 22, 33, 48, 68, 94, 120])  # in bins of 31 Hz: 125 to 3,750 Hz
RISE_STEPS = 4
SHORTEST_OVERLAP_MS, SAME_PEAK_MS = 2000, 150
SURE_FROM = 0.5


class Alignment(NamedTuple):
    offset_ms: int  # the first video's time at the second one's first frame
    confidence: float  # 1 minus the ratio of the best other match to this one

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE_FROM


def audible(source: InputContainer) -> av.AudioStream | None:
    return next((stream for stream in source.streams.audio if stream.codec_context), None)


def sound(
    source: InputContainer, stream: av.AudioStream, start_s: float, rate: int, layout: str
) -> Iterator[av.AudioFrame]:
    """The sound on the frames' clock: cut or padded to start with the first frame, and kept in step over gaps."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(template=stream),
        graph.add("asetpts", f"PTS-({start_s:f})/TB"),
        graph.add("aresample", f"{rate}:async=1:first_pts=0"),
        graph.add("aformat", f"sample_fmts=fltp:channel_layouts={layout}"),
        graph.add("abuffersink"),
    ).configure()
    for piece in decode(stream, packets(source, stream)):
        try:
            graph.push(piece)
            while isinstance(ready := graph.pull(), av.AudioFrame):
                yield ready
        except av.FFmpegError:  # Nothing more is ready, or the piece was damaged.
            continue


def loudness(video: Video) -> Iterator[Array]:
    """(steps, bands), some seconds at a time."""
    with open_container(video.path) as source:
        stream, held = audible(source), [np.empty(0, np.float32)]
        for piece in chain(sound(source, stream, video.start_s, RATE, "mono") if stream else (), [None]):
            held += [piece.to_ndarray()[0]] if piece else []
            if (piece is None or len(held) > 200) and len(samples := np.concatenate(held)) >= WINDOW:
                windows = sliding_window_view(samples, WINDOW)[::HOP]
                power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW).astype(np.float32))) ** 2
                yield np.add.reduceat(power, BAND_EDGES, axis=1)[:, :-1]
                held = [samples[len(windows) * HOP :]]


def onsets(video: Video) -> Array | None:
    """How sharply each band gets louder. Microphones differ in level and colour, but hear sounds begin together."""
    power = np.concatenate([np.empty((0, len(BAND_EDGES) - 1), np.float32), *loudness(video)])
    if len(power) * STEP_MS < SHORTEST_OVERLAP_MS:
        return None
    level = np.log(power + np.median(power, axis=0) + 1e-9)  # The floor keeps a hiss from counting.
    rises = np.maximum(level[RISE_STEPS:] - level[:-RISE_STEPS], 0)
    return (rises - rises.mean(axis=0)) / (rises.std(axis=0) + 1e-9)


def correlation(one: Array, other: Array) -> Array:
    size = len(one) + len(other) - 1
    padded = 1 << size.bit_length()
    return np.fft.irfft(np.fft.rfft(one, padded) * np.fft.rfft(other[::-1], padded))[:size]


def line_up(first: Video, second: Video) -> Alignment | None:
    """None if either has no sound."""
    one, other = onsets(first), onsets(second)
    if one is None or other is None:
        return None
    lags = np.arange(1 - len(other), len(one))
    overlap = np.minimum(len(one), lags + len(other)) - np.maximum(0, lags)
    # Chance agreement grows with the root of the overlap, so this is equally hard to reach by luck at every lag.
    match = sum(correlation(one[:, band], other[:, band]) for band in range(one.shape[1])) / np.sqrt(overlap)
    match[overlap * STEP_MS < SHORTEST_OVERLAP_MS / 2] = 0
    best = int(match.argmax())
    rival = match[np.abs(lags - lags[best]) * STEP_MS > SAME_PEAK_MS].max(initial=0)
    return Alignment(int(lags[best]) * STEP_MS, round(float(1 - rival / match[best]), 2) if match[best] > 0 else 0.0)
