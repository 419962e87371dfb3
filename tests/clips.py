"""Videos in which each frame shows its own number, as a row of black and white bars above a marked corner."""

from fractions import Fraction

import av
import cv2
import numpy as np

BITS = 10
MS = Fraction(1, 1000)


def numbered(number, width, height):
    picture = np.zeros((3, BITS), np.uint8)
    picture[:2] = [255 * (number >> bit & 1) for bit in range(BITS)]
    picture[2, 0], picture[2, 1:] = 255, 100
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def number_in(grey):
    """None if the picture is not upright."""
    height, width = grey.shape
    bars, marks = (grey[row, (2 * np.arange(BITS) + 1) * width // (2 * BITS)] for row in (height // 3, 5 * height // 6))
    upright = marks[0] > 190 and all(60 < mark < 150 for mark in marks[1:])
    return sum(1 << bit for bit in range(BITS) if bars[bit] > 127) if upright else None


def write_clip(
    path,
    stamps,
    tick=MS,
    *,
    codec="libx264",
    size=(160, 96),
    pixels="yuv420p",
    rate=None,
    rotation=0,
    aspect=1,
    interlaced=False,
    sound=None,
    options=None,
    container_options=None,
):
    """`stamps` count in `tick` seconds. `rate` is what the header states, and `sound` is mono at 16 kHz."""
    kind = "mpegts" if path.suffix == ".mts" else None
    with av.open(str(path), "w", kind, container_options=container_options or {}) as container:
        container.metadata["location"] = "+51.5-000.1/"
        stream = container.add_stream(codec, rate, options={"threads": "1"} | (options or {}))
        stream.width, stream.height = size[:: -1 if rotation % 180 else 1]
        stream.pix_fmt, stream.time_base, stream.codec_context.time_base = pixels, tick, tick
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        voice = None if sound is None else container.add_stream("pcm_s16le", 16_000, layout="mono")
        fields = av.filter.Graph()
        source = fields.add_buffer(width=stream.width, height=stream.height, format="gray", time_base=tick)
        fields.link_nodes(
            source, fields.add("setfield", "tff" if interlaced else "prog"), fields.add("buffersink")
        ).configure()
        for number, stamp in enumerate(stamps):
            picture = numbered(number, *size)
            if interlaced:  # The second field is filmed later, and has moved on.
                picture[1::2] = numbered(number + 1, *size)[1::2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(picture, -rotation // 90)), format="gray")
            frame.pts, frame.time_base = stamp, tick
            fields.push(frame)
            container.mux(stream.encode(fields.pull()))
        container.mux(stream.encode())
        if voice:
            piece = av.AudioFrame.from_ndarray((32767 * np.clip(sound, -1, 1)).astype(np.int16)[None], "s16", "mono")
            piece.sample_rate, piece.pts = 16_000, 0
            container.mux(voice.encode(piece))
    return path


def babble(seconds, seed):
    """Bursts of voiced sound at irregular times, at 16 kHz."""
    random, sound = np.random.default_rng(seed), np.zeros(16_000 * seconds)
    for start in random.integers(0, len(sound) - 8000, 2 * seconds):
        time = np.arange(random.integers(1500, 8000)) / 16_000
        pitch = random.uniform(120, 450)
        voice = sum(random.random() * np.sin(2 * np.pi * pitch * harmonic * time) for harmonic in range(1, 8))
        sound[start : start + len(time)] += 0.05 * voice * np.minimum(1, 60 * time) * np.exp(-6 * time)
    return sound
