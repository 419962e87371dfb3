"""Taking the room's edits, and giving its draft back as it is or as it was."""

from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe
from pydantic import BaseModel, Field

from processing.codings.edits import Patch
from processing.errors import InputError
from studies.coding.models import Assignment, Edit
from studies.labs.access import Request
from studies.web import answering_in_json, read_json

MOST_EDITS = 200_000
VERSION_EVERY_S = 60


class Step(BaseModel):
    id: UUID
    patches: list[Patch] = Field(max_length=10)


class Batch(BaseModel):
    revision: int = Field(ge=0, le=MOST_EDITS)  # that the first of them follows
    edits: list[Step] = Field(min_length=1, max_length=200)


def own_assignment(request: Request, assignment_id: int) -> Assignment:
    return get_object_or_404(Assignment.objects.given_to(request.user).defer("start", "stretches"), pk=assignment_id)


@require_http_methods(["GET", "POST"])
@answering_in_json
def draft(request: Request, assignment_id: int) -> HttpResponse:
    assignment = own_assignment(request, assignment_id)
    if request.method == "POST":
        revision, apart = take(assignment, read_json(Batch, request.body))
        return JsonResponse({"revision": revision}, status=409 if apart else 200)
    last = assignment.edits.filter(apart=False).order_by("pk").last()
    layers = assignment.draft(last) if last else {"looks": assignment.start}
    return JsonResponse({"revision": last.revision if last else 0, "layers": layers})


@transaction.atomic
def take(assignment: Assignment, batch: Batch) -> tuple[int, bool]:
    """Returns the revision that the sender has reached, and whether its edits were kept apart.

    They are if the draft has moved on without the sender, or is handed in. No edit is ever dropped or stored twice.
    """
    locked = Assignment.objects.select_for_update().filter(pk=assignment.pk)
    current, submitted_at = locked.values_list("revision", "submitted_at").get()
    known = {
        edit.token: edit
        for edit in assignment.edits.filter(token__in=[step.id for step in batch.edits]).defer("patches")
    }
    new = list({step.id: step for step in batch.edits if step.id not in known}.values())
    reached = max([batch.revision, *(edit.revision for edit in known.values())])
    apart = any(edit.apart for edit in known.values()) or bool(new and (reached != current or submitted_at))
    if reached + len(new) > MOST_EDITS:
        raise InputError(f"a draft can have {MOST_EDITS} edits")
    Edit.objects.bulk_create(
        Edit(
            assignment=assignment,
            token=step.id,
            apart=apart,
            revision=reached if apart else reached + number,
            patches=[patch.model_dump(by_alias=True) for patch in step.patches],
        )
        for number, step in enumerate(new, 1)
    )
    if new and not apart:
        locked.update(revision=reached + len(new), edited_at=timezone.now())
    return reached if apart else reached + len(new), apart


@require_safe
def history(request: Request, assignment_id: int) -> HttpResponse:
    """The last state of each minute's work and of each window that was out of date, or with `version` one of them."""
    assignment = own_assignment(request, assignment_id)
    if (wanted := request.GET.get("version", "")).isdecimal():
        edit = int(wanted) and get_object_or_404(assignment.edits, pk=int(wanted))
        return JsonResponse({"layers": assignment.draft(edit) if edit else {"looks": assignment.start}})
    edits = assignment.edits.defer("patches").order_by("-pk")
    sittings = groupby(
        edits, lambda edit: (edit.apart, edit.revision if edit.apart else edit.at.timestamp() // VERSION_EVERY_S)
    )
    lasts = [next(theirs) for _, theirs in sittings]
    versions = [{"id": edit.pk, "at": edit.at, "edits": edit.revision, "apart": edit.apart} for edit in lasts]
    return JsonResponse({"versions": [*versions, {"id": 0}]})
