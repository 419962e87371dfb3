"""Decode a video into upright, square-pixel frames, each with its own time."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, takewhile
from operator import attrgetter
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from processing.arrays import Image
from processing.errors import InputError

# Real containers only: a playlist or a concatenation script can name other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,dv,flv,ogg,mxf"
MAX_PIXELS = 8192 * 4320
MAX_HOURS = 6
LUMA_FIRST = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "yuv411p", "nv12", "gray"}
ENOUGH_KEY_FRAMES = 120
SEEK_AHEAD_MS = 5000


class VideoError(InputError):
    """The file cannot be read as a video. The message leaves it to the caller to name the file."""


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
    try:
        container = av.open(str(path.absolute()), container_options=options, metadata_errors="ignore")
    except OSError as error:
        raise VideoError(f"the file cannot be opened ({error.strerror})") from error
    except av.FFmpegError as error:
        raise VideoError(
            "this is not a video, or it is damaged. Check that it plays on your computer, or export it again as MP4"
        ) from error
    with container:
        yield container


def packets(container: InputContainer, stream: av.stream.Stream) -> Iterator[av.Packet]:
    """The stream's packets, as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        return


def decode(stream: av.VideoStream | av.AudioStream, source: Iterable[av.Packet]) -> Iterator[Any]:
    """The frames in these packets. A damaged packet costs its own frame and no more."""
    for packet in chain(source, [None]):
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)


@dataclass
class Frame:
    """One picture. Pixels are converted only when they are asked for."""

    time_ms: int
    source: av.VideoFrame
    video: "Video"

    @cached_property
    def grey(self) -> Image:
        frame = self.source
        if frame.format.name not in LUMA_FIRST:
            frame = self.video.reformatter.reformat(frame, format="gray")
        return self.video.upright(pixels(frame.planes[0]))

    @cached_property
    def rgb(self) -> Image:
        frame = self.video.reformatter.reformat(self.source, format="rgb24", threads=1)
        return self.video.upright(np.asarray(frame.to_ndarray(), np.uint8))

    def yuv(self, width: int, height: int) -> Image:
        """Upright at this even size, as the three planes of `yuv420p` in one array. Only pixels are carried over."""
        turns = self.video.quarter_turns
        across, down = (height, width) if turns % 2 else (width, height)
        frame = self.video.reformatter.reformat(self.source, across, down, "yuv420p", dst_color_range="MPEG", threads=1)
        planes = [np.rot90(pixels(plane), turns).ravel() for plane in frame.planes]
        return np.concatenate(planes).reshape(-1, width)


def pixels(plane: av.video.plane.VideoPlane) -> Image:
    levels = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
    return levels.reshape(-1, plane.line_size)[: plane.height, : plane.width]


class Video:
    """A video file. `width` and `height` are those of the upright picture in square pixels."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.reformatter = VideoReformatter()
        with self._open() as (container, stream):
            first = next(decode(stream, packets(container, stream)), None)
            if first is None:
                raise VideoError("no picture in it can be decoded. Export it again as MP4")
            self._tick_ms = 1000 * (stream.time_base or Fraction(1, 1000))
            self._nominal_ms = max(1, round(1000 / (stream.guessed_rate or 30)))
            # AVI stores only decoding times. The presentation times that FFmpeg makes up for it are out of order.
            self._stamp = attrgetter("dts" if container.format.name == "avi" else "pts")
            stretch = stream.sample_aspect_ratio or 1
        self._first_pts = first.pts or 0
        self._first_stamp = self._stamp(first) or 0
        self.colorspace = first.colorspace
        self._stored_size = (max(1, round(first.width * stretch)), first.height)
        self.quarter_turns = round(first.rotation / 90) % 4
        self.width, self.height = self._stored_size[:: -1 if self.quarter_turns % 2 else 1]
        if self.width * self.height > MAX_PIXELS:
            raise VideoError(f"its pictures are {self.width}×{self.height}, and the limit is 8K. Export it smaller")

        # Headers may be missing or wrong, so the length comes from the packets.
        with self._open() as (container, stream):
            index = np.array([(p.pts or p.dts or 0, p.is_keyframe) for p in packets(container, stream)])
        self.packet_count, self._key_count = len(index), int(index[:, 1].sum())
        self.duration_ms = max(0, round((int(index[:, 0].max()) - self._first_pts) * self._tick_ms)) + self._nominal_ms
        if self.duration_ms > MAX_HOURS * 3_600_000:
            raise VideoError(f"it is longer than the limit of {MAX_HOURS} hours. Cut it into parts")

    @property
    def start_s(self) -> float:
        """The first frame's timestamp on the file's clock, which its sound shares."""
        return float(self._first_pts * self._tick_ms / 1000)

    def frames(self) -> Iterator[Frame]:
        """Every frame, in order, with strictly rising times that start at 0."""
        with self._open() as (container, stream):
            yield from self._timed(decode(stream, packets(container, stream)))

    def spread(self, count: int) -> Iterator[Frame]:
        """Up to about `count` frames, evenly spread, with as little decoding as that allows."""
        step_ms = self.duration_ms / count
        with self._open() as (container, stream):
            wanted = packets(container, stream)
            if self._key_count >= ENOUGH_KEY_FRAMES:
                stream.codec_context.skip_frame = "NONKEY"
                keys = (packet for packet in wanted if packet.is_keyframe)
                wanted = (key for n, key in enumerate(keys) if n % max(1, self._key_count // count) == 0)
            elif self.packet_count > 6 * count:
                stream.codec_context.skip_frame = "NONREF"
            due_ms = 0.0
            for frame in self._timed(decode(stream, wanted)):
                if frame.time_ms >= due_ms:
                    due_ms = (frame.time_ms // step_ms + 1) * step_ms
                    yield frame

    def frame_at(self, time_ms: int) -> Frame:
        """The frame that is on screen at `time_ms`."""
        # Some containers seek only roughly. Where a seek lands too late, the video is read from its start.
        for start_ms in (max(0, time_ms - SEEK_AHEAD_MS), 0):
            with self._open() as (container, stream):
                if start_ms:
                    with suppress(av.FFmpegError):
                        container.seek(self._first_pts + round(start_ms / self._tick_ms), stream=stream)
                frames = self._timed(decode(stream, packets(container, stream)))
                shown = deque(takewhile(lambda frame: frame.time_ms <= time_ms, frames), maxlen=1)
            if shown:
                return shown[0]
        raise VideoError("its first picture cannot be decoded. Export it again as MP4")

    def upright(self, picture: Image) -> Image:
        if picture.shape[1::-1] != self._stored_size:
            picture = np.asarray(cv2.resize(picture, self._stored_size, interpolation=cv2.INTER_LINEAR), np.uint8)
        return np.ascontiguousarray(np.rot90(picture, self.quarter_turns)) if self.quarter_turns else picture

    def _timed(self, pictures: Iterable[av.VideoFrame]) -> Iterator[Frame]:
        last_ms = -1
        for picture in pictures:
            if (stamp := self._stamp(picture)) is None:
                last_ms = last_ms + self._nominal_ms if last_ms >= 0 else 0
            else:
                last_ms = max(last_ms + 1, round((stamp - self._first_stamp) * self._tick_ms))
            yield Frame(last_ms, picture, self)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with open_container(self.path) as container:
            films = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
            if not films or films[0].codec_context is None:
                raise VideoError("it holds no moving picture that can be decoded")
            stream = films[0]
            stream.codec_context.thread_count = 1  # Each core has a worker of its own.
            stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}
            yield container, stream
