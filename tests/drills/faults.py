"""Faults, done to a real running site: ./run test tests/drills/faults.py

Each drill checks that nothing confirmed is lost, that nothing is counted twice, and that the results equal those of
an undisturbed `analyze`. They take too long to be part of the usual tests. DRILL_SEED picks other moments, and filling
a disk needs root, to mount a small one.
"""

import io
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import Event

import psutil
import pytest
import requests

from benchmarks.site import Site, distinct
from tests.servers import Installation, descendants, free_port, wait_for
from tests.services import Postgres, Redis, Seaweed
from tests.site.builders import edit
from tests.support import PASSWORD, need

COMPARED = re.compile(r"(subjects|summary|confusion|measures|comparison|learning_curve)\.csv|codings/Lab/d\d/.*")
QUICKER = {"GAZEWEB_STALE_S": "8", "GAZEWEB_STUCK_S": "15"}
SERVERS = {"DATABASE": Postgres, "REDIS": Redis, "GAZEWEB_S3": Seaweed}
SETUPS = {"embedded": (), "shared": ("DATABASE", "REDIS"), "bucket": tuple(SERVERS)}
RUNNING = "SELECT 1 FROM jobs_job WHERE status = 'running' AND label LIKE '{}%'"


@pytest.fixture(scope="session")
def folder(films, tmp_path_factory):
    study = shutil.copytree(films[0].video.parent, tmp_path_factory.mktemp("drills") / "study")
    rows = [f"d{n},Lab,d{n}.mp4,{f'd{n}.csv' * (n < 3)}" for n in range(4)]
    (study / "manifest.csv").write_text("\n".join(["dyad,lab,video,coding", *rows]))
    return study


def written_to(out):
    names = (path.relative_to(out).as_posix() for path in out.rglob("*.csv"))
    return {name: (out / name).read_bytes() for name in names if COMPARED.fullmatch(name)}


@pytest.fixture(scope="session")
def undisturbed(folder):
    with Installation(folder.with_name("home"), {"DATABASE_URL": "", "REDIS_URL": ""}) as calm:
        assert calm.run("analyze", folder, "--out", folder.with_name("out")).returncode == 0
    return written_to(folder.with_name("out"))


class Drill(ExitStack):
    def __init__(self, setup, home, folder, undisturbed, seed):
        super().__init__()
        self.folder, self.undisturbed, self.chance, self.port = folder, undisturbed, random.Random(seed), free_port()
        self.servers = {name: self.enter_context(SERVERS[name]()) for name in SETUPS[setup]}
        urls = {f"{name}_URL": self.servers[name].url if name in self.servers else "" for name in SERVERS}
        self.installation = Installation(home, urls | QUICKER)

    def serve(self, *words):
        self.process, link = self.enter_context(self.installation).serve(*words, port=self.port)
        self.site = Site(self.installation.url).found(link, PASSWORD)
        self.site.api("POST", "/studies", json={"name": "Drill"})

    def kill_site(self):
        self.process.kill()
        self.process.wait()
        self.process, _ = self.installation.serve(port=self.port)

    def upload(self, numbers=range(4)):
        for n in numbers:
            self.site.add_visit(
                1, f"d{n}", (self.folder / f"d{n}.mp4").read_bytes(), self.folder / f"d{n}.csv" if n < 3 else None
            )

    def add_another(self, name):
        return self.site.add_visit(1, name, distinct((self.folder / "d3.mp4").read_bytes(), 0), self.folder / "d3.csv")

    def start_run(self):
        return self.site.api("POST", "/studies/1/runs", json={})["id"]

    def during(self, stage):
        wait_for(lambda: self.installation.query(RUNNING.format(stage)), seconds=180)
        time.sleep(self.chance.uniform(0, 0.5))

    @contextmanager
    def coding(self):
        """Someone codes all the while, and sends an edit again until it is confirmed, as the room does."""
        room, over, rows = self.site.post("/visits/1/begin/", {"work": "code infant"}), Event(), []

        def keep_coding():
            while not over.is_set():
                batch = {
                    "revision": len(rows),
                    "edits": [edit(row := [len(rows), len(rows) + 1, ("at", "away")[len(rows) % 2]])],
                }
                wait_for(
                    lambda batch=batch: attempt(
                        lambda: self.site.send("POST", f"{room}draft", json=batch).status_code == 200
                    )
                )
                rows.append(row)
                time.sleep(0.1)

        with ThreadPoolExecutor() as pool:
            coder = pool.submit(keep_coding)
            try:
                yield
            finally:
                over.set()
            coder.result()
        assert self.site.send("GET", f"{room}draft").json() == {"revision": len(rows), "layers": {"looks": rows}}
        assert self.installation.query("SELECT count(*) FROM coding_edit") == [(len(rows),)]
        self.site.post("/delete/assignment/1/", {})  # or the visit would stay hidden from its coder

    def check(self, run, but=None):
        ended = self.site.outcome(f"/runs/{run}")
        assert (ended["status"], ended["error"]) == ("done", "")
        files = zipfile.ZipFile(io.BytesIO(self.site.get(f"/runs/{run}/files/all.zip")))
        found = {name: files.read(name) for name in files.namelist() if COMPARED.fullmatch(name)}
        if but:  # Its coder's measures stand, whatever became of its video.
            found["measures.csv"] = re.sub(rf"(?m)^Lab,{but},.*\n".encode(), b"", found["measures.csv"])
        assert found == self.undisturbed
        twice = "SELECT 1 FROM coding_coding c JOIN coding_codingversion v ON v.coding_id = c.id "
        assert not self.installation.query(twice + "GROUP BY c.visit_id, c.role, c.coder_name HAVING count(*) > 1")
        assert not self.installation.query("SELECT 1 FROM catalog_recording GROUP BY visit_id HAVING count(*) > 1")


