from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from processing.codings.plain import write_plain
from processing.demo.film import pictures, script, true_coding, write_film
from processing.tracking.tracker import track_video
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
    folder = tmp_path_factory.mktemp("films")
    made = []
    for seed in range(4):
        film = Film(*(folder / f"d{seed}.{end}" for end in ("mp4", "csv", "npz")), script(seed, FILM_SECONDS))
        write_film(film.video, pictures(seed, film.moments))
        film.coding.write_bytes(write_plain(true_coding(film.moments)))
        track_video(film.video, film.track)
        made.append(film)
    return made


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path / "home") as made:
        yield made
