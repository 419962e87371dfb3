"""A coder's queue, and the room. Whatever a room shows is reached through the coder's own assignment."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from processing.codings.times import MAX_MS
from studies.catalog.models import Recording
from studies.catalog.playback import frames_of, playback_of
from studies.coding.imports.intake import camera_on
from studies.coding.models import Assignment, Coding, CodingRole, Remark, Scheme, Task
from studies.coding.models.codings import BLIND_TASKS
from studies.coding.room.handing_in import hand_in
from studies.coding.room.saving import own_assignment
from studies.labs.access import Request
from studies.web import accepted, page_of, telling_why

AFTERWARDS = {
    Task.CODE: "After this you cannot change it.",
    Task.QUALIFY: "After this you cannot change it, and you see how it compares with the reference.",
    Task.REVIEW: "It is stored as a model-assisted coding. Runs can learn from it, but it is never used to score them.",
    Task.CONSENSUS: "It becomes the consensus coding, which new runs use. The coders’ own codings stay as they are.",
    Task.REVISE: "It becomes a new version. Reliability still comes from the coder’s original.",
    Task.EPISODES: "These take the place of the visit’s episodes.",
}
RATES = {"0.125": "⅛", "0.25": "¼", "0.5": "½", "1": "1", "2": "2", "4": "4"}
DONE_SHOWN = 20


@require_safe
def queue(request: Request) -> HttpResponse:
    mine = (
        Assignment.objects.given_to(request.user)
        .select_related("visit__dyad", "visit__study")
        .defer("start", "stretches")
    )
    done = mine.exclude(submitted_at=None).order_by("-submitted_at")
    context = {
        "page": page_of(request, mine.open().order_by("pk")),
        "done": done[:DONE_SHOWN],
        "done_count": done.count(),
    }
    return render(request, "coding/queue.html", context)


def may_compare(assignment: Assignment) -> bool:
    """A coder sees the others' codings and the thread once nobody who could be told of them is still coding blind."""
    if assignment.task == Task.CODE:
        blind = (
            Assignment.objects.in_use().open().filter(visit=assignment.visit, person=assignment.person, task=Task.CODE)
        )
        return bool(assignment.submitted_at) and not blind.exists()
    return assignment.task == Task.CONSENSUS


def other_lanes(assignment: Assignment) -> list[dict[str, Any]]:
    if assignment.task == Task.CODE:
        codings = Coding.objects.in_use().human().filter(visit=assignment.visit, person=assignment.person)
        shown = (
            [coding.latest() for coding in codings.exclude(pk=assignment.coding_id or 0)]
            if may_compare(assignment)
            else []
        )
    else:
        hidden = assignment.task in BLIND_TASKS and not assignment.submitted_at
        shown = [] if hidden else list(assignment.sources.select_related("coding").order_by("coding__role", "pk"))
    labels = {Task.QUALIFY: "Reference", Task.REVIEW: "The model", Task.REVISE: "Before"}

    def label(coding: Coding) -> str:
        return (
            coding.coder_name
            if coding.coder_name and coding.role != CodingRole.CONSENSUS
            else coding.get_role_display()
        )

    return [{"label": labels.get(Task(assignment.task)) or label(each.coding), "rows": each.rows} for each in shown]


def cameras_of(assignment: Assignment) -> list[Recording]:
    """The person's own camera leads. A split screen is shown once."""
    lead = camera_on(assignment.visit, assignment.person or "infant")
    ready = Recording.objects.in_use().filter(visit=assignment.visit).exclude(frame_times="")
    by_video = {each.video.name: each for each in (*ready, lead) if each}
    return [lead, *(each for each in by_video.values() if each != lead)] if lead and lead.frame_times else []


@require_safe
def room(request: Request, assignment_id: int) -> HttpResponse:
    assignment = own_assignment(request, assignment_id)
    cameras = cameras_of(assignment)
    if "ready" in request.GET:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"} if cameras else {})
    scheme = Scheme.of(assignment.visit.study)
    episodes = list(assignment.visit.episodes.values_list("onset_ms", "offset_ms", "name"))
    marking = assignment.task == Task.EPISODES
    codes = scheme.episode_codes([name for *_, name in episodes]) if marking else scheme.codes
    data = {
        "task": assignment.task,
        "key": f"draft {assignment.pk} {assignment.created_at.isoformat()}",
        "draftUrl": reverse("draft", args=[assignment.pk]),
        "historyUrl": reverse("draft_history", args=[assignment.pk]),
        "label": "Episodes" if marking else "Consensus" if assignment.task == Task.CONSENSUS else "Your coding",
        "span": [assignment.onset_ms, assignment.offset_ms],
        "codes": [asdict(code) | {"ink": code.ink} for code in codes],
        "episodes": [] if marking else episodes,
        "others": other_lanes(assignment),
        "stretches": assignment.stretches,
        "handedIn": bool(assignment.submitted_at),
        "resumes": assignment.task in BLIND_TASKS and not assignment.submitted_at,
        "afterwards": AFTERWARDS[Task(assignment.task)],
    }
    context = {
        "assignment": assignment,
        "cameras": cameras,
        "scheme": scheme,
        "codes": codes,
        "room": data,
    }
    context["rates"] = [*((f"-{value}", f"−{label}") for value, label in RATES.items()), *RATES.items()]
    if may_compare(assignment):
        context["thread"] = Remark.objects.filter(visit=assignment.visit, person=assignment.person).select_related(
            "author"
        )
    return render(request, "coding/room.html", context)


@require_POST
def finish(request: Request, assignment_id: int) -> HttpResponse:
    assignment, revision = own_assignment(request, assignment_id), request.POST.get("revision", "")
    with telling_why(request):
        notes = hand_in(assignment, int(revision) if revision.isdecimal() and len(revision) < 10 else -1)
        messages.success(request, " ".join([f"Your work on {assignment.visit} is handed in.", *notes]))
        if assignment.task != Task.QUALIFY:
            return redirect(
                "assignments" if assignment.task == Task.CODE or not request.user.lab_ids() else assignment.visit
            )
    return redirect(assignment.coder_url)


class RemarkForm(forms.ModelForm[Remark]):
    at_ms = forms.IntegerField(min_value=0, max_value=MAX_MS)

    class Meta:
        model = Remark
        fields = ("at_ms", "text")


@require_POST
def remark(request: Request, assignment_id: int) -> HttpResponse:
    assignment = own_assignment(request, assignment_id)
    if not may_compare(assignment):
        raise Http404
    form = RemarkForm(
        request.POST, instance=Remark(visit=assignment.visit, person=assignment.person, author=request.user)
    )
    if accepted(request, form):
        form.save()
    return redirect(assignment.coder_url)


def camera(request: Request, assignment_id: int, recording_id: int) -> Recording:
    recordings = Recording.objects.in_use().select_related("visit__dyad", "visit__study")
    return get_object_or_404(recordings, visit=own_assignment(request, assignment_id).visit_id, pk=recording_id)


@require_safe
def play(request: Request, assignment_id: int, recording_id: int) -> HttpResponseBase:
    return playback_of(request, camera(request, assignment_id, recording_id))


@require_safe
def frames(request: Request, assignment_id: int, recording_id: int) -> HttpResponseBase:
    return frames_of(camera(request, assignment_id, recording_id))
