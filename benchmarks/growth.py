"""How `analyze` grows: its time and its largest process, by dyads and by cores.

The larger studies repeat a few short videos, each with other metadata so that it counts as a video of its own.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.compare import make_study
from benchmarks.measure import GAZEWEB, measure, read
from benchmarks.site import distinct
from processing.tables import write_table


def grow(folder: Path, base: list[dict[str, str]], dyads: int) -> None:
    rows = []
    for number in range(dyads):
        row = base[number % len(base)]
        (folder / f"d{number}.mp4").write_bytes(distinct((folder / row["video"]).read_bytes(), number))
        rows.append((f"d{number}", row["lab"], f"d{number}.mp4", row["coding"]))
    (folder / "manifest.csv").write_bytes(write_table(["dyad", "lab", "video", "coding"], rows))


def side_by_side(video: Path, cores: int) -> float:
    """What the machine allows: two cores that are threads of one slow each other."""

    def track(core: int) -> float:
        return measure(*GAZEWEB, "track", video, "--out", video.with_name(f"{core}.out"), cores=[core]).seconds

    with ThreadPoolExecutor() as pool:
        return max(pool.map(track, range(cores)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["16x1", "16x2", "40x2", "160x2"], metavar="DYADSxCORES")
    parser.add_argument("--seconds", default="90", help="of each video")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        study = make_study(Path(scratch) / "study", "--subjects=8", f"--seconds={options.seconds}")
        base = read(study / "manifest.csv")
        print("| dyads | cores | s | largest process, MB |\n|---|---|---|---|")
        for size in options.sizes:
            dyads, cores = map(int, size.split("x"))
            grow(study, base, dyads)
            command = (*GAZEWEB, "analyze", study, "--out", Path(scratch) / size)
            cost = measure(*command, cores=range(cores), GAZEWEB_HOME=f"{scratch}/home-{size}")
            print(f"| {dyads} | {cores} | {cost.seconds:.0f} | {cost.peak_mb:.0f} |", flush=True)
        alone, together = (side_by_side(study / base[0]["video"], cores) for cores in (1, 2))
        print(f"Two `track` commands that share nothing do {2 * alone / together:.2f} times the work of one here.")


if __name__ == "__main__":
    main()
