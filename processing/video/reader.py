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
from numpy.typing import ArrayLike, NDArray

from processing.arrays import Image
from processing.errors import InputError
from processing.video.fields import deinterlaced
from processing.video.spreading import early_in_groups, starts_of_groups
from processing.wording import clock

# Real containers only: a playlist or a concatenation script can name other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,dv,flv,ogg,mxf"
MAX_PIXELS = 8192 * 4320
MAX_HOURS = 6
LUMA_FIRST = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "yuv411p", "nv12", "gray"}
ENOUGH_KEY_FRAMES = 120
EXACT_GROUPS = ("mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm")  # In these, every packet has its frame's time.
SEEK_AHEAD_MS = 5000
RESTART_MS = 2000  # Timestamps that fall back by more than this belong to another clip, joined to the first.
MISSING_MS = 1000
BLOCK_BYTES = {"mpegts": [188, 192, 204], "dv": [120_000, 144_000]}  # These state no length, but come in whole blocks.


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


def stated_length_ms(container: InputContainer, stream: av.VideoStream) -> int:
    """0 if the header does not say. For an AVI, FFmpeg scales the duration to the bytes that are there."""
    if container.format.name == "avi":
        return round(1000 * stream.frames * (stream.time_base or 0))
    return (container.duration or 0) // 1000


