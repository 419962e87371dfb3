import pytest

from processing.codings.manifest import read_manifest
from processing.tables import TableError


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
        ("visit", "", "lists no videos"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_row(read, column, rows, message):
    with pytest.raises(TableError, match=message):
        read(f"dyad,lab,video,coding,{column}\n{rows}\n")
