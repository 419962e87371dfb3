import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.codings.formats.plain import write_plain
from processing.codings.intervals import MEANINGS, Interval
from processing.errors import TableError
from processing.sheets import MAX_TABLE_BYTES
from processing.tables import read_table, write_table
from tests.support import imported

CLEAN = [(0, 1200, "at"), (1200, 63450, "away")]
HEADER = "onset_ms,offset_ms,code\n"


def read(text, encoding="utf-8"):
    return imported(text.encode(encoding))


@pytest.mark.parametrize(
    "text",
    [
        "onset_ms;offset_ms;code\r\n0;1200,0;at\r\n1200,0;63450,0;away\r\n",
        "Onset (ms)\tOffset (ms)\tCODE\n0\t1200\tAt\n1200\t63450\t AWAY \n",
        "Dyad 7, first coder\n\nonset_ms,offset_ms,code\n\n0,1200,at\n,,\n1200,63450,away",
        "note,code,offset_ms,onset_ms\nlate,away,63450,1200\n,at,1200,0\n",
        "onset_s;offset_s;code\n0;1,2;at\n1,2;63,45;away\n",
        "start,end,behavior\n00:00:00,00:00:01.200,at\n0:01.2,1:03.45,away\n",
        HEADER + '0,"1,200",at\n"1,200","63,450",away\n',
        "onset_ms;offset_ms;code\n0;1.200;at\n1.200;63.450;away\n",
        HEADER + "0,1 200,at\n1200 ms,6.345E+4,away\n",
        'Start time (seconds),Duration (seconds),Gaze,Comment\n0,1.2,at,\n1.2,62.25,away,"two\nlines"\n',
        "InTime,OutTime,Look\n0:0:0:0,0:0:1:199,at\n0:0:1:200,0:1:3:450,away\n",
        "sep=;\nLook start [ms];Look end [ms];Behaviour\n0;1200;at\n1200;63450;away\n",
        "0:00,0:01.2,at\n0:01.2,1:03.45,away\n",
        "onset_ms,offset_ms,code,track\n0,1200,at,infant\n0,9,away,parent\n1200,63450,away,infant\n",
        HEADER + "0.000,1199.667,at\n1199.667,63450.333,away\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(text, encoding):
    assert read(text, encoding).intervals == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "0,10,at\n\n10,12:3o,away", r"d1.csv, row 4: the offset '12:3o' is not a time"),
        (HEADER + "500,100,at", "row 2: the offset 100 is before the onset 500"),
        (HEADER + "-5,100,at", "row 2: the onset '-5' is before the start"),
        (HEADER + "0,100,at\n50,200,away", "row 3: 'away' overlaps 'at' in row 2"),
        (HEADER + "0,100,left", "row 2: 'left' is not one of the study's codes"),
        (HEADER + "0,100,", "row 2: the code is empty"),
        (HEADER + "0,1,200,at", "row 2: it has more cells than the header"),
        (HEADER + "0,1e15,at", "later than 48 hours"),
        (HEADER + "0,1.2,at\n1.2,63.45,away", "If its times are seconds"),
        ("onset,offset,code\n0,100,at", "has no unit. Give it with --unit"),
        ("onset_ms,offset_ms\n0,100", "'look' is not one of the study's codes"),
        ("onset_ms,onset_s,offset_ms,code\n0,0,1,at", "which two columns hold the onset"),
        (HEADER, "holds no intervals"),
        ("", "no coding was found"),
        (HEADER + '0,10,"at\n10,20,away', "row 2: a cell runs over several rows"),
        ("start,end,code\n0:0:1:20,0:0:2:05,at", "may count milliseconds or frames"),
        ("frame,code\n0,at", "does not state their rate"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_harmless_oddities_are_set_right_and_named():
    coding = read(HEADER + "0,100,at\n50,200,at\n200,200,away")

    assert coding.intervals == [(0, 200, "at")]
    assert [note.split(":")[0] for note in coding.notes] == ["d1.csv, row 4", "d1.csv, row 3"]


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(TableError, match="limit of 50 MB"):
        imported(b"0" * (MAX_TABLE_BYTES + 1))


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 10**5), st.sampled_from(list(MEANINGS))), min_size=1))
def test_what_is_written_reads_back(steps):
    intervals, now = [], 0
    for gap, length, code in steps:
        intervals.append(Interval(now + gap, now + gap + length, code))
        now += gap + length

    assert imported(write_plain(intervals)).intervals == intervals


@given(st.binary() | st.text('0123456789.,;:-e \n"atwy').map(lambda text: (HEADER + text).encode()))
def test_any_bytes_give_ordered_intervals_or_a_message(data):
    try:
        edges = [time for interval in imported(data, file="x").intervals for time in interval[:2]]
    except TableError as error:
        message = str(error)
        assert message.startswith("x")
    else:
        assert edges == sorted(edges)


def test_formulas_are_written_as_text_and_negative_numbers_as_numbers():
    written = write_table(["name", "kappa"], [("=SUM(A1)", -0.25), ("Zoë", None)])

    assert written == "\ufeffname,kappa\n'=SUM(A1),-0.25\nZoë,\n".encode()
    assert read_table(written, "x", {"name": ["name"]}, ["name"]).rows[0]["name"] == "=SUM(A1)"
