"""The copy that browsers play: upright H.264 whose frames have the tracker's times, with none of the source's tags."""

import heapq
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from processing.progress import Progress, ignore
from processing.video.fields import MILLISECOND
from processing.video.reader import Video, open_container
from processing.video.sound import audible, sound

LONGEST_SIDE = 1280
SAMPLE_RATE = 48_000
# A key frame every 15 keeps seeking quick. Without B-frames, the file's first timestamp is exactly 0.
X264 = {"crf": "23", "preset": "veryfast", "g": "15", "bf": "0", "threads": "1"}


def write_playback_copy(video: Video, out: Path, on_progress: Progress = ignore) -> NDArray[np.int64]:
    """Returns the edges of the frames, as `Video.edges_ms` does."""
    times_ms = []
    scale = min(1, LONGEST_SIDE / max(video.width, video.height))
    with open_container(video.path) as source, av.open(str(out), "w", "mp4", {"movflags": "+faststart"}) as copy:
        film = copy.add_stream("libx264", options=X264)
        film.width, film.height = (max(2, 2 * round(side * scale / 2)) for side in (video.width, video.height))
        film.pix_fmt, film.time_base, film.codec_context.time_base = "yuv420p", MILLISECOND, MILLISECOND
        if video.colorspace:  # 0 stands for RGB, which the copy is not.
            film.codec_context.colorspace = video.colorspace
        heard = audible(source)
        voice = copy.add_stream("aac", SAMPLE_RATE, layout="stereo") if heard else None
        sounds = sound(source, heard, video.start_s, SAMPLE_RATE, "stereo") if heard else iter(())

        for frame in heapq.merge(pictures(video, film.width, film.height), sounds, key=lambda frame: frame.time or 0):
            if isinstance(frame, av.VideoFrame):
                times_ms.append(frame.pts or 0)
                copy.mux(film.encode(frame))
                on_progress(min(1, 1000 * frame.time / video.duration_ms))
            elif voice and isinstance(frame, av.AudioFrame):
                copy.mux(voice.encode(frame))
        copy.mux(film.encode())
        if voice:
            copy.mux(voice.encode())
    return video.edges_of(times_ms)


def pictures(video: Video, width: int, height: int) -> Iterator[av.VideoFrame]:
    for frame in video.frames():
        picture = av.VideoFrame.from_ndarray(frame.yuv(width, height), format="yuv420p")
        picture.pts, picture.time_base = frame.time_ms, MILLISECOND
        yield picture
