"""Start a review of an automatic coding, led by how often the model proved wrong when it was as sure."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from processing.codings.intervals import frame_codes
from processing.codings.review import Stretch, least_sure_first
from processing.errors import InputError
from processing.gaze.doubt import error_rates
from studies.analysis.models import Entry, Track
from studies.catalog.files import local_copy
from studies.catalog.models import Visit
from studies.coding.models import CodingRole, CodingVersion, Scheme, Task
from studies.coding.room.allotting import ask, own_place
from studies.coding.room.assigning import AssignForm, require_qualified
from studies.labs.access import Request, to_use
from studies.web import accepted, telling_why


def stretches_of(entry: Entry, stored: Track, automatic: CodingVersion) -> list[Stretch]:
    """The rates come from the run's other dyads, each of which was coded by a model that had not seen it."""
    others = entry.run.entries.filter(person=entry.person, error_counts__isnull=False).exclude(
        visit__dyad=entry.visit.dyad_id
    )
    if not entry.grades or not (counts := list(filter(None, others.values_list("error_counts", flat=True)))):
        raise InputError("this run does not say how sure it was. Start a new one")
    with local_copy(entry.grades) as path, np.load(path, allow_pickle=False) as arrays, stored.opened() as track:
        doubts, edges_ms = error_rates(counts)[arrays["grades"]], track.edges_ms
    codes = frame_codes(automatic.intervals, edges_ms + entry.offset_ms)
    return least_sure_first(codes, doubts, edges_ms + entry.offset_ms)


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
            "stretches": stretches_of(entry, entry.track, entry.automatic),
            "sources": [entry.automatic],
        }
        made = ask(visit, entry.person, place, request.user, task=Task.REVIEW, **more)
        if place.user == request.user:
            return redirect(made.coder_url)
        messages.success(request, f"{place.user} will find it under “To code”.")
    return redirect(visit)
