from types import SimpleNamespace

import numpy as np
import pytest

from processing.gaze.clips import Clip
from processing.gaze.looks import as_coders_do, frame_by_frame
from processing.gaze.smoothing import smoothed
from processing.tracking.states import State

STATES = {"t": State.TURNED, "c": State.COVERED, "-": State.ABSENT}


def code(frames, coder, neutral_ms=None):
    """One letter for each 50 ms: the SVM says `A`t or a`w`ay, or it is a `b`link, `t`urned, `c`overed or gone."""
    states = np.array([STATES.get(letter, State.USABLE) for letter in frames])
    openness = np.array([0.01 if letter == "b" else 0.1 for letter in frames])
    track = type("Track", (SimpleNamespace,), {"__len__": lambda self: len(frames)})(
        states=states, usable=states == State.USABLE, openness=openness, edges_ms=50 * np.arange(len(frames) + 1)
    )
    margins = np.array([1 if letter == "A" else -1 for letter in frames])[track.usable]
    clip = Clip(track, neutral_ms)
    return "".join("Aw?"[value] for value in coder(clip, margins)[0]) if coder else clip


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("AAAAAAAAbbbbbbbbAAAAAAAA", "AAAAAAAAAAAAAAAAAAAAAAAA"),  # a blink of 400 ms
        ("AAAAAAAAAAbbbbbbbbbbbbAAAAAA", "AAAAAAAAAAwwwwwwwwwwwwAAAAAA"),  # Eyes that stay shut are not blinking.
        ("AAAAAAAA--cccAAAAAAAA", "AAAAAAAAAAAAAAAAAAAAA"),
        ("AAAAAAAAccccccAAAAAAAA", "AAAAAAAA??????AAAAAAAA"),
        ("AAAAAAAAttttttttAAAAAAAA", "AAAAAAAAwwwwwwwwAAAAAAAA"),
        ("AAAAAAwAAAAAwwwwwwwAwwwwww", "AAAAAAAAAAAAwwwwwwwwwwwwww"),
        ("--AAAAAAAA--", "??AAAAAAAA??"),
    ],
)
def test_the_default_codes_as_coders_do(frames, expected):
    assert code(frames, as_coders_do) == expected


@pytest.mark.parametrize("frame_ms", [17, 33, 100])
def test_a_flicker_goes_and_a_look_stays_at_any_frame_rate(frame_ms):
    times_ms = np.arange(0, 6000, frame_ms)
    flicker, look = (times_ms >= 1000) & (times_ms < 1100), (times_ms >= 3000) & (times_ms < 4000)

    log_odds = smoothed(np.where(flicker | look, -2.0, 2.0), np.full(len(times_ms), frame_ms))

    assert np.array_equal(log_odds < 0, look)


def test_the_paper_s_method_drops_turned_frames_and_smooths_nothing():
    assert code("AAwAAttAAcA", frame_by_frame) == "AAwAA??AA?A"


@pytest.mark.parametrize(("neutral_ms", "frame"), [(0, 0), (99, 1), (100, 2), (260, 2), (900, None), (None, None)])
def test_the_neutral_is_the_chosen_frame_or_a_usable_one_close_by(neutral_ms, frame):
    assert code("AAA" + "c" * 30, None, neutral_ms).neutral_frame == frame
