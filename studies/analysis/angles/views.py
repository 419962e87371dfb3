from pathlib import Path

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from processing.angles.settings import AngleSettings
from processing.errors import InputError
from studies.analysis.angles.forms import AngleRunForm, CalibrationSetForm, OfferForm, SetConsentForm, TraceForm
from studies.analysis.angles.runs import request_trace, start_angle_run
from studies.analysis.models import CalibrationPerson, CalibrationSet, CalibrationUpload
from studies.analysis.tracks import current_track
from studies.analysis.views import under_way
from studies.catalog import tus
from studies.catalog.files import store
from studies.catalog.models import Recording
from studies.jobs.queueing import enqueue
from studies.labs.access import Request, to_edit
from studies.labs.models import Action, Lab
from studies.labs.roles import EDITORS
from studies.web import accepted, problems, telling_why

IMPORT = "studies.analysis.angles.importing.import_upload"


@require_POST
def add_set(request: Request) -> HttpResponse:
    """Make the set. The page then sends its files to the address in the answer."""
    form = CalibrationSetForm(Lab.objects.of(request.user, EDITORS), request.POST)
    if not form.labs:
        raise PermissionDenied
    if errors := problems(form):
        return JsonResponse({"errors": errors}, status=400)
    calibration = form.save(request.user)
    uploads = reverse("create_set_upload", args=[calibration.pk])
    return JsonResponse({"uploads": uploads, "page": calibration.get_absolute_url()})


@require_POST
def create_upload(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_edit(request, CalibrationSet.objects, calibration_id)
    listed = sum(size for _, size in calibration.listing)
    if calibration.import_job_id or request.headers.get("Upload-Length") != str(listed):
        return tus.answer(400, "these are not the files that this set is waiting for")
    return tus.begin(request, CalibrationUpload(calibration=calibration), "set_upload")


@require_http_methods(["HEAD", "PATCH"])
def continue_upload(request: Request, set_upload_id: str) -> HttpResponse:
    sets = CalibrationSet.objects.editable_by(request.user)
    upload = get_object_or_404(CalibrationUpload, user=request.user, calibration__in=sets, pk=set_upload_id)

    @transaction.atomic
    def complete(path: Path) -> None:
        calibration = upload.calibration
        calibration.bundle = store(path, upload.prefix, "bundle")
        calibration.import_job = enqueue(IMPORT, owner=calibration.prefix, calibration_id=calibration.pk)
        calibration.save(update_fields=["bundle", "import_job"])
        calibration.record(Action.UPLOAD, request.user)

    return tus.go_on(request, upload, complete)


@require_POST
def change_consent(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_edit(request, CalibrationSet.objects, calibration_id)
    if accepted(request, form := SetConsentForm(request.POST)):
        with telling_why(request), transaction.atomic():
            for person in CalibrationPerson.objects.present().filter(calibration=calibration):
                person.record_consent(form.cleaned_data["consent"], request.user)
            calibration.consent = form.cleaned_data["consent"]
            calibration.save(update_fields=["consent"])
            messages.success(request, f"Everyone’s consent is now {calibration.consent}.")
    return redirect(calibration)


@require_POST
def offer(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_edit(request, CalibrationSet.objects, calibration_id)
    if accepted(request, form := OfferForm(calibration, request.POST)):
        with transaction.atomic():
            calibration.study = study = form.cleaned_data["study"]
            calibration.save(update_fields=["study"])
            said = f"{calibration.description} is offered to {f'the labs of {study}' if study else 'no other lab'}"
            calibration.record(Action.PARTNER, request.user, said)
        messages.success(request, f"{said}.")
    return redirect(calibration)


@require_POST
def start_run(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_edit(request, CalibrationSet.objects, calibration_id)
    if accepted(request, form := AngleRunForm(request.POST)):
        with telling_why(request), transaction.atomic():
            settings = AngleSettings(**form.cleaned_data)
            return redirect(under_way(request, calibration) or start_angle_run(calibration, settings, request.user))
    return redirect(calibration)


@require_POST
def estimate_angles(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    track = current_track(recording)
    if accepted(request, form := TraceForm(request.user, request.POST)):
        with telling_why(request):
            if track is None or track.problem:
                raise InputError("angles need a video in which the face has been tracked")
            request_trace(track, *form.cleaned_data["model"])
    return redirect(recording)
