"""Read tables as people save them, and write tables that spreadsheets show as they are."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from charset_normalizer import from_bytes

from processing.errors import InputError

MAX_TABLE_BYTES = 20 * 2**20
HEADER_WITHIN = 50  # lines
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class TableError(InputError):
    """A table is unreadable. The message names the file, and the row as a spreadsheet counts it."""


@dataclass(frozen=True)
class Row:
    file: str
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.file}, row {self.number}: {cause}")

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"the {column} is empty")
        return self[column]


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]  # for each column found, the heading that it has in the file, in plain form
    rows: list[Row]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise TableError(f"{path}: {error.strerror}") from error


def read_table(data: bytes, file: str, columns: Mapping[str, Collection[str]], required: Sequence[str]) -> Table:
    """The rows under the first line that has the `required` columns.

    `columns` gives each column's accepted headings, in the form of `plain_heading`. Other columns are ignored.
    """
    text = as_text(data, file)
    names = {heading: column for column, headings in columns.items() for heading in headings}
    # The separator is the one under which the header appears, which a title or decimal commas cannot upset.
    nearest: set[str] = set()
    for separator in ",;\t":
        lines = split(text, separator, file)
        for number, cells in islice(lines, HEADER_WITHIN):
            headings = [plain_heading(cell) for cell in cells]
            found = [names.get(heading) for heading in headings]
            nearest = max(nearest, set(required) & set(found), key=len)
            if len(nearest) == len(required):
                if twice := next((name for name in found if name and found.count(name) > 1), None):
                    raise Row(file, number, {}).error(f"two columns hold the {twice}. Remove or rename one")
                rows = [as_row(file, *line, found) for line in lines if any(line[1]) and line[1] != cells]
                return Table({name: heading for name, heading in zip(found, headings, strict=True) if name}, rows)
    wanted = ", ".join(next(iter(columns[name])) for name in required)
    missing = " or ".join(next(iter(columns[name])) for name in required if name not in nearest)
    raise TableError(f"{file}: no column is headed {missing}. The table needs a header row with {wanted}")


def as_text(data: bytes, file: str) -> str:
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(f"{file}: it is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB for a table")
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in str(match):
        raise TableError(f"{file}: this is not a text table. Save it as CSV")
    return unicodedata.normalize("NFC", str(match))


def split(text: str, separator: str, file: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(lines, 1):
            yield number, [unguarded(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise Row(file, number + 1, {}).error("a quotation mark is never closed, or a cell is too long") from error


def as_row(file: str, number: int, cells: list[str], columns: list[str | None]) -> Row:
    row = Row(file, number, {name: cell for name, cell in zip(columns, cells, strict=False) if name})
    if any(cells[len(columns) :]):
        raise row.error("it has more cells than the header. Put quotation marks around a value that holds a comma")
    if any("\n" in cell for cell in row.cells.values()):
        raise row.error("a cell runs over several lines. Check its quotation marks")
    return row


def plain_heading(text: str) -> str:
    """`Onset (ms)` and `onset_ms` are one heading."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text.lstrip("'").startswith(FORMULA_STARTS) else text


def write_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]], encoding: str = "") -> bytes:
    """CSV, with None as an empty cell. By default it is UTF-8, with a byte-order mark only if Excel needs one."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return f"{value:z.6f}".rstrip("0").rstrip(".")
        return guarded(value) if isinstance(value, str) else value

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([cell(value) for value in row] for row in chain([header] if header else [], rows))
    text = out.getvalue()
    return text.encode(encoding or ("utf-8" if text.isascii() else "utf-8-sig"))
