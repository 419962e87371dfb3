import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

from benchmarks.site import Site
from tests.servers import Installation
from tests.support import PASSWORD, ROOT, rows_of


def test_the_wheel_serves_and_analyses_from_any_folder_with_no_network(films, tmp_path):
    """The libraries are borrowed from the tests' own environment, to save fetching them again."""
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "tests", "*.egg-info")
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, source], check=True)
    shutil.rmtree(source)
    venv.create(environment := tmp_path / "environment")
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(
        [*pip, "--python", environment, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")], check=True
    )
    study = shutil.copytree(films[0].video.parent, tmp_path / "study")
    (study / "manifest.csv").write_text("dyad,lab,video,coding\nd0,North,d0.mp4,d0.csv\nd1,North,d1.mp4,d1.csv")
    offline = {"GAZEWEB_MODELS": str(tmp_path / "networks"), "PIP_NO_INDEX": "1", "XDG_CACHE_HOME": str(tmp_path)}

    with Installation(tmp_path / "home") as installed:
        installed.command, installed.folder = [environment / "bin/gazeweb"], study
        assert installed.run("networks", offline["GAZEWEB_MODELS"]).returncode == 0
        installed.variables |= offline
        done = installed.run("analyze", ".", "--out", "results")
        site = Site((link := installed.serve("site")[1]).partition("/accounts")[0]).found(link, PASSWORD)

        assert done.returncode == 0, done.stderr
        assert len(rows_of(study / "results/subjects.csv")) == 2
        assert b"NotoSans" in (study / "results/report.pdf").read_bytes()
        for path in ("/studies/1/", "/static/gazeweb/room/editor.js", "/manual/server/", "/manual/examples/study.R"):
            assert site.get(path)

    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/notebook.md").read_text(), re.S)
    for name, copy in (
        ("d0.mp4", "first.mp4"),
        ("d0.csv", "first.csv"),
        ("d1.mp4", "second.mp4"),
        ("d1.csv", "second.csv"),
    ):
        shutil.copy(study / name, study / copy)
    code = f"{example}\nimport sys; assert 'django' not in sys.modules"
    shown = subprocess.run(
        [environment / "bin/python", "-c", code],
        cwd=study,
        env=os.environ | offline,
        capture_output=True,
        text=True,
        check=True,
    )
    assert re.search(r"kappa=.*coverage=.*proportion_at=0\.\d", shown.stdout, re.S)
    own = (path for name in ("gazeweb", "studies", "processing") for path in (ROOT / name).rglob("*.*"))
    wanted = {path.relative_to(ROOT) for path in own if "__pycache__" not in path.parts}
    assert {path for path in wanted if not (packages / path).exists()} == set()
