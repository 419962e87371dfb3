"""Run a whole process, and say how long it took and how much memory it held."""

import csv
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil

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
    peaks_kb, ended = [0], Event()
    Thread(target=watch, args=(psutil.Process(process.pid), peaks_kb, ended), daemon=True).start()
    assert process.stderr
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    if status:
        sys.exit(said)
    return Cost(time.perf_counter() - start, max(usage.ru_maxrss, *peaks_kb) / 1024)


def watch(root: psutil.Process, peaks_kb: list[int], ended: Event) -> None:
    """Workers are killed and not waited for, so their peaks must be read while they live."""
    while not ended.wait(0.5):
        with suppress(psutil.Error, OSError):
            for child in root.children(recursive=True):
                peaks_kb += map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()))


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
