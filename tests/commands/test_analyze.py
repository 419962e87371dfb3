import shutil

import pytest

from tests.servers import descendants, wait_for
from tests.support import rows_of

ROWS = ["d0,North,d0.mp4,d0.csv", "d1,North,d1.mp4,d1.csv", "d2,South,d2.mp4,d2.csv", "d3,South,d3.mp4,"]


@pytest.fixture
def folder(tmp_path, films):
    study = shutil.copytree(films[0].video.parent, tmp_path / "study")
    (study / "bad.mp4").write_text("not a video")
    write_manifest(study, [*ROWS, "bad,South,bad.mp4,d3.csv"])
    return study


def write_manifest(folder, rows):
    (folder / "manifest.csv").write_text("\n".join(["dyad,lab,video,coding", *rows]))


def results(out):
    found = {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*.csv")}
    return found | {"measures.csv": [row for row in rows_of(out / "measures.csv") if row["dyad"] != "d3"]}


def test_analyze_survives_killed_workers_and_a_second_call_reuses_its_tracks(installation, folder, tmp_path):
    out = tmp_path / "out"
    process = installation.start("analyze", folder, "--out", out, "--method", "paper")
    wait_for(lambda: installation.query("SELECT 1 FROM jobs_job WHERE status = 'running' AND label LIKE 'Track%'"))
    for worker in descendants(process):
        worker.kill()
    stdout, stderr = process.communicate(timeout=200)

    assert (process.returncode, stdout) == (0, ""), stderr
    assert installation.query("SELECT 1 FROM jobs_job WHERE deaths = 1 AND status = 'done'")
    assert "Left out: South, bad, visit 1, infant: bad.mp4: this is not a video" in stderr
    subjects = rows_of(out / "subjects.csv")
    assert list(subjects[0])[:7] == ["lab", "dyad", "person", "frames", "coverage", "kappa", "agreement"]
    assert [(row["lab"], row["dyad"]) for row in subjects] == [("North", "d0"), ("North", "d1"), ("South", "d2")]
    measures = rows_of(out / "measures.csv")
    assert ",".join(measures[0]).startswith(
        "lab,dyad,visit,person,episode,source,proportion_at,shifts_per_min,mean_at_ms,"
    )
    assert [row["source"] for row in measures if row["dyad"] in ("d0", "d3")] == ["human", "model", "model"]
    assert (out / "report.pdf").read_bytes().startswith(b"%PDF")
    disturbed = results(out)
    assert disturbed.pop("codings/South/d3/1-infant.csv").startswith(b"onset_ms,offset_ms,code\n0,")

    write_manifest(folder, [*ROWS[:3], "bad,South,bad.mp4,d3.csv"])
    assert installation.run("analyze", folder, "--out", out, "--method", "paper").returncode == 0

    calm = results(out)
    assert b"d3" not in calm["left_out.csv"]
    assert calm == disturbed
    assert installation.query("SELECT count(*) FROM catalog_study") == [(1,)]
    assert installation.query("SELECT count(*) FROM jobs_job WHERE label LIKE 'Track%' AND status = 'done'") == [(4,)]


def test_too_few_dyads_end_the_command_with_the_reason(installation, folder, tmp_path):
    write_manifest(folder, ROWS[:1])

    done = installation.run("analyze", folder, "--out", tmp_path / "out")

    assert done.returncode == 1
    assert "manifest.csv: too few dyads" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_bad_coding_gets_one_line(installation, folder, tmp_path):
    (folder / "d1.csv").write_text("onset_ms,offset_ms,code\n0,soon,at\n")

    done = installation.run("analyze", folder, "--out", tmp_path / "out")

    assert (done.returncode, done.stderr) == (1, f"Error: {folder}/d1.csv, row 2: the offset 'soon' is not a time\n")


def test_results_are_never_written_among_the_study_s_own_codings(installation, folder):
    own = folder / "codings/North/d0/1-infant.csv"
    own.parent.mkdir(parents=True)
    shutil.copy(folder / "d0.csv", own)
    write_manifest(folder, [f"d0,North,d0.mp4,{own.relative_to(folder)}", *ROWS[1:]])

    done = installation.run("analyze", folder, "--out", folder)

    assert "Choose another --out" in done.stderr
    assert own.read_bytes() == (folder / "d0.csv").read_bytes()
