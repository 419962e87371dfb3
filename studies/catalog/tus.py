"""Resumable upload: the core of the tus 1.0 protocol, with its creation extension."""

import errno
import os
import shutil
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse
from filelock import FileLock

from processing.errors import InputError
from studies.catalog.models import Transfer
from studies.catalog.recordings import MAX_VIDEO_BYTES, TOO_LARGE
from studies.labs.access import Request

PIECE = "application/offset+octet-stream"
NO_ROOM = "the server's disk has no room for it"


def answer(status: int, text: str = "", upload: Transfer | None = None) -> HttpResponse:
    response = HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
    response["Tus-Resumable"] = "1.0.0"
    if upload:
        response["Upload-Offset"], response["Upload-Length"] = upload.received, upload.size
    return response


def metadata(request: Request) -> dict[str, str]:
    try:
        pairs = (pair.strip().partition(" ") for pair in request.headers.get("Upload-Metadata", "").split(","))
        return {key: b64decode(value).decode() for key, _, value in pairs}
    except ValueError:
        return {}


def begin(request: Request, upload: Transfer, view: str) -> HttpResponse:
    """Save the new `upload` if its size will do, and send the browser on to `view`."""
    try:
        upload.user, upload.size = request.user, int(request.headers.get("Upload-Length", ""))
    except ValueError:
        return answer(400, "the upload does not state its size")
    if upload.size <= 0:
        return answer(400, "the file is empty")
    if upload.size > MAX_VIDEO_BYTES:
        return answer(413, TOO_LARGE)
    if upload.size > shutil.disk_usage(settings.HOME).free:
        return answer(413, NO_ROOM)
    upload.save()
    response = answer(201, upload=upload)
    response["Location"] = reverse(view, args=[upload.pk])
    return response


def go_on(request: Request, upload: Transfer, complete: Callable[[Path], None]) -> HttpResponse:
    """Answer a HEAD or a PATCH. Once all has arrived, `complete` is given the file, to store or to refuse."""
    upload.part.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A browser that retries may have two requests under way.
    with FileLock(upload.part.with_name("uploads.lock")):
        upload.refresh_from_db()
        if request.method == "PATCH" and (wrong := append(request, upload)):
            return wrong
        if not upload.stored and upload.received == upload.size:
            try:
                complete(upload.part)
            except InputError as refusal:
                upload.part.unlink(missing_ok=True)
                upload.delete()
                return answer(422, str(refusal))
        return answer(204 if request.method == "PATCH" else 200, upload=upload)


def append(request: Request, upload: Transfer) -> HttpResponse | None:
    if request.content_type != PIECE:
        return answer(415, f"a piece of an upload must be sent as {PIECE}")
    if upload.stored or request.headers.get("Upload-Offset") != str(upload.received):
        return answer(409, "this piece does not follow the last one", upload)
    if upload.received + int(request.headers.get("Content-Length") or 0) > upload.size:
        return answer(413, "the upload is longer than was announced")
    try:
        with upload.part.open("ab") as part:
            shutil.copyfileobj(request, part)
            part.flush()
            os.fsync(part.fileno())
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        return answer(413, NO_ROOM)
    return None
