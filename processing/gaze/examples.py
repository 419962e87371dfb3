"""Gather training frames from coded clips, as differences from each clip's neutral."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.errors import InputError
from processing.gaze.clips import Clip
from processing.gaze.features import eye_features, mirrored_eye_features, patch_features

MOST_FRAMES = 100_000  # A larger study is thinned evenly to at most this many before every m-th frame is taken.
FEWEST_OF_A_CODE = 3  # among the frames that are taken


class TooLittleError(InputError):
    """The codings do not hold enough to learn from."""


@dataclass(frozen=True)
class Examples:
    deltas: Array
    is_at: NDArray[np.bool_]
    subjects: NDArray[np.int64]
    numbers: NDArray[np.int64]  # of the frames in their clips, after any thinning
    sides: NDArray[np.int64]  # 1 for a frame as it is and 2 for its mirror image, or 0 where there are no such pairs
    offsets: Array  # each clip's mean, as a difference from its neutral

    def every(self, stride: int) -> NDArray[np.bool_]:
        chosen = self.numbers % stride == 0
        for code, count in (("at", self.is_at[chosen].sum()), ("away", (~self.is_at[chosen]).sum())):
            if count < FEWEST_OF_A_CODE:
                raise too_little(code)
        return chosen

    def one_of_each(self, stride: int) -> NDArray[np.bool_]:
        """Of each pair, the frame and its mirror image in turn."""
        chosen = self.every(stride)
        halved = chosen & (self.sides != 1 + self.numbers // stride % 2)
        return halved if len(set(self.is_at[halved])) > 1 else chosen


Lesson = list[tuple[str, Examples]]  # what one coded clip gives, by kind of features


def too_little(code: str) -> TooLittleError:
    return TooLittleError(
        f"the codings to learn from have next to no '{code}' on frames where the eyes can be seen, "
        "and a model needs examples of both 'at' and 'away'"
    )


def thinning(frames: int) -> int:
    return max(1, -(-frames // MOST_FRAMES))


def lesson(clip: Clip, all_codes: Codes, subject: int, strides: Sequence[int], thin: int = 1) -> Lesson:
    """From the frames that any of the `strides` takes."""
    frames = np.arange(len(clip.track))
    wanted = clip.track.usable & np.any([frames % (stride * thin) == 0 for stride in strides], axis=0)
    if not wanted.any():
        return []
    patch, eyes, mirrored = clip.describe(wanted, patch_features, eye_features, mirrored_eye_features)
    codes, numbers = all_codes[wanted], frames[wanted] // thin
    labelled = (codes == Gaze.AT) | (codes == Gaze.AWAY)

    # The paper's neutral is made as it will be for a new person: the chosen frame, or else the mean.
    chosen = patch if clip.neutral_frame is None else clip.describe(frames == clip.neutral_frame, patch_features)[0]
    views = [("patch", patch - chosen.mean(axis=0), labelled, 0)]
    # The default's is the mean of the `at` frames. Mirroring about it is right wherever the parent sits.
    open_eyes = labelled & ~clip.blinks[wanted]
    if (at := open_eyes & (codes == Gaze.AT)).any():
        views += [("edges", each - each[at].mean(axis=0), open_eyes, side) for side, each in ((1, eyes), (2, mirrored))]

    def examples(deltas: Array, kept: NDArray[np.bool_], side: int) -> Examples:
        subjects, sides = np.full(kept.sum(), subject), np.full(kept.sum(), side)
        return Examples(deltas[kept], codes[kept] == Gaze.AT, subjects, numbers[kept], sides, deltas.mean(axis=0)[None])

    return [(kind, examples(deltas, kept, side)) for kind, deltas, kept, side in views]


def joined(lessons: Iterable[Lesson], kind: str) -> Examples:
    parts = [examples for each in lessons for its_kind, examples in each if its_kind == kind]
    if not parts:
        raise too_little("at")
    return Examples(*(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True)))
