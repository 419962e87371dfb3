"""Consent for a dyad, or for a person in a calibration set. Only their own lab gets these pages."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Prefetch, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.names import folded
from studies.analysis.models import CalibrationPerson
from studies.catalog.forms import ConsentForm
from studies.catalog.models import Consent, Dyad, Recording
from studies.labs.access import Request, lab_as, to_edit, to_use
from studies.labs.roles import EDITORS, READERS
from studies.web import accepted, page_of, telling_why

KINDS: dict[str, Any] = {"dyad": Dyad, "person": CalibrationPerson}


def rows_of(kind: str) -> Any:
    if kind not in KINDS:
        raise Http404
    return KINDS[kind].objects


@require_safe
def dyad_list(request: Request, lab_id: int) -> HttpResponse:
    lab = lab_as(request, lab_id, READERS)
    dyads = Dyad.objects.owned_by(request.user).filter(lab=lab)
    counts = dict(dyads.values_list("consent").annotate(Count("pk")))
    found = dyads.filter(folded__contains=folded(request.GET.get("find", "").replace("\0", "")))
    listed = found.annotate(visit_count=Count("visits", Q(visits__binned_at=None))).order_by("folded")
    context = {"lab": lab, "page": page_of(request, listed), "counts": counts}
    return render(request, "privacy/dyads.html", context)


@require_safe
def participant_page(request: Request, kind: str, pk: int) -> HttpResponse:
    participant = to_use(request, rows_of(kind), pk, rows_of(kind).owned_by)
    context = {
        "participant": participant,
        "kind": kind,
        "lab": participant.lab,
        "history": participant.consent_history.select_related("recorded_by").reverse(),
        "form": ConsentForm(initial={"consent": participant.consent}),
    }
    if isinstance(participant, Dyad):
        videos = Prefetch("recordings", Recording.objects.in_use())
        context["visits"] = participant.visits.in_use().select_related("study").prefetch_related(videos)
    return render(request, "privacy/participant.html", context)


@require_POST
def change_consent(request: Request, kind: str, pk: int) -> HttpResponse:
    participant = to_edit(request, rows_of(kind), pk)
    if accepted(request, form := ConsentForm(request.POST)):
        with telling_why(request):
            participant.record_consent(form.cleaned_data["consent"], request.user)
            messages.success(request, f"The consent of {participant} is now {participant.consent}.")
    return redirect(participant)


def withdraw(request: Request, kind: str, pk: int) -> HttpResponse:
    participant = to_edit(request, rows_of(kind), pk)
    if request.method != "POST":
        return render(request, "privacy/withdraw.html", {"participant": participant, "kind": kind})
    participant.record_consent(Consent.WITHDRAWN, request.user)
    return redirect("withdrawn", participant.lab_id)


@require_safe
def withdrawn_list(request: Request, lab_id: int) -> HttpResponse:
    lab = lab_as(request, lab_id, EDITORS)
    waiting = [(kind, row) for kind in KINDS for row in rows_of(kind).withdrawn_from(request.user).of_labs([lab.pk])]
    waiting.sort(key=lambda pair: pair[1].withdrawn_at)
    return render(request, "privacy/withdrawn.html", {"lab": lab, "page": page_of(request, waiting)})


@require_POST
def undo_withdrawal(request: Request, kind: str, pk: int) -> HttpResponse:
    participant = get_object_or_404(rows_of(kind).withdrawn_from(request.user), pk=pk)
    with telling_why(request):
        participant.undo_withdrawal(request.user)
        messages.success(request, f"{participant} is back, with the consent {participant.consent}.")
        return redirect(participant)
    return redirect("withdrawn", participant.lab_id)
