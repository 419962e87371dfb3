"""The copy that browsers play: upright H.264 whose frames have the tracker's times, with none of the source's tags."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from processing.progress import Progress, ignore
from processing.video.reader import Video, decode, open_container, packets

LONGEST_SIDE = 1280
MILLISECOND = Fraction(1, 1000)
SAMPLE_RATE = 48_000
# A key frame every 15 keeps seeking quick. Without B-frames, the file's first timestamp is exactly 0.
X264 = {"crf": "23", "preset": "veryfast", "g": "15", "bf": "0", "threads": "1"}


def write_playback_copy(video: Video, out: Path, on_progress: Progress = ignore) -> None:
    scale = min(1, LONGEST_SIDE / max(video.width, video.height))
    with open_container(video.path) as source, av.open(str(out), "w", "mp4", {"movflags": "+faststart"}) as copy:
        film = copy.add_stream("libx264", options=X264)
        film.width, film.height = (max(2, 2 * round(side * scale / 2)) for side in (video.width, video.height))
        film.pix_fmt, film.time_base, film.codec_context.time_base = "yuv420p", MILLISECOND, MILLISECOND
        if video.colorspace:  # 0 stands for RGB, which the copy is not.
            film.codec_context.colorspace = video.colorspace
        audible = next((stream for stream in source.streams.audio if stream.codec_context), None)
        voice = copy.add_stream("aac", SAMPLE_RATE, layout="stereo") if audible else None
        sounds = sound(source, audible, video.start_s) if audible else iter(())

        for frame in heapq.merge(pictures(video, film.width, film.height), sounds, key=lambda frame: frame.time or 0):
            if isinstance(frame, av.VideoFrame):
                copy.mux(film.encode(frame))
                on_progress(min(1, 1000 * frame.time / video.duration_ms))
            elif voice and isinstance(frame, av.AudioFrame):
                copy.mux(voice.encode(frame))
        copy.mux(film.encode())
        if voice:
            copy.mux(voice.encode())


def pictures(video: Video, width: int, height: int) -> Iterator[av.VideoFrame]:
    for frame in video.frames():
        picture = av.VideoFrame.from_ndarray(frame.yuv(width, height), format="yuv420p")
        picture.pts, picture.time_base = frame.time_ms, MILLISECOND
        yield picture


def sound(source: InputContainer, stream: av.AudioStream, start_s: float) -> Iterator[av.AudioFrame]:
    """The sound on the frames' clock: cut or padded to start with the first frame, and kept in step over gaps."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(template=stream),
        graph.add("asetpts", f"PTS-({start_s:f})/TB"),
        graph.add("aresample", f"{SAMPLE_RATE}:async=1:first_pts=0"),
        graph.add("aformat", "sample_fmts=fltp:channel_layouts=stereo"),
        graph.add("abuffersink"),
    ).configure()
    for piece in decode(stream, packets(source, stream)):
        try:
            graph.push(piece)
            while isinstance(ready := graph.pull(), av.AudioFrame):
                yield ready
        except av.FFmpegError:  # Nothing more is ready, or the piece was damaged.
            continue
