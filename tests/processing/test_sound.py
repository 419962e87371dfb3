import numpy as np
import pytest
from scipy.signal import fftconvolve

from processing.video.reader import Video
from processing.video.sound import line_up
from tests.clips import babble, write_clip


def camera(path, sound, start_s, seconds, *, seed, first_frame_ms=0):
    """What a microphone with an echo and a noise of its own hears."""
    random = np.random.default_rng(seed)
    echo = np.append(1, 0.03 * random.normal(size=4000) * np.exp(-np.arange(4000) / 900))
    heard = fftconvolve(sound, echo)[int(16_000 * start_s) :][: 16_000 * seconds]
    noisy = random.uniform(0.3, 1) * (heard + 0.004 * random.normal(size=len(heard)))
    return Video(write_clip(path, range(first_frame_ms, 1000 * seconds, 500), sound=noisy))


@pytest.mark.parametrize(("first_s", "second_s"), [(0, 3.217), (11.5, 2.04), (4, 4)])
def test_cameras_that_started_at_different_moments_are_lined_up(tmp_path, first_s, second_s):
    room = babble(45, seed=1)
    first = camera(tmp_path / "a.mkv", room, first_s, 30, seed=2)
    second = camera(tmp_path / "b.mkv", room, second_s, 20, seed=3, first_frame_ms=250)

    found = line_up(first, second)

    assert found.offset_ms == pytest.approx(1000 * (second_s - first_s) + 250, abs=8)
    assert found.sure


@pytest.mark.parametrize("sound", ["another visit", "silence", "a metronome"])
def test_sound_that_does_not_settle_it_is_not_trusted(tmp_path, sound):
    ticks = np.tile(np.append(babble(1, seed=5)[:7000], np.zeros(1000)), 80)
    first, second = {
        "another visit": (babble(40, 1), babble(40, 2)),
        "silence": (babble(40, 1), np.zeros(640_000)),
        "a metronome": (ticks, ticks),
    }[sound]

    found = line_up(camera(tmp_path / "a.mkv", first, 0, 30, seed=2), camera(tmp_path / "b.mkv", second, 3, 30, seed=3))

    assert not found.sure


def test_a_video_without_sound_gives_nothing(tmp_path):
    silent = Video(write_clip(tmp_path / "b.mkv", range(0, 9000, 500)))

    assert line_up(camera(tmp_path / "a.mkv", babble(9, 1), 0, 9, seed=2), silent) is None
