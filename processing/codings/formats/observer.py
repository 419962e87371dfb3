"""The Observer XT's event log."""

from collections import defaultdict
from typing import Any

from processing.codings.choices import Choices
from processing.codings.formats.events import Event, in_order, observation_tracks
from processing.codings.formats.rows import Times, chosen_rows
from processing.codings.formats.stored import CodingFile, Doubt, Level, Stored
from processing.sheets import Sheet
from processing.tables import Grid

KINDS: dict[str, Any] = {"state start": "start", "state stop": "stop", "point": "point", "state point": "point"}
SECONDS, CLOCK = "time_relative_sf", "time_relative_hmsf"
SIX_DIGITS_MS = 1_000_000  # From here on, the column of seconds has lost its milliseconds.


def read_log(sheet: Sheet, choices: Choices) -> CodingFile | None:
    grid = Grid.find(sheet, lambda found: {"behavior", "event_type"} <= set(found) and {SECONDS, CLOCK} & set(found))
    if not grid:
        return None
    texts = [cells[at] for _, cells in grid.rows] if (at := grid.column(SECONDS)) is not None else []
    events, times = defaultdict(list), Times(sheet.file, choices, texts, signed=True)
    for number, cells in chosen_rows(grid.rows, grid.header, choices.where, sheet.file):
        row, place = defaultdict(str, zip(grid.headings, cells, strict=False)), f"row {number}"
        time_ms = times.read(row[SECONDS] or row[CLOCK], "s", "time", place)
        if time_ms and time_ms >= SIX_DIGITS_MS and row[CLOCK].count(":") == 2:
            time_ms = times.read(row[CLOCK], "s", "time", place)
        if (kind := KINDS.get(row["event_type"].casefold())) is None:
            times.doubts.append(Doubt(place, f"{row['event_type'][:40]!r} is not a kind of event", Level.UNREADABLE))
        elif time_ms is not None:
            modifiers = "|".join(cell for heading, cell in row.items() if heading.startswith("modifier"))
            events[row["observation"] or "Behavior"].append(
                Event(time_ms, kind, row["subject"], row["behavior"], modifiers, place)
            )
    tracks = []
    for name, log in (events or {"Behavior": []}).items():
        subjects = any(event.subject for event in log)
        tracks += observation_tracks(name, in_order(log), Stored([], times.doubts), subjects=subjects)
    return CodingFile(sheet.file, "The Observer XT", tracks, grid.header)
