import shutil

from tests.processing.test_formats import eaf


def test_it_prints_a_track_as_stored_and_names_the_option_that_is_missing(installation, tmp_path):
    shutil.rmtree(installation.home)
    (tmp_path / "c.eaf").write_text(eaf({"gaze": [("a1", "Mum", 3000, 2000)], "talk": []}, [("v.mp4", 1000)]))
    (tmp_path / "t.csv").write_text("Start;End;Behavior\n1,5;2;at\n")

    listed, printed = (installation.run("read_coding", tmp_path / "c.eaf", *more) for more in ([], ["--track", "gaze"]))
    asked, told = (installation.run("read_coding", tmp_path / "t.csv", *more) for more in ([], ["--unit", "s"]))

    assert (listed.returncode, listed.stdout) == (1, "track\ngaze\ntalk\n")
    assert (printed.returncode, printed.stdout) == (0, "onset_ms,offset_ms,code\n3000,2000,Mum\n")
    assert printed.stderr.endswith("c.eaf, tier gaze, annotation a1: the offset 2000 is before the onset 3000\n")
    assert (asked.returncode, asked.stdout, asked.stderr.count("\n"), "--unit s" in asked.stderr) == (1, "", 1, True)
    assert told.stdout.endswith("1500,2000,at\n")
    assert not installation.home.exists()
