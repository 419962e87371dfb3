"""Read tables as people save them, and write tables that spreadsheets show as they are."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from processing.errors import TableError
from processing.sheets import Line, Sheet, guarded, sheets


def plain_heading(text: str) -> str:
    """`Onset (ms)` and `onset_ms` are one heading."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


class Grid:
    """The rows under a header."""

    def __init__(self, sheet: Sheet, number: int, header: list[str]) -> None:
        self.sheet, self.number, self.header = sheet, number, header
        self.headings = [plain_heading(cell) for cell in header]

    @classmethod
    def find(cls, sheet: Sheet, fits: Callable[[list[str]], object]) -> "Grid | None":
        """Under the first row whose headings, in plain form, fit. Anything may stand above it."""
        return next((grid for line in sheet.head if fits((grid := cls(sheet, *line)).headings)), None)

    def column(self, *headings: str) -> int | None:
        """The place of the first of these headings that the table has."""
        return next((self.headings.index(heading) for heading in headings if heading in self.headings), None)

    @cached_property
    def rows(self) -> list[Line]:
        """Each as wide as the header. A header that is repeated further down is passed over."""
        rows, width, separator = [], len(self.header), self.sheet.separator
        for number, cells in self.sheet.lines():
            if number <= self.number or cells == self.header:
                continue
            if any(cells[width:]):
                cause = "it has more cells than the header. Put quotation marks around a value that holds a comma"
                raise self.sheet.error(number, cause)
            if separator and any("\n" in cell and cell.count(separator) >= width - 1 for cell in cells):
                raise self.sheet.error(number, "a cell runs over several rows. Check its quotation marks")
            rows.append((number, cells + [""] * (width - len(cells))))
        return rows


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
    headings: dict[str, str]  # for each column asked for and found, the heading that it has in the file, in plain form
    others: list[str]  # the further headings, as they are written. A row has their cells under those.
    rows: list[Row]


def read_table(data: bytes, file: str, columns: Mapping[str, Collection[str]], required: Sequence[str]) -> Table:
    """The rows under the first line that has the `required` columns.

    `columns` gives each column's accepted headings, in the form of `plain_heading`.
    """
    names = {heading: column for column, headings in columns.items() for heading in headings}
    nearest: set[str] = set()

    def fits(headings: list[str]) -> bool:
        nonlocal nearest
        nearest = max(nearest, set(required).intersection(map(names.get, headings)), key=len)
        return len(nearest) == len(required)

    for sheet in sheets(data, file):
        if grid := Grid.find(sheet, fits):
            return as_table(grid, [names.get(heading) for heading in grid.headings])
    wanted = ", ".join(next(iter(columns[name])) for name in required)
    missing = " or ".join(next(iter(columns[name])) for name in required if name not in nearest)
    raise TableError(f"{file}: no column is headed {missing}. The table needs a header row with {wanted}")


def as_table(grid: Grid, found: list[str | None]) -> Table:
    if twice := next((name for name in found if name and found.count(name) > 1), None):
        raise grid.sheet.error(grid.number, f"two columns hold the {twice}. Remove or rename one")
    others = [written for name, written in zip(found, grid.header, strict=True) if written and not name]
    keys = [name or ("" if written in found else written) for name, written in zip(found, grid.header, strict=True)]
    rows = [Row(grid.sheet.file, number, dict(zip(keys, cells, strict=False))) for number, cells in grid.rows]
    for row in rows:
        if any("\n" in row[name] for name in found if name):
            raise row.error("a cell runs over several lines. Check its quotation marks")
    return Table({name: heading for name, heading in zip(found, grid.headings, strict=True) if name}, others, rows)


class Listing(NamedTuple):
    """A table to write."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def csv(self) -> bytes:
        return write_table(self.header, self.rows)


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