def packets(container: InputContainer, *streams: av.stream.Stream) -> Iterator[av.Packet]:
    """These streams' packets, or everyone's, as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except (av.FFmpegError, IndexError):  # PyAV raises the second for a stream that appears halfway.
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

    def __init__(self, path: Path, *, header_only: bool = False) -> None:
        """With `header_only`, it checks what it can without reading the whole file, and is of no further use."""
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
            stated_ms = stated_length_ms(container, stream)
        self._interlaced = first if first.interlaced_frame and min(first.width, first.height) > 4 else None
        self._first_pts = first.pts or 0
        self._first_stamp = self._stamp(first) or 0
        self.colorspace = first.colorspace
        self._stored_size = (max(1, round(first.width * stretch)), first.height)
        self.quarter_turns = round(first.rotation / 90) % 4
        self.width, self.height = self._stored_size[:: -1 if self.quarter_turns % 2 else 1]
        if self.width * self.height > MAX_PIXELS:
            raise VideoError(f"its pictures are {self.width}×{self.height}, and the limit is 8K. Export it smaller")
        self.duration_ms = stated_ms
        if not header_only or stated_ms > MAX_HOURS * 3_600_000:
            self._measure(stated_ms)
        if self.duration_ms > MAX_HOURS * 3_600_000:
            raise VideoError(f"it is longer than the limit of {MAX_HOURS} hours. Cut it into parts")

    def _measure(self, stated_ms: int) -> None:
        """Headers may be missing or wrong, so the length comes from the packets."""
        stamps, keys, read_s, damaged = [], [], 0.0, False
        with self._open() as (container, stream):
            for packet in packets(container):
                stamp, damaged = packet.pts or packet.dts or 0, packet.is_corrupt
                read_s = max(read_s, float((stamp + (packet.duration or 0)) * (packet.time_base or 0)))
                if packet.stream_index == stream.index:
                    stamps.append(stamp)
                    keys.append(packet.is_keyframe)
            read_ms = 1000 * read_s - min(0, container.start_time or 0) / 1000
            # FFmpeg drops the duration of a WMV whose size is not as stated.
            damaged |= container.format.name == "asf" and not container.duration
            damaged |= all(self.path.stat().st_size % block for block in BLOCK_BYTES.get(container.format.name, [1]))
        times_ms = (np.array(stamps or [self._first_pts]) - self._first_pts) * float(self._tick_ms)
        self._keys_ms = times_ms[np.flatnonzero(keys)]
        parts = np.split(times_ms, np.flatnonzero(np.diff(times_ms) < -RESTART_MS) + 1)
        self.packet_count, self._restarts = len(stamps), len(parts) > 1
        self.duration_ms = round(max(0, parts[0].max()) + sum(map(np.ptp, parts[1:]))) + len(parts) * self._nominal_ms
        missing = stated_ms > read_ms + MISSING_MS
        self.cut_short = f"the file is cut short, and ends at {clock(self.duration_ms)}" * (missing or damaged)
        self.cut_short += f" instead of {clock(stated_ms)}" * missing

    def edges_ms(self) -> NDArray[np.int64]:
        """Frame n lasts from `edges[n]` to `edges[n + 1]`. Only decoding shows which packets give a frame."""
        return self.edges_of([frame.time_ms for frame in self.frames()])

    def edges_of(self, times_ms: ArrayLike) -> NDArray[np.int64]:
        """The last frame lasts as long as the ones before it did."""
        times_ms = np.asarray(times_ms, np.int64)
        last_ms = round(np.diff(times_ms[-7:]).mean()) if len(times_ms) > 1 else self._nominal_ms
        return np.append(times_ms, times_ms[-1] + last_ms)

    @property
    def start_s(self) -> float:
        """The first frame's timestamp on the file's clock, which its sound shares."""
        return float(self._first_pts * self._tick_ms / 1000)

    def frames(self) -> Iterator[Frame]:
        """Every frame, in order, with strictly rising times that start at 0."""
        with self._open() as (container, stream):
            yield from self._pictures(decode(stream, packets(container, stream)))

    def spread(self, count: int) -> Iterator[Frame]:
        """Up to `count` frames, spread about evenly, with as little decoding as that allows."""
        due_ms, keys = np.arange(count) * self.duration_ms / count, len(self._keys_ms)
        with self._open() as (container, stream):
            wanted = packets(container, stream)
            if keys >= ENOUGH_KEY_FRAMES and not self._restarts:
                stream.codec_context.skip_frame = "NONKEY"
                wanted = starts_of_groups(wanted, np.arange(keys) % max(1, keys // count) == 0)
            elif self.packet_count > 6 * count and not self._restarts:
                stream.codec_context.skip_frame = "NONREF"
                if keys > 1 and container.format.name in EXACT_GROUPS and (np.diff(self._keys_ms) > 0).all():
                    due_ms, needed = early_in_groups(due_ms, self._keys_ms, self.packet_count / self.duration_ms)
                    wanted = starts_of_groups(wanted, needed)
            passed = 0
            for frame in self._pictures(decode(stream, wanted)):
                if passed < count and frame.time_ms >= due_ms[passed]:
                    passed = int(np.searchsorted(due_ms, frame.time_ms, side="right"))
                    yield frame

    def frame_at(self, time_ms: int) -> Frame:
        """The frame that is on screen at `time_ms`."""
        # Some containers seek only roughly. Where a seek lands too late, the video is read from its start.
        for start_ms in (0 if self._restarts else max(0, time_ms - SEEK_AHEAD_MS), 0):
            with self._open() as (container, stream):
                if start_ms:
                    with suppress(av.FFmpegError):
                        container.seek(self._first_pts + round(start_ms / self._tick_ms), stream=stream)
                frames = self._pictures(decode(stream, packets(container, stream)))
                shown = deque(takewhile(lambda frame: frame.time_ms <= time_ms, frames), maxlen=1)
            if shown:
                return shown[0]
        raise VideoError("its first picture cannot be decoded. Export it again as MP4")

    def upright(self, picture: Image) -> Image:
        if picture.shape[1::-1] != self._stored_size:
            picture = np.asarray(cv2.resize(picture, self._stored_size, interpolation=cv2.INTER_LINEAR), np.uint8)
        return np.ascontiguousarray(np.rot90(picture, self.quarter_turns)) if self.quarter_turns else picture

    def _pictures(self, decoded: Iterable[av.VideoFrame]) -> Iterator[Frame]:
        timed = deinterlaced(self._timed(decoded), self._interlaced) if self._interlaced else self._timed(decoded)
        return (Frame(time_ms, picture, self) for time_ms, picture in timed)

    def _timed(self, pictures: Iterable[av.VideoFrame]) -> Iterator[tuple[int, av.VideoFrame]]:
        last_ms, earlier_ms = -1, 0
        for picture in pictures:
            if (stamp := self._stamp(picture)) is None:
                last_ms = last_ms + self._nominal_ms if last_ms >= 0 else 0
            else:
                time_ms = round((stamp - self._first_stamp) * self._tick_ms) + earlier_ms
                if time_ms < last_ms - RESTART_MS:
                    earlier_ms, time_ms = earlier_ms + last_ms + self._nominal_ms - time_ms, last_ms + self._nominal_ms
                last_ms = max(last_ms + 1, time_ms)
            yield last_ms, picture

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with open_container(self.path) as container:
            films = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
            if not films or films[0].codec_context is None:
                raise VideoError(
                    "it holds no moving picture that can be decoded. If it was copied, check that it is whole"
                )
            stream = films[0]
            stream.codec_context.thread_count = 1  # Each core has a worker of its own.
            stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}
            yield container, stream
