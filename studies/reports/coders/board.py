"""The coordinator's board: who has what, and where each visit stands."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Max, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from studies.catalog.models import Person, Study, Visit
from studies.coding.models import Assignment, Coding, CodingRole, CodingVersion, Scheme, Task
from studies.coding.room.allotting import references, standings, unqualified
from studies.coding.room.assigning import ShareOutForm, coders_of
from studies.labs.access import Request, may_edit, to_see
from studies.web import chosen, page_of

STAGES = {
    "uncoded": "Not assigned",
    "waiting": "Being coded",
    "once": "Coded once",
    "twice": "Coded twice",
    "agreed": "With a consensus",
}


@dataclass
class Line:
    visit_id: int
    codings: list[tuple[bool, str, str]] = field(default_factory=list)  # whether model-assisted, role and coder
    asked: list[tuple[str, datetime | None]] = field(default_factory=list)  # coder, and when they last worked on it
    visit: Visit | None = None

    @property
    def stage(self) -> str:
        roles = [role for _, role, _ in self.codings]
        if self.asked or not roles:
            return "waiting" if self.asked else "uncoded"
        return "agreed" if CodingRole.CONSENSUS in roles else "twice" if len(roles) > 1 else "once"

    @property
    def used(self) -> str:
        """The role of the coding that a run would use."""
        roles = {role for _, role, _ in self.codings}
        return next((role for role in (CodingRole.CONSENSUS, CodingRole.PRIMARY) if role in roles), "")


@require_safe
def board(request: Request, study_id: int) -> HttpResponse:
    study, user = to_see(request, Study.objects, study_id), request.user
    person = chosen(request, "person", Person.values)
    visits = Visit.objects.visible_to(user).in_use().filter(study=study)
    lines = {pk: Line(pk) for pk in visits.values_list("pk", flat=True)}
    codings = Coding.objects.in_use().human().filter(visit__in=visits, person=person)
    assisted = CodingVersion.objects.filter(coding=OuterRef("pk")).order_by("-number").values("assisted")[:1]
    for visit_id, *about in codings.values_list("visit", Subquery(assisted), "role", "coder_name"):
        lines[visit_id].codings.append(tuple(about))
    assignments = Assignment.objects.in_use().filter(visit__in=visits, task=Task.CODE)
    for visit_id, *about in assignments.open().filter(person=person).values_list("visit", "coder__name", "edited_at"):
        lines[visit_id].asked.append(tuple(about))
    stages = defaultdict(list)
    for line in lines.values():
        stages[line.stage].append(line)
    page = page_of(request, stages[stage] if (stage := request.GET.get("stage")) in STAGES else list(lines.values()))
    for visit in Visit.objects.filter(pk__in=[line.visit_id for line in page]).select_related("dyad__lab"):
        lines[visit.pk].visit = visit

    counts = assignments.values("coder", "lab").annotate(
        waiting=Count("pk", Q(submitted_at=None)), done=Count("submitted_at"), last=Max("edited_at")
    )
    work, places = {(each["coder"], each["lab"]): each for each in counts}, list(coders_of(study.labs.all()))
    standing, held_back = standings(study), unqualified(study, places)
    context = {
        "study": study,
        "person": person,
        "people": Person.choices,
        "stages": [(key, label, len(stages[key])) for key, label in STAGES.items()],
        "page": page,
        "codable": set(
            Visit.objects.codable_by(user).filter(pk__in=[line.visit_id for line in page]).values_list("pk", flat=True)
        ),
        "coders": [
            (place, work.get((place.user_id, place.lab_id)), standing.get(place.user_id), place.user_id in held_back)
            for place in places
        ],
        "references": references(study).count(),
        "scheme": Scheme.of(study),
        "form": ShareOutForm(study) if may_edit(request, Study.objects, study_id) else None,
    }
    return render(request, "reports/coders/board.html", context)
