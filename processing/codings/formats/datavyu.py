"""Datavyu: the project (.opf), its bare `db`, and its CSV exports by cell and by frame."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from posixpath import basename

import yaml

from processing.codings.choices import Choices
from processing.codings.formats.export import Export
from processing.codings.formats.rows import Times, chosen_rows
from processing.codings.formats.stored import CodingFile, Doubt, Level, Stored, Track
from processing.errors import TableError
from processing.sheets import Sheet, as_text
from processing.tables import Grid

HEADER = re.compile(r"(?P<name>[^()]+) \((?P<kind>[A-Z_]+)(?:,[^\n]*?)?\)(?:-(?P<codes>.*))?", re.DOTALL)
CELL = re.compile(r"\d+:\d+:[^,]*,")
PIECE = re.compile(r"\\(.)|(,)|([^\\,]+)", re.DOTALL)
LINE = re.compile(r"(?:[^\\\n]+|\\.)++", re.DOTALL)
LARGEST_SETTINGS = 2**18
FFMPEG_PLAYER = "f13f226e-df7e-31dc-8bba-f35c71e53479"


@dataclass
class Column:
    name: str
    codes: list[str]
    cells: list[tuple[str, str, list[str], str]] = field(default_factory=list)  # onset, offset, values and place
    doubts: list[Doubt] = field(default_factory=list)


def tracks_of(columns: list[Column], file: str, shifts_ms: dict[str, int]) -> list[Track]:
    def read(column: Column, at: int) -> Stored:
        times, marks = Times(file, Choices(), [text for cell in column.cells for text in cell[:2]], signed=True), []
        for onset, offset, values, place in column.cells:
            value = values[at] if at < len(values) else ""
            marks += times.mark(onset, offset, "ms", "" if value == f"<{column.codes[at]}>" else value, place)
        return Stored(marks, column.doubts + times.doubts, usual={"": ""}, gap=1, shifts_ms=shifts_ms)

    tracks = []
    for column in columns:
        tracks.append(Track(column.name, partial(read, column, 0)))
        tracks += [
            Track(f"{column.name}.{code}", partial(read, column, at), False) for at, code in enumerate(column.codes)
        ]
    return tracks


def read_project(archive: zipfile.ZipFile, file: str) -> CodingFile | None:
    members = {basename(member.filename): member for member in archive.infolist()}
    if not {"db", "project"} <= set(members):
        return None

    def settings(name: str) -> str:
        small = name in members and members[name].file_size <= LARGEST_SETTINGS
        return archive.read(members[name]).decode(errors="replace") if small else ""

    shifts_ms = {}
    try:
        for viewer in (
            yaml.load(settings("project"), yaml.BaseLoader).get("viewerSettings") or ()
        ):  # only text and lists
            stated = re.search(r"^offset=(-?\d{1,10})\s*$", settings(viewer.get("settingsId", "")), re.MULTILINE)
            shifts_ms[viewer.get("feed", "") + ""] = -int(stated[1] if stated else viewer.get("offset", 0))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise TableError(f"{file}: its list of videos cannot be read. Save it again in Datavyu") from error
    return read_db(as_text(archive.read(members["db"]), file), file, shifts_ms)


def read_db(text: str, file: str, shifts_ms: dict[str, int]) -> CodingFile:
    columns: list[Column] = []
    matrix = False
    for line in (found[0] for found in LINE.finditer(text.replace("\r\n", "\n"))):
        if not CELL.match(line) and (header := HEADER.fullmatch(line)):
            matrix = header["kind"] == "MATRIX"
            codes = [code.rpartition("|")[0] for code in split(header["codes"] or "")] if matrix else ["value"]
            columns.append(Column(header["name"], codes))
        elif columns and line.strip():
            column = columns[-1]
            place = f"column {column.name}, cell {len(column.cells) + len(column.doubts) + 1}"
            if len(parts := line.split(",", 2)) == 3:
                rest = parts[2].strip()
                values = split(rest.removeprefix("(").removesuffix(")")) if matrix else [",".join(split(rest))]
                column.cells.append((parts[0], parts[1], values, place))
            else:
                column.doubts.append(Doubt(place, "it is not a cell", Level.UNREADABLE))
    return CodingFile(file, "Datavyu", tracks_of(columns, file, shifts_ms))


def split(text: str) -> list[str]:
    """At the commas that are not escaped. Quotation marks mean nothing."""
    values: list[list[str]] = [[]]
    for escaped, comma, plain in PIECE.findall(text):
        values.append([]) if comma else values[-1].append(escaped or plain)
    return ["".join(value).strip() for value in values]


def is_db(text: str) -> bool:
    return bool(re.match(r"#[234]\s*\n", text))


def read_export(sheet: Sheet, choices: Choices) -> CodingFile | None:
    """Each column of the project is a group of columns here. The groups in one row are unrelated."""
    grid = Grid.find(sheet, lambda headings: any(heading.endswith("_ordinal") for heading in headings))
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    spelt: dict[str, str] = {}
    for at, heading in enumerate(grid.header if grid else ()):
        name, _, part = heading.rpartition(".")
        part = part.casefold() if part.casefold() in ("ordinal", "onset", "offset") else part
        groups[spelt.setdefault(name.casefold(), name)][part] = at
    groups = {name: group for name, group in groups.items() if name and {"ordinal", "onset", "offset"} <= set(group)}
    if not grid or not groups:
        return None
    rows, by_frame = chosen_rows(grid.rows, grid.header, choices.where, sheet.file), "nframe" in grid.headings

    def column(name: str, group: dict[str, int]) -> Column:
        ordinal, onset, offset = group.pop("ordinal"), group.pop("onset"), group.pop("offset")
        made, seen = Column(name, list(group) or ["value"]), set()
        for number, cells in rows:
            values = [cells[at] for at in group.values()]
            if any([cells[onset], cells[offset], *values]) and cells[ordinal] not in seen:
                made.cells.append((cells[onset], cells[offset], values, f"row {number}"))
                seen |= {cells[ordinal]} if by_frame else set()
        return made

    tracks = tracks_of([column(*group) for group in groups.items()], sheet.file, {})
    return CodingFile(sheet.file, "Datavyu CSV", tracks, grid.header)


def write_project(export: Export) -> bytes:
    def cells() -> Iterator[str]:
        for onset_ms, offset_ms, code in export.with_inclusive_ends():
            escaped = re.sub(r"[\\,\-()|\r\n]", r"\\\g<0>", code)
            yield f"{timestamp(onset_ms)},{timestamp(offset_ms)},({escaped})"

    db = ["#4", f"{export.person}_gaze (MATRIX,true,)-look|NOMINAL", *cells()]
    project = [
        *("!project", 'dbFile: "coding.opf"', 'name: "coding"', 'origpath: "."', "version: 5", "viewerSettings:"),
        *("- !vs", "  classifier: datavyu.video", f"  feed: {json.dumps(export.video, ensure_ascii=False)}"),
        *(f"  plugin: {FFMPEG_PLAYER}", "  settingsId: '1'", "  version: 3"),
    ]
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in (("project", project), ("db", db), ("1", [f"offset={export.offset_ms}"])):
            archive.writestr(name, "\n".join(lines) + "\n")
    return out.getvalue()


def timestamp(time_ms: int) -> str:
    return f"{time_ms // 3_600_000:02}:{time_ms // 60_000 % 60:02}:{time_ms // 1000 % 60:02}:{time_ms % 1000:03}"
