import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from processing.codings.intervals import Gaze, Interval, frame_codes, frame_intervals

AT, AWAY, UNCODABLE, UNCODED = Gaze.AT, Gaze.AWAY, Gaze.UNCODABLE, Gaze.UNCODED


def test_a_frame_takes_the_code_that_covers_its_midpoint():
    coding = [Interval(0, 60, "at"), Interval(60, 100, "away"), Interval(140, 141, "uncodable")]

    # The midpoints are 20, 60, 100, 140 and 180, and an interval includes its onset but not its offset.
    assert frame_codes(coding, np.arange(0, 201, 40)).tolist() == [AT, AWAY, UNCODED, UNCODABLE, UNCODED]


def test_frames_before_the_visit_began_are_cut_off():
    codes = np.array([AT, AWAY, AWAY, AT], np.int8)

    assert frame_intervals(codes, np.array([-80, -40, 0, 40, 80])) == [(0, 40, "away"), (40, 80, "at")]


@given(st.lists(st.tuples(st.integers(1, 200), st.sampled_from(Gaze)), min_size=1), st.integers(0, 10**6))
def test_codes_survive_becoming_intervals_at_any_frame_times(frames, start_ms):
    lengths, codes = zip(*frames, strict=True)
    edges = start_ms + np.cumsum([0, *lengths])

    assert frame_codes(frame_intervals(np.array(codes, np.int8), edges), edges).tolist() == list(codes)
