"""Logs of states that start and stop, as BORIS and The Observer keep them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from processing.codings.formats.stored import Doubt, Level, Mark, Stored, Track

NO_SUBJECT = "No focal subject"


class Event(NamedTuple):
    time_ms: int
    kind: Literal["start", "stop", "either", "point"]  # `either` starts a state, or stops it if it is going
    subject: str
    behaviour: str
    modifiers: str
    place: str


def with_subject(event: Event) -> str:
    return f"{event.subject}/{event.behaviour}"


def behaviour(event: Event) -> str:
    return event.behaviour


def with_modifiers(event: Event) -> str:
    chosen = [part.strip() for part in event.modifiers.split("|") if part.strip() not in ("", "None")]
    return ": ".join([event.behaviour, *chosen])


def paired(events: list[Event], code: Callable[[Event], str], common: Stored) -> Stored:
    """Within one subject, behaviour and modifier, each stop ends the start before it."""
    stored = replace(common, marks=[], points=[], doubts=list(common.doubts))
    going: dict[tuple[str, ...], Event] = {}

    def unpaired(event: Event, what: str) -> None:
        stored.doubts.append(Doubt(event.place, f"{code(event)!r} {what}", Level.SERIOUS, code(event)))

    for event in events:
        start = None if event.kind == "point" else going.pop(event[2:5], None)
        if event.kind == "point":
            stored.points.append(Mark(event.time_ms, event.time_ms, code(event), event.place))
        elif start and event.kind != "start":
            stored.marks.append(Mark(start.time_ms, event.time_ms, code(event), start.place))
        elif event.kind == "stop":
            unpaired(event, "stops without having started")
        else:
            going[event[2:5]] = event
            if start:
                unpaired(start, "starts again before it has stopped")
    for event in going.values():
        swapped = ". If an earlier key press was missed, its starts and stops are swapped from there on"
        unpaired(event, "starts and never stops" + swapped * (event.kind == "either"))
    stored.marks.sort()
    return stored


def in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.time_ms)


def observation_tracks(name: str, events: list[Event], common: Stored, *, subjects: bool = True) -> list[Track]:
    """The whole observation, and as its parts each subject's behaviours, with and without their modifiers."""
    tracks = [Track(name, partial(paired, events, with_subject if subjects else behaviour, common), short="Behavior")]
    by_subject = defaultdict(list)
    for event in events:
        by_subject[event.subject or NO_SUBJECT].append(event)
    for subject, theirs in by_subject.items():
        parts = {subject: behaviour} if subjects else {}
        if any(with_modifiers(event) != event.behaviour for event in theirs):
            parts[f"{subject}, with modifiers"] = with_modifiers
        tracks += [
            Track(f"{name}/{part}", partial(paired, theirs, code, common), False, part) for part, code in parts.items()
        ]
    return tracks
