"""A study folder's `manifest.csv`: one row for each video, and one more for each further coding of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

from processing.codings.times import marks_thousands, read_time
from processing.errors import InputError
from processing.tables import Row, TableError, read_bytes, read_table
from processing.tracking.target import Region

MANIFEST = "manifest.csv"
REQUIRED = ("dyad", "lab", "video", "coding")
OPTIONAL = ("visit", "person", "coder", "role", "region", "neutral_ms", "consent")
LONGEST = {"dyad": 60, "lab": 120, "visit": 40, "coder": 120}
PEOPLE = ("infant", "parent")
ROLES = ("primary", "reliability", "consensus")
CONSENTS = ("pending", "analysis", "shared", "withdrawn")


@dataclass
class ManifestRow:
    source: Row
    lab: str
    dyad: str
    visit: str
    person: str
    video: Path
    coding: Path | None
    coder: str
    role: str
    region: str
    neutral_ms: int | None
    consent: str

    @property
    def dyad_key(self) -> tuple[str, ...]:
        return self.lab.casefold(), self.dyad.casefold()

    @property
    def person_key(self) -> tuple[str, ...]:
        return *self.dyad_key, self.visit.casefold(), self.person


def read_manifest(folder: Path) -> list[ManifestRow]:
    """Rows with their defaults filled in. Rows about one dyad or one video agree with each other."""
    path = folder / MANIFEST
    table = read_table(read_bytes(path), str(path), {name: [name] for name in REQUIRED + OPTIONAL}, REQUIRED)
    if not table.rows:
        raise TableError(f"{path}: it lists no videos")
    thousands = marks_thousands(row["neutral_ms"] for row in table.rows)
    rows = [read_row(row, folder, thousands) for row in table.rows]
    for group in grouped(rows, lambda row: row.dyad_key):
        share(group, "consent")
    for group in grouped(rows, lambda row: (*row.person_key, row.video)):
        share(group, "region")
        share(group, "neutral_ms")
    for group in grouped(rows, lambda row: row.person_key):
        settle_roles([row for row in group if row.coding])
    return rows


def read_row(row: Row, folder: Path, thousands: bool) -> ManifestRow:
    for column, longest in LONGEST.items():
        if len(row[column]) > longest:
            raise row.error(f"the {column} is longer than {longest} characters")
    try:
        region = str(Region.parse(row["region"])) if row["region"] else ""
    except InputError as error:
        raise row.error(str(error)) from error
    neutral_ms = read_time(row, "neutral_ms", "ms", thousands=thousands) if row["neutral_ms"] else None
    consent = choice(row, "consent", CONSENTS)

    def file(column: str) -> Path:
        path = folder / row.required(column).replace("\\", "/")
        if consent != "withdrawn" and not path.is_file():
            raise row.error(f"the {column} {row[column]} is not in {folder}")
        return path

    return ManifestRow(
        source=row,
        lab=row.required("lab"),
        dyad=row.required("dyad"),
        visit=row["visit"].removesuffix(".0") or "1",
        person=choice(row, "person", PEOPLE) or PEOPLE[0],
        video=file("video"),
        coding=file("coding") if row["coding"] else None,
        coder=row["coder"],
        role=choice(row, "role", ROLES),
        region=region,
        neutral_ms=neutral_ms,
        consent=consent,
    )


def choice(row: Row, column: str, allowed: Collection[str]) -> str:
    value = row[column].casefold()
    if value and value not in allowed:
        raise row.error(f"the {column} {row[column]!r} is not one of {', '.join(allowed)}")
    return value


def grouped(rows: list[ManifestRow], key: Callable[[ManifestRow], Hashable]) -> Iterable[list[ManifestRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups.values()


def share(rows: list[ManifestRow], column: str) -> None:
    """A value that one of these rows gives holds for all of them."""
    given = [row for row in rows if getattr(row, column) not in ("", None)]
    for row in given:
        if getattr(row, column) != getattr(given[0], column):
            raise row.source.error(f"the {column} differs from that in row {given[0].source.number}")
    for row in rows if given else []:
        setattr(row, column, getattr(given[0], column))


def settle_roles(rows: list[ManifestRow]) -> None:
    """Among one person's codings of one visit, the first is the primary and others are for reliability."""
    files: dict[Path | None, ManifestRow] = {}
    taken: dict[tuple[str, str], ManifestRow] = {}
    has_primary = any(row.role == "primary" for row in rows)
    for row in rows:
        if first := files.get(row.coding):  # the same coding, listed again for another camera
            row.role, row.coder = first.role, first.coder
            continue
        files[row.coding] = row
        if not row.role:
            row.role, has_primary = "reliability" if has_primary else "primary", True
        if row.role == "reliability":
            row.coder = row.coder or f"Coder {len(files)}"
        place = (row.role, row.coder if row.role == "reliability" else "")
        if other := taken.get(place):
            raise row.source.error(
                f"row {other.source.number} gives this {row.role} coding of the {row.person} already"
            )
        taken[place] = row
