"""What a person decides about a coding file, and the questions that a file can leave open."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from processing.codings.times import MAX_MS
from processing.errors import TableError

WHOLE_VIDEO = "*"
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Choices(BaseModel):
    """Whatever is left empty is taken from the file, or asked for."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    track: Text = ""
    where: list[Text] = []  # COLUMN=VALUE. Several values of one column are alternatives.
    onset_column: Text = ""
    offset_column: Text = ""
    unit: Literal["", "ms", "s", "frames"] = ""
    fps: Annotated[float, Field(ge=0.1, le=1000)] | None = None  # instead of the video's own frame times
    first_frame: Literal[0, 1] | None = None
    gap: Annotated[int, Field(ge=0, le=1000)] | None = None  # Gaps up to this long come from inclusive ends.
    offset_ms: Annotated[int, Field(ge=-(10**13), le=MAX_MS)] | None = None  # instead of the file's own
    codes: dict[Text, Text] = {}  # from the file's code to the study's, or to "" to ignore it
    uncoded: Text = ""  # the code for time that no row covers
    within: Text = ""  # where that holds: from the first row to the last, in the whole video, or in another track
    meanings: dict[Text, Literal["at", "away", "uncodable"]] = {}  # for a study that lacks one of those codes
    skip_doubtful: bool = False

    @classmethod
    def read(cls, data: bytes | str, file: str) -> "Choices":
        try:
            return cls.model_validate_json(data.removeprefix(b"\xef\xbb\xbf") if isinstance(data, bytes) else data)
        except ValidationError as error:
            raise TableError(f"{file}: {first_fault(error)}") from error

    def but(self, **values: Any) -> "Choices":
        """With those of these values that are given."""
        given = {name: value for name, value in values.items() if value not in (None, "", [])}
        try:
            return Choices(**self.model_dump() | given)
        except ValidationError as error:
            raise TableError(first_fault(error)) from error

    def as_json(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True), indent=2, ensure_ascii=False)


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join([*map(str, fault["loc"][:1]), fault["msg"][:1].lower() + fault["msg"][1:]])


@dataclass
class Question(TableError):
    """The file does not say something that is needed. `choice` names the field of `Choices` that settles it."""

    file: str
    choice: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}: {self.text}. {HOW_TO_ANSWER[self.choice]}"


HOW_TO_ANSWER = {
    "track": "Choose one with --track NAME",
    "unit": "Give it with --unit ms, --unit s or --unit frames",
    "fps": "Give it with --fps N",
    "onset_column": "Name them with --onset-column and --offset-column",
    "first_frame": "Say which with --first-frame 0 or --first-frame 1",
    "offset_ms": "Give the milliseconds to add to its times with --offset-ms N",
    "video": "Try again when the video is ready to play",
    "codes": "Say what it counts as with --code THEIRS=OURS, or ignore it with --code THEIRS=",
}
