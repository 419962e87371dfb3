"""What the readers of tables share: choosing rows, and reading their times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise

from processing.codings.choices import Choices, Question
from processing.codings.formats.stored import Doubt, Level, Mark
from processing.codings.times import NotATimeError, NoUnitError, marks_thousands, parse_number, parse_time, whole
from processing.errors import TableError
from processing.sheets import Line
from processing.tables import plain_heading

FOUR_FIELDS = re.compile(r"(\d{1,2}):([0-5]?\d):([0-5]?\d)[:;](\d{1,3})")
TIME_LIKE = re.compile(r"[-+]?\d[\d\s.,:']*(e[+-]?\d+|\s*m?s)?", re.IGNORECASE)
MOST_FRAMES = 10**8


def chosen_rows(rows: list[Line], header: Sequence[str], where: Sequence[str], file: str) -> list[Line]:
    wanted, headings = defaultdict(set), [plain_heading(cell) for cell in header]
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals or plain_heading(column) not in headings:
            raise TableError(f"{file}: {condition!r} is not COLUMN=VALUE for one of its columns")
        wanted[headings.index(plain_heading(column))].add(value.strip().casefold())
    kept = [row for row in rows if all(row[1][at].casefold() in values for at, values in wanted.items())]
    if where and not kept:
        raise TableError(f"{file}: no row has {' and '.join(where)}")
    return kept


class Times:
    """Reads the times of one file. What it cannot read becomes a doubt."""

    def __init__(self, file: str, choices: Choices, texts: Sequence[str], *, signed: bool = False) -> None:
        """`texts` are all that will be read, because what one of them means can show only in the others."""
        self.file, self.choices, self.signed = file, choices, signed
        self.thousands = marks_thousands(texts)
        self.ends_in_ms = any(
            len(found[4]) == 3 for text in texts if ":" in text and (found := FOUR_FIELDS.fullmatch(text))
        )
        self.drop_frame = False
        self.doubts: list[Doubt] = []

    def read(self, text: str, unit: str | None, what: str, place: str) -> int | None:
        """`unit` is the one that the file states, which no choice overrules."""
        unit = unit or self.choices.unit or None
        try:
            if ":" in text and (fields := FOUR_FIELDS.fullmatch(text)):
                return self._timecode(text, *map(int, fields.groups()), unit=unit)
            if unit == "frames" and ":" not in text:
                return self._frame(text)
            return parse_time(text, None if unit == "frames" else unit, thousands=self.thousands, signed=self.signed)
        except NoUnitError as error:
            raise Question(self.file, "unit", f"the {what} {text[:40]!r} in {place} has no unit") from error
        except NotATimeError as error:
            cause = f"the {what} {text[:40]!r} {error}" if text else f"the {what} is empty"
            self.doubts.append(Doubt(place, cause, Level.UNREADABLE))
            return None

    def mark(self, onset: str, offset: str, unit: str | None, code: str, place: str) -> list[Mark]:
        """The mark, or nothing if it cannot be read."""
        start, end = self.read(onset, unit, "onset", place), self.read(offset, unit, "offset", place)
        return [] if start is None or end is None else [Mark(start, end, code, place)]

    def _frame(self, text: str) -> int:
        number = parse_number(text, thousands=self.thousands)
        if number > MOST_FRAMES or number % 1:
            raise NotATimeError("is not a frame's number")
        return int(number)

    def _timecode(self, text: str, hours: int, minutes: int, seconds: int, last: int, *, unit: str | None) -> int:
        minutes += 60 * hours
        if unit == "ms" or (self.ends_in_ms and unit != "frames"):
            return 1000 * (60 * minutes + seconds) + last
        if not (fps := self.choices.fps):
            if unit == "frames":
                raise Question(self.file, "fps", f"the last part of {text!r} counts frames, at an unknown rate")
            raise Question(self.file, "unit", f"the last part of {text!r} may count milliseconds or frames")
        if last >= fps + 0.5:
            raise NotATimeError(f"counts more frames than a second has at {fps:g} fps")
        if self.drop_frame and round(fps, 2) == 29.97:  # Two numbers are skipped each minute, except each tenth.
            return whole(Decimal(30 * (60 * minutes + seconds) + last - 2 * (minutes - minutes // 10)) * 1001 / 30)
        return 1000 * (60 * minutes + seconds) + whole(1000 * last / Decimal(str(fps)))


def usual_gap(marks: Iterable[Mark], longest: int) -> int:
    """The gap that inclusive ends leave, if the commonest small gap between neighbours is not 0."""
    ordered = sorted(mark[:2] for mark in marks)
    gaps = Counter(gap for (_, end), (start, _) in pairwise(ordered) if 0 <= (gap := start - end) <= longest)
    return gaps.most_common(1)[0][0] if gaps else 0


def frame_runs(frames: Iterable[tuple[int, str, int]], kind: str = "row") -> list[Mark]:
    """From each frame's number, code and row to runs of one code. A number that is missing ends a run."""
    marks: list[Mark] = []
    start, end, running, first_row = 0, -1, "", 0
    for frame, code, row in [*sorted(frames), (-2, "", 0)]:
        if frame != end or code != running:
            marks += [Mark(start, end, running, f"{kind} {first_row}")] if end >= 0 else []
            start, running, first_row = frame, code, row
        end = frame + 1
    return marks
