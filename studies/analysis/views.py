from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from processing.errors import InputError
from processing.gaze.settings import Settings
from processing.tracking.target import Region
from studies.analysis import runs
from studies.analysis.angles.runs import start_angle_run
from studies.analysis.demo import start_demo
from studies.analysis.forms import MomentForm, PointerForm, RunForm
from studies.analysis.models import CalibrationSet, Run
from studies.analysis.tracks import current_track, track_anew
from studies.catalog.forms import RecordingForm, SplitForm
from studies.catalog.models import Recording, Study
from studies.catalog.recordings import split_screen
from studies.jobs.models import Job
from studies.labs.access import Request, to_edit
from studies.labs.models import Lab, User
from studies.labs.roles import EDITORS
from studies.web import accepted, telling_why


@require_POST
def demo(request: Request) -> HttpResponse:
    lab = Lab.objects.of(request.user, EDITORS).first()
    if lab is None:
        raise PermissionDenied
    with transaction.atomic():
        Lab.objects.select_for_update().get(pk=lab.pk)
        demos = Run.objects.filter(study__owner=lab, study__synthetic=True, study__binned_at=None, binned_at=None)
        made = demos.exclude(job__status__in=(Job.Status.CANCELLED, Job.Status.FAILED)).first()
        return redirect(made or start_demo(lab, request.user))


def under_way(request: Request, scope: Study | CalibrationSet) -> Run | None:
    """A second press of the button leads to the run that the first one started."""
    if run := runs.going(scope):
        messages.info(request, f"{run} is still going. Cancel it if you want to start another.")
    return run


@require_POST
def start_run(request: Request, study_id: int) -> HttpResponse:
    study = to_edit(request, Study.objects, study_id)
    if not accepted(request, form := RunForm(request.POST)):
        return redirect(study)
    with transaction.atomic():
        return redirect(under_way(request, study) or runs.start_run(study, Settings(**form.cleaned_data), request.user))


@require_POST
def repeat_run(request: Request, run_id: int) -> HttpResponse:
    run = to_edit(request, Run.objects, run_id)
    with telling_why(request), transaction.atomic():
        return redirect(under_way(request, run.scope) or run_again(run, request.user))
    return redirect(run)


def run_again(run: Run, user: User) -> Run:
    if not run.learns:
        raise InputError("this run only gathers what a model has coded. Start a new run instead")
    return start_angle_run(run.calibration, run.angle_settings, user) if run.calibration else runs.repeat_run(run, user)


@require_POST
def cancel_run(request: Request, run_id: int) -> HttpResponse:
    run = to_edit(request, Run.objects, run_id)
    runs.cancel_run(run)
    return redirect(run)


@require_POST
def track_recording(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    track_anew(recording)
    return redirect(recording)


@require_POST
def edit_recording(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    if accepted(request, form := RecordingForm(request.POST, instance=recording)):
        if "region" in form.changed_data:
            recording.pointer = None
        recording.save(update_fields=[*form.Meta.fields, "pointer"])
        if form.cleaned_data["offset_ms"] != recording.offset_ms:
            recording.set_offset(form.cleaned_data["offset_ms"])
        track_anew(recording)
        messages.success(request, "Saved. It applies from the next run on.")
    return redirect(recording)


@require_POST
def split_recording(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    if accepted(request, form := SplitForm(request.POST)):
        for each in split_screen(recording, form.cleaned_data["half"], request.user):
            track_anew(each)
        messages.success(request, "It now counts as two videos, one of each person.")
    return redirect(recording.visit)


@require_POST
def point_out_face(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    form = PointerForm(request.POST)
    if "clear" in request.POST or accepted(request, form):
        recording.pointer = None if "clear" in request.POST else form.cleaned_data
        spot = recording.pointer
        if spot and recording.region and not Region.parse(recording.region).holds(spot["x"], spot["y"]):
            recording.region = ""
        recording.save(update_fields=["pointer", "region"])
        track_anew(recording)
    return redirect(recording)


@require_POST
def choose_neutral(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    if "clear" in request.POST:
        recording.neutral_ms = None
        messages.success(request, "From the next run on, the neutral is found automatically.")
    elif accepted(request, form := MomentForm(request.POST)):
        track, time_ms = current_track(recording), form.cleaned_data["time_ms"]
        if track and track.usable_at(time_ms):
            recording.neutral_ms = time_ms + recording.offset_ms
            messages.success(request, "From the next run on, that frame is the neutral.")
        else:
            messages.error(request, "The eyes were not tracked in that frame. Choose one that shows them clearly.")
    recording.save(update_fields=["neutral_ms"])
    return redirect(recording)
