"""Uploading a visit's video."""

from collections.abc import Callable
from pathlib import Path
from uuid import UUID

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from processing.errors import InputError
from processing.video.probe import require_video
from studies.catalog import tus
from studies.catalog.files import fingerprint, store
from studies.catalog.models import Person, Recording, Upload, Visit
from studies.catalog.recordings import add_recording, show_too
from studies.labs.access import Request, to_edit


class UploadForm(forms.Form):
    filename = forms.CharField(max_length=255)
    person = forms.ChoiceField(choices=Person)


@require_POST
def create_upload(request: Request, visit_id: int) -> HttpResponse:
    visit = to_edit(request, Visit.objects, visit_id)
    form = UploadForm(tus.metadata(request))
    if not form.is_valid():
        return tus.answer(400, f"the upload lacks a valid {', '.join(form.errors)}")
    given = form.cleaned_data
    return tus.begin(request, Upload(visit=visit, person=given["person"], file_name=given["filename"]), "upload")


@require_http_methods(["HEAD", "PATCH"])
def continue_upload(request: Request, upload_id: UUID) -> HttpResponse:
    response = take(request, upload := own_upload(request, upload_id))
    if upload.recording_id:
        response["Track-Location"] = reverse("track_recording", args=[upload.recording_id])
    return response


def own_upload(request: Request, upload_id: UUID) -> Upload:
    return get_object_or_404(Upload, user=request.user, visit__in=Visit.objects.editable_by(request.user), pk=upload_id)


def take(request: Request, upload: Upload, then: Callable[[Recording], None] = lambda recording: None) -> HttpResponse:
    def complete(path: Path) -> None:
        try:
            require_video(path)
        except InputError as error:
            raise InputError(f"{upload.file_name}: {error}") from error
        known = Recording.objects.in_use().filter(visit=upload.visit, fingerprint=fingerprint(path)).first()
        stored = "" if known else store(path, upload.prefix, "video")
        with transaction.atomic():
            upload.recording = (
                show_too(known, upload.person)
                if known
                else add_recording(upload.visit, upload.person, stored, upload.file_name, by=request.user)
            )
            upload.recording.restore(request.user)
            upload.save(update_fields=["recording"])
            then(upload.recording)
        path.unlink(missing_ok=True)

    return tus.go_on(request, upload, complete)
