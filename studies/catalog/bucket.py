"""Read parts of a file in S3 without fetching it whole."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.exceptions import ClientError
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

PIECE = 2**18


def bucket() -> Any:
    """None if files are on a disk."""
    return getattr(default_storage, "bucket", None)


@contextmanager
def as_on_disk(name: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
            raise FileNotFoundError(name) from error
        raise


class RemoteFile(io.RawIOBase):
    def __init__(self, name: str) -> None:
        with as_on_disk(name):
            self._object = bucket().Object(name)
            self._size, self._place = self._object.content_length, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(0, offset + (0, self._place, self._size)[whence])
        return self._place

    def readall(self) -> bytes:
        return self.read(max(0, self._size - self._place)) or b""

    def readinto(self, buffer: Any) -> int:
        end = min(self._size, self._place + len(buffer))
        content = self._object.get(Range=f"bytes={self._place}-{end - 1}")["Body"].read() if end > self._place else b""
        buffer[: len(content)], self._place = content, self._place + len(content)
        return len(content)


def relay(request: HttpRequest, name: str, content_type: str) -> HttpResponseBase:
    """The file, or the range that was asked for. The browser never gets an address in the bucket."""
    wanted = {"Range": request.META["HTTP_RANGE"]} if "HTTP_RANGE" in request.META else {}
    try:
        found = bucket().Object(name).get(**wanted)
    except ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] == 416:
            return HttpResponse(status=416)
        raise

    def pieces() -> Iterator[bytes]:
        with found["Body"]:
            yield from found["Body"].iter_chunks(PIECE)

    headers = {"Content-Length": found["ContentLength"], "Accept-Ranges": "bytes"}
    headers |= {"Content-Range": found["ContentRange"]} if "ContentRange" in found else {}
    status = 206 if "ContentRange" in found else 200
    return StreamingHttpResponse(pieces(), content_type=content_type, status=status, headers=headers)
