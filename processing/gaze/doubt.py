"""From how sure a classifier claims to be to how often it is wrong, as measured on people whom it had not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze

Grades = NDArray[np.uint8]
# A frame's grade is its step on this ladder of log odds, or one of two more for the frames that were not classified.
STEPS = np.array([-0.5, 0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12])
MOST_GROUPS = 20
RANKED = len(STEPS) + 1
BY_RULE, UNCODABLE, GRADES = RANKED, RANKED + 1, RANKED + 2


def grades(codes: Codes, confidence: Array) -> Grades:
    ranked = np.digitize(logit(np.nan_to_num(confidence, nan=0.5)), STEPS)
    return np.select([codes == Gaze.UNCODABLE, np.isnan(confidence)], [UNCODABLE, BY_RULE], ranked).astype(np.uint8)


def count_errors(graded: Grades, model: Codes, human: Codes) -> list[list[int]]:
    """For each grade: the frames that the person coded, and those on which the model says something else."""
    coded = human != Gaze.UNCODED
    return [np.bincount(graded[chosen], minlength=GRADES).tolist() for chosen in (coded, coded & (model != human))]


def error_rates(counts: Sequence[Sequence[Sequence[int]]]) -> Array:
    """Each grade's chance of being wrong, from several people's counts. A surer grade never gets a higher one."""
    frames, wrong = np.reshape(counts, (-1, 2, GRADES)).sum(axis=0)
    rates = (wrong + 0.5) / (frames + 1)
    rates[:RANKED] = IsotonicRegression(increasing=False).fit_transform(
        range(RANKED), rates[:RANKED], sample_weight=frames[:RANKED] + 0.01
    )
    return rates


def calibration(counts: Sequence[Sequence[Sequence[int]]]) -> list[tuple[float, float, int]]:
    """By grade: the confidence that each person's frames got from the others, the share that was right, and frames."""
    each = np.reshape(counts, (-1, 2, GRADES))
    # Leaving one of many out changes next to nothing, so they go in groups.
    groups = [each[first::MOST_GROUPS].sum(axis=0) for first in range(min(len(each), MOST_GROUPS))]
    frames, wrong = each.sum(axis=0)
    expected = np.sum([own[0] * error_rates([(each.sum(axis=0) - own).tolist()]) for own in groups], axis=0)
    return [(1 - expected[n] / frames[n], 1 - wrong[n] / frames[n], int(frames[n])) for n in np.flatnonzero(frames)]
