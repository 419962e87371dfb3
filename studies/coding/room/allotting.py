"""Who is to code what."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from processing.errors import InputError
from processing.names import folded
from studies.catalog.models import Consent, Study, Visit
from studies.coding.models import Assignment, Coding, CodingRole, Scheme, Task
from studies.coding.models.codings import REFERENCE_ROLES, lock
from studies.labs.models import Action, Membership, User
from studies.labs.roles import Role

Span = tuple[int | None, int | None]
WHOLE: Span = (None, None)
REFERENCES_AT_ONCE, LEAST_COVERAGE = 3, 0.9


@transaction.atomic
def ask(
    visit: Visit, person: str, place: Membership, by: User, span: Span = WHOLE, task: str = Task.CODE, **more: Any
) -> Assignment:
    """Asking for the same again gives the assignment that is open."""
    lock(visit)
    theirs = Assignment.objects.filter(visit=visit, person=person, coder=place.user)
    if (
        known := theirs.in_use()
        .open()
        .filter(task=task, lab=place.lab, onset_ms=span[0], offset_ms=span[1], coding=more.get("coding"))
        .first()
    ):
        return known
    if task == Task.CODE:
        asked = Assignment.objects.in_use().open().filter(visit=visit, person=person, role=CodingRole.PRIMARY)
        codings = Coding.objects.filter(visit=visit, person=person)
        taken = (
            asked.exclude(coder=place.user).exists()
            or codings.in_use().filter(role__in=REFERENCE_ROLES).exclude(coder=place.user).exists()
        )
        # Whoever asks it of themselves comes from a page that shows the other codings. So do all but blind rooms.
        has_looked = place.user == by or theirs.exclude(task=Task.CODE, submitted_at=None).exists()
        more = {"role": CodingRole.RELIABILITY if taken else CodingRole.PRIMARY}
        more["independent"] = not (has_looked and codings.exclude(coder=place.user).exists())
    sources = more.pop("sources", ())
    made = visit.assignments.create(
        task=task, person=person, coder=place.user, lab=place.lab, onset_ms=span[0], offset_ms=span[1], **more
    )
    made.sources.set(sources)
    made.record(Action.ASSIGNMENT, by)
    return made


def own_place(visit: Visit, user: User) -> Membership:
    """The lab for which an admin or researcher works on a visit: its own, if they are in that."""
    places = {place.lab_id: place for place in user.places if place.role in (Role.ADMIN, Role.RESEARCHER)}
    return next(places[lab.pk] for lab in visit.coding_labs() if lab.pk in places)


def may_code(place: Membership, visit: Visit) -> bool:
    """For a member of one of the study's labs."""
    return visit.dyad.lab_id == place.lab_id or visit.dyad.consent == Consent.SHARED


@dataclass
class Outcome:
    first: int = 0
    second: int = 0
    passed_over: Counter[str] = field(default_factory=Counter)  # by reason


@transaction.atomic
def share_out(
    visits: Sequence[Visit],
    person: str,
    places: Sequence[Membership],
    by: User,
    *,
    twice: float,
    span_of: Callable[[Visit], Span | None],
    whole_first: bool,
    across_labs: bool,
    chance: random.Random | None = None,
) -> Outcome:
    """Give each visit that lacks one a first coder, and random ones a second, until the share `twice` has two.

    Whoever has least waiting gets the next. `span_of` gives None for a visit that lacks the span.
    """
    chance, outcome = chance or random.SystemRandom(), Outcome()
    Study.objects.select_for_update().filter(pk__in={visit.study_id for visit in visits}).first()
    asked = Assignment.objects.in_use().open().filter(task=Task.CODE)
    load = Counter(asked.filter(coder__in=[place.user for place in places]).values_list("coder", flat=True))
    coders: dict[int, dict[object, int]] = defaultdict(dict)  # for each visit, who codes it and for which lab
    there = {"visit__in": visits, "person": person}
    coded = Coding.objects.in_use().filter(
        **there, role__in=(CodingRole.PRIMARY, CodingRole.RELIABILITY), versions__independent=True
    )
    for visit_id, coder, name, lab, role in coded.values_list("visit", "coder", "coder_name", "lab", "role"):
        coders[visit_id][coder or folded(name) or role] = lab
    for visit_id, coder, lab in asked.filter(**there).values_list("visit", "coder", "lab"):
        coders[visit_id][coder] = lab

    def give(visit: Visit, span: Span | None) -> str:
        others = coders[visit.pk]
        able = [
            place
            for place in places
            if may_code(place, visit) and not {place.user_id, folded(place.user.name)} & set(others)
        ]
        if span is None or not able:
            return "have no such episode" if span is None else "have no coder left whom consent lets watch them"
        place = min(
            able, key=lambda each: (across_labs and each.lab_id in others.values(), load[each.user_id], chance.random())
        )
        ask(visit, person, place, by, span)
        others[place.user_id], load[place.user_id] = place.lab_id, load[place.user_id] + 1
        return ""

    for visit in visits:
        if not coders[visit.pk]:
            why = give(visit, WHOLE if whole_first else span_of(visit))
            outcome.first += not why
            outcome.passed_over.update([why] if why else [])
    once = [visit for visit in visits if len(coders[visit.pk]) == 1]
    wanted = math.ceil(round(twice * sum(bool(coders[visit.pk]) for visit in visits), 6)) - sum(
        len(each) > 1 for each in coders.values()
    )
    for visit in chance.sample(once, len(once)):
        if outcome.second < wanted:
            outcome.second += not give(visit, span_of(visit))
    if outcome.second < wanted:
        outcome.passed_over["could not be given the second coder that the share calls for"] = wanted - outcome.second
    return outcome


