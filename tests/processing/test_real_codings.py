"""The 44 public files, through the command, against the totals that come with them."""

import json
from collections import Counter

import pytest

from gazeweb.commands import read_coding
from processing.codings.choices import Choices, Question
from processing.codings.formats.files import open_coding
from processing.codings.settling import Footage
from tests.support import SHARED, imported, need, rows_of

FOLDER = SHARED / "data/codings"
# By the start of a file's path. At 1,000 frames a second, milliseconds are frames.
OPTIONS = {
    "datavyu_opf/IMUL": ["--track", "restrained"],
    "datavyu_opf/demo": ["--track", "nominal"],
    "datavyu_opf/simple3": ["--track", "testColumn"],
    "datavyu_csv/MCS": ["--track", "Looks"],
    "datavyu_csv/childhands": ["--track", "hand", "--unit", "ms"],
    "elan_eaf/CT": ["--track", "Parent Utterances"],
    "elan_eaf/example": ["--track", "CHI"],
    "elan_eaf/test": ["--track", "MA1"],
    "elan_txt/CT": ["--track", "Parent Utterances"],
    "boris_project/test.boris": ["--track", "observation #2"],
    "boris_project/test_without": ["--track", "observation #1"],
    "observer_xt": ["--where", "Behavior=LookAtMomActivity"],
    "interact": ["--track", "Infant Affect"],
    "icatcher": ["--fps", "1000"],
    "plain/eye_contact": ["--where", "Video=A_10_1", "--track", "Initiator", "--unit", "ms"],
    "plain/vCoder": ["--fps", "1000"],
    "plain/PC_MET": ["--unit", "ms"],
    "plain/cleaned": ["--unit", "s"],
}


@pytest.fixture
def expected():
    need(FOLDER.exists(), "../shared")
    return json.loads((FOLDER / "expected.json").read_text())["files"]


def totals(rows):
    sums = Counter()
    for onset, offset, code in rows:
        sums[code] += offset - onset
    return dict(sums)


def test_all_44_match_their_totals(expected, capsysbinary):
    def printed(name, options):
        read_coding.main([str(FOLDER / name), *options])
        out, warnings = capsysbinary.readouterr()
        return [(int(row["onset_ms"]), int(row["offset_ms"]), row["code"]) for row in rows_of(out)], warnings.decode()

    assert len(expected) == 44
    for name, facts in expected.items():
        options = next((words for start, words in OPTIONS.items() if name.startswith(start)), [])
        rows, warnings = printed(name, options)
        sound, unit = sorted(row for row in rows if row[1] >= row[0]), "ms" if "first_onset_ms" in facts else "frames"
        found = {
            "n_intervals": len(sound),
            f"total_{unit}_per_code": totals(sound),
            f"first_onset_{unit}": min((row[0] for row in sound), default=None),
            f"last_offset_{unit}": max((row[1] for row in sound), default=None),
            "n_offset_before_onset": warnings.count("is before the onset"),
            "n_zero_length": warnings.count("lasts no time"),
            "n_overlapping": warnings.count("overlaps"),
            "n_point_events": warnings.count("is a point event"),
            "n_unpaired": warnings.count("never stops"),
        }
        if name.startswith("lookit"):
            spans = open_coding((FOLDER / name).read_bytes(), name, Choices()).track("").stored.overrides
            found |= {"n_excluded_spans": len(spans), "excluded_ms": sum(span.offset - span.onset for span in spans)}
        if name.startswith("observer"):
            holding, _ = printed(name, ["--where", "Behavior=HoldingBaby", "--where", "behavior=NotHoldingBaby"])
            found["second_track_holding"] = {"n_intervals": len(holding), "total_ms_per_code": totals(holding)}
            found["n_point_events_in_file"] = len(
                open_coding((FOLDER / name).read_bytes(), name, Choices()).track("").stored.points
            )
        both = found.keys() & facts.keys()
        assert len(both) >= 7
        assert len(rows) - len(sound) == facts["n_offset_before_onset"]
        assert {key: found[key] for key in both} == {key: facts[key] for key in both}, name


def sample(name, video="", **choices):
    return imported((FOLDER / name).read_bytes(), Footage(video), **choices)


def test_datavyu_s_offset_is_taken_off_and_its_gaps_are_closed(expected):
    coding = sample(
        "datavyu_opf/IMUL_120_1_pt1.opf", track="restrained", codes={"r": "at", "u": "away", ".": "uncodable"}
    )

    assert coding.intervals[0] == (1341007, 1359835, "at")  # stored as 22:21.006 to 22:39.833, with an offset of -1
    assert sum(totals(coding.intervals).values()) == 5401173 - 1341006


def test_a_file_of_looks_away_is_filled_in_within_its_trials(expected):
    coding = sample(
        "datavyu_csv/MCS_24WJWG_B_verbose_GS.csv", track="Looks", codes={"off": "away"}, uncoded="at", within="Trials"
    )

    assert coding.intervals[:2] == [(6319, 29039, "at"), (29039, 30175, "away")]
    assert coding.intervals[4:6] == [(42671, 54000, "at"), (58220, 106000, "at")]


def test_each_boris_video_has_an_offset_of_its_own(expected):
    asked = {"track": "observation #2/subject2", "codes": {"s": "at"}}
    first, second = (sample("boris_project/test.boris", f"video_test_25fps_{n}s.MOV", **asked) for n in (180, 360))

    assert first.intervals[-1].offset_ms - second.intervals[-1].offset_ms == 179_960
    with pytest.raises(Question, match="-179960 ms or 0 ms"):
        sample("boris_project/test.boris", "another.mp4", **asked)


def test_the_model_s_and_the_coder_s_files_of_one_video_line_up(expected):
    codes = {"left": "at", "right": "at"}
    model = sample("icatcher/be702372.npz", fps=30, codes=codes)
    human = sample("lookit_preflook/be702372_human1.txt", codes=codes)

    assert model.intervals[0] == (0, 133, "uncodable")  # four frames of filler
    assert model.intervals[-1].offset_ms == pytest.approx(human.intervals[-1].offset_ms, abs=2)


def test_interact_s_gaps_of_one_frame_are_closed(expected):
    coding = sample(
        "interact/mangold_3367goodman.csv", track="maternal affect", codes=dict.fromkeys(map(str, range(-3, 4)), "at")
    )

    assert coding.intervals[0] == (2325000, 2325320, "at")
