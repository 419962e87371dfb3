"""Start a review of an automatic coding."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from processing.codings.review import least_sure_first
from processing.errors import InputError
from studies.analysis.confidence import doubts_of
from studies.analysis.models import Entry
from studies.catalog.models import Visit
from studies.coding.models import CodingRole, Scheme, Task
from studies.coding.room.allotting import ask, own_place
from studies.coding.room.assigning import AssignForm, require_qualified
from studies.labs.access import Request, to_use
from studies.web import accepted, telling_why


@require_POST
def review(request: Request, entry_id: int) -> HttpResponse:
    """For the user, or for the `coder` that they name."""
    entry = to_use(
        request,
        Entry.objects,
        entry_id,
        lambda user: Entry.objects.exclude(automatic=None).filter(visit__in=Visit.objects.codable_by(user)),
    )
    visit, form = entry.visit, AssignForm(entry.visit, request.POST) if request.POST.get("coder") else None
    with telling_why(request):
        assert entry.track
        assert entry.automatic
        if form and not accepted(request, form):
            return redirect(visit)
        if entry.track.recording.offset_ms != entry.offset_ms:
            raise InputError("the video's offset has changed since this run. Start a new one")
        place = form.cleaned_data["coder"] if form else own_place(visit, request.user)
        require_qualified(visit.study, [place])
        # The model's three codes become the study's first of each kind.
        codes = {code.meaning: code.code for code in reversed(Scheme.of(visit.study).codes)}
        codes |= {
            meaning: meaning for meaning, counts_as in Scheme.meanings_in(visit.study).items() if meaning == counts_as
        }
        start = [(onset, offset, codes[code]) for onset, offset, code in entry.automatic.rows if code in codes]
        more: dict[str, Any] = {
            "role": CodingRole.PRIMARY,
            "start": start,
            "stretches": least_sure_first(*doubts_of(entry)),
            "sources": [entry.automatic],
        }
        made = ask(visit, entry.person, place, request.user, task=Task.REVIEW, **more)
        if place.user == request.user:
            return redirect(made.coder_url)
        messages.success(request, f"{place.user} will find it under “To code”.")
    return redirect(visit)
