"""A real site in an empty home, with a signed-in browser and a token."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from benchmarks.measure import GAZEWEB

PORT, PIECE = 8731, 16 * 2**20
URL = f"http://127.0.0.1:{PORT}"


class Site:
    def __init__(self, url: str, certificate: str | None = None) -> None:
        self.url, self.session, self.token = url, requests.Session(), ""
        self.session.verify, self.session.trust_env = certificate or True, False

    def found(self, link: str, password: str) -> "Site":
        """Create the first account, in a lab called Lab."""
        self.get(path := link.removeprefix(self.url))
        self.post(path, {"name": "First", "email": "first@example.org", "password": password, "lab": "Lab"})
        return self.take_token(password)

    def sign_in(self, email: str, password: str) -> "Site":
        self.get("/accounts/login/")
        self.post("/accounts/login/", {"login": email, "password": password})
        return self

    def take_token(self, password: str) -> "Site":
        self.post("/accounts/confirm/", {"password": password})
        page = self.send("POST", "/tokens/", data={"name": "Script", "may_change": "yes"}).text
        self.token = re.findall(r"gazeweb_\w+", page)[0]
        return self

    def send(self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.session.cookies.get("csrftoken") or "", "Origin": self.url} | (headers or {})
        headers |= {"Authorization": f"Bearer {self.token}"} if path.startswith("/api/v1/") else {}
        answer = self.session.request(
            method, self.url + path, headers=headers, allow_redirects=False, timeout=120, **options
        )
        answer.raise_for_status()
        return answer

    def get(self, path: str) -> bytes:
        return self.send("GET", path).content

    def post(self, path: str, form: dict[str, Any], **options: Any) -> str:
        """Returns where the site leads next. A form that is shown again was refused, which is an error here."""
        return self.send("POST", path, data=form, **options).headers["Location"]

    def api(self, method: str, path: str, **options: Any) -> Any:
        return self.send(method, f"/api/v1{path}", **options).json()

    def announce(self, visit: int, size: int) -> str:
        """Returns where the video's pieces go."""
        return self.send("POST", f"/api/v1/visits/{visit}/uploads", {"Upload-Length": str(size)}).headers["Location"]

    def send_piece(self, place: str, offset: int, piece: bytes) -> None:
        headers = {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
        self.send("PATCH", place, headers, data=piece)

    def add_visit(self, study: int, dyad: str, video: bytes, coding: Path | None = None) -> int:
        visit = self.api("POST", f"/studies/{study}/visits", json={"dyad": dyad, "consent": "shared"})["id"]
        place = self.announce(visit, len(video))
        for offset in range(0, len(video), PIECE):
            self.send_piece(place, offset, video[offset : offset + PIECE])
        if coding:
            self.api("POST", f"/visits/{visit}/codings", files={"file": (coding.name, coding.read_bytes())})
        return visit

    def outcome(self, path: str, seconds: float = 300) -> Any:
        """A run or a report, once it is no longer running."""
        deadline = time.monotonic() + seconds
        while (found := self.api("GET", path))["status"] == "running" and time.monotonic() < deadline:
            time.sleep(0.25)
        return found


def distinct(video: bytes, number: int, padding: int = 0) -> bytes:
    """An MP4 with a box that players skip, so that it counts as a video of its own."""
    return video + (16 + padding).to_bytes(4) + b"free" + number.to_bytes(8) + bytes(padding)


@contextmanager
def running_site() -> Iterator[Site]:
    """This process can open the same database with `django.setup()`."""
    with TemporaryDirectory() as home:
        os.environ.update(GAZEWEB_HOME=home, DJANGO_SETTINGS_MODULE="gazeweb.settings")
        server = subprocess.Popen([*GAZEWEB, "--port", str(PORT)], stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout
            yield Site(URL).found(server.stdout.readline().split()[-1], password=home)
        finally:
            server.terminate()
            server.wait()