def attempt(request):
    with suppress(requests.RequestException):
        return request()


@pytest.fixture(params=["embedded", "shared"])
def drill(request, tmp_path, folder, undisturbed):
    seed = f"{os.environ.get('DRILL_SEED', 0)} {request.node.name}"
    with Drill(request.param, tmp_path / "home", folder, undisturbed, seed) as made:
        yield made


def kill(processes, how=signal.SIGKILL):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


def reading(launcher, ending):
    """The workers that have such a file open."""
    found = []
    for process in descendants(launcher):
        with suppress(psutil.Error):
            found += [process] * any(file.path.endswith(ending) for file in process.open_files())
    return found


@pytest.mark.parametrize("victim", ["worker", "site"])
def test_killing_outright(drill, victim):
    drill.serve()
    drill.upload()
    run = drill.start_run()
    with drill.coding():
        for stage in ("Track", "Learn"):
            drill.during(stage)
            if victim == "site":
                drill.kill_site()
            else:
                kill(
                    [
                        *reading(drill.process, ("-video", "track.npz"))[:1],
                        drill.chance.choice(descendants(drill.process)),
                    ]
                )
    drill.check(run)


def test_killing_all_of_analyze(drill, tmp_path):
    installation = drill.enter_context(drill.installation)
    for stage in ("Track", "Learn"):
        process = installation.start("analyze", drill.folder, "--out", tmp_path / "out")
        drill.during(stage)
        kill([*descendants(process), psutil.Process(process.pid)])

    assert installation.run("analyze", drill.folder, "--out", tmp_path / "out").returncode == 0

    assert written_to(tmp_path / "out") == drill.undisturbed
    for table, count in (("catalog_study", 1), ("catalog_recording", 4), ("analysis_track", 4)):
        assert installation.query(f"SELECT count(*) FROM {table}") == [(count,)]


@pytest.mark.parametrize(
    ("drill", "which"), [("shared", "DATABASE"), ("shared", "REDIS"), ("bucket", "GAZEWEB_S3")], indirect=["drill"]
)
def test_restarting_a_server(drill, which):
    drill.serve()
    drill.upload()
    run = drill.start_run()
    with drill.coding():
        for stage in ("Track", "Learn"):
            drill.during(stage)
            drill.servers[which].stop()
            time.sleep(drill.chance.uniform(2, 10))
            drill.servers[which].start()
    drill.check(run)


def test_breaking_an_upload(drill):
    drill.serve()
    site, video = drill.site, (drill.folder / "d3.mp4").read_bytes()
    visit = site.api("POST", "/studies/1/visits", json={"dyad": "d3", "consent": "shared"})["id"]
    place, third = site.announce(visit, len(video)), len(video) // 3
    site.send_piece(place, 0, video[:third])
    with socket.create_connection(("127.0.0.1", drill.port)) as line:
        head = (
            f"PATCH {place} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\nUpload-Offset: {third}"
        )
        head += f"\r\nContent-Type: application/offset+octet-stream\r\nContent-Length: {third}\r\n\r\n"
        line.sendall(head.encode() + video[third : third + drill.chance.randrange(third)])
    drill.kill_site()

    offset = int(site.send("HEAD", place).headers["Upload-Offset"])
    site.send_piece(place, offset, video[offset:])

    assert offset >= third
    with pytest.raises(requests.HTTPError, match="409"):
        site.send_piece(place, offset, video[offset:])
    assert site.get("/api/v1/recordings/1/original") == video
    drill.upload(range(3))
    drill.check(drill.start_run())


