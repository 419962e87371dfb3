"""Deleting things, which puts them into a lab's bin, and restoring them."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.errors import InputError
from studies.analysis.models import CalibrationSet, Entry, Run
from studies.catalog.models import Binnable, GroupingField, PartOfVisit, Recording, Study, Visit
from studies.coding.models import Assignment, Coding, SavedChoices
from studies.jobs.models import Job
from studies.labs.access import Request, lab_as, to_use
from studies.labs.models import Action
from studies.labs.roles import ADMINS, EDITORS
from studies.privacy.erasure import erase_recording, jobs_on_recordings
from studies.web import page_of, telling_why


class Kind(NamedTuple):
    model: Any
    related: tuple[str, ...]  # what its keeper and description need


OF_VISIT = ("visit__dyad__lab", "visit__study")
KINDS = {
    "study": Kind(Study, ("owner",)),
    "field": Kind(GroupingField, ("study__owner",)),
    "visit": Kind(Visit, ("dyad__lab", "study")),
    "video": Kind(Recording, OF_VISIT),
    "coding": Kind(Coding, OF_VISIT),
    "assignment": Kind(Assignment, (*OF_VISIT, "coder", "lab")),
    "choices": Kind(SavedChoices, ("lab",)),
    "run": Kind(Run, ("study__owner", "calibration__lab")),
    "set": Kind(CalibrationSet, ("lab",)),
}


def deletable(request: Request, kind: str, pk: int) -> Any:
    if kind not in KINDS:
        raise Http404
    rows = KINDS[kind].model.objects
    return to_use(request, rows, pk, rows.deletable_by)


def place_of(row: Binnable) -> Any:
    """The page that listed it."""
    match row:
        case PartOfVisit():
            return row.visit
        case Visit():
            return row.dyad
        case Run():
            return row.scope
        case GroupingField() | SavedChoices():
            return row
    return "studies" if isinstance(row, Study) else "calibration_sets"


@require_POST
def delete(request: Request, kind: str, pk: int) -> HttpResponse:
    row = deletable(request, kind, pk)
    row.put_in_bin(request.user)
    messages.success(request, f"{row.description} is in the bin, under “Your lab”. You can restore it from there.")
    return redirect(place_of(row))


@require_POST
def restore(request: Request, kind: str, pk: int) -> HttpResponse:
    row = deletable(request, kind, pk)
    with telling_why(request):
        row.restore(request.user)
        messages.success(request, f"{row.description} is restored.")
    return redirect(row)


@require_safe
def bin_page(request: Request, lab_id: int) -> HttpResponse:
    lab = lab_as(request, lab_id, EDITORS)
    found = []
    for name, kind in KINDS.items():
        rows = kind.model.objects.deletable_by(request.user).exclude(binned_at=None)
        for row in rows.select_related("binned_by", *kind.related):
            if lab in (row.keeper, getattr(row, "lab", None)):  # A lab also finds what it coded for another.
                visit = row if isinstance(row, Visit) else getattr(row, "visit", None)
                found.append((name, row, visit.dyad if visit else ""))
    found.sort(key=lambda each: each[1].binned_at, reverse=True)
    return render(request, "privacy/bin.html", {"lab": lab, "page": page_of(request, found)})


def purge_video(request: Request, recording_id: int) -> HttpResponse:
    """For a file that should never have been uploaded. One that a run has used goes only with its dyad."""
    binned = Recording.objects.exclude(binned_at=None)
    recording = to_use(
        request,
        Recording.objects,
        recording_id,
        lambda user: binned.filter(visit__in=Visit.objects.owned_by(user, ADMINS)),
    )
    if request.method != "POST":
        return render(request, "privacy/purge.html", {"recording": recording})
    with telling_why(request), transaction.atomic():
        if recording.twins().in_use().exists():
            raise InputError("this video also shows the other person. Delete that one too")
        if Entry.objects.filter(track__recording__in=recording.twins()).exists():
            raise InputError("a run has used this video, so it stays in the bin until the dyad's consent is withdrawn")
        jobs = jobs_on_recordings(recording.twins().values_list("pk", flat=True))
        jobs.filter(status=Job.Status.QUEUED).end(Job.Status.CANCELLED)
        if jobs.active().exists():
            raise InputError("this video is still being worked on. Try again when that has ended")
        recording.record(Action.PURGE, request.user)
        erase_recording(recording)
        messages.success(request, "The video is deleted for good.")
    return redirect("bin", recording.keeper.pk)
