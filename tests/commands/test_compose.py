"""docker-compose.yml without Docker: its own commands, settings and health checks, as processes on this machine."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from secrets import token_hex

import pytest
import requests

from benchmarks.site import Site
from tests.servers import Installation, free_port, wait_for
from tests.services import Postgres, Redis, Seaweed, Service, program
from tests.support import PASSWORD, ROOT, rows_of

SECRETS = ("GAZEWEB_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
A_WEEK_LATER = """
from datetime import timedelta
from django.db.models import F
from studies.catalog.models import Dyad
from studies.privacy.erasure import erase_due
Dyad.objects.update(withdrawn_at=F("withdrawn_at") - timedelta(days=7))
erase_due()
"""


def compose_config(variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    done = compose_config({name: "x" for name in ("GAZEWEB_HOST", *SECRETS) if name != missing})

    assert done.returncode
    assert f"Set {missing}" in done.stderr


def test_only_the_proxy_is_published_and_nothing_runs_as_root():
    services = json.loads(compose_config(dict.fromkeys(("GAZEWEB_HOST", *SECRETS), "x")).stdout)["services"]
    stages = dict(re.findall(r"^FROM \S+ AS (\w+).*?^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.M | re.S))

    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    users = {service.get("user") or stages[service["build"]["target"]] for service in services.values()}
    assert users == {"nobody", "gazeweb", "postgres", "redis"}


class Stack(ExitStack):
    """Only host names and ports are changed. Each service has a home of its own, so they share nothing but S3."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.port, self.homes = folder, free_port(), {}

    def start(self):
        self.s3 = self.enter_context(Seaweed())
        given = {name: token_hex(32) for name in SECRETS} | {"GAZEWEB_HOST": f"localhost:{self.port}"}
        self.services = json.loads(compose_config(given | {"GAZEWEB_S3_URL": self.s3.url}).stdout)["services"]
        user, password = map(self.services["postgres"]["environment"].get, ("POSTGRES_USER", "POSTGRES_PASSWORD"))
        postgres = self.enter_context(Postgres(self.services["postgres"]["command"], user, password))
        redis = self.enter_context(Redis(self.services["redis"]["command"]))
        self.ports = {"5432": postgres.port, "6379": redis.port, "8000": free_port(), "8080": free_port()}
        for name in ("worker", "scheduler", "site"):
            self.homes[name] = home = self.enter_context(Installation(self.folder / name, self.variables(name)))
            process = home.start(*self.here(self.services[name]["command"])[1:])
        link = process.stdout.readline().split()[-1]
        local = {
            "GAZEWEB_BIND": "127.0.0.1",
            "GAZEWEB_HTTP_PORT": str(free_port()),
            "GAZEWEB_HEALTH_PORT": str(self.ports["8080"]),
        }
        local |= dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self.folder))
        caddy = ["caddy", "run", "--config", ROOT / "deploy/Caddyfile", "--adapter", "caddyfile"]
        self.enter_context(Service(caddy, self.port, self.variables("proxy") | local))
        wait_for(lambda: list(self.folder.glob("caddy/certificates/*/localhost/*.crt")))
        certificate = self.folder / "caddy/pki/authorities/local/root.crt"
        return Site(f"https://localhost:{self.port}", str(certificate)).found(link, PASSWORD)

    def here(self, words):
        hosts = (re.sub(r"\b(postgres|redis|site)(?=:\d)|0\.0\.0\.0", "127.0.0.1", word) for word in words)
        return [re.sub(rf"\b({'|'.join(self.ports)})\b", lambda port: str(self.ports[port[0]]), word) for word in hosts]

    def variables(self, name):
        given = self.services[name]["environment"]
        return dict(zip(given, self.here(given.values()), strict=True))

    def healthy(self, name):
        _, first, *rest = self.here(self.services[name]["healthcheck"]["test"])
        if first == "gazeweb":
            return self.homes[name].run(*rest).returncode == 0
        command = [sys.executable if first == "python" else program(first), *rest]
        return (
            subprocess.run(command, env=os.environ | self.variables(name), capture_output=True, check=False).returncode
            == 0
        )


def test_a_study_through_the_proxy_with_its_files_in_s3_is_backed_up_moved_and_erased(films, tmp_path):
    with Stack(tmp_path) as stack:
        site = stack.start()
        study = site.api("POST", "/studies", json={"name": "Shared"})["id"]
        visits = [
            site.add_visit(study, f"family-{n}", film.video.read_bytes(), film.coding)
            for n, film in enumerate(films[:2])
        ]
        run = site.api("POST", f"/studies/{study}/runs", json={"method": "paper"})["id"]
        assert stack.homes["site"].run("backup", tmp_path / "backup").returncode == 0
        assert site.outcome(f"/runs/{run}")["status"] == "done"
        report = site.api("POST", f"/studies/{study}/reports", json={})["id"]
        assert {name: stack.healthy(name) for name in stack.services} == dict.fromkeys(stack.services, True)
        assert site.outcome(f"/reports/{report}")["status"] == "done"

        wait_for(lambda: all(site.api("GET", f"/visits/{visit}/recordings")[0]["playable"] for visit in visits))
        whole = site.get("/api/v1/recordings/1/video")
        part = site.send("GET", "/api/v1/recordings/1/video", {"Range": "bytes=100-"})
        assert (part.status_code, part.content) == (206, whole[100:])
        assert site.get("/tracks/1/0/")
        assert site.get(f"/reports/{report}/report.pdf").startswith(b"%PDF")
        with pytest.raises(requests.HTTPError, match="403"):
            Site(stack.s3.bucket.meta.client.meta.endpoint_url).get(
                f"/videos/{next(iter(stack.s3.bucket.objects.all())).key}"
            )
        assert not [path for path in tmp_path.glob("[sw]*/files/**/*") if path.is_file() and path.suffix != ".lock"]
        operations = site.get("/operations/").decode()
        assert ("is running, so" in operations, "Nothing is waiting" in operations) == (False, True)

        published = site.get(f"/runs/{run}/files/subjects.csv")
        assert stack.homes["site"].run("backup", tmp_path / "backup").returncode == 0
        with Installation(tmp_path / "laptop", {"DATABASE_URL": "", "REDIS_URL": ""}) as laptop:
            assert laptop.run("restore", tmp_path / "backup").returncode == 0
            laptop.serve("site")
            (moved := Site(laptop.url)).token = site.token
            everything = zipfile.ZipFile(io.BytesIO(moved.get(f"/api/v1/runs/{run}/reports/all.zip")))
            assert (everything.read("subjects.csv"), len(rows_of(published))) == (published, 2)
            assert moved.get("/api/v1/recordings/1/original") == films[0].video.read_bytes()

        site.api("POST", "/dyads/1/consent", json={"consent": "withdrawn"})
        assert stack.homes["scheduler"].run("shell", "-c", A_WEEK_LATER).returncode == 0
        assert {each.key.rpartition("/")[0] for each in stack.s3.bucket.objects.all()} == {"dyads/2"}
        assert stack.homes["site"].run("backup", tmp_path / "backup").returncode == 0
        assert {path.parent.name for path in (tmp_path / "backup/files").rglob("*-*")} == {"2"}

        worker = stack.homes["worker"].started[0]
        worker.terminate()
        log = "".join(worker.communicate(timeout=30))
        assert ("was done after" in log, "family-" in log, stack.healthy("worker")) == (True, False, False)
