"""How long each page takes to answer, on a real server, for a small study and a large one."""

import argparse
import statistics
import time

import django

from benchmarks.site import Site, running_site

TRIES = 7
# Of the study, its run and one of its visits. The review page of a real video is the demo's.
PAGES = """
/ /labs/1/ /labs/1/dyads/ /labs/1/audit/ /labs/1/bin/ /visits/1/ {visit}
{study} {study}import/ {study}coding/ {study}reliability/ {study}measures/ {study}measures/?by=lab {study}timelines/
{study}reports/ {study}models/ {study}labs/ {study}groups/ /api/v1{study}visits
{run} {run}measures/?by=age {run}timelines/ {run}compare/ {run}reports/
{run}charts/infant/subjects.svg {run}charts/infant/calibration.svg {run}compare.svg {study}drift.svg
{study}measures/charts/means.svg?by=lab {study}measures/charts/course.svg {study}measures/charts/bland-altman.svg
{study}measures/measures.csv {run}files/all.zip
""".split()  # noqa: SIM905


def milliseconds(site: Site, path: str) -> str:
    times = []
    for _ in range(TRIES):
        start = time.perf_counter()
        site.get(path)
        times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times):.0f} ({times[0]:.0f})"


def timings(site: Site, dyads: int, labs: int) -> list[str]:
    from benchmarks.crowd import crowd
    from studies.catalog.models import Study
    from studies.labs.models import Lab

    run = crowd(study := Study.found(f"{dyads} dyads", Lab.objects.get(pk=1)), dyads, labs)[-1]
    start = time.perf_counter()
    report = site.api("POST", f"/studies/{study.pk}/reports", json={})
    report = site.outcome(f"/reports/{report['id']}")
    writing = report["error"] or f"{1000 * (time.perf_counter() - start):.0f}"
    urls = {"study": study.get_absolute_url(), "run": run.get_absolute_url()}
    urls["visit"] = study.visits.earliest("pk").get_absolute_url()
    return [*(milliseconds(site, path.format(**urls)) for path in PAGES), writing]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["6x2", "1000x20"], metavar="DYADSxLABS")
    sizes = parser.parse_args().sizes
    with running_site() as site:
        start = time.perf_counter()
        site.post("/demo/", {})
        while b"Mean kappa" not in site.get("/runs/1/"):
            time.sleep(1)
        print(f"The demo took {time.perf_counter() - start:.0f} s.")
        django.setup()
        columns = [timings(site, *map(int, size.split("x"))) for size in sizes]
        print(f"| median ms (first request) | {' | '.join(sizes)} |", "|---" * (1 + len(sizes)) + "|", sep="\n")
        for row in zip([*PAGES, "writing a report"], *columns, strict=True):
            print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
