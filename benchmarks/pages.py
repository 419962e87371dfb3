"""How long each page takes to answer, on a real server, for a small study and a large one.

The large one is the demo's rows and results, copied under more names.
"""

import os
import re
import statistics
import subprocess
import time
from http.cookiejar import CookieJar
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import django

from benchmarks.measure import GAZEWEB

PORT, LARGE, TRIES = 8731, 200, 9
PAGES = {
    "studies": "/",
    "study": "/studies/1/",
    "run": "/runs/1/",
    "review": "/visits/1/",
    "chart": "/runs/1/charts/infant/subjects.svg",
    "track chunk": "/tracks/1/0/",
    "all downloads": "/runs/1/files/all.zip",
}


class Browser:
    def __init__(self) -> None:
        self.cookies = CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))

    def get(self, path: str, form: dict[str, str] | None = None) -> bytes:
        token = {"csrfmiddlewaretoken": {cookie.name: cookie.value for cookie in self.cookies}.get("csrftoken")}
        body = None if form is None else urlencode(form | token).encode()
        with self.opener.open(f"http://127.0.0.1:{PORT}{path}", body) as answer:
            return answer.read()

    def milliseconds(self, path: str) -> str:
        times = []
        for _ in range(TRIES):
            start = time.perf_counter()
            self.get(path)
            times.append(1000 * (time.perf_counter() - start))
        return f"{statistics.median(times):.0f} ({times[0]:.0f})"


def grow(dyads: int) -> None:
    django.setup()
    from studies.analysis.models import Entry
    from studies.catalog.models import Dyad, Visit

    for number in range(Dyad.objects.count(), dyads):
        entry = Entry.objects.exclude(human=None)[number % 5]
        assert entry.track
        track, recording, dyad = (
            entry.track,
            entry.track.recording,
            Dyad.objects.add(entry.visit.dyad.lab, f"c{number}"),
        )
        dyad.record_consent("shared", None)
        entry.visit = recording.visit = Visit.objects.add(entry.visit.study, dyad, "1")
        for row in (recording, track, entry):
            row.pk, row._state.adding = None, True
            track.recording, entry.track = recording, track
            row.save()


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ.update(GAZEWEB_HOME=home, DJANGO_SETTINGS_MODULE="gazeweb.settings")
        server = subprocess.Popen([*GAZEWEB, "--port", str(PORT)], stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout
            [link] = re.findall(r"/accounts/\S+", server.stdout.readline())
            browser = Browser()
            browser.get(link)
            browser.get(link, {"name": "Benchmark", "email": "b@example.org", "password": home, "lab": "Lab"})
            start = time.perf_counter()
            browser.get("/demo/", {})
            while b"Mean kappa" not in browser.get("/runs/1/"):
                time.sleep(1)
            print(f"The demo took {time.perf_counter() - start:.0f} s.")
            small = {name: browser.milliseconds(path) for name, path in PAGES.items()}
            grow(LARGE)
            print(f"| page: median ms (first request) | 6 dyads | {LARGE} dyads |\n|---|---|---|")
            for name, path in PAGES.items():
                print(f"| {name} | {small[name]} | {browser.milliseconds(path)} |")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
