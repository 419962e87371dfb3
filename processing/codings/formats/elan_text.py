"""ELAN's text export, in both of its layouts."""

import re
from collections import Counter, defaultdict
from functools import partial

from processing.codings.choices import Choices
from processing.codings.formats.elan import tier_tracks
from processing.codings.formats.rows import FOUR_FIELDS, TIME_LIKE, Times
from processing.codings.formats.stored import CodingFile, Doubt, Level, Stored
from processing.sheets import Line, Sheet, split
from processing.tables import Grid

# The spellings of a time, in the order in which ELAN writes them, with the unit of each.
SPELLINGS = {
    re.compile(r"\d+:\d+:\d+([.,]\d+)?"): "s",
    re.compile(r"\d+[.,]\d+"): "s",
    re.compile(r"\d+"): "ms",
    FOUR_FIELDS: "frames",
}
HEADED = {"msec": "ms", "hh_mm_ss_ms": "s", "ss_msec": "s", "pal": "frames", "ntsc": "frames", "pal_50fps": "frames"}
MEDIA_LINE = re.compile(r'^"?#.*-- offset: (-?\d+)', re.MULTILINE)
Cell = tuple[str, str, str, str]  # onset, offset, value and place
Found = tuple[dict[str, list[Cell]], str, list[Doubt]]  # each tier's cells, their unit, and doubts


def read_headed(sheet: Sheet, choices: Choices) -> CodingFile | None:
    return as_file(sheet, choices, by_column(sheet))


def read_rows(sheet: Sheet, choices: Choices) -> CodingFile | None:
    return as_file(sheet, choices, by_row(sheet))


def as_file(sheet: Sheet, choices: Choices, found: Found | None) -> CodingFile | None:
    if found is None:
        return None
    tiers, unit, doubts = found
    origin = MEDIA_LINE.search(sheet.text[:10_000])
    unknown = f"its video starts {origin[1]} ms in, which the export may or may not have added" if origin else ""

    def read(cells: list[Cell]) -> Stored:
        times = Times(sheet.file, choices, [text for cell in cells for text in cell[:2]])
        times.drop_frame = True
        marks = [
            mark for onset, offset, value, place in cells for mark in times.mark(onset, offset, unit, value, place)
        ]
        return Stored(marks, doubts + times.doubts, shift_unknown=unknown if origin and origin[1].strip("0") else "")

    only_names = not any(value for cells in tiers.values() for _, _, value, _ in cells)
    readers = {name: partial(read, cells) for name, cells in tiers.items()}
    return CodingFile(sheet.file, "ELAN text", tier_tracks(readers, only_names=only_names))  # type: ignore[arg-type]


def by_column(sheet: Sheet) -> Found | None:
    grid = Grid.find(sheet, lambda headings: any(f"begin_time_{spelling}" in headings for spelling in HEADED))
    for spelling, unit in HEADED.items() if grid else ():
        assert grid
        onset, offset = grid.column(f"begin_time_{spelling}"), grid.column(f"end_time_{spelling}")
        if onset is not None and offset is not None:
            tiers = {
                grid.header[at]: [(row[onset], row[offset], row[at], f"row {n}") for n, row in grid.rows if row[at]]
                for at, heading in enumerate(grid.headings)
                if heading and not heading.startswith(("begin_time", "end_time", "duration_", "file"))
            }
            return tiers, unit, []
    return None


def layout(cells: list[str]) -> tuple[int, int, int] | None:
    """Where a row's onset, offset and value stand, if it is a tier, a participant, times, and then the value."""
    kinds = [next((n for n, spelling in enumerate(SPELLINGS) if spelling.fullmatch(cell)), None) for cell in cells]
    first = 2 if len(cells) > 3 and kinds[1] is None else 1
    if len(cells) < 3 or not cells[0] or TIME_LIKE.fullmatch(cells[0]) or kinds[first] is None:
        return None
    count = 1
    while count < 3 and first + count < len(cells) and (kinds[first + count] or 0) > (kinds[first + count - 1] or 0):
        count += 1
    if kinds[first + count : first + 2 * count] != kinds[first : first + count]:
        count = 1  # A spreadsheet has dropped a decimal point.
    if first + count >= len(cells) or kinds[first + count] is None:
        return None
    has_duration = len(cells) > first + 3 * count and kinds[first + 2 * count] is not None
    return first, first + count, first + (3 if has_duration else 2) * count


def by_row(sheet: Sheet) -> Found | None:
    fitting = [(number, found) for number, cells in sheet.head if (found := layout(cells))]
    if not fitting:
        return None
    (onset, offset, value), count = Counter(found for _, found in fitting).most_common(1)[0]
    if 2 * count < sum(number >= fitting[0][0] for number, _ in sheet.head):
        return None
    above = [(n, (cells[onset], cells[offset])) for n, cells in sheet.head if n < fitting[0][0] and cells[offset:]]
    damaged = [number for number, ends in above if any(end[:1].isdigit() for end in ends)]
    if any(all(ends) and number not in damaged for number, ends in above):
        return None  # It has a header, which ELAN does not write.
    first = min([fitting[0][0], *damaged])
    # With tabs, ELAN quotes nothing, so a quotation mark is a part of the value.
    lines: list[Line] = list(
        split(sheet.text, "\t", sheet.file, quoted=False) if sheet.separator == "\t" else sheet.lines()
    )
    tiers, doubts = defaultdict(list), []
    for number, cells in lines:
        cells = [re.sub(r'^"(.*)"$', r"\1", cell) for cell in cells]
        if number >= first and len(cells) > offset and any(cells):
            tiers[cells[0]].append((cells[onset], cells[offset], "".join(cells[value : value + 1]), f"row {number}"))
        elif number >= first and any(cells):
            doubts.append(Doubt(f"row {number}", "it has too few cells", Level.UNREADABLE))
    texts = [cell[0] for cells in tiers.values() for cell in cells]
    unit = next((unit for spelling, unit in SPELLINGS.items() if any(map(spelling.fullmatch, texts))), "ms")
    # Only ELAN's own shape vouches for the unit. Without its column of participants, this may be anyone's table.
    return tiers, unit if onset == 2 or unit == "frames" else "", doubts
