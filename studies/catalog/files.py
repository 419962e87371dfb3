"""Move files between Django's storage and the local disk that decoders need."""

import hashlib
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile


@contextmanager
def local_copy(stored: FieldFile) -> Iterator[Path]:
    """A path from which a stored file can be read. Only this module knows that storage is a disk."""
    yield Path(stored.path)


@contextmanager
def scratch_file(prefix: str) -> Iterator[Path]:
    """A path to write to. It lies under the prefix, so that what a killed worker leaves is not lost track of."""
    folder = Path(default_storage.path(prefix))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="scratch-", dir=folder) as scratch:
        yield Path(scratch) / "file"


class Movable(File):
    def temporary_file_path(self) -> str:
        """Tells the storage that it may move the file instead of copying it."""
        return str(self.name)


def store(path: Path, prefix: str, kind: str, *, move: bool = True) -> str:
    """Put a file into storage under a name that no user chose, and return that name."""
    with path.open("rb") as source:
        return default_storage.save(f"{prefix}/{uuid4().hex}-{kind}", (Movable if move else File)(source))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def store_written(write: Callable[[IO[bytes]], object], prefix: str, kind: str) -> str:
    """Store what `write` puts into the file that it is given."""
    with scratch_file(prefix) as path:
        with path.open("wb") as file:
            write(file)
        return store(path, prefix, kind)


def remove_folder(prefix: str, keep: Collection[str] = ()) -> None:
    """Remove all that lies under a prefix, whether or not a row names it, but for the stored files in `keep`."""
    folder = Path(default_storage.path(prefix))
    with suppress(FileNotFoundError):
        for path in folder.iterdir():
            if f"{prefix}/{path.name}" not in keep:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        if not keep:
            folder.rmdir()


def remove_scratch(pattern: str, older_than: timedelta) -> None:
    """Remove what killed workers left under the prefixes that match a pattern."""
    for path in Path(default_storage.path("")).glob(f"{pattern}/scratch-*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime >= older_than.total_seconds():
                shutil.rmtree(path)


def fingerprint(path: Path) -> str:
    """Tells files apart by their size and 4 MB from all over them. `fingerprint.js` gives the same before an upload."""
    size, pieces, piece_bytes = path.stat().st_size, 16, 2**18
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for piece in range(pieces):
            file.seek(max(0, size - piece_bytes) * piece // (pieces - 1))
            digest.update(file.read(piece_bytes))
    return digest.hexdigest()
