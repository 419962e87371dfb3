"""Mangold INTERACT's table: a row for each event, and a column for each class of codes."""

from functools import partial

from processing.codings.choices import Choices
from processing.codings.formats.rows import Times, chosen_rows, usual_gap
from processing.codings.formats.stored import CodingFile, Doubt, Stored, Track
from processing.sheets import Sheet
from processing.tables import Grid

OWN = ("level", "onset_time", "offset_time", "description", "number", "duration_time", "")
GROUPS = ("1", "2")  # the levels of the rows that enclose events
LONGEST_FRAME_MS = 50


def read_events(sheet: Sheet, choices: Choices) -> CodingFile | None:
    if not (grid := Grid.find(sheet, lambda headings: set(OWN[:3]) <= set(headings))):
        return None
    level, onset, offset = map(grid.headings.index, OWN[:3])
    classes = [at for at, heading in enumerate(grid.headings) if heading not in OWN]
    rows = [
        row for row in chosen_rows(grid.rows, grid.header, choices.where, sheet.file) if row[1][level] not in GROUPS
    ]
    blank = [
        Doubt(f"row {number}", "it has no code in any class")
        for number, row in rows
        if not any(row[at] for at in classes)
    ]

    def read(at: int) -> Stored:
        coded = [(number, row) for number, row in rows if row[at]]
        times = Times(sheet.file, choices, [text for _, row in coded for text in (row[onset], row[offset])])
        marks = [
            mark for number, row in coded for mark in times.mark(row[onset], row[offset], "s", row[at], f"row {number}")
        ]
        # An end is the start of the last frame. The file does not state the rate, but its gaps show it.
        gap = usual_gap(marks, LONGEST_FRAME_MS)
        return Stored(marks, blank + times.doubts, gap=gap + (gap in (16, 33, 41)))  # Those frames are not whole ms.

    return CodingFile(
        sheet.file, "INTERACT", [Track(grid.header[at], partial(read, at)) for at in classes], grid.header
    )
