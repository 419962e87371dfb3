"""Angle errors and time of `angles` on the two public sets, with nothing stored beforehand."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import GAZEWEB, SHARED, measure, read


def main() -> None:
    for name in ("gaze-faces", "head-poses"):
        with TemporaryDirectory() as scratch:
            out, table = Path(scratch) / "out", SHARED / "data" / name / "labels.csv"
            # The second run finds the faces stored, so its time is that of the fitting alone.
            for option in ("--method=paper", "--unseen"):
                cost = measure(*GAZEWEB, "angles", table, "--out", out, option, GAZEWEB_HOME=f"{scratch}/home")
                print(f"{name} {option}: {cost.seconds:.0f} s, {json.loads((out / 'run.json').read_text())['counts']}")
                rows = read(out / "methods.csv")
                for angle in dict.fromkeys(row["angle"] for row in rows):
                    errors = (f"{row['method']} {float(row['mae']):.2f}" for row in rows if row["angle"] == angle)
                    print(f"  {angle}: {', '.join(errors)}", flush=True)


if __name__ == "__main__":
    main()
