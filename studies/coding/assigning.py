"""Asking someone to code a visit, and the pages that they get for it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from processing.codings.choices import Choices
from processing.codings.intervals import Interval
from processing.codings.settling import Importer
from studies.catalog.models import Person, Recording, Visit
from studies.catalog.playback import playback_of
from studies.coding.forms import CodingFileForm
from studies.coding.imports.intake import camera_on, content_of, footage_of
from studies.coding.models import Assignment, Coding, CodingRole, Scheme, save_coding
from studies.coding.models.codings import lock
from studies.labs.access import Request, to_use
from studies.labs.models import Action, Membership
from studies.labs.roles import CODERS
from studies.web import accepted, page_of, telling_why


class CoderField(forms.ModelChoiceField):
    def label_from_instance(self, place: Membership) -> str:
        return f"{place.user}, {place.lab}"


class AssignForm(forms.Form):
    coder = CoderField(Membership.objects.none(), label="Ask someone to code it", empty_label="Choose…")
    person = forms.ChoiceField(label="Whose gaze", choices=Person)

    def __init__(self, visit: Visit, data: Any = None) -> None:
        super().__init__(data, auto_id="assign_%s")
        places = Membership.objects.filter(lab__in=visit.coding_labs(), role__in=CODERS).select_related("user", "lab")
        self.fields["coder"].queryset = places.order_by("lab__name", "user__name")  # type: ignore[attr-defined]


@require_POST
def assign(request: Request, visit_id: int) -> HttpResponse:
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    if accepted(request, form := AssignForm(visit, request.POST)):
        place, person = form.cleaned_data["coder"], form.cleaned_data["person"]
        with transaction.atomic():
            lock(visit)
            asked = Assignment.objects.in_use().open().filter(visit=visit, person=person)
            first = not asked.exists() and not Coding(visit=visit, person=person, role=CodingRole.PRIMARY).rivals()
            if not asked.filter(coder=place.user, lab=place.lab).exists():
                role = CodingRole.PRIMARY if first else CodingRole.RELIABILITY
                made = visit.assignments.create(person=person, coder=place.user, lab=place.lab, role=role)
                made.record(Action.ASSIGNMENT, request.user)
        messages.success(request, f"{place.user} will find it under “To code”.")
    return redirect(visit)


@require_safe
def queue(request: Request) -> HttpResponse:
    mine = Assignment.objects.given_to(request.user)
    waiting = mine.open().select_related("visit__dyad", "visit__study").order_by("pk")
    context = {"page": page_of(request, waiting), "done": mine.exclude(submitted_at=None).count()}
    return render(request, "coding/queue.html", context)


def open_assignment(request: Request, assignment_id: int) -> Assignment:
    return get_object_or_404(Assignment.objects.given_to(request.user).open(), pk=assignment_id)


def assignment_page(request: Request, assignment_id: int) -> HttpResponse:
    assignment = open_assignment(request, assignment_id)
    form = CodingFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with telling_why(request):
            file, visit = form.cleaned_data["coding"], assignment.visit
            importer = Importer(
                content_of(file), file.name, Choices(), Scheme.meanings_in(visit.study), assignment.person
            )
            submit(assignment, importer.accept(footage_of(camera_on(visit, assignment.person))).intervals, file.name)
            messages.success(request, f"Thank you. Your coding of {assignment.visit} is handed in.")
            return redirect("assignments")
    recordings = Recording.objects.in_use().filter(visit=assignment.visit)
    return render(request, "coding/assignment.html", {"assignment": assignment, "recordings": recordings, "form": form})


@transaction.atomic
def submit(assignment: Assignment, intervals: list[Interval], file_name: str) -> None:
    """It never takes the place of a coding that has come in since it was asked for."""
    lock(assignment.visit)
    identity: dict[str, Any] = {"person": assignment.person, "role": assignment.role}
    if Coding(visit=assignment.visit, **identity).rivals().exclude(coder=assignment.coder):
        identity["role"] = CodingRole.RELIABILITY
    coder = assignment.coder
    identity |= {"coder_name": coder.name, "coder": coder, "lab": assignment.lab}
    version = save_coding(assignment.visit, intervals, **identity, saved_by=coder, file_name=file_name)
    assignment.coding, assignment.submitted_at = version.coding, timezone.now()
    assignment.save(update_fields=["coding", "submitted_at"])


@require_safe
def play_assigned(request: Request, assignment_id: int, recording_id: int) -> HttpResponseBase:
    visit = open_assignment(request, assignment_id).visit
    return playback_of(request, get_object_or_404(Recording.objects.in_use(), visit=visit, pk=recording_id))
