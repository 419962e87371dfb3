"""Small files of each format, made here, with the times that they must give."""

import gzip
import io
import json
import zipfile
from datetime import time, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.codings.choices import Choices
from processing.codings.formats.export import Export
from processing.codings.formats.files import WRITERS, open_coding
from processing.codings.intervals import Interval
from processing.codings.settling import Footage
from processing.errors import TableError
from tests.support import imported

LOOKS = [(1000, 2500, "at"), (2500, 64040, "away")]


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row, values in cells.items() if isinstance(cells, dict) else enumerate(cells, 1):
            for column, value in enumerate(values, 1):
                if value is not None:
                    sheet.cell(row, column, value)
    book.save(out)
    return out.getvalue()


def eaf(tiers, media=()):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{ms}" TIME_VALUE="{ms}"/>' for ms in (2000, 3000, 4000))
    header = "".join(f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///{name}" TIME_ORIGIN="{origin}"/>' for name, origin in media)
    body = ""
    for tier, annotations in tiers.items():
        body += f'<TIER TIER_ID="{tier}">'
        for name, value, *refs in annotations:
            tag = "REF_ANNOTATION" if len(refs) == 1 else "ALIGNABLE_ANNOTATION"
            links = 'ANNOTATION_REF="{}"' if len(refs) == 1 else 'TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"'
            body += f'<ANNOTATION><{tag} ANNOTATION_ID="{name}" {links.format(*refs)}>'
            body += f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        body += "</TIER>"
    order = f'<TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="tnone"/></TIME_ORDER>'
    return f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER>{order}{body}</ANNOTATION_DOCUMENT>"


def boris(events, **more):
    codes = {str(n): {"code": code, "type": "State event"} for n, code in enumerate(("at", "away", "look"))}
    observation = {"type": "MEDIA", "events": [[*event, ""] for event in events]} | more
    return json.dumps({"project_format_version": "7.0", "behaviors_conf": codes, "observations": {"one": observation}})


def arrays(ids):
    out = io.BytesIO()
    np.savez(out, np.array(ids), np.ones(len(ids)))
    return out.getvalue()


DB = "#4\ngaze (MATRIX,true,)-look|NOMINAL,note|NOMINAL\n00:00:01:{0}00,00:00:02:{1}99,(at,a\\,b\\\nc)\n"
DB += "00:00:02:{2}00,00:01:04:{0}40,(away,<note>)\n"
VIEWER = "!project\nviewerSettings:\n- !vs\n  feed: C:\\lab\\v.mp4\n  settingsId: '1'\n"
EVENTS = [(1, "baby", "at", ""), (2.499, "baby", "at", ""), (2.5, "baby", "away", ""), (64.04, "baby", "away", "")]
OBSERVER = [
    (1, "at", "State start"),
    (2.5, "away", "State start"),
    (2.5, "at", "State stop"),
    (64.04, "away", "State stop"),
]
SAME = {
    "Datavyu, with an offset": zipped(project=VIEWER, db=DB.format(3, 7, 8), **{"1": "offset=300\n"}),
    "old Datavyu": zipped(**{"p/project": "!project\nviewerSettings:\n- {offset: 300}", "p/db": DB.format(3, 7, 8)}),
    "a bare db": DB.format(0, 4, 5).replace("\n", "\r\n"),
    "Datavyu by frame": "nFrame,time,g.ordinal,g.onset,g.offset,g.x,\n1,1000,1,1000,2499,at,\n2,1033,1,1000,2499,at,\n"
    "3,2500,2,2500,64040,away,\n",
    "ELAN text": "gaze\t\t00:00:01.000\t1.0\t00:00:02.500\t2.5\t00:00:01.500\t1.5\tat\n"
    'notes\t\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t00:00:01.000\t1.0\t"look, he says\n'
    "gaze\t\t00:00:02.500\t2.5\t00:01:04.040\t64.04\t00:01:01.540\t61.54\taway\n",
    "ELAN text with commas": '"gaze","CHI",1000,2500,"at"\n"gaze","CHI",2500,64040,"away"\n',
    "ELAN text by column": "Begin Time - msec\tEnd Time - msec\tgaze\ttalk\n"
    "1000\t2500\tat\t\n0\t9\t\thi\n2500\t64040\taway\t\n",
    "BORIS, with an offset": boris([(time + 7, *rest) for time, *rest in EVENTS], **{"time offset": 7}),
    "BORIS, gzipped": gzip.compress(boris(EVENTS[::-1]).encode()),
    "BORIS aggregated": "Time offset (s);Subject;Behavior;Behavior type;Start (s);Stop (s)\n-2,0;;at;STATE;-1,0;0,499\n"
    "-2,0;;away;STATE;0,5;62,04\n",
    "The Observer": workbook(log=[("Time_Relative_sf", "Behavior", "Event_Type"), *OBSERVER]),
    "INTERACT": "Level,Onset_Time,Offset_Time,Gaze\n1,0,99,\n3,2.5,64.04,away\n3,1,2.46,at\n",
    "a table whose first column is text": "Who,InTime (ms),OutTime (ms),Look\nme,1000,2500,at\nme,2500,64040,away\n",
    "a workbook": workbook(
        about=[("Coded in May",)],
        looks=[
            (),
            (None, "Start", "End", "Code"),
            (None, time(0, 0, 1), timedelta(seconds=2.5), "At"),
            (None, "2.5 s", "1:04.04", "away"),
        ],
    ),
    "a workbook in seconds": workbook(s=[("onset_s", "offset_s", "code"), (1, 2.5, "at"), (2.5, 64.04, "away")]),
}


@pytest.mark.parametrize("name", SAME)
def test_each_format_gives_the_same_looks(name):
    assert imported(SAME[name]).intervals == LOOKS


def test_a_datavyu_value_keeps_what_is_escaped():
    marks = open_coding(SAME["a bare db"].encode(), "f", Choices()).track("gaze.note").stored.marks

    assert [mark.code for mark in marks] == ["a,b\nc", ""]


def test_elan_s_origin_is_added_once_and_the_camera_s_offset_after_it():
    file = eaf({"gaze": [("a1", "at", 2000, 3000)]}, [("face.mp4", 1000), ("wide%20angle.mp4", 50)])

    assert imported(file, Footage("Face.MTS")).intervals == [(3000, 4000, "at")]
    assert imported(file, Footage("wide angle.mp4", offset_ms=-500)).intervals == [(1550, 2550, "at")]
    assert imported(file, offset_ms=0).intervals == [(2000, 3000, "at")]


def test_a_label_two_reference_tiers_down_takes_its_ancestor_s_times():
    tiers = {"gaze": [("a3", "away", "a2")], "kind": [("a2", "x", "a1")], "events": [("a1", "y", 2000, 4000)]}

    assert imported(eaf(tiers)).intervals == [(2000, 4000, "away")]


def test_tiers_with_empty_values_are_codes():
    assert imported(
        eaf({"At": [("a1", "", 2000, 3000)], "Away": [("a2", "", 3000, 4000)]}), track="tier names"
    ).intervals == [
        (2000, 3000, "at"),
        (3000, 4000, "away"),
    ]


def test_frames_take_the_video_s_own_times_or_a_rate_that_is_given():
    video = Footage(offset_ms=1000, edges_ms=lambda: np.array([0, 30, 100, 110, 200]))
    looks = {"codes": {"left": "at"}}

    for file in (
        "frame,look\n1,left\n2,left\n3,away\n4,away",
        "0, left, .9\n1, left, .9\n2, away, .9\n3, away, -1",
        arrays([1, 1, 0, 0]),
    ):
        assert imported(file, video, **looks).intervals == [(1000, 1100, "at"), (1100, 1200, "away")]
        assert imported(file, fps=30000 / 1001, **looks).intervals == [(0, 67, "at"), (67, 133, "away")]
    assert imported(arrays([-2, 0]), video).intervals == [(1000, 1030, "uncodable"), (1030, 1100, "away")]


def test_one_value_with_both_marks_shows_which_stands_between_thousands():
    for file in ('start_s,end_s,code\n"2,325","2,354.28",at', "start_s;end_s;code\n2.325;2.354,28;at"):
        assert imported(file).intervals == [(2_325_000, 2_354_280, "at")]


def test_timecodes_count_frames_only_when_told_to():
    assert imported("start,end,code\n0:0:1:12,0:0:2:05,at", unit="frames", fps=25).intervals == [(1480, 2200, "at")]
    assert imported("start,end,code\n0:0:1:12,0:0:2:05,at", unit="ms").intervals == [(1012, 2005, "at")]
    # In drop-frame timecode, 00:01:00:02 is frame 1,800.
    assert imported("g\t\t00:00:00:00\t00:01:00:02\tat", fps=29.97).intervals == [(0, 60060, "at")]


def test_lookit_s_spans_override_its_marks():
    file = (
        "Time,Duration,TrackName,comment\n\n900,0,end,x\n500,0,away,x\n100,0,left,x\n400,200,outofframe,x\n300,0,fuss,x"
    )

    assert imported(file, codes={"left": "at"}).intervals == [
        (100, 400, "at"),
        (400, 600, "uncodable"),
        (600, 900, "away"),
    ]


def test_modifiers_can_be_the_codes():
    file = boris(
        [(time, "baby", "look", target) for time, target in ((1, "mum "), (2, "mum "), (2, "toy"), (3, "toy"))]
    )

    assert imported(file, codes={"look: mum": "at", "look: toy": "away"}).intervals == [
        (1000, 2000, "at"),
        (2000, 3000, "away"),
    ]


def test_uncoded_time_stays_uncoded_unless_the_user_says_what_it_is():
    file, video = "start_ms,end_ms\n100,200\n300,400", Footage(edges_ms=lambda: np.array([0, 250, 500]))
    looks = [(100, 200, "at"), (300, 400, "at")]

    assert imported(file, video, codes={"look": "at"}).intervals == looks
    assert imported(file, video, codes={"look": "at"}, uncoded="away").intervals == sorted([*looks, (200, 300, "away")])
    assert imported(file, video, codes={"look": "at"}, uncoded="away", within="*").intervals[::4] == [
        (0, 100, "away"),
        (400, 500, "away"),
    ]


def test_of_two_codes_at_one_moment_neither_wins():
    file = "onset_ms,offset_ms,code\n0,500,at\n100,200,away\n400,600,away"
    with pytest.raises(TableError, match=r"row 3: 'away' overlaps 'at' in row 2, at 0:00 \(and 1 more"):
        imported(file)

    coding = imported(file, skip_doubtful=True, uncoded="away")

    assert coding.intervals == [(0, 100, "at"), (200, 400, "at"), (500, 600, "away")]
    assert len(coding.notes) == 2


def test_a_track_is_taken_unasked_only_if_it_alone_fits_the_person():
    file = eaf({"MotherGaze": [("a1", "at", 2000, 3000)], "talk": [("a2", "hello", 2000, 3000)]})

    assert imported(file, person="parent").intervals == [(2000, 3000, "at")]
    with pytest.raises(TableError, match="several tracks: 'MotherGaze', 'talk'"):
        imported(file)


BOMB = (
    '<?xml version="1.0"?><!DOCTYPE d [<!ENTITY e SYSTEM "other.txt">]><ANNOTATION_DOCUMENT>&e;</ANNOTATION_DOCUMENT>'
)
REFUSED = [
    (eaf({"g": [("a1", "at", 2000, "none")]}), "tier g, annotation a1: it is not aligned"),
    (eaf({"g": [("a2", "at", "a1"), ("a3", "away", "a1")], "e": [("a1", "x", 2000, 3000)]}), "several tracks"),
    (eaf({"g": [("a1", "at", "a2"), ("a2", "at", "a1")]}), "annotation a1: it is not aligned"),
    (eaf({"g": []}), "holds no intervals"),
    ('"#file:///v.mp4 -- offset: 500"\ngaze\t\t0\t900\tat', "may or may not have added. Give the milliseconds"),
    (boris(EVENTS[:3]), "event 3: 'away' starts and never stops"),
    (boris(EVENTS, media_creation_date_as_offset=True), "its times are dates"),
    ("Offset: 40, Movie: x\n0,0,away,x\n9,0,end,x", "whose sign is not known"),
    ("0,0,away,x\n900,0,end,x\n100,500,codingactive,x", "reading the duration as the end"),
    ("gaze\t\t\t900\tat\ngaze\t\t900\t1500\taway\ngaze\t\t1500\t1900\tat", "row 1: the onset is empty"),
    ("gaze\t\t100\t\tat\ngaze\t\t900\t1500\taway\ngaze\t\t1500\t1900\tat", "row 1: the offset is empty"),
    (BOMB, "not an ELAN document"),
    ("<ANNOTATION_DOCUMENT>" + "<a>" * 200, "nested too deeply"),
    ('{"a":' * 10**5, "not a BORIS project"),
    (zipped(project="[" * 5000, db="#4"), "list of videos cannot be read"),
    (zipped(project="", db=bytes(201 * 2**20)), "unpacks to more than the limit of 200 MB"),
    (gzip.compress(bytes(51 * 2**20), 1), "limit of 50 MB"),
    (zipped(inner=zipped(project=VIEWER, db=DB)), "not a workbook"),
    (workbook(far={1: ("onset_ms",), 10**6: (*[None] * 90, 1)}), "spread over more than"),
    (workbook(s={3: (None, "onset_ms", "offset_ms", "code"), 5: (None, 1, "x", "at")}), "row 5: the offset 'x'"),
    (arrays([{"a": 1}]), "is not a list of up to"),
]


@pytest.mark.parametrize(("file", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_what_is_doubtful_or_over_a_limit_is_refused_with_its_cause(file, message):
    with pytest.raises(TableError, match=message):
        imported(file)


def test_subdivisions_and_codings_beyond_the_video_are_named():
    tiers = {"g": [("a2", "at", "a1"), ("a3", "away", "a1")], "e": [("a1", "x", 2000, 3000)]}
    with pytest.raises(TableError, match="annotation a2: it shares its parent's span"):
        imported(eaf(tiers), track="g")
    with pytest.raises(TableError, match="all of it lies after the video's end"):
        imported(SAME["INTERACT"], Footage(duration_ms=900))
    with pytest.raises(TableError, match="more frames than the video"):
        imported(arrays([0] * 200), Footage(edges_ms=lambda: np.arange(0, 4000, 40)))

    assert imported(SAME["INTERACT"], Footage(duration_ms=9000)).notes == [
        "d1.csv, row 3: it runs past the video's end, at 0:09"
    ]


WRITTEN = [
    writer.write(Export([Interval(*look) for look in LOOKS], edges_ms=np.arange(0, 200, 40)))
    for writer in WRITERS.values()
]
SEEDS = [file.encode() if isinstance(file, str) else file for file in (*SAME.values(), *WRITTEN, arrays([1, 0]))]
SCRAPS = st.binary(max_size=4) | st.sampled_from(
    [b"-", b"9" * 30, b"\n", b",", b"\t", b'"', b"null", b"[]", b"1e999", b"\\", "²".encode()]
)


@pytest.mark.parametrize("seed", range(len(SEEDS)))
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), SCRAPS), min_size=1, max_size=4))
def test_a_damaged_file_gives_ordered_intervals_or_a_message(seed, changes):
    data = SEEDS[seed]
    for share, length, scrap in changes:
        data = data[: int(share * len(data))] + scrap + data[int(share * len(data)) + length :]
    try:
        edges = [time for interval in imported(data, skip_doubtful=True).intervals for time in interval[:2]]
    except TableError as error:
        message = str(error)
        assert message.startswith("d1.csv")
    else:
        assert edges == sorted(edges)
