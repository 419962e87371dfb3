"""Times as people type them, in whole milliseconds."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from processing.tables import Row

MAX_MS = 48 * 3_600_000
UNITS_MS = {"ms": 1, "s": 1000}
CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d{1,9})?)")
WITH_UNIT = re.compile(r"(.*\d)\s*(ms|s)", re.IGNORECASE)
NUMBER = re.compile(r"\+?(\d{1,12}\.?\d{0,20}|\.\d{1,20})([eE][+-]?\d{1,2})?")
IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
GROUP_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}(\D|$))")


class NotATimeError(ValueError):
    """The message completes a sentence that begins with the text that was given."""


def marks_thousands(texts: Iterable[str]) -> bool:
    """Whether the points or commas in a set of millisecond values stand between thousands.

    If every one of them fits that pattern they do: read as decimals, they would all lie in the first second.
    """
    return all(IN_THOUSANDS.fullmatch(text) for text in texts if re.search("[.,]", text))


def read_time(row: Row, column: str, unit: str | None, *, thousands: bool) -> int:
    """The time in a cell, or an error that names its row."""
    try:
        return parse_time(row.required(column), unit, thousands=thousands)
    except NotATimeError as error:
        raise row.error(f"the {column} {row[column][:40]!r} {error}") from error


def parse_time(text: str, unit: str | None, *, thousands: bool = False) -> int:
    """`unit` is that of a bare number, `ms` or `s`, or None if it is not known."""
    if clock := CLOCK.fullmatch(text):
        hours, minutes, seconds = (Decimal((part or "0").replace(",", ".")) for part in clock.groups())
        value = (3600 * hours + 60 * minutes + seconds) * 1000
    else:
        if suffixed := WITH_UNIT.fullmatch(text):
            text, unit = suffixed[1], suffixed[2].lower()
        value = parse_number(text, thousands=thousands and unit == "ms")
        if unit is None:
            raise NotATimeError("has no unit. End the column's heading in _ms or _s, as in onset_ms")
        value *= UNITS_MS[unit]
    if value > MAX_MS:
        raise NotATimeError("is later than 48 hours. Times count from the start of the video")
    return int(value.to_integral_value(ROUND_HALF_UP))


def parse_number(text: str, *, thousands: bool) -> Decimal:
    digits = GROUP_GAP.sub("", text)
    marks = re.findall("[.,]", digits)
    if thousands:
        digits = re.sub("[.,]", "", digits)
    elif len(set(marks)) == 2:  # The last mark is the decimal one.
        digits = digits.replace(marks[0], "")
    digits = digits.replace(",", ".")
    if not NUMBER.fullmatch(digits):
        raise NotATimeError("is before the start" if NUMBER.fullmatch(digits.removeprefix("-")) else "is not a time")
    return Decimal(digits)
