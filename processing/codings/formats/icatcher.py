"""iCatcher+'s label for each frame, as text or as `.npz`."""

import zipfile

import numpy as np

from processing.codings.choices import Choices
from processing.codings.formats.rows import Times, frame_runs
from processing.codings.formats.stored import CodingFile, Doubt, Level, Mark, Stored, Track
from processing.errors import TableError
from processing.sheets import MOST_ROWS, Sheet

NAMES = {2: "right", 1: "left", 0: "away", -1: "nobabyface", -2: "noface", -3: "none"}
FILLER = "no prediction"
MISSING = dict.fromkeys(("nobabyface", "noface", "none", FILLER), "uncodable")
ON_OFF = "`on` also stands for frames in which no face was found"


def as_file(file: str, stored: Stored) -> CodingFile:
    stored.in_frames, stored.by_program, stored.usual = True, True, MISSING
    return CodingFile(file, "iCatcher+", [Track("", lambda: stored)])


def read_arrays(archive: zipfile.ZipFile, file: str) -> CodingFile | None:
    if "arr_0.npy" not in archive.namelist():
        return None
    ids, confidence = (array(archive, name, file) for name in ("arr_0.npy", "arr_1.npy"))
    if not np.isin(ids, list(NAMES)).all():
        raise TableError(f"{file}: its first array does not hold iCatcher+'s classes")
    stored = Stored(frame_runs(((frame, NAMES[each], frame) for frame, each in enumerate(ids.tolist())), "frame"))
    if (
        filler := int(np.cumprod((confidence == -1) & (ids[: len(confidence)] == 1)).sum())
        if len(confidence) == len(ids)
        else 0
    ):
        stored.overrides = [Mark(0, filler, FILLER, "frame 0")]
        stored.doubts = [Doubt("frame 0", f"the first {filler} frames say left, which is only a filler")]
    return as_file(file, stored)


def array(archive: zipfile.ZipFile, name: str, file: str) -> np.ndarray:
    """The header is read first, because NumPy makes room for whatever size it states."""
    if name not in archive.namelist():
        return np.empty(0)
    try:
        with archive.open(name) as member:
            np.lib.format.read_magic(member)
            shape, _, kind = np.lib.format.read_array_header_1_0(member)
            if kind.kind in "iuf" and len(shape) == 1 and shape[0] <= MOST_ROWS:
                return np.frombuffer(member.read(), kind, shape[0])
    except Exception as error:  # NumPy's parser of headers raises errors of many kinds.
        raise TableError(f"{file}: {name} in it is damaged") from error
    raise TableError(f"{file}: {name} in it is not a list of up to {MOST_ROWS} numbers")


def is_label(cells: list[str]) -> bool:
    return len(cells) > 1 and cells[0].isdecimal() and cells[1].casefold() in (*NAMES.values(), "on", "off")


def read_text(sheet: Sheet, choices: Choices) -> CodingFile | None:
    labels = [number for number, cells in sheet.head if is_label(cells)]
    if not labels or any(len(list(filter(None, cells))) > 1 for number, cells in sheet.head if number < labels[0]):
        return None  # With a header, it is a plain table.
    times, frames = Times(sheet.file, choices, [""]), []
    for number, cells in sheet.lines():
        if is_label(cells) and (frame := times.read(cells[0], "frames", "frame", f"row {number}")) is not None:
            frames.append((frame, cells[1], number))
        elif number > labels[0] and not is_label(cells):
            times.doubts.append(Doubt(f"row {number}", "it is not a frame and a label", Level.UNREADABLE))
    marks = frame_runs(frames)
    return as_file(
        sheet.file, Stored(marks, times.doubts + [Doubt("", ON_OFF)] * any(mark.code == "on" for mark in marks))
    )
