import shutil

import pytest

from tests.support import rows_of


def test_track_writes_a_row_for_each_frame_and_touches_no_database(installation, films, tmp_path):
    shutil.rmtree(installation.home)
    done = installation.run("track", films[0].video, "--out", tmp_path / "new/track.csv", "--region", "0.1,0,0.8,1")

    rows = rows_of(tmp_path / "new/track.csv")
    assert (done.returncode, done.stdout) == (0, "")
    assert "100%" in done.stderr
    assert list(rows[0])[:5] == ["frame", "time_ms", "usable", "face_x", "face_y"]
    assert [(int(row["frame"]), int(row["time_ms"])) for row in rows] == [(n, 40 * n) for n in range(350)]
    assert {row["usable"] for row in rows} == {"0", "1"}
    assert float(rows[0]["face_x"]) == pytest.approx(240, abs=25)
    assert not installation.home.exists()


@pytest.mark.parametrize(
    ("video", "more", "message"),
    [
        ("notes.mp4", [], "notes.mp4: this is not a video"),
        ("missing.mp4", [], "missing.mp4: the file cannot be opened"),
        ("notes.mp4", ["--region", "0,0,640,480"], "is not a region"),
    ],
)
def test_bad_input_gets_one_line(installation, tmp_path, video, more, message):
    (tmp_path / "notes.mp4").write_text("notes")

    done = installation.run("track", tmp_path / video, "--out", tmp_path / "track.csv", *more)

    [line] = done.stderr.splitlines()
    assert message in line
    assert done.returncode == 1
    assert not (tmp_path / "track.csv").exists()
