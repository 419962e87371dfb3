"""Fifty people code and watch video, while four upload and a run goes on. All on this machine.

It uses Postgres and Redis if DATABASE_URL and REDIS_URL name empty ones.
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import django
import requests

from benchmarks.compare import make_study
from benchmarks.measure import read
from benchmarks.site import PIECE, URL, Site, distinct, running_site

CODERS, UPLOADERS = 50, 4
EDIT_EVERY_S, VIDEO_EVERY_EDITS = 2, 4  # A brisk coder marks a look every two seconds.
UPLOAD_BYTES, UPLOAD_BYTES_A_SECOND = 100 * 10**6, 5 * 10**6  # each, as on a line of 40 Mbit/s


class Tally:
    def __init__(self, seconds: int) -> None:
        self.ends = time.monotonic() + seconds
        self.times_ms, self.errors = defaultdict[str, list[float]](list), list[str]()

    def timed(self, kind: str, request: Callable[[], object]) -> bool:
        start = time.perf_counter()
        try:
            request()
        except requests.RequestException as error:
            self.errors.append(f"{kind}: {error}")
            return False
        self.times_ms[kind].append(1000 * (time.perf_counter() - start))
        return True


def code(tally: Tally, site: Site, room: str, video: str) -> int:
    """Returns how many of the edits that the site confirmed are missing at the end."""
    chance, saved = random.Random(room), list[list[int | str]]()
    time.sleep(chance.uniform(0, EDIT_EVERY_S * VIDEO_EVERY_EDITS))
    tally.timed("opening the room", partial(site.get, room))
    while time.monotonic() < tally.ends:
        if not len(saved) % VIDEO_EVERY_EDITS:
            tally.timed("a stretch of video", partial(site.send, "GET", video, {"Range": "bytes=0-"}))
        row: list[int | str] = [500 * len(saved), 500 * len(saved) + 500, ("at", "away")[len(saved) % 2]]
        edit = {"id": str(uuid4()), "patches": [{"layer": "looks", "from": row[0], "to": row[1], "rows": [row]}]}
        if tally.timed(
            "saving an edit", partial(site.send, "POST", f"{room}draft", json={"revision": len(saved), "edits": [edit]})
        ):
            saved.append(row)
        time.sleep(chance.expovariate(1 / EDIT_EVERY_S))
    kept = site.send("GET", f"{room}draft").json()["layers"]["looks"]
    return sum(row not in kept for row in saved)


def upload(tally: Tally, token: str, study: int, video: bytes, number: int) -> int:
    site = Site(URL)
    site.token = token
    while time.monotonic() < tally.ends:
        content = distinct(video, number := number + UPLOADERS, UPLOAD_BYTES)
        visit = site.api("POST", f"/studies/{study}/visits", json={"dyad": f"new-{number}", "consent": "analysis"})[
            "id"
        ]
        place = site.announce(visit, len(content))
        for offset in range(0, len(content), PIECE):
            time.sleep(PIECE / UPLOAD_BYTES_A_SECOND * random.uniform(0.5, 1.5))
            tally.timed(
                "a piece of an upload", partial(site.send_piece, place, offset, content[offset : offset + PIECE])
            )
    return 0


def seat_coders(study: int) -> list[tuple[Site, str, str]]:
    """Each with their browser, their room and its video."""
    django.setup()
    from django.test import Client

    from studies.catalog.models import Recording
    from studies.labs.models import User

    recordings, seats = Recording.objects.filter(visit__study=study), []
    while recordings.filter(frame_times="").exists():
        time.sleep(1)
    for number in range(CODERS):
        user, recording = (
            User.objects.create(email=f"{number}@example.org", name=f"Coder {number}"),
            recordings[number % len(recordings)],
        )
        place = recording.keeper.memberships.create(user=user, role="coder")
        room = recording.visit.assignments.create(
            person="infant", role="reliability", coder=user, lab=place.lab
        ).coder_url
        (client := Client()).force_login(user)
        (site := Site(URL)).session.cookies.update({"sessionid": client.cookies["sessionid"].value})
        seats.append((site, room, f"{room}{recording.pk}.mp4"))
    return seats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    seconds = parser.parse_args().seconds
    with TemporaryDirectory() as scratch, running_site() as site, ThreadPoolExecutor(CODERS + UPLOADERS) as pool:
        folder = make_study(Path(scratch) / "study", "--subjects=3", "--seconds=60")
        study, rows = site.api("POST", "/studies", json={"name": "Load"})["id"], read(folder / "manifest.csv")
        videos = [(folder / row["video"]).read_bytes() for row in rows]
        for row, video in zip(rows, videos, strict=True):
            site.add_visit(study, row["dyad"], video, folder / row["coding"])
        seats = seat_coders(study)
        for number in range(12):  # which the run has yet to track
            site.add_visit(
                study, f"more-{number}", distinct(videos[number % 3], number), folder / rows[number % 3]["coding"]
            )
        started = site.api("POST", f"/studies/{study}/runs", json={})
        run, tally = f"/runs/{started['id']}", Tally(seconds)
        people = [pool.submit(code, tally, *seat) for seat in seats]
        people += [pool.submit(upload, tally, site.token, study, videos[0], 100 + n) for n in range(UPLOADERS)]
        time.sleep(seconds)
        meanwhile = site.api("GET", run)["status"]
        lost = sum(person.result() for person in people)
        print("| | requests | median ms | 95th percentile | slowest |\n|---|---|---|---|---|")
        for kind, times in tally.times_ms.items():
            figures = (statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1], max(times))
            print(f"| {kind} | {len(times)} |", " | ".join(f"{each:.0f}" for each in figures), "|")
        print(f"Errors: {len(tally.errors)}. Lost edits: {lost}.", *tally.errors[:5], sep="\n")
        print(f"After {seconds} s the run was {meanwhile}, and it ended as {site.outcome(run)['status']}.")


if __name__ == "__main__":
    main()
