"""Lookit's preferential-looking marks, each of which lasts until the next."""

from itertools import pairwise

from processing.codings.choices import Choices
from processing.codings.formats.stored import CodingFile, Doubt, Level, Mark, Stored, Track
from processing.codings.times import MAX_MS
from processing.sheets import Sheet

GAZE = ("left", "right", "away")
NOT_USABLE = ("outofframe", "preview", "instructions")
INACTIVE = "outside codingactive"


def is_mark(cells: list[str]) -> bool:
    return len(cells) > 2 and all(cell.isdecimal() and len(cell) < 10 for cell in cells[:2]) and bool(cells[2])


def read_marks(sheet: Sheet, choices: Choices) -> CodingFile | None:
    """Rows are known by their shape, since the lines above them may be missing or garbled."""
    looks = [cells for _, cells in sheet.head if is_mark(cells) and cells[2].casefold() in GAZE]
    if not looks or any(int(cells[1]) for cells in looks):
        return None
    stored, marks = Stored([], usual=dict.fromkeys(NOT_USABLE, "uncodable") | {INACTIVE: ""}), []
    for number, cells in sheet.lines():
        label, _, value = cells[0].casefold().partition(":")
        if is_mark(cells):
            marks.append(Mark(int(cells[0]), int(cells[0]) + int(cells[1]), cells[2].casefold(), f"row {number}"))
        elif label == "offset" and value.split(",")[0].strip(" 0"):
            stored.shift_unknown = f"it states an offset of {value.strip()[:20]}, whose sign is not known"
        elif marks and label not in ("offset", "tracks", "time"):
            stored.doubts.append(Doubt(f"row {number}", "it is not a time, a duration and a name", Level.UNREADABLE))

    starts = sorted((mark for mark in marks if mark.code in GAZE), key=lambda mark: mark.onset)
    stored.marks = [mark._replace(offset=following.onset) for mark, following in pairwise(starts)]
    if (end := max((mark.onset for mark in marks if mark.code == "end"), default=-1)) >= starts[-1].onset:
        stored.marks.append(starts[-1]._replace(offset=end))
    else:
        stored.doubts.append(Doubt(starts[-1].place, "no end mark follows this last look, so it is left uncoded"))
    stored.overrides = [mark for mark in marks if mark.code in NOT_USABLE]
    for onset, offset, _, place in (mark for mark in marks if mark.code == "codingactive"):
        until = offset - onset  # iCatcher+ takes this row's duration as its end.
        stored.overrides += [Mark(0, onset, INACTIVE, place), Mark(until, MAX_MS, INACTIVE, place)]
        text = f"only {onset} to {until} ms is taken as coded, reading the duration as the end"
        stored.doubts.append(Doubt(place, text, Level.SERIOUS if onset else Level.NOTE))
    return CodingFile(sheet.file, "Lookit", [Track("", lambda: stored)])
