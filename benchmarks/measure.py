"""Run a whole process, and say how long it took and how much memory it held."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
GAZEWEB = (sys.executable, ROOT / "manage.py")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def measure(*command: str | Path, cores: Sequence[int] = (), **variables: str) -> Cost:
    """Linux only. The peak is that of the largest single process."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    start = time.perf_counter()
    process = subprocess.Popen(
        [*pinned, *command], env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert process.stderr
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
