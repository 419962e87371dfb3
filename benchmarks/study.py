"""Kappa, coverage and time of `analyze` on the benchmark study. Further words go to the script that builds it."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import GAZEWEB, SHARED, measure, read


def main() -> None:
    with TemporaryDirectory() as scratch:
        study = Path(scratch) / "study"
        subprocess.run([sys.executable, SHARED / "tools/make_study.py", study, *sys.argv[1:]], check=True)
        for method in ("paper", "default"):
            out, home = Path(scratch) / method, f"{scratch}/home-{method}"
            cost = measure(*GAZEWEB, "analyze", study, "--out", out, "--method", method, GAZEWEB_HOME=home)
            print(f"--method {method}: {cost.seconds:.0f} s, with no stored track")
            for row in read(out / "comparison.csv"):
                mean, low, high = (float(row[f"mean_kappa{end}"]) for end in ("", "_low", "_high"))
                print(
                    f"  {row['subspace']}: mean kappa {mean:.3f} ({low:.2f} to {high:.2f}), "
                    f"pooled {float(row['pooled_kappa']):.3f}, coverage {float(row['pooled_coverage']):.3f}"
                )
            hidden = [row for row in read(out / "confusion.csv") if row["human"] == "uncodable"]
            caught = sum(int(row["frames"]) for row in hidden if row["model"] == "uncodable")
            print(
                f"  covered frames coded uncodable: {caught} of {sum(int(row['frames']) for row in hidden)}", flush=True
            )


if __name__ == "__main__":
    main()
