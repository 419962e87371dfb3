import io
import json
import zipfile

import numpy as np
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.codings.formats.export import Export
from processing.codings.formats.files import WRITERS
from processing.codings.intervals import Interval, covering, without
from processing.codings.settling import Footage
from tests.support import imported

CODES = dict.fromkeys(["at", "away", "mum's (left) face, up-close", "=toy|\\", "jouet é 玩具", '<&">', "0"], "at")
STEPS = st.tuples(
    st.sampled_from([0, 0, 1, 2, 500]),
    st.sampled_from([1, 2, 33, 3_700_000]) | st.integers(1, 900),
    st.sampled_from(list(CODES)),
)


def laid_out(steps):
    intervals, now = [], 0
    for gap, length, code in steps:
        intervals.append(Interval(now + gap, now + gap + length, code))
        now += gap + length
    return intervals


def by_frame(intervals, edges_ms):
    return [[*(interval.code for interval in intervals), None][at] for at in covering(intervals, edges_ms)]


@pytest.mark.parametrize("name", WRITERS)
@given(
    st.lists(STEPS, min_size=1, max_size=12),
    st.lists(st.integers(1, 70), min_size=1, max_size=60),
    st.integers(-300, 300),
)
def test_export_then_import_changes_no_frame(name, steps, frame_lengths, offset_ms):
    intervals, edges_ms = laid_out([(0, 700, "at"), *steps]), np.cumsum([0, *frame_lengths, 700])
    file = WRITERS[name].write(Export(intervals, "infant", "d1 é.mp4", offset_ms, edges_ms))
    video = Footage("d1 é.mp4", offset_ms, edges_ms=lambda: edges_ms)

    back = imported(file, video, meanings=CODES).intervals

    assert by_frame(back, edges_ms + offset_ms) == by_frame(intervals, edges_ms + offset_ms)
    if name != "frames":
        assert back == (without(intervals, [(0, offset_ms)]) if name == "elan" else intervals)


EXPORT = Export([Interval(0, 1200, "at"), Interval(1200, 3400, "away")], video="d1.mov", offset_ms=-250)


def test_another_library_reads_the_elan_file(tmp_path):
    (tmp_path / "c.eaf").write_bytes(WRITERS["elan"].write(EXPORT))

    document = pympi.Eaf(str(tmp_path / "c.eaf"))

    assert document.get_annotation_data_for_tier("infant_gaze") == EXPORT.intervals
    assert document.media_descriptors[0]["TIME_ORIGIN"] == "250"


def test_datavyu_and_boris_get_inclusive_ends_and_the_video_s_offset():
    project = zipfile.ZipFile(io.BytesIO(WRITERS["datavyu"].write(EXPORT)))
    observation = json.loads(WRITERS["boris"].write(EXPORT).decode("ascii"))["observations"]["gaze"]

    assert project.read("db").decode().split("\n")[2:] == [
        "00:00:00:000,00:00:01:199,(at)",
        "00:00:01:200,00:00:03:400,(away)",
        "",
    ]
    assert project.read("1") == b"offset=-250\n"
    assert [event[0] for event in observation["events"]] == [0, 1.199, 1.2, 3.4]
    assert observation["time offset"] == -0.25
