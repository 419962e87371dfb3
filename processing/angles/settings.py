from dataclasses import dataclass
from typing import Literal

from processing.gaze.settings import Method

Criterion = Literal["aic", "mdl", "bic"]

# Degrees, positive to the picture's right and up. Gaze is relative to the camera, so it includes the head's turn.
ANGLES = ("head_yaw", "gaze_yaw", "head_pitch", "gaze_pitch")
FEWEST_ROWS = 8  # training images with a face, from which an angle is learnt

METHODS = {
    "ridge": "Ridge (default)",
    "none": "AAM, no selection",
    "aic": "AAM, AIC",
    "mdl": "AAM, MDL",
    "bic": "AAM, BIC",
    "sequential": "AAM, sequential",
    "eyeball": "Eyeball model",
    "uncalibrated": "Ridge, not calibrated",
}


@dataclass(frozen=True)
class AngleSettings:
    method: Method = "default"
    criterion: Criterion = "aic"
    unseen: bool = False
    seed: int = 0

    @property
    def main(self) -> str:
        """The key in METHODS whose estimates are the run's."""
        return self.criterion if self.method == "paper" else "ridge"
