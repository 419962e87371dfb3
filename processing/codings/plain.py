"""The plain coding file: `onset_ms,offset_ms,code`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product

from processing.codings.intervals import Interval
from processing.codings.times import marks_thousands, read_time
from processing.tables import Row, TableError, read_table, write_table

UNIT_ENDINGS = {
    **dict.fromkeys(("_ms", "ms", "_msec", "_milliseconds"), "ms"),
    **dict.fromkeys(("_s", "_sec", "_secs", "_seconds"), "s"),
    "": None,
}


def time_headings(*words: str) -> dict[str, str | None]:
    """Each accepted heading, and the unit that it states."""
    return {word + time + end: unit for word, time, (end, unit) in product(words, ("", "_time"), UNIT_ENDINGS.items())}


ONSETS, OFFSETS = time_headings("onset", "start", "begin"), time_headings("offset", "end", "stop")
COLUMNS: dict[str, Collection[str]] = {"onset": ONSETS, "offset": OFFSETS, "code": ("code", "behavior", "behaviour")}


@dataclass(frozen=True)
class CodingFile:
    intervals: list[Interval]
    notes: list[str]  # what was set right, for the person who brought the file


def read_plain(data: bytes, file: str, known_codes: Collection[str]) -> CodingFile:
    """Read a plain coding whose codes are among `known_codes`, which are in lower case. Case does not matter."""
    table = read_table(data, file, COLUMNS, list(COLUMNS))
    units = {"onset": ONSETS[table.headings["onset"]], "offset": OFFSETS[table.headings["offset"]]}
    thousands = marks_thousands(row[column] for row in table.rows for column in units if units[column] == "ms")

    def time(row: Row, column: str) -> int:
        return read_time(row, column, units[column], thousands=thousands)

    read = [(Interval(time(row, "onset"), time(row, "offset"), row["code"].casefold()), row) for row in table.rows]
    for interval, row in read:
        if interval.offset_ms < interval.onset_ms:
            raise row.error(f"the offset {row['offset']} is before the onset {row['onset']}")
        if row.required("code").casefold() not in known_codes:
            raise row.error(f"{row['code'][:40]!r} is not one of the study's codes ({', '.join(known_codes)})")
    coding = in_order(read)
    if not coding.intervals:
        raise TableError(f"{file}: it holds no intervals")
    if coding.intervals[-1].offset_ms < 1000 and any(set(row["offset"]) & set(".,") for row in table.rows):
        raise TableError(f"{file}: it ends within a second. If its times are seconds, head them onset_s and offset_s")
    return coding


def in_order(read: list[tuple[Interval, Row]]) -> CodingFile:
    intervals: list[Interval] = []
    notes = []
    reaching = None  # the row that reaches furthest so far
    for interval, row in sorted(read, key=lambda pair: pair[0]):
        if interval.offset_ms == interval.onset_ms:
            notes.append(str(row.error("it lasts no time, so it codes no frame")))
        elif reaching is None or interval.onset_ms >= intervals[-1].offset_ms:
            intervals.append(interval)
            reaching = row
        elif interval.code != intervals[-1].code:
            raise row.error(f"{interval.code!r} overlaps {intervals[-1].code!r} in row {reaching.number}")
        else:
            notes.append(str(row.error(f"it overlaps row {reaching.number}, with the same code, and is joined to it")))
            if interval.offset_ms > intervals[-1].offset_ms:
                intervals[-1], reaching = intervals[-1]._replace(offset_ms=interval.offset_ms), row
    return CodingFile(intervals, notes)


def write_plain(intervals: Iterable[Interval]) -> bytes:
    return write_table(Interval._fields, intervals)
