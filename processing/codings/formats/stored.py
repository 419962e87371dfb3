"""A coding as its file stores it: no offset applied, no gap closed, and no code translated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from processing.codings.choices import Question

MOST_LISTED, MOST_TRACKS = 30, 2000


class Mark(NamedTuple):
    onset: int
    offset: int
    code: str
    place: str  # such as "row 3"


class Level(IntEnum):
    NOTE = 0  # It changes no frame's code, or it is set right in the one way that makes sense.
    SERIOUS = 1  # Importing goes on only if the user says that it may be left out.
    UNREADABLE = 2


class Doubt(NamedTuple):
    place: str
    text: str
    level: Level = Level.NOTE
    code: str | None = None  # If the user ignores this code, the doubt is only a note.

    def about(self, file: str) -> str:
        return f"{file}, {self.place}: {self.text}" if self.place else f"{file}: {self.text}"


@dataclass
class Stored:
    marks: list[Mark]
    doubts: list[Doubt] = field(default_factory=list)
    points: list[Mark] = field(default_factory=list)  # events that are declared to have no length
    overrides: list[Mark] = field(default_factory=list)  # spans in which the marks do not hold
    usual: dict[str, str] = field(default_factory=dict)  # what codes mean in this format; "" for not coded
    gap: int = 0  # that the format's inclusive ends leave between neighbours
    # For each video that the file names, what is added to a stored time to give that video's time.
    shifts_ms: dict[str, int] = field(default_factory=dict)
    shift_unknown: str = ""  # why
    in_frames: bool = False
    first_frame: int | None = 0
    frame_times_ms: dict[int, int] = field(default_factory=dict)  # if the file gives them
    by_program: bool = False
    plain_times: bool = False  # They are not tied to a video, and so are taken to be on the visit's clock.

    def flaws(self) -> list[Doubt]:
        """The reader's doubts, and those that any format can raise."""
        found = list(self.doubts)
        found += [Doubt(point.place, f"{point.code!r} is a point event, which codes no frame") for point in self.points]
        for onset, offset, code, place in self.marks:
            if offset < onset:
                found.append(Doubt(place, f"the offset {offset} is before the onset {onset}", Level.SERIOUS, code))
            elif offset == onset:
                found.append(Doubt(place, "it lasts no time, so it codes no frame"))
        return found


@dataclass
class Track:
    """A column, tier or class. It is read only when it is asked for."""

    name: str
    read: Callable[[], Stored]
    main: bool = True  # Others are parts of a main one, or columns that hardly hold codes.
    short: str = ""  # its name without what is particular to this file, such as the observation

    @cached_property
    def stored(self) -> Stored:
        return self.read()


@dataclass
class CodingFile:
    file: str
    format: str
    tracks: list[Track]
    columns: Sequence[str] = ()  # by which rows can be chosen
    times_from: tuple[str, str] | None = None  # the onset and offset columns, where the user may choose others

    def track(self, name: str) -> Track:
        mains = [track for track in self.tracks if track.main]
        if (not name and len(mains) == 1) or [track.name for track in self.tracks] == [""]:
            return mains[0]
        rules: list[Callable[[Track], bool]] = [
            lambda track: track.name == name,
            lambda track: track.name.casefold() == name.casefold(),
            lambda track: track.short.casefold() == name.casefold(),
        ]
        for rule in rules if name else ():
            if len(found := list(filter(rule, self.tracks))) == 1:
                return found[0]
        names = ", ".join(repr(track.name[:60]) for track in mains[:MOST_LISTED]) + ", …" * (len(mains) > MOST_LISTED)
        raise Question(
            self.file, "track", f"{f'{name!r} is not one of its' if name else 'it has several'} tracks: {names}"
        )
