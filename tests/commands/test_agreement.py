import pytest

from tests.support import rows_of


def test_two_files_however_they_were_saved(installation, tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("onset_ms,offset_ms,code\n0,4000,Mum\n4000,10000,toy\n10000,99000,Mum\n")
    second.write_text("Coder B\n\nStart (s);End (s);Behavior\n0;5,0;mum\n5,0;10;TOY\n", "utf-16")

    done = installation.run("agreement", first, second, "--tolerance-ms", 1000)

    found = {row["measure"]: float(row["value"]) for row in rows_of(done.stdout.encode())}
    wanted = {"kappa": 0.8, "agreement": 0.9, "ac1": 0.405 / 0.505, "kappa_tolerant": 1, "both_coded_ms": 10_000}
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, abs=1e-5)


def test_an_undefined_figure_is_empty_and_a_bad_file_is_named(installation, tmp_path):
    (good := tmp_path / "a.csv").write_text("onset_ms,offset_ms,code\n0,4000,at\n")
    (bad := tmp_path / "b.csv").write_text("onset_ms,offset_ms,code\n0,x,at\n")

    same, refused = (installation.run("agreement", good, other) for other in (good, bad))

    assert same.stdout.startswith("measure,value\nkappa,\nagreement,1")
    assert "kappa is undefined: both used one and the same code" in same.stderr
    assert (refused.returncode, refused.stdout, "b.csv, row 2" in refused.stderr) == (1, "", True)
