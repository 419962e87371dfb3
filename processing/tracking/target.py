"""How a user says whom to follow. Positions are fractions of the upright picture."""

import re
from dataclasses import astuple, dataclass

from processing.errors import InputError


@dataclass(frozen=True)
class Region:
    """The part of the picture in which the centre of the person's face stays."""

    x: float = 0.0
    y: float = 0.0
    width: float = 1.0
    height: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Region":
        numbers = text.strip("()[] ")
        parts = numbers.replace(",", ".").split(";") if ";" in numbers else re.split(r"[,\s]+", numbers)
        try:
            x, y, width, height = map(float, parts)
        except ValueError:
            x = y = width = height = -1.0
        if not (x >= 0 and y >= 0 and width > 0 and height > 0 and x + width <= 1.011 and y + height <= 1.011):
            raise InputError(
                f"{text!r} is not a region. Give X,Y,W,H as fractions that lie inside the picture, "
                "such as 0.5,0,0.5,1 for its right half"
            )
        return cls(x, y, width, height)

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in astuple(self))

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


@dataclass(frozen=True)
class Pointer:
    """A spot on the person's face at one moment of the video."""

    time_ms: int
    x: float
    y: float


@dataclass(frozen=True)
class Candidate:
    """One of several people who could be meant."""

    region: Region
    pointer: Pointer
    thumbnail: bytes  # JPEG


class WhichFaceError(InputError):
    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        regions = " or ".join(str(candidate.region) for candidate in candidates)
        super().__init__(f"{len(candidates)} faces stay in the picture. Choose one, or give its region: {regions}")
