import pytest

from processing.codings.manifest import read_manifest
from processing.errors import TableError


@pytest.fixture
def read(tmp_path):
    for name in ("a.mp4", "b.mp4", "a.csv", "a2.csv"):
        (tmp_path / name).touch()

    def reading(text, encoding="utf-8"):
        (tmp_path / "manifest.csv").write_text(text, encoding)
        return read_manifest(tmp_path)

    return reading


def test_optional_columns_have_defaults(read):
    [row] = read("Dyad;Lab;Video;Coding\nd1;Zürich;a.mp4;\n", "cp1252")

    assert (row.lab, row.visit, row.person, row.coding, row.neutral_ms) == ("Zürich", "1", "infant", None, None)


def test_a_no_break_space_makes_no_other_lab_or_dyad(read):
    rows = read("dyad,lab,video,coding\nd 1,North Lab,a.mp4,a.csv\nd\xa01,North\u202fLab,a.mp4,a2.csv\n")

    assert [(row.lab, row.dyad, row.role) for row in rows] == [
        ("North Lab", "d 1", "primary"),
        ("North Lab", "d 1", "reliability"),
    ]


def test_a_second_coding_is_for_reliability_and_shares_its_video_s_settings(read):
    rows = read('dyad,lab,video,coding,region,neutral_ms\nd1,L,a.mp4,a.csv,"0,0,.5,1",0\nD1,L,a.mp4,a2.csv,,\n')

    assert [(row.role, row.region, row.neutral_ms) for row in rows] == [
        ("primary", "0,0,0.5,1", 0),
        ("reliability", "0,0,0.5,1", 0),
    ]


def test_a_named_primary_is_not_displaced_by_an_earlier_row(read):
    rows = read("dyad,lab,video,coding,role\nd1,L,a.mp4,a.csv,\nd1,L,a.mp4,a2.csv,Primary\n")

    assert [row.role for row in rows] == ["reliability", "primary"]


@pytest.mark.parametrize(
    ("column", "rows", "message"),
    [
        ("visit", "d1,L,gone.mp4,,", "row 2: the video gone.mp4 is not in"),
        ("visit", ",L,a.mp4,,", "row 2: the dyad is empty"),
        ("person", "d1,L,a.mp4,,dog", "the person 'dog' is not one of infant, parent"),
        ("region", "d1,L,a.mp4,,10 20 300 200", "is not a region"),
        ("neutral_ms", "d1,L,a.mp4,,soon", "the neutral_ms 'soon' is not a time"),
        ("consent", "d1,L,a.mp4,,shared\nd1,L,b.mp4,,pending", "row 3: the consent differs from that in row 2"),
        ("role", "d1,L,a.mp4,a.csv,primary\nd1,L,a.mp4,a2.csv,primary", "row 3: row 2 gives this primary coding"),
        ("offset", "d1,L,a.mp4,,1500", "the offset '1500' has no unit"),
        ("episodes", "d1,L,a.mp4,,play 0-120", "has no unit"),
        ("episodes_s", "d1,L,a.mp4,,play 0-120; rest 100-200", "the episode 'rest' overlaps"),
        ("age_days", "d1,L,a.mp4,,4 months", "not a whole number of days"),
        ("group", "d1,L,a.mp4,,high\nd1,L,b.mp4,,low", "row 3: the group differs"),
        ("unit", "d1,L,a.mp4,,hours", "row 2: unit: input should be"),
        ("visit", "", "lists no videos"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_row(read, column, rows, message):
    with pytest.raises(TableError, match=message):
        read(f"dyad,lab,video,coding,{column}\n{rows}\n")


def test_cameras_offsets_episodes_groups_and_ways_of_reading(read):
    first, second = read(
        "dyad;lab;video;coding;camera;Offset (s);Episodes;Age days;Group: Risk;track;fps;where;Coding offset (ms)\n"
        'd1;L;A.MP4;a.csv;left;-1,5;"play 0:00-2:00; still face 2:00 to 250 s";120,0;high;gaze;29,97;Video=7;-40\n'
        "d1;L;b.mp4;;;Sound;;;;;;;\n"
    )

    assert (first.video.name, first.camera, first.offset, second.offset) == ("a.mp4", "left", -1500, "sound")
    assert first.reading == {"track": "gaze", "fps": 29.97, "where": ["Video=7"], "offset_ms": -40}
    assert second.episodes == [(0, 120_000, "play"), (120_000, 250_000, "still face")]
    assert (second.age_days, second.groups) == (120, {"Risk": "high"})


def test_two_tracks_of_one_file_are_two_codings_and_a_second_camera_is_not(read):
    rows = read("dyad,lab,video,coding,track\nd1,L,a.mp4,a.csv,gaze\nd1,L,b.mp4,a.csv,gaze\nd1,L,a.mp4,a.csv,gaze_rel")

    assert [row.coding and row.role for row in rows] == ["primary", None, "reliability"]
