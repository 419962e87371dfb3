"""A real site in an empty home, with a signed-in browser and a token."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import requests

from benchmarks.measure import GAZEWEB

PORT = 8731
URL = f"http://127.0.0.1:{PORT}"


class Site:
    def __init__(self, link: str, password: str) -> None:
        self.session = requests.Session()
        self.get(link)
        self.post(link, {"name": "Benchmark", "email": "b@example.org", "password": password, "lab": "Lab"})
        self.post("/accounts/confirm/", {"password": password})
        page = self.send("POST", "/tokens/", data={"name": "Benchmark", "may_change": "yes"}).text
        self.token = re.findall(r"gazeweb_\w+", page)[0]

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.session.cookies.get("csrftoken") or ""}
        headers |= {"Authorization": f"Bearer {self.token}"} if path.startswith("/api/v1/") else {}
        answer = self.session.request(method, URL + path, headers=headers, allow_redirects=False, **options)
        answer.raise_for_status()
        return answer

    def get(self, path: str) -> bytes:
        return self.send("GET", path).content

    def post(self, path: str, form: dict[str, Any], **options: Any) -> str:
        """Returns where the site leads next. A form that is shown again was refused, which is an error here."""
        return self.send("POST", path, data=form, **options).headers["Location"]

    def api(self, method: str, path: str, **options: Any) -> Any:
        return self.send(method, f"/api/v1{path}", **options).json()


@contextmanager
def running_site() -> Iterator[Site]:
    """This process can open the same database with `django.setup()`."""
    with TemporaryDirectory() as home:
        os.environ.update(GAZEWEB_HOME=home, DJANGO_SETTINGS_MODULE="gazeweb.settings")
        server = subprocess.Popen([*GAZEWEB, "--port", str(PORT)], stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout
            yield Site(re.findall(r"/accounts/\S+", server.stdout.readline())[0], password=home)
        finally:
            server.terminate()
            server.wait()
