"""Script where a drawn infant looks, and film it. The script is the film's true coding."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import av
import cv2
import numpy as np

from processing.arrays import Array, Image
from processing.codings.intervals import Interval
from processing.demo import portrait
from processing.demo.portrait import Portrait, Pose

FPS, WIDTH, HEIGHT = 25, 480, 360
BLINK = (0.5, 0.1, 0.05, 0.5)  # the lids' openness, frame by frame


@dataclass(frozen=True)
class Moment:
    """One frame of the script."""

    code: str
    pose: Pose


def script(seed: int, seconds: int) -> list[Moment]:
    """Looks at and away in turn, with blinks, one turn of the head and one hand over the eyes."""
    rng = np.random.default_rng(seed)
    moments: list[Moment] = []
    head = 0.0
    for look in range(10 * seconds):
        code = "away" if look % 2 else "at"
        bearing = rng.uniform(0, 2 * np.pi)
        distance = rng.uniform(17, 30) if code == "away" else rng.uniform(0, 4)
        gaze_yaw, gaze_pitch = distance * np.cos(bearing), distance * np.sin(bearing)
        aim = 0.4 * gaze_yaw + rng.normal(0, 5)
        if look == 5:
            gaze_yaw = aim = 95 * np.sign(gaze_yaw)
        frames = int(FPS * rng.uniform(0.9, 2.0))
        for frame in range(frames):
            head += np.clip(0.3 * (aim - head), -14, 14)
            blink = frame - frames // 2
            openness = BLINK[blink] if look % 4 == 0 and 0 <= blink < len(BLINK) else 1
            pose = Pose(head, float(np.clip(gaze_yaw - head, -35, 35)), gaze_pitch, openness)
            moments.append(Moment("away" if abs(head) > 35 else code, pose))
        if look == 2:
            moments += [Moment("uncodable", replace(moments[-1].pose, covered=True))] * FPS
        if len(moments) >= FPS * seconds:
            break
    return moments[: FPS * seconds]


def true_coding(moments: list[Moment]) -> list[Interval]:
    intervals, start = [], 0
    for code, run in groupby(moments, key=lambda moment: moment.code):
        end = start + len(list(run))
        intervals.append(Interval(start * 1000 // FPS, end * 1000 // FPS, code))
        start = end
    return intervals


def room(seed: int) -> Image:
    colours = np.random.default_rng(seed).integers((150, 170, 175), (190, 205, 215), (3, 4, 3)).astype(np.uint8)
    return np.asarray(cv2.resize(colours, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), np.uint8)


def place(scene: Image, drawing: tuple[Array, Array], x: float, y: float, scale: float, roll_deg: float = 0) -> Image:
    """The scene with a drawn head centred at x and y."""
    middle = (portrait.WIDTH / 2, portrait.HEIGHT / 2)
    move = cv2.getRotationMatrix2D(middle, roll_deg, scale)
    move[:, 2] += np.array([x, y]) - middle
    head, mask = drawing
    colours, weight = (
        cv2.warpAffine(part, move, scene.shape[1::-1]) for part in (head.clip(0, 255).astype("u1"), mask)
    )
    return np.asarray(cv2.blendLinear(colours, scene, weight, 1 - weight), np.uint8)


def pictures(seed: int, moments: list[Moment]) -> Iterator[Image]:
    rng = np.random.default_rng(seed)
    infant, scene = Portrait(seed), room(seed)
    cv2.ellipse(scene, (WIDTH // 2, HEIGHT + 40), (150, 135), 0, 0, 360, rng.integers(60, 200, 3).tolist(), -1, 16)
    cv2.putText(scene, "SYNTHETIC", (12, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (70, 80, 95), 1, cv2.LINE_AA)
    rates, phases = rng.uniform(0.02, 0.07, 3), rng.uniform(0, 2 * np.pi, 3)
    for number, moment in enumerate(moments):
        x, y, roll = np.sin(rates * number + phases) * (16, 7, 6)
        yield place(scene, infant.draw(moment.pose), WIDTH / 2 + x, HEIGHT / 2 + y, 1.0, roll)


def write_film(path: Path, frames: Iterable[Image]) -> None:
    with av.open(str(path), "w", "mp4") as container:
        stream = container.add_stream("libx264", FPS, options={"crf": "21", "preset": "veryfast", "threads": "1"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        for picture in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
