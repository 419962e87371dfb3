import os
import shutil
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import pytest
from filelock import FileLock
from hypothesis import settings

from processing.codings.formats.plain import write_plain
from processing.demo.film import pictures, place, room, script, true_coding, write_film
from processing.demo.portrait import Portrait, Pose
from processing.tables import write_table
from processing.tracking.tracker import track_video
from processing.video.reader import Video
from tests.clips import write_clip
from tests.servers import Installation

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("quick")

FILM_SECONDS = 14


@dataclass
class Film:
    video: Path
    coding: Path
    track: Path
    moments: list


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """Four drawn infants, each with the true coding and a real track."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "films"  # All processes share them.
    folder.mkdir(exist_ok=True)
    made = []
    for seed in range(4):
        film = Film(*(folder / f"d{seed}.{end}" for end in ("mp4", "csv", "npz")), script(seed, FILM_SECONDS))
        with FileLock(folder.with_name(f"film-{seed}.lock")):
            if not film.coding.exists():
                write_film(film.video, pictures(seed, film.moments))
                track_video(Video(film.video), film.track)
                film.coding.write_bytes(write_plain(true_coding(film.moments)))
        made.append(film)
    return made


@pytest.fixture(scope="session")
def calibration_folder(tmp_path_factory):
    """Three drawn people, each in 35 photographs, of which every third is for testing. The table is `labels.csv`."""
    folder = tmp_path_factory.mktemp("calibration")
    rows = []
    for seed in range(3):
        portrait, scene = Portrait(seed), room(seed)
        for number, (head, gaze) in enumerate(product((-20, -10, 0, 10, 20), (-15, -10, -5, 0, 5, 10, 15))):
            pitch = (-8, 0, 8, 4)[number % 4]
            picture = place(
                scene, portrait.draw(Pose(head, gaze - head, pitch)), 230 + number, 180, 1.0, number % 5 - 2
            )
            cv2.imwrite(str(folder / f"s{seed}-{number}.jpg"), picture[..., ::-1])
            rows.append(
                (f"s{seed}", f"s{seed}-{number}.jpg", head, gaze, pitch, "test" if number % 3 == 1 else "train")
            )
    header = ["subject", "image", "head_yaw", "gaze_yaw", "gaze_pitch", "split"]
    (folder / "labels.csv").write_bytes(write_table(header, rows))
    return folder


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """The bytes of a video of 2 seconds, at 25 frames a second."""
    return write_clip(tmp_path_factory.mktemp("clip") / "v.mp4", range(0, 2000, 40)).read_bytes()


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """Migrated once, which saves each test that starts gazeweb some seconds."""
    with Installation(tmp_path_factory.mktemp("empty") / "home", {"DATABASE_URL": ""}) as made:
        assert made.run("migrate").returncode == 0
    return made.home


@pytest.fixture
def installation(tmp_path, empty_home):
    with Installation(shutil.copytree(empty_home, tmp_path / "home")) as made:
        yield made
