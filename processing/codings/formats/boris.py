"""BORIS: the project (.boris), and its tabular and aggregated exports."""

import json
from collections import defaultdict
from copy import copy
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from processing.codings.choices import Choices
from processing.codings.formats.events import Event, in_order, observation_tracks
from processing.codings.formats.export import Export
from processing.codings.formats.rows import Times, chosen_rows
from processing.codings.formats.stored import CodingFile, Doubt, Level, Stored
from processing.codings.times import MAX_MS, whole
from processing.errors import TableError
from processing.sheets import Sheet
from processing.tables import Grid, plain_heading

COLUMNS = ("Observation id", "Subject", "Behavior", "Modifiers")
CALENDAR = "its times are dates, so it does not say where in the video they lie"
GAP = "uncoded gap"


def milliseconds(seconds: Any) -> int:
    if not abs(value := Decimal(seconds)) < 10**10:
        raise ValueError(f"{seconds} is not a time")
    return whole(1000 * value)


def read_project(text: str, file: str, choices: Choices) -> CodingFile:
    try:
        project = json.loads(text, parse_float=Decimal)
        kinds = {each["code"]: each["type"].startswith("State") for each in project["behaviors_conf"].values()}
        observations = {name: each for name, each in project["observations"].items() if each.get("type") != "IMAGES"}
        rows = [
            (number, [name, *(part.encode().decode().replace("\0", "") for part in event[1:4]), event[0]])
            for name, observation in observations.items()
            for number, event in enumerate(observation.get("events", ()), 1)
        ]
        events, commons = defaultdict(list), {name: media_of(each) for name, each in observations.items()}
        for number, (name, subject, behaviour, modifiers, time) in chosen_rows(rows, COLUMNS, choices.where, file):
            kind: Any = "either" if kinds.get(behaviour) else "point"
            events[name].append(Event(milliseconds(time), kind, subject, behaviour, modifiers, f"event {number}"))
            if behaviour not in kinds:
                commons[name].doubts.append(
                    Doubt(f"event {number}", f"{behaviour!r} is not in the ethogram", Level.SERIOUS)
                )
        "".join(events).encode()  # JSON can spell half a character, which nothing else could hold.
    except TableError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise TableError(f"{file}: this is not a BORIS project that can be read. Save it again in BORIS") from error
    tracks = [track for name in events for track in observation_tracks(name, in_order(events[name]), commons[name])]
    return CodingFile(file, "BORIS", tracks, COLUMNS)


def media_of(observation: dict[str, Any]) -> Stored:
    """A video's time is the event's, less the observation's offset, its player's, and the videos before it there."""
    common, info = Stored([], usual={GAP: ""}, gap=1), observation.get("media_info") or {}
    offset_ms = milliseconds(observation.get("time offset") or 0)
    if observation.get("media_creation_date_as_offset") or abs(offset_ms) > MAX_MS:
        common.shift_unknown = CALENDAR
    delays = {"2": observation.get("time offset second player", 0)} | info.get("offset", {})
    for player, paths in sorted(dict(observation.get("file") or {}).items()):
        start_ms = offset_ms + milliseconds(delays.get(player, 0))
        for path in paths:
            common.shifts_ms[path + ""] = -start_ms
            start_ms += milliseconds(info.get("length", {}).get(path, 0))
    common.shifts_ms = common.shifts_ms or {"": -offset_ms}
    return common


def is_export(headings: list[str]) -> bool:
    timed = "time" in headings or {"start_s", "stop_s"} <= set(headings)
    return timed and "behavior" in headings and ("behavior_type" in headings or "status" in headings)


def read_export(sheet: Sheet, choices: Choices) -> CodingFile | None:
    if not (grid := Grid.find(sheet, is_export)):
        return None
    above = {plain_heading(cells[0]): cells[1] for number, cells in sheet.head if number < grid.number and cells[1:]}
    modifiers = [at for at, heading in enumerate(grid.headings) if heading.startswith("modifier")]
    places = {heading: at for at, heading in enumerate(grid.headings)}
    texts = [cells[places[name]] for _, cells in grid.rows for name in ("time", "start_s", "stop_s") if name in places]
    reader = Times(sheet.file, choices, texts, signed=True)
    events: dict[str, list[Event]] = defaultdict(list)
    times, offsets = {}, {}
    for number, cells in chosen_rows(grid.rows, grid.header, choices.where, sheet.file):
        row = defaultdict(str, above | {heading: cells[at] for heading, at in places.items()})
        name, place = row["observation_id"] or "observation", f"row {number}"
        if name not in times:
            times[name] = copy(reader)
            times[name].doubts = []
            offsets[name] = times[name].read(row["time_offset_s"] or "0", "s", "time offset", place) or 0
        kind = (row["behavior_type"] or row["status"]).casefold()
        if kind not in ("start", "stop", "point", "state"):
            times[name].doubts.append(Doubt(place, f"{kind!r} is not START, STOP, STATE or POINT", Level.UNREADABLE))
            continue
        moments: Any = (
            {"start": row["start_s"], "stop": row["stop_s"]}
            if kind == "state"
            else {kind: row["time"] or row["start_s"]}
        )
        about = (row["subject"], row["behavior"], "|".join(cells[at] for at in modifiers), place)
        read = {end: times[name].read(text, "s", "time", place) for end, text in moments.items()}
        events[name] += (
            [] if None in read.values() else [Event(time_ms or 0, end, *about) for end, time_ms in read.items()]
        )
    tracks = []
    for name in times:
        common = Stored([], times[name].doubts, usual={GAP: ""}, gap=1, shifts_ms={"": -offsets[name]})
        tracks += observation_tracks(name, in_order(events[name]) if "time" in places else events[name], common)
    return CodingFile(sheet.file, "BORIS export", tracks, grid.header)


def write_project(export: Export) -> bytes:
    events, now = [], datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")
    kinds = {}
    for onset_ms, offset_ms, code in export.with_inclusive_ends():
        kinds[code or GAP] = "State event" if code else "Point event"
        events += [
            [time_ms / 1000, export.person, code or GAP, "", ""] for time_ms in (onset_ms, offset_ms)[: 1 + bool(code)]
        ]
    states = [code for code, kind in kinds.items() if kind == "State event"]
    blank: dict[str, Any] = dict.fromkeys(("key", "description", "category", "coding map"), "") | {"modifiers": {}}
    behaviours = [
        blank | {"type": kind, "code": code, "excluded": ",".join(other for other in states if other != code in states)}
        for code, kind in kinds.items()
    ]
    frames = len(export.edges_ms) - 1 if export.edges_ms is not None else 0
    facts = {"length": export.video_s, "fps": round(frames / export.video_s, 3), "hasVideo": True, "hasAudio": False}
    observation = {
        **{"type": "MEDIA", "date": now, "description": "", "time offset": export.offset_ms / 1000},
        **{"independent_variables": {}, "close_behaviors_between_videos": False, "events": events},
        "file": {str(player): [export.video] * (player == 1) for player in range(1, 9)},
        "media_info": {name: {export.video: value} for name, value in facts.items()} | {"offset": {"1": 0.0}},
    }
    project = {
        **{"project_format_version": "7.0", "project_name": "", "project_description": "", "project_date": now},
        **{"time_format": "hh:mm:ss", "behavioral_categories": [], "behaviors_coding_map": []},
        **{name: {} for name in ("independent_variables", "coding_map", "converters")},
        "subjects_conf": {"0": {"key": "", "name": export.person, "description": ""}},
        "behaviors_conf": {str(number): each for number, each in enumerate(behaviours)},
        "observations": {"gaze": observation},
    }
    return json.dumps(project).encode()
