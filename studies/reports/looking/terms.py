"""Each measure's name, definition and spelling."""

import math
import re
from typing import NamedTuple

from processing.codings.agreement import Bounds
from processing.wording import UNDEFINED, decimal, interval, percent

WHOLE = "Whole visit"


class Term(NamedTuple):
    label: str
    unit: str  # share, points (a difference of shares), rate or ms
    definition: str

    def spell(self, value: float | None) -> str:
        if value is None or math.isnan(value):
            return UNDEFINED
        if self.unit == "points":
            return f"{100 * value:z.1f} points".replace("-", "−")
        return percent(value) if self.unit == "share" else decimal(value * self.scale) + " s" * (self.unit == "ms")

    def span(self, bounds: Bounds | None) -> str:
        """With the unit once."""
        return re.sub(r" \w+ to ", " to ", interval(bounds, self.spell))

    @property
    def scale(self) -> float:
        """From a stored value to one on an axis."""
        return {"ms": 0.001, "rate": 1}.get(self.unit, 100)

    @property
    def axis_title(self) -> str:
        return self.label + {"ms": ", s", "share": ", %", "points": ", points", "rate": ""}[self.unit]

    @property
    def difference(self) -> "Term":
        return self._replace(unit="points") if self.unit == "share" else self


TERMS = {
    "proportion_at": Term("Proportion at", "share", "The time at, over the time at or away."),
    "shifts_per_min": Term("Shifts a minute", "rate", "Direct changes between at and away, for each codable minute."),
    "mean_at_ms": Term(
        "Mean look at",
        "ms",
        "The mean length of unbroken runs of at. One that crosses an episode’s edge counts for the part inside.",
    ),
    "mean_away_ms": Term("Mean look away", "ms", "The mean length of unbroken runs of away."),
    "median_at_ms": Term("Median look at", "ms", "The median length of unbroken runs of at."),
    "median_away_ms": Term("Median look away", "ms", "The median length of unbroken runs of away."),
    "latency_ms": Term("Latency to look away", "ms", "From the start to the first away. Undefined without one."),
    "codable_share": Term("Codable share", "share", "The time at or away, over the whole length."),
    "mutual_gaze_share": Term(
        "Mutual gaze", "share", "The time that both are at, over the time that both are codable."
    ),
    "mutual_gaze_ms": Term("Mutual gaze time", "ms", "The time that both partners are at."),
    "still_face_effect": Term(
        "Still-face effect", "points", "The proportion at in the still face, minus that in the play before it."
    ),
}
NAMES = list(TERMS)
