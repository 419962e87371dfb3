"""A subject's test images, with the true angles and each method's estimates."""

from collections.abc import Mapping, Sequence

import numpy as np

from processing.angles.table import Shot
from processing.arrays import Array

MOST_WORST = 6  # images shown for each angle
SEEN_IN_TRAINING = "the same picture is also a training image, so its estimate is not scored"


class Tests:
    __test__ = False  # not for pytest to collect

    def __init__(self, shots: Sequence[Shot], estimates: Mapping[str, Mapping[str, Sequence[float | None]]]) -> None:
        """`shots` are all of the subject's, and `estimates` has a value for each `test` one."""
        self.shots = [shot for shot in shots if shot.split == "test"]
        self._estimates = estimates
        trained = {shot.checksum for shot in shots if shot.split == "train" and shot.angles and not shot.problem}
        self.seen = np.array([shot.checksum in trained for shot in self.shots], bool)
        self._truths: dict[str, Array] = {}

    def true(self, angle: str) -> Array:
        if angle not in self._truths:
            self._truths[angle] = np.array([shot.angles.get(angle, np.nan) for shot in self.shots])
        return self._truths[angle]

    def estimated(self, method: str, angle: str) -> Array:
        return np.array(self._estimates.get(method, {}).get(angle, [None] * len(self.shots)), float)

    def errors(self, method: str, angle: str) -> Array:
        """Absolute, and NaN for an image that is not scored."""
        return np.where(self.seen, np.nan, np.abs(self.estimated(method, angle) - self.true(angle)))
