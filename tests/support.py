import csv
import os
import time
from base64 import b32decode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PASSWORD = "a long enough phrase"


def need(present, what):
    """Outside CI, a test skips without something from outside the project. In CI it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def rows_of(content):
    data = content.read_bytes() if isinstance(content, Path) else content
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


def phone_code(key, ahead_s=0):
    """What an authenticator app shows."""
    return TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time() + ahead_s).decode()
