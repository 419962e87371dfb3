"""From a coding as it is stored to one that a study can use: in its codes, on the visit's clock, without overlaps."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from processing.codings.choices import WHOLE_VIDEO, Choices, Question
from processing.codings.formats.files import open_coding
from processing.codings.formats.stored import CodingFile, Doubt, Level, Mark, Stored, Track
from processing.codings.intervals import Interval, without
from processing.codings.tidying import close_gaps, in_ms, untangle
from processing.codings.times import MAX_MS
from processing.errors import TableError
from processing.wording import clock

OVERHANG_MS = 2000  # by which a coding may outlast its video without remark
NO_LENGTH = "the length of its video is not known yet"
PERSON_WORDS = {
    "infant": ("infant", "inf", "baby", "child", "kid", "chi", "toddler"),
    "parent": ("parent", "mother", "mom", "mum", "mot", "maternal", "father", "dad", "paternal", "caregiver", "adult"),
}


@dataclass(frozen=True)
class Footage:
    """The video that was coded. `edges_ms` is called only if it is needed, and gives None if they are not known yet."""

    name: str = ""
    offset_ms: int = 0  # the visit's time at its first frame
    duration_ms: int | None = None
    edges_ms: Callable[[], NDArray[np.int64] | None] = lambda: None
    visit_clock: bool = True  # whether a plain table's times are on it, and not on this video's


@dataclass
class Settled:
    file: str
    intervals: list[Interval]
    doubts: list[Doubt]
    by_program: bool  # as iCatcher+'s codings are, which no person made

    @property
    def notes(self) -> list[str]:
        return [doubt.about(self.file) for doubt in self.doubts]


def person_in(name: str) -> str | None:
    found = set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    people = [person for person, names in PERSON_WORDS.items() if found & set(names)]
    return people[0] if len(people) == 1 else None


class Importer:
    """One file under one set of choices. Each step can raise a `Question`, so a preview can show those before it."""

    def __init__(self, data: bytes, file: str, choices: Choices, meanings: Mapping[str, str], person: str) -> None:
        self.file, self.choices, self.meanings, self.person = file, choices, meanings, person
        self.coding: CodingFile = open_coding(data, file, choices)

    def track(self) -> Track:
        """Unless one is named: the only one, or the only one of this person's that is in the study's codes."""
        tracks = self.coding.tracks
        if not self.choices.track and len(tracks) > 1:
            fitting = [track for track in tracks if self._fits(track)]
            fitting = [track for track in fitting if track.main] or fitting
            if len(named := [track for track in fitting if person_in(track.name)] or fitting) == 1:
                return named[0]
        return self.coding.track(self.choices.track)

    def _fits(self, track: Track) -> bool:
        with suppress(Question):
            if person_in(track.short or track.name) in (None, self.person):
                targets = list(self.targets(track).values())
                return None not in targets and any(targets)
        return False

    def in_study(self, code: str) -> str | None:
        """The study's code, or failing that one of its codes that means the same."""
        if (code := code.casefold()) in self.meanings or not code:
            return code
        meaning = self.choices.meanings.get(code, code)
        return next(
            (each for each in self.meanings if self.meanings[each] == meaning), "" if meaning == "uncodable" else None
        )

    def targets(self, track: Track) -> dict[str, str | None]:
        """For each code in the track: the study's code, "" to ignore it, or None if nobody has said."""
        stored, chosen = track.stored, {code.casefold(): target for code, target in self.choices.codes.items()}
        found: dict[str, str | None] = {}
        for code in dict.fromkeys(mark.code.casefold() for mark in (*stored.marks, *stored.overrides)):
            own = code or track.name.casefold()  # An empty annotation says that its tier's name applies.
            said = chosen.get(code, code if code in self.meanings else stored.usual.get(code))
            found[code] = self.in_study(said) if said is not None else own if own in self.meanings else None
        return found

    def stated_shift_ms(self, stored: Stored, footage: Footage) -> int:
        """What the file says must be added to its times to give the video's."""
        if stored.shift_unknown:
            raise Question(self.file, "offset_ms", stored.shift_unknown)
        stem = PureWindowsPath(footage.name).stem.casefold()
        named = {shift for path, shift in stored.shifts_ms.items() if PureWindowsPath(path).stem.casefold() == stem}
        if len(shifts := named or set(stored.shifts_ms.values())) > 1:
            listed = " or ".join(f"{shift} ms" for shift in sorted(shifts)[:8])
            raise Question(self.file, "offset_ms", f"it names several videos but not this one, and they need {listed}")
        return next(iter(shifts), 0)

    def on_clock(self, stored: Stored, marks: list[Mark], footage: Footage) -> list[Mark]:
        first = stored.first_frame if self.choices.first_frame is None else self.choices.first_frame
        if first is None:
            raise Question(self.file, "first_frame", "it does not show whether frames count from 0 or from 1")
        edges_ms = footage.edges_ms() if stored.in_frames and not self.choices.fps else None
        shift = self.stated_shift_ms(stored, footage) if self.choices.offset_ms is None else self.choices.offset_ms
        shift += 0 if stored.plain_times and footage.visit_clock else footage.offset_ms
        timed = in_ms(marks, stored, self.file, self.choices.fps, edges_ms, first)
        return (
            [Mark(onset + shift, offset + shift, code, place) for onset, offset, code, place in timed]
            if shift
            else timed
        )

    def settle(self, footage: Footage) -> Settled:
        """Doubtful rows are left out. `accept` says whether that will do."""
        track = self.track()
        stored, targets = track.stored, self.targets(track)
        ignored = {code for code, target in targets.items() if target == ""}
        doubts = [
            d._replace(level=Level.NOTE) if d.code is not None and d.code.casefold() in ignored else d
            for d in stored.flaws()
        ]
        closed = close_gaps(stored, stored.gap if self.choices.gap is None else self.choices.gap)
        marks, overrides = (self.on_clock(stored, each, footage) for each in (closed, stored.overrides))
        if unknown := next((mark for mark in (*marks, *overrides) if targets[mark.code.casefold()] is None), None):
            what = f"{unknown.code[:40]!r} is not one of the study's codes ({', '.join(self.meanings)})"
            raise Question(f"{self.file}, {unknown.place}", "codes", what if unknown.code else "the code is empty")
        doubts += [
            Doubt(mark.place, "it has no code")
            for mark in marks
            if not mark.code and not stored.in_frames and "" in ignored
        ]

        def translated(marks: list[Mark]) -> list[Mark]:
            return [
                Mark(m.onset, m.offset, code, m.place)
                for m in marks
                if (code := targets[m.code.casefold()]) and m.offset > m.onset
            ]

        marks = translated(marks)
        intervals, tangles = untangle(marks)
        if spans := self._uncoded_spans(marks, footage):
            intervals += without(spans, [mark[:2] for mark in marks])
        intervals = without(intervals, [mark[:2] for mark in overrides]) + untangle(translated(overrides))[0]
        kept = without(intervals, [(min(intervals, default=[0])[0], 0)])
        return Settled(
            self.file, kept, doubts + tangles + outside(marks, footage, by_frame=stored.in_frames), stored.by_program
        )

    def _uncoded_spans(self, marks: list[Mark], footage: Footage) -> list[Interval]:
        if not (code := self.choices.uncoded and self.in_study(self.choices.uncoded)) or not marks:
            if code is None:
                raise TableError(
                    f"{self.file}: {self.choices.uncoded!r}, for uncoded time, is not one of the study's codes"
                )
            return []
        if self.choices.within == WHOLE_VIDEO:
            if (edges_ms := footage.edges_ms()) is None:
                raise Question(self.file, "video", NO_LENGTH)
            return [Interval(footage.offset_ms, footage.offset_ms + int(edges_ms[-1]), code)]
        spans = [Mark(min(mark.onset for mark in marks), max(mark.offset for mark in marks), "", "")]
        if self.choices.within:
            other = self.coding.track(self.choices.within).stored
            spans = self.on_clock(other, close_gaps(other, other.gap), footage)
        return untangle([span._replace(code=code) for span in spans if span.offset > span.onset])[0]

    def accept(self, footage: Footage) -> Settled:
        return self.require_sound(self.settle(footage))

    def require_sound(self, settled: Settled) -> Settled:
        serious = [doubt for doubt in settled.doubts if doubt.level]
        if serious and not self.choices.skip_doubtful:
            more = f" (and {len(serious) - 1} more doubtful rows)" if serious[1:] else ""
            raise TableError(serious[0].about(self.file) + more)
        if not settled.intervals:
            raise TableError(f"{self.file}: it holds no intervals")
        if settled.intervals[-1].offset_ms > MAX_MS:
            raise TableError(f"{self.file}: it ends later than 48 hours. Check its unit and its offset")
        return settled


def outside(marks: list[Mark], footage: Footage, *, by_frame: bool) -> list[Doubt]:
    doubts = [
        Doubt(mark.place, "it starts before the visit's clock does, and is cut there")
        for mark in marks
        if mark.onset < 0
    ]
    edges_ms = footage.edges_ms() if by_frame else None
    if (duration_ms := footage.duration_ms if edges_ms is None else int(edges_ms[-1])) is not None:
        end_ms = footage.offset_ms + duration_ms
        late = [mark for mark in marks if mark.offset > end_ms + OVERHANG_MS]
        doubts += [Doubt(mark.place, f"it runs past the video's end, at {clock(max(end_ms, 0))}") for mark in late]
        if late and by_frame:
            doubts.append(
                Doubt(
                    "",
                    "it has more frames than the video. Check that they belong together, or give its rate",
                    Level.SERIOUS,
                )
            )
        elif marks and min(mark.onset for mark in marks) >= end_ms:
            doubts.append(
                Doubt("", "all of it lies after the video's end. Check its unit and its offset", Level.SERIOUS)
            )
    return doubts