def references(study: Study) -> QuerySet[Coding]:
    return Coding.objects.in_use().filter(visit__in=study.visits.present().in_use(), is_reference=True)


@transaction.atomic
def ask_to_qualify(study: Study, place: Membership, by: User) -> int:
    """On reference visits that they have not met, since each shows its answer once it is handed in."""
    met = Assignment.objects.filter(coder=place.user, visit__study=study).values("visit")
    unmet = (
        references(study)
        .filter(visit__in=Visit.objects.codable_by(by))
        .exclude(visit__in=met)
        .exclude(coder=place.user)
    )
    chosen = [coding for coding in unmet.select_related("visit__dyad") if may_code(place, coding.visit)][
        :REFERENCES_AT_ONCE
    ]
    if not chosen:
        raise InputError(
            f"there is no reference visit that {place.user} may watch and has not met. Mark another as one"
        )
    now = timezone.now()
    for coding in chosen:
        version = coding.latest()
        span = (version.rows[0][0], version.rows[-1][1])
        ask(coding.visit, coding.person, place, by, span, Task.QUALIFY, sources=[version], created_at=now)
    return len(chosen)


@dataclass(frozen=True)
class Standing:
    """How a coder did on the reference visits that they were last given."""

    waiting: int
    kappa: float | None
    coverage: float | None
    passed: bool


def standings(study: Study) -> dict[int, Standing]:
    """By user. A coding with no kappa, as when one code was used throughout, fails unless others make up for it."""
    tries: dict[int, list[Assignment]] = defaultdict(list)
    for each in (
        Assignment.objects.in_use().filter(visit__study=study, task=Task.QUALIFY).defer("start").order_by("-created_at")
    ):
        if not tries[each.coder_id] or tries[each.coder_id][0].created_at == each.created_at:
            tries[each.coder_id].append(each)
    found, pass_kappa = {}, Scheme.of(study).pass_kappa
    for coder, theirs in tries.items():
        waiting, kappas = (
            sum(not each.submitted_at for each in theirs),
            [each.kappa for each in theirs if each.kappa is not None],
        )
        kappa, coverage = (
            sum(kappas) / len(kappas) if kappas and not waiting else None,
            min(each.coverage or 0 for each in theirs),
        )
        found[coder] = Standing(
            waiting, kappa, coverage, kappa is not None and kappa >= pass_kappa and coverage >= LEAST_COVERAGE
        )
    return found


def unqualified(study: Study, places: Sequence[Membership]) -> set[int]:
    """Once a study has reference visits, a coder must pass on them, unless they coded for it before."""
    if not references(study).exists():
        return set()
    passed = {coder for coder, standing in standings(study).items() if standing.passed}
    passed |= set(
        Assignment.objects.filter(visit__study=study, task=Task.CODE)
        .exclude(submitted_at=None)
        .values_list("coder", flat=True)
    )
    return {place.user_id for place in places if place.role == Role.CODER} - passed