@pytest.mark.parametrize("drill", ["bucket"], indirect=True)
def test_ending_an_upload_while_storage_is_away(drill):
    drill.serve()
    site, video, storage = drill.site, (drill.folder / "d3.mp4").read_bytes(), drill.servers["GAZEWEB_S3"]
    visit = site.api("POST", "/studies/1/visits", json={"dyad": "d3", "consent": "shared"})["id"]
    place = site.announce(visit, len(video))
    storage.stop()
    with pytest.raises(requests.HTTPError, match="503") as refusal:
        site.send_piece(place, 0, video)
    assert "storage cannot be reached" in refusal.value.response.text
    storage.start()

    if (offset := int(site.send("HEAD", place).headers["Upload-Offset"])) < len(video):
        site.send_piece(place, offset, video[offset:])

    assert site.get("/api/v1/recordings/1/original") == video
    drill.upload(range(3))
    drill.check(drill.start_run())


def test_filling_the_disk(drill):
    need(os.geteuid() == 0, "root, to mount a small disk")
    (home := drill.installation.home).mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", home], check=True)
    drill.callback(subprocess.run, ["umount", "--lazy", home], check=True)
    drill.serve()
    drill.upload()
    run = drill.start_run()
    with drill.coding():
        for stage in ("Track", "Learn"):
            drill.during(stage)
            with (home / "filler").open("wb", buffering=0) as filler:
                for _ in range(100):  # It also takes what is freed meanwhile.
                    with suppress(OSError):
                        while True:
                            filler.write(bytes(2**16))
                    time.sleep(0.1)
                with pytest.raises(requests.HTTPError, match=r"413|503") as refusal:
                    drill.site.announce(1, 10**6)
                assert "disk" in refusal.value.response.text
            (home / "filler").unlink()
    drill.check(run)


def test_sending_a_form_twice(drill):
    drill.serve()
    drill.upload()

    def twice(page, action, **form):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', drill.site.get(page).decode())[1]
        with ThreadPoolExecutor() as pool:
            send = partial(drill.site.send, "POST", action, data=form | {"csrfmiddlewaretoken": token})
            [place] = {sent.result().headers.get("Location") for sent in [pool.submit(send), pool.submit(send)]}
        return place

    twice("/studies/new/", "/studies/new/", name="Again", lab=1)
    twice("/labs/1/", "/labs/1/invite/", email="new@example.org", role="coder")
    run = twice("/studies/1/", "/studies/1/runs/", method="default", svm_stride=5, weighting="binary", seed=0)
    drill.check(int(run.split("/")[2]))
    twice("/studies/1/reports/", "/studies/1/reports/new/")

    for table, count in (
        ("catalog_study", 2),
        ("labs_invitation", 1),
        ("analysis_run WHERE learns", 1),
        ("analysis_report", 1),
    ):
        assert drill.installation.query(f"SELECT count(*) FROM {table}") == [(count,)]


def test_withdrawing_while_a_run_learns(drill):
    drill.serve()
    drill.add_another("withdrawn")
    drill.upload()
    run = drill.start_run()
    drill.during("Learn")

    drill.site.api("POST", "/dyads/1/consent", json={"consent": "withdrawn"})

    assert "consent changed" in drill.site.outcome(f"/runs/{run}")["error"]
    assert b"withdrawn" not in drill.site.get(f"/runs/{run}/")
    drill.check(drill.site.api("POST", f"/runs/{run}/repeat")["id"])


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_video_that_breaks_the_decoder(drill, fault):
    drill.serve("site")
    drill.add_another("bad")
    [video] = drill.installation.home.glob("files/dyads/1/*-video")
    if fault == "hang":  # Reading it never ends.
        video.unlink()
        os.mkfifo(video)
    drill.upload()
    run, worker = drill.start_run(), drill.installation.start("worker")

    def given_up():
        kill(reading(worker, video.name) if fault == "crash" else [], signal.SIGSEGV)
        return drill.installation.query("SELECT claims FROM jobs_job WHERE status = 'failed'") == [(3,), (3,)]

    wait_for(given_up, seconds=240)

    drill.check(run, but="bad")
    assert b"crashed or hung 3 times" in drill.site.get(f"/runs/{run}/files/left_out.csv")
    assert drill.site.get("/operations/").count(b"Try again</button>") == 2
