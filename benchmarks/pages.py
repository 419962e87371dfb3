"""How long each page takes to answer, on a real server, for a small study and a large one.

The large one is the demo's rows and results, copied under more names. A quarter of its visits are coded twice.
"""

import statistics
import time

import django

from benchmarks.site import Site, running_site

LARGE, TRIES = 200, 9
PAGES = {
    "studies": "/",
    "study": "/studies/1/",
    "run": "/runs/1/",
    "review": "/visits/1/",
    "coding board": "/studies/1/coding/",
    "reliability": "/studies/1/reliability/",
    "a lab's dyads": "/labs/1/dyads/",
    "audit trail": "/labs/1/audit/",
    "API: a study's visits": "/api/v1/studies/1/visits",
    "chart": "/runs/1/charts/infant/subjects.svg",
    "track chunk": "/tracks/1/0/",
    "all downloads": "/runs/1/files/all.zip",
}


def milliseconds(site: Site, path: str) -> str:
    times = []
    for _ in range(TRIES):
        start = time.perf_counter()
        site.get(path)
        times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times):.0f} ({times[0]:.0f})"


def grow(dyads: int) -> None:
    django.setup()
    from studies.analysis.models import Entry
    from studies.catalog.models import Dyad, Visit
    from studies.coding.models import save_coding

    for number in range(Dyad.objects.count(), dyads):
        entry = Entry.objects.exclude(human=None)[number % 5]
        assert entry.track
        track, recording = entry.track, entry.track.recording
        dyad = Dyad.objects.add(entry.visit.dyad.lab, f"c{number}")
        dyad.record_consent("shared", None)
        entry.visit = recording.visit = Visit.objects.add(entry.visit.study, dyad, "1")
        for row in (recording, track, entry):
            row.pk, row._state.adding = None, True
            track.recording, entry.track = recording, track
            row.save()
        for role, version in (("primary", entry.human), ("reliability", None if number % 4 else entry.automatic)):
            if version:
                save_coding(entry.visit, version.intervals, person="infant", role=role, coder_name=role)


def main() -> None:
    with running_site() as site:
        start = time.perf_counter()
        site.post("/demo/", {})
        while b"Mean kappa" not in site.get("/runs/1/"):
            time.sleep(1)
        print(f"The demo took {time.perf_counter() - start:.0f} s.")
        small = {name: milliseconds(site, path) for name, path in PAGES.items()}
        grow(LARGE)
        print(f"| page: median ms (first request) | 6 dyads | {LARGE} dyads |\n|---|---|---|")
        for name, path in PAGES.items():
            print(f"| {name} | {small[name]} | {milliseconds(site, path)} |")


if __name__ == "__main__":
    main()
