"""Move files between storage, which is a disk or an S3 bucket, and the local disk that decoders need.

A stored file never changes. Scratch files and unfinished uploads are always local, under the same prefixes.
"""

import hashlib
import io
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile

from studies.catalog.bucket import PIECE, RemoteFile, as_on_disk, bucket


def local(name: str) -> Path:
    return Path(settings.MEDIA_ROOT, name)


def opened(stored: FieldFile | str) -> io.BufferedReader:
    """To read and seek in."""
    return io.BufferedReader(RemoteFile(str(stored)), PIECE) if bucket() else local(str(stored)).open("rb")


@contextmanager
def local_copy(stored: FieldFile) -> Iterator[Path]:
    """A path from which a stored file can be read."""
    name = str(stored)
    if not bucket():
        yield local(name)
        return
    with scratch_file(str(PurePosixPath(name).parent)) as path:
        with as_on_disk(name):
            bucket().download_file(name, str(path))
        yield path


@contextmanager
def scratch_file(prefix: str) -> Iterator[Path]:
    """A path to write to. It lies under the prefix, so that what a killed worker leaves is not lost track of."""
    local(prefix).mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="scratch-", dir=local(prefix)) as scratch:
        yield Path(scratch) / "file"


class Movable(File):
    def temporary_file_path(self) -> str:
        """Tells the storage that it may move the file instead of copying it."""
        return str(self.name)


def store(path: Path, prefix: str, kind: str, *, move: bool = True) -> str:
    """Put a file into storage under a name that no user chose, and return that name."""
    return store_as(path, f"{prefix}/{uuid4().hex}-{kind}", move=move)


def store_as(path: Path, name: str, *, move: bool) -> str:
    with path.open("rb") as source:
        name = default_storage.save(name, (Movable if move else File)(source))
    if not bucket():
        flush(local(name))  # The row that names it must not outlast it in a power cut.
    return name


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def store_written(write: Callable[[IO[bytes]], object], prefix: str, kind: str) -> str:
    """Store what `write` puts into the file that it is given."""
    with scratch_file(prefix) as path:
        with path.open("wb") as file:
            write(file)
        return store(path, prefix, kind)


def stored_sizes() -> Iterator[tuple[str, int]]:
    """The name and the bytes of everything in storage."""
    if bucket():
        yield from ((each.key, each.size) for each in bucket().objects.all())
        return
    for folder, _, names in os.walk(local("")):
        for path in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):
                yield path.relative_to(local("")).as_posix(), path.stat().st_size


def remove_folder(prefix: str, keep: Collection[str] = ()) -> None:
    """Remove all that lies under a prefix, whether or not a row names it, but for the stored files in `keep`."""
    for each in bucket().objects.filter(Prefix=f"{prefix}/") if bucket() else ():
        if each.key not in keep:
            each.delete()
    with suppress(FileNotFoundError):
        for path in local(prefix).iterdir():
            if f"{prefix}/{path.name}" not in keep:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        if not keep:
            local(prefix).rmdir()


def remove_scratch(pattern: str, older_than: timedelta) -> None:
    """Remove what killed workers left on this machine, under the prefixes that match a pattern."""
    for path in local("").glob(f"{pattern}/scratch-*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime >= older_than.total_seconds():
                shutil.rmtree(path)


def fingerprint(source: Path | FieldFile) -> str:
    """Tells files apart by their size and 4 MB from all over them. `fingerprint.js` gives the same before an upload."""
    pieces, piece_bytes = 16, 2**18
    with source.open("rb") if isinstance(source, Path) else opened(source) as file:
        size = file.seek(0, io.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        for piece in range(pieces):
            file.seek(max(0, size - piece_bytes) * piece // (pieces - 1))
            digest.update(file.read(piece_bytes))
    return digest.hexdigest()
