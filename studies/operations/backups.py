"""A backup is a folder: an SQLite database, the files that its rows name, and a manifest with their checksums.

It is the same whichever database and storage the site has, so it also moves a site from one to another.
"""

import hashlib
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from processing import __version__
from processing.errors import InputError
from processing.progress import Progress
from studies.catalog.files import checksum, flush, opened, store_as
from studies.labs.models import Event, Lab, User
from studies.operations.copying import DATABASE, FILE, copy_rows, named_files, sqlite_in

FORMAT, MANIFEST, LOCK, WORKING = 1, "backup.json", "backup.lock", "unfinished-"
MOST_TRIES, PIECE = 5, 2**22
# No part of a name starts with a dot, so none can lead out of the folder.
Name = Annotated[str, Field(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$")]


class Copy(BaseModel):
    size: int
    sha256: str


class Manifest(BaseModel):
    format: int = FORMAT
    gazeweb: str = __version__
    made_at: datetime
    migrations: list[str]
    last_event: tuple[int, datetime] | None  # of the audit trail, by which the site is known again
    database: Name
    database_sha256: str
    rows: dict[str, int]
    files: dict[Name, Copy]
    missing: list[str]  # files that rows name, and storage did not have

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (FileNotFoundError, ValidationError) as error:
            raise InputError(f"{folder}: it is not a finished backup, or its {MANIFEST} is damaged") from error


def migrations() -> list[str]:
    return sorted(f"{each.app}.{each.name}" for each in MigrationRecorder.Migration.objects.all())


def back_up(folder: Path, on_progress: Progress) -> Manifest:
    """Into a new folder, or onto this site's earlier backup, which stays whole until the new one is."""
    if folder.is_relative_to(settings.MEDIA_ROOT) or settings.HOME.is_relative_to(folder):
        raise InputError(f"{folder}: the site's own data is there. Choose another folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()) and not any((folder / name).exists() for name in (MANIFEST, LOCK)):
        raise InputError(f"{folder}: it holds other things. Choose an empty folder, or an earlier backup")
    folder.chmod(0o700)
    try:
        with FileLock(folder / LOCK, timeout=0):
            (folder / "files").mkdir(exist_ok=True)
            manifest = take(folder, earlier_copies(folder), on_progress)
            (written := folder / f"{WORKING}manifest").write_text(manifest.model_dump_json(indent=1), "utf-8")
            flush(written)
            written.replace(folder / MANIFEST)
            prune(folder, manifest)
    except Timeout as error:
        raise InputError(f"{folder}: another backup is being written there") from error
    return manifest


def earlier_copies(folder: Path) -> dict[str, Copy]:
    if not (folder / MANIFEST).exists():
        return {}
    earlier = Manifest.read(folder)
    if earlier.last_event and not Event.objects.filter(pk=earlier.last_event[0], at=earlier.last_event[1]).exists():
        raise InputError(f"{folder}: it holds a backup of another site, or of a later state. Choose another folder")
    there = {name: folder / "files" / name for name in earlier.files}
    return {
        name: each
        for name, each in earlier.files.items()
        if there[name].is_file() and there[name].stat().st_size == each.size
    }


def take(folder: Path, copies: dict[str, Copy], on_progress: Progress) -> Manifest:
    """A file is stored before its row, and never changes. So the rows of one moment can only lack a deleted file."""
    for _ in range(MOST_TRIES):
        with TemporaryDirectory(prefix=WORKING, dir=folder) as scratch:
            with sqlite_in(Path(scratch)):
                made_at, rows = timezone.now(), copy_rows(DEFAULT_DB_ALIAS, FILE)
                names, last = sorted(named_files(FILE)), Event.objects.using(FILE).values_list("pk", "at").first()
            for done, name in enumerate(names):
                on_progress(done / len(names))
                with suppress(FileNotFoundError):
                    copies[name] = copies.get(name) or copy_out(name, folder / "files" / name)
            missing = [name for name in names if name not in copies]
            if not set(missing) <= named_files(DEFAULT_DB_ALIAS):
                continue  # They were erased meanwhile, so the rows are taken again.
            flush(database := Path(scratch, DATABASE).replace(folder / f"rows-{uuid4().hex[:12]}.sqlite3"))
        return Manifest(
            made_at=made_at,
            migrations=migrations(),
            last_event=last,
            database=database.name,
            database_sha256=checksum(database),
            rows=rows,
            files={name: copies[name] for name in names if name in copies},
            missing=missing,
        )
    raise InputError("files kept being deleted while they were copied. Try again when the site is quieter")


def copy_out(name: str, target: Path) -> Copy:
    digest = hashlib.sha256()
    with opened(name) as source:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            while piece := source.read(PIECE):
                digest.update(piece)
                file.write(piece)
    flush(target)
    return Copy(size=target.stat().st_size, sha256=digest.hexdigest())


def prune(folder: Path, manifest: Manifest) -> None:
    """So an erasure reaches a backup when that is next brought up to date."""
    for path in folder.glob(f"{WORKING}*"):
        shutil.rmtree(path)
    for path in folder.glob("rows-*.sqlite3"):
        if path.name != manifest.database:
            path.unlink()
    for path in (folder / "files").rglob("*"):
        if path.is_file() and path.relative_to(folder / "files").as_posix() not in manifest.files:
            path.unlink()


def restore_from(folder: Path, on_progress: Progress) -> Manifest:
    """The rows go in last and all at once, so one that breaks off can be done again."""
    manifest = Manifest.read(folder)
    if manifest.format > FORMAT or not set(manifest.migrations) <= set(migrations()):
        raise InputError(f"{folder}: a later gazeweb ({manifest.gazeweb}) made it. Upgrade this one first")
    if User.objects.exists() or Lab.objects.exists():
        raise InputError("this site is not empty, and restoring never overwrites. Use a new GAZEWEB_HOME or database")
    require_whole(folder / manifest.database, manifest.database_sha256)
    for done, (name, copy) in enumerate(manifest.files.items()):
        on_progress(done / len(manifest.files))
        require_whole(source := folder / "files" / name, copy.sha256)
        # It is there already if only the database is moving, or after a try that broke off.
        if default_storage.exists(name) and default_storage.size(name) != copy.size:
            default_storage.delete(name)
        if not default_storage.exists(name):
            store_as(source, name, move=False)
    with TemporaryDirectory(prefix=WORKING, dir=settings.HOME) as scratch:
        shutil.copyfile(folder / manifest.database, Path(scratch, DATABASE))
        with sqlite_in(Path(scratch)):
            copy_rows(FILE, DEFAULT_DB_ALIAS)
    return manifest


def require_whole(path: Path, sha256: str) -> None:
    if not path.is_file() or checksum(path) != sha256:
        raise InputError(f"{path}: it is missing, or is not as it was backed up. No row was restored")
