"""Any bytes give a coding or a clear error, in little time and memory. FUZZ_CASES asks for more than the usual few."""

import gzip
import io
import os
import random
import re
import resource
import signal
import zipfile

import psutil
import pytest

from processing.codings.choices import Choices
from processing.codings.formats.files import open_coding
from processing.errors import InputError
from processing.packed import is_zip
from tests.support import SHARED, imported, need

CASES, MOST_SECONDS, MOST_BYTES, LARGEST_SAMPLE = int(os.environ.get("FUZZ_CASES", 40)), 20, 400 * 2**20, 60_000
FOLDERS = [
    *("boris_export", "boris_project", "datavyu_csv", "datavyu_opf", "elan_eaf", "elan_txt", "icatcher", "interact"),
    *("lookit_preflook", "observer_xt", "plain"),
]
PIECES = [
    *(
        b"",
        b"-1",
        b"0",
        b"1e999",
        b"nan",
        b"9" * 30,
        b"9" * 5000,
        b"1/0",
        b"0:0:0:0:0",
        b"99:99:99.999",
        b"1,5",
        "²".encode(),
    ),
    *(b"null", b"[]", b"{}", b"true", b'"', b"[" * 3000, b"<a>" * 3000, b"&a;", b"(", b"|", b"\\", b",", b";", b"\t"),
    *(b"\n", b"\r", b"\0", b"\xff\xfe", b"\\ud800", b" " * 20_000),
]


def mutated(data, chance):
    if is_zip(data) and chance.random() < 0.9:  # What matters is inside.
        source, out = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
        victim = chance.choices(source.infolist(), [member.file_size + 1 for member in source.infolist()])[0]
        with zipfile.ZipFile(out, "w") as changed:
            for member in source.infolist():
                changed.writestr(
                    member.filename, mutated(source.read(member), chance) if member is victim else source.read(member)
                )
        return out.getvalue()
    tokens = re.findall(rb'"[^"\n]{0,40}"|[\w.:]+|.', data, re.S) or [b""]
    for _ in range(chance.choice([1, 1, 2, 8])):
        at = int(len(tokens) * chance.random() ** chance.choice([1, 4]))  # Headers come first.
        some = tokens[at : at + chance.choice([1, 1, 1, 5, 200])]
        tokens[at : at + len(some)] = chance.choice(
            [[chance.choice(PIECES)], [chance.choice(tokens)], some * 2, some[::-1]]
        )
    data = b"".join(tokens)
    return chance.choices([data, data[: chance.randrange(len(data) + 1)], gzip.compress(data, mtime=0)], [30, 3, 1])[0]


def read_every_way(data, chance):
    choices = {"fps": chance.choice([None, 30]), "unit": chance.choice(["", "ms", "s"])}
    coding = open_coding(data, "sample", Choices(**choices))
    for track in chance.sample(coding.tracks, min(2, len(coding.tracks))):
        codes = {mark.code[:100]: "at" for mark in track.stored.marks}
        imported(
            data, file="sample", track=track.name, codes=dict(list(codes.items())[:100]), skip_doubtful=True, **choices
        )


def too_slow(*details):
    raise TimeoutError


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_changed_file_gives_a_coding_or_a_clear_error(folder, tmp_path):
    need((SHARED / "data/codings" / folder).exists(), "../shared")
    files = sorted(path for path in (SHARED / "data/codings" / folder).iterdir() if path.name != "SOURCE.txt")
    samples = [data for path in files if len(data := path.read_bytes()) <= LARGEST_SAMPLE]
    signal.signal(signal.SIGVTALRM, too_slow)
    faults, usual = {}, resource.getrlimit(resource.RLIMIT_AS)
    for case in range(CASES):
        chance = random.Random(f"{folder} {case}")
        data = mutated(chance.choice(samples), chance)
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MOST_BYTES, usual[1]))
        try:
            read_every_way(data, chance)
        except InputError as error:
            assert "sample" in str(error)  # noqa: PT017
        except BaseException as error:  # noqa: BLE001  A panic in a library that is written in Rust is no Exception.
            (tmp_path / str(case)).write_bytes(data)
            faults[repr(error)[:80]] = tmp_path / str(case)
        finally:
            resource.setrlimit(resource.RLIMIT_AS, usual)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    assert faults == {}
