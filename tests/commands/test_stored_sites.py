"""What earlier releases stored opens whole, through a backup, in the database that the tests were given."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks.site import Site
from studies.catalog.tus import PIECE
from tests.support import PASSWORD, ROOT, rows_of

RELEASES = sorted((ROOT / "tests/stored").glob("*.zip"))


def restored(installation, release, folder):
    shutil.unpack_archive(release, folder)
    done = installation.run("restore", folder / "backup")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_stored_site_opens_whole_and_can_be_worked_in(installation, release, tmp_path):
    restored(installation, release, tmp_path)
    installation.serve()
    site = Site(installation.url).sign_in("admin@north.example", PASSWORD).take_token(PASSWORD)

    now = zipfile.ZipFile(io.BytesIO(site.get("/runs/1/files/all.zip")))
    published = {
        path.relative_to(tmp_path / "published").as_posix(): path for path in tmp_path.glob("published/**/*.csv")
    }
    for name, path in published.items():  # A later release may add columns.
        before, after = rows_of(path), rows_of(now.read(name))
        assert [{column: row[column] for column in old} for old, row in zip(before, after, strict=True)] == before
    for path in ("/visits/1/", "/tracks/1/0/", "/studies/1/reliability/", "/reports/1/report.pdf", "/models/1.json"):
        assert site.get(path)
    draft = Site(installation.url).sign_in("coder@north.example", PASSWORD).get("/to-code/1/draft")
    assert json.loads(draft)["layers"]["looks"] == [[0, 700, "at"]]
    assert site.outcome(f"/runs/{site.api('POST', '/runs/1/repeat')['id']}")["status"] == "done"
    assert "not empty" in installation.run("restore", tmp_path / "backup").stderr

    assert installation.run("backup", tmp_path / "backup").returncode == 0
    assert json.loads((tmp_path / "backup/backup.json").read_bytes())["rows"]["analysis.Run"] == 2


def test_a_damaged_backup_restores_nothing_and_an_empty_site_cannot_overwrite_one(installation, tmp_path):
    shutil.unpack_archive(RELEASES[-1], tmp_path)
    video = next(tmp_path.glob("backup/files/dyads/2/*-video"))
    video.write_bytes(video.read_bytes()[::-1])

    refused = installation.run("restore", tmp_path / "backup")

    assert (refused.returncode, f"{video}: it is missing, or is not as" in refused.stderr) == (1, True)
    assert installation.query("SELECT count(*) FROM labs_user") == [(0,)]
    assert "a backup of another site" in installation.run("backup", tmp_path / "backup").stderr
    assert "it holds other things" in installation.run("backup", tmp_path / "published").stderr


def test_no_request_that_the_api_s_description_suggests_meets_a_fault(installation, tmp_path):
    restored(installation, RELEASES[-1], tmp_path)
    installation.serve("site")
    site = Site(installation.url).sign_in("admin@north.example", PASSWORD).take_token(PASSWORD)
    (tmp_path / "openapi.json").write_bytes(site.get("/api/openapi.json"))
    hooks = f"import schemathesis\nschemathesis.serializer({PIECE!r})(lambda _, value: getattr(value, 'data', b''))"
    (tmp_path / "pieces.py").write_text(hooks)
    ids = "".join(f"{name}_id = 1\n" for name in ("study", "visit", "run", "recording", "version", "report"))
    (tmp_path / "schemathesis.toml").write_text(f'hooks = "pieces"\n[parameters]\n{ids}')  # past the 404
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", installation.url]
    command += ["--header", f"Authorization: Bearer {site.token}", "--checks", "not_a_server_error", "--seed", "0"]

    done = subprocess.run(
        [*command, "--phases", "fuzzing", "--max-examples", os.environ.get("FUZZ_CASES", "15")],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stdout
    assert installation.query("SELECT count(*) > 1 FROM catalog_study") == [(True,)]
