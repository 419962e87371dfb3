"""Tell a coding file's format from its content, and list the formats that can be written."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from processing.codings.choices import Choices
from processing.codings.formats import boris, datavyu, elan, elan_text, icatcher, interact, lookit, observer, plain
from processing.codings.formats.export import Export
from processing.codings.formats.stored import MOST_TRACKS, CodingFile
from processing.errors import TableError
from processing.packed import is_zip, opened_zip
from processing.sheets import MAX_TABLE_BYTES, Sheet, as_text, require_size, sheets

# The most particular first: a later one would make something of an earlier one's files.
TABLE_READERS = (
    *(datavyu.read_export, boris.read_export, observer.read_log, interact.read_events, lookit.read_marks),
    *(icatcher.read_text, elan_text.read_headed, plain.read_table, elan_text.read_rows, plain.read_unknown_table),
)
UNKNOWN = "no coding was found in it. A plain table needs a header row such as onset_ms, offset_ms, code"


class Writer(NamedTuple):
    label: str
    ending: str
    content_type: str
    write: Callable[[Export], bytes]


WRITERS = {
    "csv": Writer("CSV, by interval", ".csv", "text/csv; charset=utf-8", plain.write_intervals),
    "frames": Writer("CSV, by frame", "-frames.csv", "text/csv; charset=utf-8", plain.write_frames),
    "datavyu": Writer("Datavyu", ".opf", "application/zip", datavyu.write_project),
    "elan": Writer("ELAN", ".eaf", "application/xml", elan.write_document),
    "boris": Writer("BORIS", ".boris", "application/json", boris.write_project),
}


def open_coding(data: bytes, file: str, choices: Choices) -> CodingFile:
    require_size(data, file)
    found = recognise(data, file, choices)
    if choices.where and not found.columns:
        raise TableError(f"{file}: it is not a table, so rows cannot be chosen by a column")
    if not found.tracks:
        raise TableError(f"{file}: it holds no intervals")
    if len(found.tracks) > MOST_TRACKS:
        raise TableError(f"{file}: it has more than the limit of {MOST_TRACKS} tracks")
    return found


def recognise(data: bytes, file: str, choices: Choices) -> CodingFile:
    if is_zip(data):
        with opened_zip(data, file) as archive:
            if found := datavyu.read_project(archive, file) or icatcher.read_arrays(archive, file):
                return found
    elif data.startswith(b"\x1f\x8b"):
        return boris.read_project(as_text(gunzip(data, file), file), file, choices)
    elif data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith((b"<?xml", b"<ANNOTATION")):
        return elan.read_document(data, file)
    candidates = sheets(data, file)
    text = candidates[0].text if candidates else ""
    if text.lstrip().startswith("{"):
        return boris.read_project(text, file, choices)
    if datavyu.is_db(text):
        return datavyu.read_db(text, file, {})
    return read_sheets(candidates, file, choices)


def read_sheets(candidates: list[Sheet], file: str, choices: Choices) -> CodingFile:
    for reader in TABLE_READERS:
        found = []
        for sheet in candidates:
            if coding := reader(sheet, choices):
                found.append((sheet, coding))
                if not sheet.name:
                    break  # The others are the same text under another separator.
        if len(found) > 1:
            tracks = [
                replace(
                    track,
                    name=f"{sheet.name}/{track.name}".rstrip("/"),
                    short=sheet.name if track.main else track.short,
                )
                for sheet, coding in found
                for track in coding.tracks
            ]
            return replace(found[0][1], tracks=tracks)
        if found:
            return found[0][1]
    raise TableError(f"{file}: {UNKNOWN}")


def gunzip(data: bytes, file: str) -> bytes:
    try:
        unpacked = zlib.decompressobj(wbits=31).decompress(data, MAX_TABLE_BYTES + 1)
    except zlib.error as error:
        raise TableError(f"{file}: it is damaged") from error
    require_size(unpacked, file)
    return unpacked
