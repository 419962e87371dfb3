"""Look into a small zip that a user brought, such as a workbook or a Datavyu project. Nothing is written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from processing.errors import TableError

MOST_UNPACKED_BYTES, MOST_MEMBERS = 200 * 2**20, 1000


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


@contextmanager
def opened_zip(data: bytes, file: str) -> Iterator[zipfile.ZipFile]:
    """A member is never read past the size that it states, so the sum of those is a true limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES // 2**20} MB or {MOST_MEMBERS} files"
                raise TableError(f"{file}: it unpacks to more than the limit of {limit}")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise zipfile.BadZipFile  # Other methods unpack without bound before their size is checked.
            yield archive
    except TableError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError) as error:
        raise TableError(f"{file}: it is damaged, or has a password. Save it again without one") from error
