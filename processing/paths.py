"""Find the file that a table names. Tables are typed on systems to which letter case and slashes are all one."""

import posixpath
import unicodedata
from pathlib import Path

VIDEO_ENDINGS = (
    *(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".mod"),
    *(".wmv", ".asf", ".dv", ".mxf", ".flv", ".ogv", ".3gp"),
)


def plain_path(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def in_folder(folder: Path, name: str) -> Path | None:
    """The file of that very name, or else the only one whose name differs in letter case alone."""
    path = folder / name.replace("\\", "/")
    try:
        if path.is_file():
            return path
        path = folder
        for part in Path(plain_path(name)).parts:
            [path] = [each for each in path.iterdir() if plain_path(each.name).casefold() == part.casefold()]
    except (OSError, ValueError):
        return None
    return path if path.is_file() else None
