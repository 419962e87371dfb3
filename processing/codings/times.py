"""Times as people type them, in whole milliseconds."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from itertools import product

from processing.tables import Row

MAX_MS = 48 * 3_600_000
UNITS_MS = {"ms": 1, "s": 1000}
UNIT_WORDS = {
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "s"),
}
CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d{1,9})?)")
WITH_UNIT = re.compile(rf"(.{{0,40}}\d)\s*({'|'.join(UNIT_WORDS)})", re.IGNORECASE)
NUMBER = re.compile(r"\+?(\d{1,12}\.?\d{0,20}|\.\d{1,20})([eE][+-]?\d{1,2})?")
IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,]\d{3})+")
BOTH_MARKS = re.compile(r"-?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
EITHER = ".,"
GROUP_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}(\D|$))")


class NotATimeError(ValueError):
    """The message completes a sentence that begins with the text that was given."""


class NoUnitError(NotATimeError):
    pass


def time_headings(*words: str) -> dict[str, str | None]:
    """Each accepted heading, and the unit that it states."""
    endings = {f"_{word}": unit for word, unit in UNIT_WORDS.items()} | {"ms": "ms", "": None}
    return {word + time + end: unit for word, time, (end, unit) in product(words, ("", "_time"), endings.items())}


ONSETS, OFFSETS = time_headings("onset", "start", "begin"), time_headings("offset", "end", "stop")


def marks_thousands(texts: Iterable[str]) -> str:
    """Which marks stand between thousands in a set of values. One value that has both a point and a comma shows it.

    Otherwise it is EITHER if every value fits that pattern. That holds for milliseconds only, which as decimals would
    all lie in the first second.
    """
    marked = [text for text in texts if "." in text or "," in text]
    if both := next(filter(None, map(BOTH_MARKS.fullmatch, marked)), None):
        return both[1]
    return EITHER if all(map(IN_THOUSANDS.fullmatch, marked)) else ""


def read_time(row: Row, column: str, unit: str | None, *, thousands: str, signed: bool = False) -> int:
    """The time in a cell, or an error that names its row."""
    try:
        return parse_time(row.required(column), unit, thousands=thousands, signed=signed)
    except NotATimeError as error:
        raise row.error(f"the {column} {row[column][:40]!r} {error}") from error


def parse_time(text: str, unit: str | None, *, thousands: str = "", signed: bool = False) -> int:
    """`unit` is that of a bare number, `ms` or `s`, or None if it is not known."""
    if unit == "ms" and len(text) < 9 and text.isdecimal():
        return int(text)
    if text.startswith(("-", "−")):
        time_ms = parse_time(text[1:].lstrip("-−"), unit, thousands=thousands)
        if time_ms and not signed:
            raise NotATimeError("is before the start")
        return -time_ms
    if clock := CLOCK.fullmatch(text):
        hours, minutes, seconds = (Decimal((part or "0").replace(",", ".")) for part in clock.groups())
        value = (3600 * hours + 60 * minutes + seconds) * 1000
    else:
        if suffixed := WITH_UNIT.fullmatch(text):
            text, unit = suffixed[1], UNIT_WORDS.get(suffixed[2].lower())
        value = parse_number(text, thousands="" if thousands == EITHER and unit != "ms" else thousands)
        if unit is None and value:
            raise NoUnitError("has no unit. End the column's heading in _ms or _s")
        value *= UNITS_MS[unit or "ms"]
    if value > MAX_MS:
        raise NotATimeError("is later than 48 hours. Times count from the start of the video")
    return whole(value)


def whole(value: Decimal) -> int:
    return int(value.to_integral_value(ROUND_HALF_UP))


def parse_number(text: str, *, thousands: str) -> Decimal:
    digits = GROUP_GAP.sub("", text)
    marks = re.findall("[.,]", digits)
    if thousands:
        digits = re.sub(rf"[{thousands}](?=\d{{3}}(\D|$))", "", digits)
    elif len(set(marks)) == 2:  # The last mark is the decimal one.
        digits = digits.replace(marks[0], "")
    digits = digits.replace(",", ".")
    if not NUMBER.fullmatch(digits):
        raise NotATimeError("is not a time")
    return Decimal(digits)
