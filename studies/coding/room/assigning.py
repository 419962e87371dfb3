"""The forms and buttons that start a piece of work."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from processing.codings.intervals import without
from processing.codings.reliability import disagreements
from processing.codings.times import NotATimeError, parse_time
from processing.errors import InputError
from studies.catalog.models import Episode, Person, Recording, Study, Visit
from studies.coding.models import Coding, CodingRole, Task
from studies.coding.room.allotting import WHOLE, Span, ask, ask_to_qualify, own_place, share_out, unqualified
from studies.labs.access import Request, to_edit, to_use
from studies.labs.models import Lab, Membership
from studies.labs.roles import CODERS
from studies.web import accepted, telling_why

BRIEF_MS = 250  # Shorter disagreements are mostly about where a shift falls, and come last.


def coders_of(labs: QuerySet[Lab]) -> QuerySet[Membership]:
    return (
        Membership.objects.filter(lab__in=labs, role__in=CODERS)
        .select_related("user", "lab")
        .order_by("lab__name", "user__name")
    )


class CoderField(forms.ModelChoiceField):
    def label_from_instance(self, place: Membership) -> str:
        return f"{place.user}, {place.lab}"


class TimeField(forms.CharField):
    def clean(self, value: Any) -> int | None:
        try:
            return parse_time(text, None) if (text := super().clean(value)) else None
        except NotATimeError as error:
            raise forms.ValidationError("Give minutes and seconds, as in 2:30.") from error


class SpanForm(forms.Form):
    person = forms.ChoiceField(label="Whose gaze", choices=Person)
    episode = forms.ChoiceField(label="Only this episode", required=False)
    onset = TimeField(label="Or from", required=False, widget=forms.TextInput({"placeholder": "the start"}))
    offset = TimeField(label="to", required=False, widget=forms.TextInput({"placeholder": "the end"}))

    def __init__(self, episodes: QuerySet[Episode], data: Any) -> None:
        super().__init__(data, auto_id="assign_%s")
        names = episodes.order_by("name").values_list("name", flat=True).distinct()
        self.fields["episode"].choices = [("", "All of the visit"), *((name, name) for name in names)]  # type: ignore[attr-defined]

    def clean(self) -> None:
        onset, offset = self.cleaned_data.get("onset"), self.cleaned_data.get("offset")
        if self.cleaned_data.get("episode") and (onset or offset):
            raise forms.ValidationError("Choose an episode or give times, not both.")
        if offset is not None and offset <= (onset or 0):
            raise forms.ValidationError("The span must end after it starts.")

    def span_of(self, visit: Visit) -> Span | None:
        if name := self.cleaned_data["episode"]:
            return next(((each.onset_ms, each.offset_ms) for each in visit.episodes.all() if each.name == name), None)
        return self.cleaned_data["onset"], self.cleaned_data["offset"]


class AssignForm(SpanForm):
    coder = CoderField(Membership.objects.none(), label="Ask someone to code it", empty_label="Choose…")

    def __init__(self, visit: Visit, data: Any = None) -> None:
        super().__init__(visit.episodes.all(), data)
        self.fields["coder"].queryset = coders_of(visit.coding_labs())  # type: ignore[attr-defined]


class ShareOutForm(SpanForm):
    coders = forms.ModelMultipleChoiceField(
        Membership.objects.none(), error_messages={"required": "Tick at least one."}
    )
    percent = forms.IntegerField(label="Coded twice, %", min_value=0, max_value=100, initial=25)
    whole_first = forms.BooleanField(required=False)
    across_labs = forms.BooleanField(required=False)

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(Episode.objects.filter(visit__in=study.visits.present()), data)
        self.fields["coders"].queryset = coders_of(study.labs.all())  # type: ignore[attr-defined]


def require_qualified(study: Study, places: list[Membership]) -> None:
    waiting = unqualified(study, places)
    if names := [str(place.user) for place in places if place.user_id in waiting]:
        raise InputError(
            f"{', '.join(names)} must qualify on the study's reference visits first. Ask for that on its Coding tab"
        )


@require_POST
def assign(request: Request, visit_id: int) -> HttpResponse:
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    if accepted(request, form := AssignForm(visit, request.POST)):
        place = form.cleaned_data["coder"]
        with telling_why(request):
            require_qualified(visit.study, [place])
            ask(visit, form.cleaned_data["person"], place, request.user, form.span_of(visit) or WHOLE)
            messages.success(request, f"{place.user} will find it under “To code”.")
    return redirect(visit)


@require_POST
def assign_study(request: Request, study_id: int) -> HttpResponse:
    study = to_edit(request, Study.objects, study_id)
    if accepted(request, form := ShareOutForm(study, request.POST)):
        given = form.cleaned_data
        filmed = Visit.objects.codable_by(request.user).filter(
            study=study, pk__in=Recording.objects.in_use().values("visit")
        )
        visits, places = (
            list(filmed.select_related("dyad", "study").prefetch_related("episodes")),
            list(given["coders"]),
        )
        with telling_why(request):
            require_qualified(study, places)
            how = {
                "twice": given["percent"] / 100,
                "whole_first": given["whole_first"],
                "across_labs": given["across_labs"],
            }
            outcome = share_out(visits, given["person"], places, request.user, span_of=form.span_of, **how)
            messages.success(
                request, f"Visits that were given a first coder: {outcome.first}. A second: {outcome.second}."
            )
            for why, count in outcome.passed_over.items():
                messages.warning(request, f"Visits that {why}: {count}.")
    return redirect("board", study_id)


@require_POST
def qualify(request: Request, study_id: int, membership_id: int) -> HttpResponse:
    study = to_edit(request, Study.objects, study_id)
    with telling_why(request):
        if (place := coders_of(study.labs.all()).filter(pk=membership_id).first()) is None:
            raise InputError("this person does not code for the study")
        count = ask_to_qualify(study, place, request.user)
        messages.success(request, f"{place.user} has {count} reference visit{'s' * (count > 1)} under “To code”.")
    return redirect("board", study_id)


@require_POST
def mark_reference(request: Request, coding_id: int) -> HttpResponse:
    coding = to_use(request, Coding.objects, coding_id, Coding.objects.markable_by)
    Coding.objects.filter(pk=coding_id).update(is_reference=not coding.is_reference)
    return redirect(coding)


@require_POST
def begin(request: Request, visit_id: int) -> HttpResponse:
    """Work that an admin or researcher takes on for themselves."""
    visit, user = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by), request.user
    task, _, person = request.POST.get("work", "").partition(" ")
    with telling_why(request):
        if task == Task.EPISODES:
            episodes = list(visit.episodes.values_list("onset_ms", "offset_ms", "name"))
            return redirect(ask(visit, "", own_place(visit, user), user, task=task, start=episodes).coder_url)
        if person not in Person.values or task not in (Task.CODE, Task.CONSENSUS):
            raise InputError("choose whose gaze to code")
        more = adjudication(request, visit, person) if task == Task.CONSENSUS else {}
        return redirect(ask(visit, person, own_place(visit, user), user, task=task, **more).coder_url)
    return redirect(visit)


def adjudication(request: Request, visit: Visit, person: str) -> dict[str, Any]:
    """It starts as the first coder's coding, filled in from the others where that has nothing."""
    codings = Coding.objects.visible_to(request.user).in_use().filter(visit=visit, person=person)
    versions = [coding.latest() for coding in codings.filter(role__in=(CodingRole.PRIMARY, CodingRole.RELIABILITY))]
    if len(versions) < 2:
        raise InputError("adjudication needs two codings that you may see")
    start, differences = versions[0].intervals, []
    for version in versions[1:]:
        differences += disagreements(start, version.intervals)
        start = sorted(start + without(version.intervals, [each[:2] for each in start]))
    stretches = sorted(apart(differences), key=lambda each: each[1] - each[0] < BRIEF_MS)
    return {"role": CodingRole.CONSENSUS, "start": start, "stretches": stretches, "sources": versions}


def apart(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """With three coders, disagreements can overlap. Each moment is then put to the user once."""
    kept: list[tuple[int, int]] = []
    for onset, offset in sorted(spans):
        if offset > (onset := max(onset, kept[-1][1] if kept else 0)):
            kept.append((onset, offset))
    return kept


@require_POST
@transaction.atomic
def revise(request: Request, coding_id: int) -> HttpResponse:
    coding = to_use(request, Coding.objects, coding_id, Coding.objects.revisable_by)
    version, place = coding.latest(), own_place(coding.visit, request.user)
    more = {"coding": coding, "role": coding.role, "start": version.rows, "sources": [version]}
    return redirect(ask(coding.visit, coding.person, place, request.user, task=Task.REVISE, **more).coder_url)
