import numpy as np
import pytest

from processing.tracking.states import State, mark_turns


@pytest.mark.parametrize(
    ("yaw", "x_before", "x_after", "lost_s", "expected"),
    [
        (40, 320, 330, 20, State.TURNED),
        (5, 320, 330, 2, State.ABSENT),  # lost while facing the camera, as behind a cloth
        (40, 320, 560, 2, State.ABSENT),  # came back somewhere else
        (40, 620, 620, 5, State.ABSENT),  # walked out at the edge, and in again
        (40, 320, None, 5, State.TURNED),
        (40, 320, None, 60, State.ABSENT),  # never came back
    ],
)
def test_a_loss_is_a_turn_only_if_the_head_was_turning_and_stayed(yaw, x_before, x_after, lost_s, expected):
    xs = np.array([x_before] * 5 + [np.nan] * (10 * lost_s) + ([x_after] * 5 if x_after else []))
    lost = np.isnan(xs)
    states = np.where(lost, State.ABSENT, State.USABLE).astype(np.uint8)
    poses = np.where(lost[:, None], np.nan, [yaw, 0])
    boxes = np.column_stack([xs, np.full((len(xs), 2), [240, 100])])

    marked = mark_turns(states, 100 * np.arange(len(xs)), poses, boxes, (640, 480))

    assert set(marked[lost]) == {expected}
    assert set(marked[~lost]) == {State.USABLE}
