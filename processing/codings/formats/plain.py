"""Plain tables of intervals or of frames, with or without a header."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from processing.codings.choices import Choices, Question
from processing.codings.formats.export import Export
from processing.codings.formats.rows import TIME_LIKE, Times, chosen_rows, frame_runs, usual_gap
from processing.codings.formats.stored import CodingFile, Doubt, Level, Mark, Stored, Track
from processing.codings.intervals import Interval, covering
from processing.codings.times import UNIT_WORDS
from processing.errors import InputError, TableError
from processing.sheets import Line, Sheet
from processing.tables import Grid, plain_heading, write_table

ONSET, OFFSET = ("onset", "start", "begin", "in", "from"), ("offset", "end", "stop", "out", "to")
UNITS = UNIT_WORDS | dict.fromkeys(("frame", "frames"), "frames")
FRAME = ("frame", "frames", "frame_number", "frame_no", "frame_index", "frame_id", "framenumber", "nframe")
CODE = ("code", "behavior", "behaviour")
# A column with one of these words in its heading is offered as a track only if it is asked for.
NO_CODES = {
    *("id", "no", "number", "ordinal", "index", "row", "trial", "file", "video", "column", "name", "subject", "dyad"),
    *(
        "comment",
        "comments",
        "note",
        "notes",
        "remark",
        "remarks",
        "coder",
        "duration",
        "time",
        "timeslot",
        "confidence",
        "frame",
        "track",
    ),
}
LOOK = "look"  # the code of every row in a table that has none


def words(heading: str) -> list[str]:
    """`InTime`, `start_ms` and `onsetms` all have two."""
    spaced = re.sub(rf"^({'|'.join(ONSET + OFFSET)})(time|frame|ms$)", r"\1_\2_", heading)
    return list(filter(None, spaced.split("_")))


def columns_for(headings: list[str], names: tuple[str, ...]) -> list[int]:
    """Those headed by nothing but a name and a unit, or else those that have more words beside it."""
    rests = [[word for word in words(heading) if word not in (*UNITS, "time")] for heading in headings]
    rests = [rest[:-1] if rest[-1:] == ["in"] and rest[1:] else rest for rest in rests]  # as in "start in seconds"
    exact = [at for at, rest in enumerate(rests) if len(rest) == 1 and rest[0] in names]
    return exact or [at for at, rest in enumerate(rests) if set(rest) & set(names[:3])]


def unit_of(heading: str) -> str | None:
    return next((UNITS[word] for word in reversed(words(heading)) if word in UNITS), None)


def is_header(headings: list[str]) -> bool:
    ends = columns_for(headings, OFFSET) or columns_for(headings, ("duration",))
    intervals = ends and set(columns_for(headings, ONSET)) - set(ends)
    return bool(intervals) or (len(headings) > 1 and bool(set(FRAME) & set(headings)))


def read_table(sheet: Sheet, choices: Choices) -> CodingFile | None:
    named = {plain_heading(choices.onset_column), plain_heading(choices.offset_column)} - {""}
    grid = Grid.find(sheet, (lambda headings: named <= set(headings)) if named else is_header)
    return as_file(grid, choices) if grid else None


def read_unknown_table(sheet: Sheet, choices: Choices) -> CodingFile | None:
    """One with no header, whose first two columns are times, or one whose header names them in another way."""
    timed = [line for line in sheet.head if sum(bool(TIME_LIKE.fullmatch(cell)) for cell in line[1]) > 1]
    if not timed:
        return None
    (first, cells), width = timed[0], max(len(line[1]) for line in timed)
    above = [line for line in sheet.head if line[0] < first and len(list(filter(None, line[1]))) > 1]
    grid = Grid(sheet, *above[-1]) if above else Grid(sheet, first - 1, [f"column {at + 1}" for at in range(width)])
    if not above and all(map(TIME_LIKE.fullmatch, cells[:2])):
        choices = choices.but(
            onset_column=choices.onset_column or "column 1", offset_column=choices.offset_column or "column 2"
        )
    return as_file(grid, choices)


def as_file(grid: Grid, choices: Choices) -> CodingFile:
    file = grid.sheet.file
    rows = chosen_rows(grid.rows, grid.header, choices.where, file)
    onsets, offsets = (
        [at for at, heading in enumerate(grid.headings) if heading == plain_heading(name)]
        if name
        else columns_for(grid.headings, names)
        for name, names in ((choices.onset_column, ONSET), (choices.offset_column, OFFSET))
    )
    offsets = offsets or columns_for(grid.headings, ("duration",))
    frame = None if onsets and offsets else grid.column(*FRAME)

    @cache
    def spans() -> Stored:
        if frame is not None:
            return read_frames(grid, rows, frame, choices)
        if len(onsets) != 1 or len(offsets) != 1:
            raise Question(file, "onset_column", "it is not clear which two columns hold the onset and the offset")
        return read_intervals(grid, rows, onsets[0], offsets[0], choices)

    def read(at: int | None, among: list[Line]) -> Stored:
        codes, found = {f"row {number}": LOOK if at is None else cells[at] for number, cells in among}, spans()
        marks = [mark._replace(code=codes[mark.place]) for mark in found.marks if mark.place in codes]
        if frame is not None:
            marks = frame_runs((mark.onset, mark.code, int(mark.place[4:])) for mark in marks)
        doubts = [each for each in found.doubts if each.place in codes or not each.place]
        return replace(found, marks=marks, doubts=doubts)

    others = [at for at, heading in enumerate(grid.headings) if heading and at not in (*onsets, *offsets, frame)]
    likely = [at for at in others if grid.headings[at] in CODE] or [
        at
        for at in others
        if re.fullmatch(r"column_\d+", grid.headings[at]) or not NO_CODES & set(words(grid.headings[at]))
    ]
    likely = [at for at in likely if any(cells[at] for _, cells in rows)] or likely[:1]
    tracks = [
        Track(grid.header[at], partial(read, at, rows), at in likely, grid.header[at].removeprefix("column "))
        for at in others
    ]
    if (by := grid.column("track", "tier")) is not None and len(likely) == 1:
        groups: dict[str, list[Line]] = {}
        for row in rows:
            groups.setdefault(row[1][by], []).append(row)
        tracks = [Track(name, partial(read, likely[0], theirs)) for name, theirs in groups.items()]
    elif not likely:
        tracks.append(Track(LOOK, partial(read, None, rows)))
    chosen = (grid.header[onsets[0]], grid.header[offsets[0]]) if len(onsets) == len(offsets) == 1 else ("", "")
    return CodingFile(file, "Plain table", tracks, grid.header, chosen if frame is None else None)


def read_intervals(grid: Grid, rows: list[Line], onset: int, offset: int, choices: Choices) -> Stored:
    units = [unit_of(grid.headings[at]) for at in (onset, offset)]
    units = [unit or units[0] or units[1] for unit in units]
    texts = [cells[at] for _, cells in rows for at in (onset, offset)]
    times, marks, lasting = Times(grid.sheet.file, choices, texts), [], "duration" in grid.headings[offset]
    for number, cells in rows:
        place = f"row {number}"
        start, end = (
            times.read(cells[onset], units[0], "onset", place),
            times.read(cells[offset], units[1], "offset", place),
        )
        if start is not None and end is not None:
            marks.append(Mark(start, start * lasting + end, "", place))
    counted = [(unit or choices.unit) == "frames" and not any(":" in text for text in texts) for unit in units]
    if counted[0] != counted[1]:
        raise TableError(f"{grid.sheet.file}: its onsets and offsets must both be frames, or both be times")
    stated_ms = units[1] == "ms" and any("." in text or "," in text for text in texts)
    if stated_ms and marks and max(mark.offset for mark in marks) < 1000:
        times.doubts.append(
            Doubt(
                "", "it ends within a second. If its times are seconds, head them onset_s and offset_s", Level.SERIOUS
            )
        )
    own = (grid.headings[onset], grid.headings[offset]) == ("onset_ms", "offset_ms")  # Its ends are exclusive.
    stored = Stored(marks, times.doubts, gap=0 if own else usual_gap(marks, 1), plain_times=not counted[0])
    return in_frames(stored) if counted[0] else stored


def read_frames(grid: Grid, rows: list[Line], frame: int, choices: Choices) -> Stored:
    time = grid.column("time_ms")
    times, stored = Times(grid.sheet.file, choices, [cells[frame] for _, cells in rows]), Stored([], usual={"": ""})
    clock = Times(grid.sheet.file, choices, [cells[time] for _, cells in rows] if time is not None else [])
    for number, cells in rows:
        if (at := times.read(cells[frame], "frames", "frame", place := f"row {number}")) is not None:
            stored.marks.append(Mark(at, at + 1, "", place))
            if time is not None and (time_ms := clock.read(cells[time], "ms", "time", place)) is not None:
                stored.frame_times_ms[at] = time_ms
    stored.doubts = times.doubts
    return in_frames(stored)


def in_frames(stored: Stored) -> Stored:
    """A table of every frame that starts at 1 counts from 1. One that starts later could do either."""
    lowest = min((mark.onset for mark in stored.marks), default=0)
    stored.in_frames, stored.first_frame = True, lowest if lowest <= 1 else None
    return stored


def write_plain(intervals: Iterable[Interval]) -> bytes:
    return write_table(Interval._fields, intervals)


def write_intervals(export: Export) -> bytes:
    return write_plain(export.intervals)


def write_frames(export: Export) -> bytes:
    """A row for every frame of the video. The code is empty where nobody coded."""
    if export.edges_ms is None:
        raise InputError("a table by frame needs the visit's video, once that is ready to play")
    codes = [*(interval.code for interval in export.intervals), ""]
    chosen = covering(export.intervals, export.edges_ms + export.offset_ms).tolist()
    rows = (
        (frame, time_ms, codes[at])
        for frame, (time_ms, at) in enumerate(zip(export.edges_ms.tolist(), chosen, strict=False))
    )
    return write_table(["frame", "time_ms", "code"], rows)
