"""Resumable video upload: the core of the tus 1.0 protocol, with its creation extension."""

import errno
import os
import shutil
from base64 import b64decode

from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST
from filelock import FileLock

from studies.catalog.files import store
from studies.catalog.models import Person, Upload, Visit
from studies.catalog.recordings import MAX_VIDEO_BYTES, TOO_LARGE, add_recording
from studies.labs.access import Request, to_edit

NO_ROOM = "the server's disk has no room for it"


class UploadForm(forms.Form):
    size = forms.IntegerField(min_value=0)
    filename = forms.CharField(max_length=255)
    person = forms.ChoiceField(choices=Person)


def answer(status: int, text: str = "", upload: Upload | None = None) -> HttpResponse:
    response = HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
    response["Tus-Resumable"] = "1.0.0"
    if upload:
        response["Upload-Offset"], response["Upload-Length"] = upload.received, upload.size
        if upload.recording_id:
            response["Track-Location"] = reverse("track_recording", args=[upload.recording_id])
    return response


@require_POST
def create_upload(request: Request, visit_id: int) -> HttpResponse:
    visit = to_edit(request, Visit.objects, visit_id)
    try:
        pairs = (pair.strip().partition(" ") for pair in request.headers.get("Upload-Metadata", "").split(","))
        metadata = {key: b64decode(value).decode() for key, _, value in pairs}
    except ValueError:
        metadata = {}
    form = UploadForm(metadata | {"size": request.headers.get("Upload-Length")})
    if not form.is_valid():
        return answer(400, f"the upload lacks a valid {', '.join(form.errors)}")
    given = form.cleaned_data
    if not given["size"]:
        return answer(400, "the file is empty")
    if given["size"] > MAX_VIDEO_BYTES:
        return answer(413, TOO_LARGE)
    if given["size"] > shutil.disk_usage(settings.HOME).free:
        return answer(413, NO_ROOM)
    upload = visit.uploads.create(
        user=request.user, person=given["person"], file_name=given["filename"], size=given["size"]
    )
    response = answer(201, upload=upload)
    response["Location"] = reverse("upload", args=[upload.pk])
    return response


@require_http_methods(["HEAD", "PATCH"])
def continue_upload(request: Request, upload_id: str) -> HttpResponse:
    mine = Upload.objects.filter(user=request.user, visit__in=Visit.objects.editable_by(request.user))
    upload = get_object_or_404(mine, pk=upload_id)
    upload.part.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A browser that retries may have two requests under way.
    with FileLock(upload.part.with_name("uploads.lock")):
        upload.refresh_from_db()
        if request.method == "PATCH" and (refusal := append(request, upload)):
            return refusal
        if not upload.recording_id and upload.received == upload.size:
            complete(upload)
        return answer(204 if request.method == "PATCH" else 200, upload=upload)


def append(request: Request, upload: Upload) -> HttpResponse | None:
    if request.content_type != "application/offset+octet-stream":
        return answer(415, "a piece of an upload must be sent as application/offset+octet-stream")
    if upload.recording_id or request.headers.get("Upload-Offset") != str(upload.received):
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


def complete(upload: Upload) -> None:
    stored = store(upload.part, upload.visit.dyad.prefix, "video")
    with transaction.atomic():
        upload.recording = add_recording(upload.visit, upload.person, stored, upload.file_name)
        upload.save(update_fields=["recording"])
