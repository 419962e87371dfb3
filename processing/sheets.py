"""From a text file or a workbook to rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import time, timedelta
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from processing.errors import TableError
from processing.packed import is_zip, opened_zip

MAX_TABLE_BYTES, MOST_ROWS, MOST_CELLS, MOST_COLUMNS = 50 * 2**20, 1_000_000, 10_000_000, 1000
HEADER_WITHIN = 100  # rows that are not empty
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"

Line = tuple[int, list[str]]  # a row's number, as a spreadsheet counts it, and its cells


@dataclass
class Sheet:
    """A workbook's sheet, or a text file as it looks under one separator."""

    file: str
    name: str  # empty for text
    read: Callable[[], Iterator[Line]]
    separator: str = ""
    text: str = ""

    def lines(self) -> Iterator[Line]:
        """Those that are not empty."""
        cells = 0
        for line in self.read():
            cells += len(line[1])
            if line[0] > MOST_ROWS or cells > MOST_CELLS:
                raise TableError(f"{self.file}: it has more than the limit of {MOST_ROWS} rows or {MOST_CELLS} cells")
            if any(line[1]):
                yield line

    @cached_property
    def head(self) -> list[Line]:
        return [line for line in islice(self.lines(), HEADER_WITHIN) if len(line[1]) <= MOST_COLUMNS]

    def error(self, number: int, cause: str) -> TableError:
        return TableError(f"{self.file}, row {number}: {cause}")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise TableError(f"{path}: {error.strerror}") from error


def require_size(data: bytes, file: str) -> None:
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(f"{file}: it is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB for a table or coding")


def as_text(data: bytes, file: str) -> str:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in str(match):
        raise TableError(f"{file}: this is neither text nor a workbook. Save it as CSV")
    return unicodedata.normalize("NFC", str(match))


def sheets(data: bytes, file: str) -> list[Sheet]:
    """The right separator is the one under which a reader finds what it knows, whatever title stands above."""
    require_size(data, file)
    if is_zip(data) or data.startswith(OLD_WORKBOOK):
        return workbook_sheets(data, file)
    text = as_text(data, file)
    return [Sheet(file, "", partial(split, text, separator, file), separator, text) for separator in "\t;,"]


def split(text: str, separator: str, file: str, *, quoted: bool = True) -> Iterator[Line]:
    number, mark = 0, '"' if quoted else None
    try:
        lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, quotechar=mark)
        for number, cells in enumerate(lines, 1):
            yield number, [unguarded(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise TableError(
            f"{file}, row {number + 1}: a quotation mark is never closed, or a cell is too long"
        ) from error


def workbook_sheets(data: bytes, file: str) -> list[Sheet]:
    if is_zip(data):
        with opened_zip(data, file) as archive:
            if sum(extent(archive.read(name)) for name in archive.namelist() if "worksheets/" in name) > MOST_CELLS:
                raise TableError(f"{file}: its cells are spread over more than the limit of {MOST_CELLS}")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            Sheet(file, name, partial(cells_of, book.get_sheet_by_name(name, load_merged_cells=False)))
            for name in book.sheet_names
        ]
    except CalamineError as error:
        raise TableError(f"{file}: this is not a workbook that can be read. Save it as XLSX or CSV") from error


def extent(worksheet: bytes) -> int:
    """The library makes room for every cell up to the farthest that is filled."""
    filled = re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>', worksheet)
    letters, rows = b"", 0
    for cell in filled:
        letters, rows = max(letters, cell[1], key=lambda each: (len(each), each)), max(rows, int(cell[2]))
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def cells_of(sheet: CalamineSheet) -> Iterator[Line]:
    for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        yield number, [cell_text(cell) for cell in cells]


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        # Never with three decimals alone, which could pass for a mark between thousands.
        return f"{cell:.0f}" if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", f"{cell:.9f}".rstrip("0"))
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond)
    if isinstance(cell, timedelta):
        minutes, ms = divmod(round(cell / timedelta(milliseconds=1)), 60_000)
        return f"{minutes // 60}:{minutes % 60:02}:{ms / 1000:06.3f}"
    return unguarded(unicodedata.normalize("NFC", str(cell)).strip().replace("\0", ""))


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text.lstrip("'").startswith(FORMULA_STARTS) else text
