import csv
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def need(present, what):
    """Outside CI, a test skips without something from outside the project. In CI it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def rows_of(content):
    data = content.read_bytes() if isinstance(content, Path) else content
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
