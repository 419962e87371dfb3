"""What the archive's page sends about each file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from processing.codings.choices import Choices
from processing.codings.intervals import Interval
from processing.codings.manifest import MOST_OFFSET_MS, OLDEST_DAYS, PEOPLE, ROLES
from processing.codings.times import MAX_MS
from processing.errors import InputError
from processing.names import folded
from processing.tracking.target import Region
from studies.web import read_json

MOST_FILES = 10_000
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class File(BaseModel):
    path: Annotated[Text, Field(min_length=1)]
    size: Annotated[int, Field(ge=0)]
    fingerprint: Text


class Details(BaseModel):
    """From a manifest."""

    region: Text = ""
    neutral_ms: Annotated[int, Field(ge=0, le=MAX_MS)] | None = None
    offset_ms: Annotated[int, Field(ge=-MOST_OFFSET_MS, le=MOST_OFFSET_MS)] | None = None
    age_days: Annotated[int, Field(ge=0, le=OLDEST_DAYS)] | None = None
    episodes: list[Interval] | None = None
    groups: dict[Text, Text] = {}
    saved: Text = ""
    reading: Choices = Choices()


class Row(BaseModel):
    path: Text
    fingerprint: Text = ""
    kind: Literal["video", "coding"]
    dyad: Text
    visit: Text
    person: Literal["infant", "parent", "left", "right", "top", "bottom"]  # or the infant's half of a split screen
    name: Annotated[Text, Field(max_length=120)] = ""
    role: Text = ""
    consent: Text = ""
    recording: int | None = None
    details: Details = Details()

    @property
    def visit_key(self) -> tuple[str, str]:
        return folded(self.dyad), folded(self.visit)

    def check(self) -> None:
        if self.kind == "coding" and (self.person not in PEOPLE or self.role not in ROLES):
            raise InputError("a coding needs a person and a role")
        self.details.region = self.details.region and str(Region.parse(self.details.region))


def listed(kind: Any, text: str) -> list[Any]:
    rows = read_json(list[kind], text)
    if not 0 < len(rows) <= MOST_FILES:
        raise InputError(f"choose from 1 to {MOST_FILES} files at a time")
    return rows
