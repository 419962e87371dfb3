"""How likely each frame of an automatic coding is to be wrong, from how often the model was when it was as sure."""

from typing import NamedTuple

import numpy as np
from django.http import Http404, HttpResponse
from django.views.decorators.http import require_safe
from numpy.typing import NDArray

from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze, frame_codes
from processing.errors import InputError
from processing.gaze.doubt import error_rates
from processing.tables import write_table
from studies.analysis.models import Entry
from studies.catalog.files import opened
from studies.labs.access import Request, to_see
from studies.labs.models import Action
from studies.web import download


class Doubts(NamedTuple):
    codes: Codes
    chances: Array
    edges_ms: NDArray[np.int64]  # on the visit's clock


def doubts_of(entry: Entry) -> Doubts:
    """The rates come from other dyads, each of which was coded by a model that had not seen it."""
    others = entry.run.entries.filter(person=entry.person).exclude(visit__dyad=entry.visit.dyad_id)
    counts = entry.run.applies.error_counts() if entry.run.applies else others.error_counts()
    if not (entry.grades and entry.track and entry.automatic and counts):
        raise InputError("this run does not say how sure it was. Start a new one")
    with opened(entry.grades) as file, np.load(file, allow_pickle=False) as arrays, entry.track.opened() as track:
        chances, edges_ms = error_rates(counts)[arrays["grades"]], track.edges_ms + entry.offset_ms
    return Doubts(frame_codes(entry.automatic.intervals, edges_ms), chances, edges_ms)


@require_safe
def confidence_table(request: Request, entry_id: int) -> HttpResponse:
    entry = to_see(request, Entry.objects, entry_id)
    try:
        codes, chances, edges_ms = doubts_of(entry)
    except InputError as error:
        raise Http404 from error
    assert entry.automatic
    entry.automatic.record(Action.DOWNLOAD, request.user)
    frames = enumerate(zip(edges_ms.tolist(), codes.tolist(), chances.tolist(), strict=False))
    rows = ((n, ms, Gaze(code).name.lower(), round(1 - chance, 3)) for n, (ms, code, chance) in frames if code >= 0)
    return download(write_table(["frame", "time_ms", "code", "confidence"], rows), "confidence.csv")
