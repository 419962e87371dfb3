"""A calibration table: who looked where, in which image or at which time of a video."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from processing.angles.settings import ANGLES
from processing.codings.times import OFFSETS, ONSETS, marks_thousands, read_time, time_headings
from processing.errors import TableError
from processing.names import folded, tidy
from processing.tables import Row, Table, read_table

TIMES = {"time": time_headings("time"), "onset": ONSETS, "offset": OFFSETS}
COLUMNS: dict[str, Collection[str]] = {
    **{name: [name] for name in ("subject", "image", "video", "split")},
    **{name: [name, f"{name}_deg", f"{name}_degrees"] for name in ANGLES},
    **TIMES,
}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
DEGREES = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?:°|deg|degrees)?")
NO_VALUE = ("", "na", "n/a", "nan")
TRAIN_SHARE = 0.6  # of the fixations, where the table has no split
FRAMES_OF_A_SPAN = (0.3, 0.5, 0.7)  # The eyes may still be moving at a span's ends.
MOST_ROWS, MOST_OF_A_SUBJECT, LONGEST_NAME = 50_000, 3000, 120
MOST_FILES = 100_000  # in one upload, packed or not


@dataclass
class Shot:
    """One picture of a subject. It is the file `file`, or the frame at `time_ms` if that is a video."""

    file: str
    time_ms: int | None
    angles: dict[str, float]
    split: str
    problem: str = ""  # why it cannot be used
    checksum: str = ""

    @property
    def image(self) -> str:
        return self.file if self.time_ms is None else f"{self.file}@{self.time_ms}ms"


def read_calibration(data: bytes, file: str) -> dict[str, list[Shot]]:
    """Each subject's shots, every one in the split `train` or `test`."""
    table = read_table(data, file, COLUMNS, ["subject"])
    has = table.headings
    if not any(angle in has for angle in ANGLES):
        raise TableError(f"{file}: it needs at least one of the columns {', '.join(ANGLES)}")
    if not ("image" in has or "time" in has or ("onset" in has and "offset" in has)):
        raise TableError(f"{file}: it needs a column image, or for a video either time_ms or onset_ms and offset_ms")
    if not 0 < len(table.rows) <= MOST_ROWS:
        raise TableError(f"{file}: it has {len(table.rows)} rows, and needs from 1 to {MOST_ROWS}")

    thousands = marks_thousands(row[column] for row in table.rows for column in TIMES)
    names: dict[str, str] = {}  # Spelling never makes a second subject, whose angles could teach the first's model.
    subjects: dict[str, list[Shot]] = defaultdict(list)
    for row in table.rows:
        if len(row["subject"]) > LONGEST_NAME:
            raise row.error(f"the subject is longer than {LONGEST_NAME} characters")
        name = names.setdefault(folded(row.required("subject")), tidy(row["subject"]))
        subjects[name] += read_shots(row, table, thousands)
        if len(subjects[name]) > MOST_OF_A_SUBJECT:
            raise row.error(f"{name} has more than the limit of {MOST_OF_A_SUBJECT} images")
    if not any(row["split"] for row in table.rows):
        for shots in subjects.values():
            make_split(shots)
    elif unsplit := next((row for row in table.rows if not row["split"]), None):
        raise unsplit.error("the split is empty. Give train or test in every row, or in none")
    return dict(subjects)


def read_shots(row: Row, table: Table, thousands: str) -> list[Shot]:
    angles = {name: read_angle(row, name) for name in ANGLES if row[name].casefold() not in NO_VALUE}
    split = SPLITS.get(row["split"].casefold(), "")
    if row["split"] and not split:
        raise row.error(f"the split {row['split']!r} is neither train nor test")
    if "image" in table.headings:
        return [Shot(row.required("image"), None, angles, split)]

    def time(column: str) -> int:
        return read_time(row, column, TIMES[column][table.headings[column]], thousands=thousands)

    if "time" in table.headings:
        return [Shot(row["video"], time("time"), angles, split)]
    onset, offset = time("onset"), time("offset")
    if offset < onset:
        raise row.error(f"the offset {row['offset']} is before the onset {row['onset']}")
    times = {round(onset + share * (offset - onset)) for share in FRAMES_OF_A_SPAN}
    return [Shot(row["video"], time_ms, angles, split) for time_ms in sorted(times)]


def read_angle(row: Row, name: str) -> float:
    number = DEGREES.fullmatch(row[name].casefold().replace(",", ".").replace("−", "-"))
    if not number or abs(float(number[1])) > 180:
        raise row.error(f"the {name} {row[name][:40]!r} is not an angle from -180 to 180 degrees")
    return float(number[1])


def make_split(shots: list[Shot]) -> None:
    """Frames of one fixation are near copies, so all shots with the same angles go to the same side."""
    fixations = defaultdict(list)
    for shot in shots:
        shot.split = "test"
        if shot.angles:
            fixations[tuple((name, round(value)) for name, value in shot.angles.items())].append(shot)
    targets = sorted(fixations)
    for chosen in np.random.default_rng(0).permutation(len(targets))[: round(TRAIN_SHARE * len(targets))]:
        for shot in fixations[targets[chosen]]:
            shot.split = "train"
