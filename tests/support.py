import csv
import os
import time
from base64 import b32decode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from processing.codings.choices import Choices
from processing.codings.intervals import MEANINGS
from processing.codings.settling import Footage, Importer

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PASSWORD = "a long enough phrase"


def need(present, what):
    """Outside CI, a test skips without something from outside the project. In CI it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def imported(data, footage=None, file="d1.csv", meanings=None, person="infant", **choices):
    """A coding file, as a study with the three plain codes would take it in."""
    meanings = meanings or {code: code for code in MEANINGS}
    data = data.encode() if isinstance(data, str) else data
    return Importer(data, file, Choices(**choices), meanings, person).accept(footage or Footage())


def rows_of(content):
    data = content.read_bytes() if isinstance(content, Path) else content
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


def phone_code(key, ahead_s=0):
    """What an authenticator app shows."""
    return TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time() + ahead_s).decode()
