"""ELAN's document (.eaf)."""

import io
import mimetypes
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, iterparse, tostring

from processing.codings.formats.export import Export
from processing.codings.formats.stored import CodingFile, Doubt, Level, Mark, Stored, Track
from processing.errors import TableError

DEEPEST = 100  # of elements, and of tiers that refer to tiers
TIER_NAMES = "tier names"


class Annotation(NamedTuple):
    name: str
    value: str
    slots: tuple[str, str] | None
    parent: str


def tier_tracks(tiers: dict[str, Callable[[], Stored]], *, only_names: bool) -> list[Track]:
    """A track for each tier, and one in which each tier's name is a code, as many labs use ELAN."""
    tracks = [Track(name, read, main=not only_names) for name, read in tiers.items()]

    def named() -> Stored:
        each = [(track.name, track.stored) for track in tracks[: len(tiers)]]
        marks = sorted(mark._replace(code=name) for name, stored in each for mark in stored.marks)
        doubts = [doubt._replace(code=name) for name, stored in each for doubt in stored.doubts]
        first = each[0][1]
        return Stored(marks, list(dict.fromkeys(doubts)), shifts_ms=first.shifts_ms, shift_unknown=first.shift_unknown)

    return [*tracks, Track(TIER_NAMES, named, main=only_names)] if tiers else []


def read_document(data: bytes, file: str) -> CodingFile:
    try:
        slots, tiers, shifts_ms = parse(data)
    except (ParseError, ValueError, LookupError) as error:
        raise TableError(f"{file}: this is not an ELAN document that can be read ({str(error)[:80]})") from error
    known = {annotation.name: annotation for tier in tiers.values() for annotation in tier}

    def read(tier: str) -> Stored:
        stored = Stored([], shifts_ms=shifts_ms)
        for annotation in tiers[tier]:
            place, aligned, shared = f"tier {tier}, annotation {annotation.name}", annotation, False
            for _ in range(DEEPEST):
                if aligned.slots or aligned.parent not in known:
                    break
                shared |= siblings[tier_of[aligned.name], aligned.parent] > 1
                aligned = known[aligned.parent]
            onset, offset = (slots.get(slot) for slot in aligned.slots or ("", ""))
            if onset is None or offset is None or shared:
                why = "it shares its parent's span with others" if shared else "it is not aligned"
                stored.doubts.append(
                    Doubt(place, f"{why}, so its times are not known", Level.SERIOUS, annotation.value)
                )
            else:
                stored.marks.append(Mark(onset, offset, annotation.value, place))
        return stored

    tier_of = {annotation.name: name for name, tier in tiers.items() for annotation in tier}
    siblings = Counter((name, annotation.parent) for name, tier in tiers.items() for annotation in tier)
    return CodingFile(file, "ELAN", tier_tracks({name: partial(read, name) for name in tiers}, only_names=False))


def parse(data: bytes) -> tuple[dict[str, int], dict[str, list[Annotation]], dict[str, int]]:
    if b"<!DOCTYPE" in data.replace(b"\0", b""):
        raise ValueError("it has a DOCTYPE, which ELAN does not write")  # That is where entities would be declared.
    slots, shifts_ms, depth = {}, {}, 0
    tiers: dict[str, list[Annotation]] = {}
    annotations: list[Annotation] = []
    for event, element in iterparse(io.BytesIO(data), ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > DEEPEST or (event == "start" and depth == 1 and element.tag != "ANNOTATION_DOCUMENT"):
            raise ValueError("it is nested too deeply" if depth > 1 else "it is some other XML")
        if event == "start" or element.tag == "ANNOTATION_VALUE":
            continue
        given = element.attrib
        if element.tag == "TIME_SLOT" and "TIME_VALUE" in given:
            slots[given["TIME_SLOT_ID"]] = milliseconds(given["TIME_VALUE"])
        elif element.tag == "MEDIA_DESCRIPTOR" and not given.get("MIME_TYPE", "").startswith("audio"):
            shifts_ms[unquote(given.get("MEDIA_URL", ""))] = milliseconds(given.get("TIME_ORIGIN") or "0")
        elif element.tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            ends = (given["TIME_SLOT_REF1"], given["TIME_SLOT_REF2"]) if "TIME_SLOT_REF1" in given else None
            value = element.findtext("ANNOTATION_VALUE", "").strip()
            annotations.append(Annotation(given["ANNOTATION_ID"], value, ends, given.get("ANNOTATION_REF", "")))
        elif element.tag == "TIER":
            tiers.setdefault(given["TIER_ID"], []).extend(annotations)
            annotations = []
        element.clear()
    return slots, tiers, shifts_ms


def milliseconds(text: str) -> int:
    if len(text) > 10:
        raise ValueError(f"{text[:20]} is not a time")
    return int(text)


def write_document(export: Export) -> bytes:
    """ELAN's clock cannot start before its video does, so whatever was coded before that is left off."""
    start_ms = max(0, export.offset_ms)
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="gazeweb", FORMAT="2.8", VERSION="2.8")
    root.set("DATE", datetime.now(UTC).isoformat(timespec="seconds"))
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv2.8.xsd")
    kind, name = mimetypes.guess_type(export.video)[0] or "", quote(export.video)
    media = {"MEDIA_URL": f"file:///{name}", "RELATIVE_MEDIA_URL": f"./{name}"}
    media |= {
        "MIME_TYPE": kind if kind.startswith("video") else "video/*",
        "TIME_ORIGIN": str(start_ms - export.offset_ms),
    }
    SubElement(SubElement(root, "HEADER", TIME_UNITS="milliseconds"), "MEDIA_DESCRIPTOR", media)
    order = SubElement(root, "TIME_ORDER")
    tier = SubElement(
        root, "TIER", TIER_ID=f"{export.person}_gaze", PARTICIPANT=export.person, LINGUISTIC_TYPE_REF="gaze"
    )
    for number, (*times_ms, code) in enumerate((each for each in export.intervals if each.offset_ms > start_ms), 1):
        aligned = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{number}")
        SubElement(aligned, "ANNOTATION_VALUE").text = code
        for end, time_ms in enumerate(times_ms, 1):
            slot = f"ts{len(order) + 1}"
            SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(max(0, time_ms - start_ms)))
            aligned.set(f"TIME_SLOT_REF{end}", slot)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="gaze", TIME_ALIGNABLE="true", GRAPHIC_REFERENCES="false")
    indent(root, "")
    return tostring(root, "UTF-8", xml_declaration=True)
