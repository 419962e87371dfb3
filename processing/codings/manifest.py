"""A study folder's manifest: one row for each video, and one more for each further coding of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from processing.codings.choices import Choices
from processing.codings.intervals import Interval
from processing.codings.times import NotATimeError, marks_thousands, parse_time, read_time, time_headings
from processing.errors import InputError, TableError
from processing.names import folded, tidy
from processing.paths import in_folder
from processing.sheets import read_bytes
from processing.tables import Row, Table, read_table
from processing.tracking.target import Region

MANIFESTS = ("manifest.csv", "manifest.xlsx", "manifest.tsv", "manifest.txt")
REQUIRED = ("dyad", "lab", "video", "coding")
READING = ("track", "unit", "fps", "where")  # as the options of the same names
TIMES = {
    "neutral_ms": time_headings("neutral"),
    "offset": time_headings("offset"),
    "coding_offset": time_headings("coding_offset"),
    "episodes": time_headings("episodes"),
}
PLAIN = (*REQUIRED, *READING, "visit", "person", "coder", "role", "region", "consent", "camera", "age_days", "choices")
COLUMNS: dict[str, Collection[str]] = {**{name: [name] for name in PLAIN}, **TIMES}
LONGEST = {"dyad": 60, "lab": 120, "visit": 40, "coder": 120, "camera": 40}
PEOPLE = ("infant", "parent")
ROLES = ("primary", "reliability", "consensus")
CONSENTS = ("pending", "analysis", "shared", "withdrawn")
BY_SOUND = "sound"
EPISODE = re.compile(
    r"(?P<name>.{1,60}?)[\s:=]+(?P<onset>\d[\d:.,]*(?:\s?m?s)?)\s*(?:[-–]|to)\s*(?P<offset>\d[\d:.,]*(?:\s?m?s)?)"
)
GROUP = re.compile(r"group(?:[\W_]+(.+))?", re.IGNORECASE)
MOST_EPISODES, MOST_OFFSET_MS, OLDEST_DAYS = 200, 24 * 3_600_000, 120 * 365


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
    camera: str
    offset: int | str | None  # the visit's time at the video's first frame, or BY_SOUND
    age_days: int | None
    episodes: list[Interval] | None
    groups: dict[str, str]
    saved_choices: str
    reading: dict[str, Any]  # values for `Choices`

    @property
    def dyad_key(self) -> tuple[str, ...]:
        return folded(self.lab), folded(self.dyad)

    @property
    def visit_key(self) -> tuple[str, ...]:
        return *self.dyad_key, folded(self.visit)

    @property
    def person_key(self) -> tuple[str, ...]:
        return *self.visit_key, self.person


def manifest_in(folder: Path) -> Path:
    return next(filter(None, (in_folder(folder, name) for name in MANIFESTS)), folder / MANIFESTS[0])


def read_manifest(folder: Path, fields: Collection[str] = ()) -> list[ManifestRow]:
    path = manifest_in(folder)
    return parse_manifest(read_bytes(path), str(path), partial(in_folder, folder), fields)


def parse_manifest(
    data: bytes, file: str, find: Callable[[str], Path | None], fields: Collection[str]
) -> list[ManifestRow]:
    """Rows with their defaults filled in. Rows about one dyad, visit or video agree with each other.

    `find` gives the file that a cell names. A grouping column is named in `fields`, or begins with `group`.
    """
    table = read_table(data, file, COLUMNS, REQUIRED)
    if not table.rows:
        raise TableError(f"{file}: it lists no videos")
    known = set(map(folded, fields))
    groups = {other: other for other in table.others if folded(other) in known}
    groups |= {
        other: found[1] or other for other in table.others if other not in groups and (found := GROUP.fullmatch(other))
    }
    thousands = {column: marks_thousands(row[column] for row in table.rows) for column in TIMES}
    rows = [read_row(row, table, find, thousands, groups) for row in table.rows]
    for group in grouped(rows, lambda row: row.dyad_key):
        share(group, "consent")
    for group in grouped(rows, lambda row: row.visit_key):
        share(group, "age_days", "episodes")
        share_groups(group)
    for group in grouped(rows, lambda row: (*row.visit_key, row.video)):
        share(group, "offset")
    for group in grouped(rows, lambda row: (*row.person_key, row.video)):
        share(group, "region", "neutral_ms", "camera")
    for group in grouped(rows, lambda row: row.person_key):
        settle_roles([row for row in group if row.coding])
    return rows


def read_row(
    row: Row, table: Table, find: Callable[[str], Path | None], thousands: dict[str, str], groups: dict[str, str]
) -> ManifestRow:
    for column, longest in LONGEST.items():
        if len(row[column]) > longest:
            raise row.error(f"the {column} is longer than {longest} characters")
    consent = choice(row, "consent", CONSENTS)

    def unit(column: str) -> str | None:
        return TIMES[column][table.headings[column]]

    def time(column: str) -> int | None:
        if not row[column]:
            return None
        time_ms = read_time(row, column, unit(column), thousands=thousands[column], signed=column != "neutral_ms")
        if abs(time_ms) > MOST_OFFSET_MS:
            raise row.error(f"the {column} is more than 24 hours")
        return time_ms

    def file(column: str) -> Path:
        path = find(row.required(column))
        if consent != "withdrawn" and path is None:
            raise row.error(f"the {column} {row[column]} is not in the manifest's folder")
        return path or Path(row[column])

    reading: dict[str, Any] = {
        "track": row["track"],
        "unit": row["unit"].casefold(),
        "fps": row["fps"].replace(",", "."),
    }
    reading |= {
        "where": [part.strip() for part in row["where"].split(";") if part.strip()],
        "offset_ms": time("coding_offset"),
    }
    try:
        region = str(Region.parse(row["region"])) if row["region"] else ""
        reading = Choices().but(**reading).model_dump(exclude_defaults=True)
        episodes = read_episodes(row["episodes"], unit("episodes")) if row["episodes"] else None
    except InputError as error:
        raise row.error(str(error)) from error
    if row["age_days"] and not (re.fullmatch(r"\d{1,5}([.,]0{1,2})?", row["age_days"]) and age(row) <= OLDEST_DAYS):
        raise row.error(f"the age_days {row['age_days'][:40]!r} is not a whole number of days")

    return ManifestRow(
        source=row,
        lab=tidy(row.required("lab")),
        dyad=tidy(row.required("dyad")),
        visit=re.sub(r"[.,]0$", "", tidy(row["visit"])) or "1",
        person=choice(row, "person", PEOPLE) or PEOPLE[0],
        video=file("video"),
        coding=file("coding") if row["coding"] else None,
        coder=tidy(row["coder"]),
        role=choice(row, "role", ROLES),
        region=region,
        neutral_ms=time("neutral_ms"),
        consent=consent,
        camera=tidy(row["camera"]),
        offset=BY_SOUND if row["offset"].casefold() == BY_SOUND else time("offset"),
        age_days=age(row) if row["age_days"] else None,
        episodes=episodes,
        groups={name: tidy(row[column]) for column, name in groups.items() if row[column]},
        saved_choices=row["choices"],
        reading=reading,
    )


def age(row: Row) -> int:
    return int(re.split("[.,]", row["age_days"])[0])


def read_episodes(text: str, unit: str | None) -> list[Interval]:
    """From `play 0:00-2:00; still face 2:00-4:00`."""
    parts = [part.strip() for part in re.split(r"[;|]", text) if part.strip()]
    found = [EPISODE.fullmatch(part) if len(part) < 200 else None for part in parts]
    episodes = []
    for part, match in zip(parts, found, strict=True):
        if match is None:
            raise InputError(f"the episode {part[:60]!r} is not a name and two times, as in play 0:00-2:00")
        thousands = marks_thousands(each[end] for each in found if each for end in ("onset", "offset"))
        try:
            onset_ms, offset_ms = (parse_time(match[end], unit, thousands=thousands) for end in ("onset", "offset"))
        except NotATimeError as error:
            raise InputError(f"a time in the episode {part!r} {error}") from error
        episodes.append(Interval(onset_ms, offset_ms, match["name"]))
    return checked_episodes(episodes)


def checked_episodes(episodes: list[Interval]) -> list[Interval]:
    if len(episodes) > MOST_EPISODES:
        raise InputError(f"a visit can have {MOST_EPISODES} episodes")
    ordered, reached_ms = sorted(episodes), 0
    for onset_ms, offset_ms, name in ordered:
        if offset_ms <= onset_ms or onset_ms < reached_ms:
            raise InputError(
                f"the episode {name!r} {'overlaps the one before' if offset_ms > onset_ms else 'ends before it starts'}"
            )
        reached_ms = offset_ms
    return ordered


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


def share(rows: list[ManifestRow], *columns: str) -> None:
    """A value that one of these rows gives holds for all of them."""
    for column in columns:
        given = [row for row in rows if getattr(row, column) not in ("", None)]
        for row in given:
            if getattr(row, column) != getattr(given[0], column):
                raise row.source.error(f"the {column} differs from that in row {given[0].source.number}")
        for row in rows if given else []:
            setattr(row, column, getattr(given[0], column))


def share_groups(rows: list[ManifestRow]) -> None:
    levels: dict[str, str] = {}
    for row in rows:
        for name, level in row.groups.items():
            if folded(levels.setdefault(name, level)) != folded(level):
                raise row.source.error(f"the {name} differs from that in an earlier row of this visit")
        row.groups = levels


def settle_roles(rows: list[ManifestRow]) -> None:
    """Among one person's codings of one visit, the first is the primary and others are for reliability."""
    sources: dict[object, ManifestRow] = {}
    taken: dict[tuple[str, str], ManifestRow] = {}
    has_primary = any(row.role == "primary" for row in rows)
    for row in rows:
        # Two coders may have a track each in one file.
        if sources.setdefault((row.coding, row.reading.get("track"), *row.reading.get("where", ())), row) is not row:
            row.coding = None  # It is the same coding, listed again for another camera.
            continue
        if not row.role:
            row.role, has_primary = "reliability" if has_primary else "primary", True
        if row.role == "reliability":
            row.coder = row.coder or f"Coder {len(sources)}"
        place = (row.role, row.coder if row.role == "reliability" else "")
        if other := taken.get(place):
            raise row.source.error(
                f"row {other.source.number} gives this {row.role} coding of the {row.person} already"
            )
        taken[place] = row
