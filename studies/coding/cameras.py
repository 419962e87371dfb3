"""Lining a visit's cameras up, by their sound and by eye."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from processing.codings.intervals import Interval, without
from processing.codings.manifest import MOST_OFFSET_MS
from processing.errors import InputError
from processing.video.sound import SURE_FROM
from studies.catalog.models import Recording
from studies.catalog.recordings import request_playback
from studies.coding.models import Assignment, Coding
from studies.labs.access import Request, to_edit
from studies.labs.models import User
from studies.web import accepted, telling_why


class LineUpForm(forms.Form):
    offset_ms = forms.IntegerField(label="Offset in ms", min_value=-MOST_OFFSET_MS, max_value=MOST_OFFSET_MS)


def line_up_page(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    if (first := recording.first_camera()) is None:
        raise Http404
    people = recording.twins().values("person")
    codings = Coding.objects.in_use().human().filter(visit=recording.visit, person__in=people)
    if request.method == "POST" and accepted(request, form := LineUpForm(request.POST)):
        with telling_why(request), transaction.atomic():
            moved = [coding for coding in codings if str(coding.pk) in request.POST.getlist("move")]
            move(recording, form.cleaned_data["offset_ms"], moved, request.user)
            messages.success(request, "The cameras are lined up. It applies from the next run on.")
            return redirect(recording)
    for each in (first, recording):
        if not (each.playback_job and each.playback_job.error):
            request_playback(each)
    context = {
        "recording": recording,
        "first": first,
        "study": recording.visit.study,
        "codings": codings,
        "sure_from": SURE_FROM,
    }
    if recording.sound_with and recording.sound_offset_ms is not None:
        context["heard_ms"] = recording.sound_with.offset_ms + recording.sound_offset_ms
    return render(request, "coding/line_up.html", context)


def move(recording: Recording, offset_ms: int, codings: list[Coding], by: User) -> None:
    """The codings stay on the same frames of this video, each as a new version."""
    if Assignment.objects.in_use().open().filter(visit=recording.visit, revision__gt=0).exists():
        raise InputError("someone is coding this visit. Line the cameras up when they have handed it in")
    shift_ms = offset_ms - Recording.objects.select_for_update().get(pk=recording.pk).offset_ms
    recording.set_offset(offset_ms)
    for coding in codings if shift_ms else ():
        latest = coding.latest()
        shifted = [Interval(onset + shift_ms, offset + shift_ms, code) for onset, offset, code in latest.intervals]
        if not (kept := without(shifted, [(min(shift_ms, 0), 0)])):
            raise InputError(f"all of “{coding}” would then lie before the first camera starts")
        coding.add_version(kept, by, independent=latest.independent, assisted=latest.assisted)
