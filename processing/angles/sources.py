"""Get a calibration set's pictures out of a folder, an upload, a zip or a video."""

import hashlib
import posixpath
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2

from processing.angles.table import MOST_FILES, Shot, read_calibration
from processing.errors import InputError, TableError
from processing.paths import VIDEO_ENDINGS, in_folder, plain_path
from processing.sheets import read_bytes
from processing.video.reader import Video

MAX_IMAGE_BYTES, MAX_UNPACKED_BYTES = 100 * 10**6, 50 * 10**9
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")

# From a file's name in the table to where it can be read, or to None. The empty name asks for the only video.
Find = Callable[[str], Path | None]


def beside(table: Path) -> Find:
    def find(name: str) -> Path | None:
        if not name:
            return only([each for each in table.parent.iterdir() if each.suffix.lower() in VIDEO_ENDINGS])
        return in_folder(table.parent, name)

    return find


def only(paths: Sequence[Path]) -> Path | None:
    return paths[0] if len(paths) == 1 else None


def unpack(bundle: Path, listing: Sequence[tuple[str, int]], scratch: Path) -> dict[str, Path]:
    """Split an upload into its files, and a lone zip into its members. They are stored by number, never by name."""
    if len(listing) == 1 and zipfile.is_zipfile(bundle):
        return unzip(bundle, listing[0][0], scratch)
    files: dict[str, Path] = {}
    with bundle.open("rb") as source:
        for number, (name, size) in enumerate(listing):
            with files.setdefault(plain_path(name), scratch / str(number)).open("wb") as out:
                for start in range(0, size, 2**22):
                    out.write(source.read(min(2**22, size - start)))
    return files


def unzip(path: Path, name: str, scratch: Path) -> dict[str, Path]:
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            room = min(MAX_UNPACKED_BYTES, shutil.disk_usage(scratch).free // 2)
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > room:
                raise InputError(
                    f"{name}: it unpacks to more than the limit of {MOST_FILES} files or {room // 10**9} GB"
                )
            for number, member in enumerate(members):
                files[plain_path(member.filename)] = scratch / str(number)
                with archive.open(member) as source, (scratch / str(number)).open("wb") as out:
                    shutil.copyfileobj(source, out)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{name}: the zip is damaged, or has a password. Make it again without one") from error
    return files


def read_upload(files: dict[str, Path]) -> tuple[dict[str, list[Shot]], Find]:
    """The one calibration table among uploaded files, and a way to find what it names among them and nowhere else."""
    files = {name: path for name, path in files.items() if not posixpath.basename(name).startswith(".")}
    tables, errors = {}, []
    for name in sorted((name for name in files if name.lower().endswith(TABLE_ENDINGS)), key=lambda n: n[-3:].lower()):
        try:
            tables[name] = read_calibration(read_bytes(files[name]), name)
        except TableError as error:
            errors.append(error)
    if len(tables) > 1:
        raise InputError(f"there are several tables of angles ({', '.join(tables)}). Upload one for each set")
    if not tables:
        raise errors[0] if errors else InputError("there is no CSV table among the files")
    [(table, subjects)] = tables.items()
    by_case = defaultdict(list)
    for name, path in files.items():
        by_case[name.casefold()].append(path)

    def find(name: str) -> Path | None:
        if not name:
            return only([path for each, path in files.items() if each.lower().endswith(VIDEO_ENDINGS)])
        wanted = plain_path(posixpath.join(posixpath.dirname(table), name))
        return files.get(wanted) or only(by_case[wanted.casefold()])

    return subjects, find


def pack_images(shots: Sequence[Shot], find: Find, out: Path) -> None:
    """Write the shots' pictures to a zip, named by checksum. Each shot gets its checksum, or else its problem."""
    with zipfile.ZipFile(out, "w") as archive:
        packed = set()
        for shot, content in contents(shots, find):
            shot.checksum = hashlib.sha256(content).hexdigest()
            if shot.checksum not in packed:
                archive.writestr(shot.checksum, content)
                packed.add(shot.checksum)


def contents(shots: Sequence[Shot], find: Find) -> Iterator[tuple[Shot, bytes]]:
    videos = defaultdict(list)
    for shot in shots:
        if (path := find(shot.file)) is None:
            shot.problem = "the file is missing" if shot.file else "the table names no video, and there is not just one"
        elif shot.time_ms is not None:
            videos[path].append(shot)
        elif path.stat().st_size > MAX_IMAGE_BYTES:
            shot.problem = f"it is larger than the limit of {MAX_IMAGE_BYTES // 10**6} MB"
        else:
            yield shot, path.read_bytes()
    for path, wanted in videos.items():
        try:
            yield from frames(Video(path), wanted)
        except InputError as error:
            for shot in wanted:
                shot.problem = str(error)


def frames(video: Video, shots: Sequence[Shot]) -> Iterator[tuple[Shot, bytes]]:
    """The frame on screen at each shot's time, in one pass."""
    source = video.frames()
    shown, coming = next(source), next(source, None)
    for shot in sorted(shots, key=lambda shot: shot.time_ms or 0):
        time_ms = shot.time_ms or 0
        while coming and coming.time_ms <= time_ms:
            shown, coming = coming, next(source, None)
        if time_ms >= video.duration_ms:
            shot.problem = "the video has ended by then"
        else:
            yield shot, cv2.imencode(".jpg", shown.rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes()
