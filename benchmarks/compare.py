"""gazeweb beside the peer, on the same inputs in the same run. Further words go to the script that builds the study."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peer
from benchmarks.measure import GAZEWEB, SHARED, measure, read
from processing.codings.agreement import Summary, confusion
from processing.codings.intervals import Codes, Gaze, Interval, frame_codes

ADAPT_S, FPS = 15, 30
Row = tuple[str, str, str]


def codes_in(path: Path) -> Codes:
    intervals = [Interval(int(row["onset_ms"]), int(row["offset_ms"]), row["code"]) for row in read(path)]
    return frame_codes(intervals, np.arange(round(intervals[-1].offset_ms * FPS / 1000) + 1) * 1000 // FPS)


def shifts(codes: Codes) -> int:
    return int(((codes[1:] + codes[:-1] == Gaze.AT + Gaze.AWAY) & (np.minimum(codes[1:], codes[:-1]) >= 0)).sum())


def shift_error(truths: list[Codes], found: list[Codes]) -> float:
    return float(np.median([abs(shifts(b) / shifts(a) - 1) for a, b in zip(truths, found, strict=True)]))


def scored(truths: list[Codes], found: list[Codes], first: int = 0) -> Summary:
    return Summary.of([confusion(a[first:], b[first:]) for a, b in zip(truths, found, strict=True)], seed=0)


def kappa(summary: Summary) -> str:
    return f"{summary.mean_kappa:.3f} ({summary.pooled.coverage:.3f})"


def make_study(folder: Path, *words: str) -> Path:
    subprocess.run([sys.executable, SHARED / "tools/make_study.py", folder, *words], check=True)
    return folder


def at_or_away(study: Path, scratch: Path) -> Iterator[Row]:
    dyads = read(study / "manifest.csv")
    truths = [codes_in(study / row["coding"]) for row in dyads]
    features = [peer.geometry(each) for each in peer.landmarks([study / row["video"] for row in dyads], scratch)]
    tries: list[list[Codes]] = []
    for seconds in (0, ADAPT_S):
        out, first = scratch / f"out-{seconds}", FPS * seconds
        cost = measure(*GAZEWEB, "analyze", study, "--out", out, f"--adapt={seconds}", GAZEWEB_HOME=f"{scratch}/home")
        ours = [codes_in(out / "codings" / row["lab"] / row["dyad"] / "1-infant.csv") for row in dyads]
        tries += peer.codings(features, truths, first)  # It may do without the coded stretch, if that is better.
        best = max((scored(truths, each, first) for each in tries), key=lambda summary: summary.mean_kappa or 0)
        yield f"mean kappa (coverage), with {seconds} s coded", kappa(best), kappa(scored(truths, ours, first))
        if not seconds:
            least = min(shift_error(truths, each) for each in tries)
            yield "median error in the number of shifts", f"{least:.0%}", f"{shift_error(truths, ours):.0%}"
            yield "`analyze`, two cores, nothing stored", "", f"{cost.seconds:.0f} s"
            doubted = {row["dyad"] for row in read(out / "cautions.csv")}
            for label, chosen in (("with a caution", True), ("without", False)):
                places = [n for n, row in enumerate(dyads) if (row["dyad"] in doubted) == chosen]
                if places:
                    summary = scored([truths[n] for n in places], [ours[n] for n in places])
                    yield f"mean kappa (coverage) of the {len(places)} {label}", "", kappa(summary)


def gaze_yaw(scratch: Path) -> Iterator[Row]:
    table, out = SHARED / "data/gaze-faces/labels.csv", scratch / "angles"
    for options, theirs in zip(([], ["--unseen"]), peer.gaze_yaw_errors(table, scratch), strict=True):
        measure(*GAZEWEB, "angles", table, "--out", out, *options, GAZEWEB_HOME=f"{scratch}/home")
        ours = np.mean([float(row["gaze_yaw_mae"]) for row in read(out / "subjects.csv")])
        yield " ".join(["gaze yaw error", *options]), f"{theirs:.2f}°", f"{ours:.2f}°"


def tracking(scratch: Path) -> Iterator[Row]:
    [video] = make_study(scratch / "long", "--subjects=1", "--skip=30", "--seconds=180").glob("*.mp4")
    commands = (peer.peer_command(), (*GAZEWEB, "track", "--out", scratch / "track.csv"))
    theirs, ours = (measure(*command, video, cores=[0]) for command in commands)
    speed = f"{ours.seconds:.1f} s ({theirs.seconds / ours.seconds:.1f}×), {ours.peak_mb:.0f} MB"
    yield "`track`, 3 minutes, one core", f"{theirs.seconds:.1f} s, {theirs.peak_mb:.0f} MB", speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("study", "angles", "tracking"))
    parser.add_argument("--study", type=Path, help="one that is built already")
    options, words = parser.parse_known_args()
    print("| | peer | gazeweb |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        parts = {
            "tracking": lambda: tracking(scratch),  # First, since a child's peak memory starts from this process's.
            "study": lambda: at_or_away(options.study or make_study(scratch / "study", *words), scratch),
            "angles": lambda: gaze_yaw(scratch),
        }
        for name in [options.only] if options.only else parts:
            for row in parts[name]():
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
