"""How long a coding takes to come in, in each format that gazeweb writes, by the command, the API and the browser."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import GAZEWEB, measure
from benchmarks.site import Site, running_site
from processing.codings.formats.export import Export
from processing.codings.formats.files import WRITERS
from processing.codings.intervals import Interval

WHOSE = {"person": "infant", "role": "reliability"}


def coding(count: int) -> list[Interval]:
    edges = np.cumsum(np.random.default_rng(0).integers(40, 180, count + 1)).tolist()
    return [Interval(edges[n], edges[n + 1], ("at", "away")[n % 2]) for n in range(count)]


def seconds(site: Site, visit: int, data: bytes) -> list[float]:
    """The API's import, and then the browser's upload, preview and import."""
    marks = [time.perf_counter()]
    site.api("POST", f"/visits/{visit}/codings", files={"file": data})
    marks.append(time.perf_counter())
    preview = site.post(f"/visits/{visit}/codings/", WHOSE, files={"coding": data})
    marks.append(time.perf_counter())
    site.get(preview)
    marks.append(time.perf_counter())
    site.post(preview, WHOSE | {"import": ""})
    return np.diff([*marks, time.perf_counter()]).tolist()


def main() -> None:
    with TemporaryDirectory() as scratch, running_site() as site:
        study = site.api("POST", "/studies", json={"name": "Codings"})["id"]
        print(
            "| seconds | intervals | MB | `read_coding` | API | browser: upload | preview | import |\n"
            + "|---" * 8
            + "|"
        )
        for form, writer in WRITERS.items():
            for count in (1000, 100_000) if form != "frames" else ():
                data = writer.write(Export(coding(count)))
                (path := Path(scratch) / "coding").write_bytes(data)
                visit = site.api("POST", f"/studies/{study}/visits", json={"dyad": f"{form}-{count}"})["id"]
                times = [measure(*GAZEWEB, "read_coding", path).seconds, *seconds(site, visit, data)]
                print(f"| {writer.label} | {count:,} | {len(data) / 1e6:.1f} |", *(f"{each:.2f} |" for each in times))


if __name__ == "__main__":
    main()
