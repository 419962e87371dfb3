"""Labs, studies, dyads and visits."""

from datetime import datetime
from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from processing.errors import InputError
from processing.names import folded
from studies.api.base import Given, checked, paged
from studies.catalog.forms import DetailsForm, StudyForm, VisitForm
from studies.catalog.models import Consent, Dyad, GroupingField, Study, Visit
from studies.coding.models import Scheme
from studies.coding.models.codings import blind_visits
from studies.labs.access import Request, to_edit, to_see, to_use
from studies.labs.models import Lab, User
from studies.labs.roles import EDITORS

router = Router(tags=["Studies and dyads"])
GivenConsent = Literal["pending", "analysis", "shared"]


class LabOut(Schema):
    id: int
    name: str


class Place(Schema):
    lab: LabOut
    role: str


class Me(Schema):
    name: str
    email: str
    places: list[Place] = Field(description="Your labs, with your role in each.")


class StudyOut(Schema):
    id: int
    name: str
    owner: LabOut
    labs: list[LabOut]
    synthetic: bool


class StudyInFull(StudyOut):
    codes: dict[str, str] = Field(description="Each code, and whether it counts as at, away or uncodable.")
    groups: dict[str, list[str]] = Field(description="Each grouping field, with its levels.")

    @staticmethod
    def resolve_codes(study: Study) -> dict[str, str]:
        return Scheme.meanings_in(study)

    @staticmethod
    def resolve_groups(study: Study) -> dict[str, list[str]]:
        return {field.name: field.levels for field in GroupingField.objects.in_use().filter(study=study)}


class StudyIn(Given):
    name: str
    lab: int | None = Field(None, description="The id of the owning lab. Needed only if you work in several.")


class DyadOut(Schema):
    id: int
    pseudonym: str
    lab: LabOut
    consent: str


class ConsentOut(Schema):
    level: str
    recorded_at: datetime
    recorded_by: str | None = Field(None, alias="recorded_by.email")


class ConsentIn(Given):
    consent: Consent = Field(description="withdrawn hides the dyad at once, and erases it after 7 days.")


class Details(Given):
    age_days: int | None = None
    groups: dict[str, str | None] = Field({}, description="A level for any of the study's grouping fields.")

    def form(self, study: Study) -> DetailsForm:
        names = {folded(field.name): key for key, field in DetailsForm(study).groups.items()}
        if unknown := [name for name in self.groups if folded(name) not in names]:
            raise InputError(f"the study has no grouping field {unknown[0]!r}")
        levels = {names[folded(name)]: level for name, level in self.groups.items()}
        return checked(DetailsForm(study, self.model_dump(include={"age_days"}, exclude_unset=True) | levels))


class VisitIn(Details):
    dyad: str = Field(description="A pseudonym, never a name. One that the lab has already is the same dyad.")
    label: str = "1"
    consent: GivenConsent | None = Field(None, description="Without it, a new dyad is pending.")
    lab: int | None = Field(None, description="The id of the family's lab. Needed only if you work in several.")


class VisitOut(Schema):
    id: int
    study_id: int
    dyad: DyadOut
    label: str
    age_days: int | None
    groups: dict[str, str | None]

    @staticmethod
    def resolve_groups(visit: Visit, context: dict[str, Any]) -> dict[str, str | None]:
        if "blind" not in context:
            context["blind"] = blind_visits(context["request"].user)
        if visit.pk in context["blind"]:
            return {}
        return visit.levels(field for field in visit.study.grouping_fields.all() if not field.binned_at)


@router.get("/me", response=Me)
def me(request: Request) -> User:
    """Whose token this is."""
    return request.user


@router.get("/studies", response=list[StudyOut])
@paged
def list_studies(request: Request) -> QuerySet[Study]:
    """The studies that your labs are in."""
    return Study.objects.joined_by(request.user).select_related("owner").prefetch_related("labs")


@router.post("/studies", response={201: StudyInFull})
@transaction.atomic
def create_study(request: Request, study: StudyIn) -> Status[Study]:
    """Start a study."""
    form = StudyForm(Lab.objects.of(request.user, EDITORS), study.model_dump())
    if not form.labs:
        raise PermissionDenied
    return Status(201, checked(form).save())


@router.get("/studies/{int:study_id}", response=StudyInFull)
def get_study(request: Request, study_id: int) -> Study:
    """A study, with its codes and grouping fields."""
    return to_see(request, Study.objects, study_id)


@router.get("/dyads", response=list[DyadOut])
@paged
def list_dyads(request: Request, study: int | None = None) -> QuerySet[Dyad]:
    """The dyads that you may see, or those of them that are in one study."""
    dyads = Dyad.objects.visible_to(request.user).select_related("lab").order_by("pk")
    if study is None:
        return dyads
    return dyads.filter(pk__in=to_see(request, Study.objects, study).visits.in_use().values("dyad"))


@router.get("/dyads/{int:dyad_id}/consent", response=list[ConsentOut])
def consent_history(request: Request, dyad_id: int) -> Any:
    """The history of a dyad's consent, oldest first. It is for the dyad's own lab."""
    return to_use(request, Dyad.objects, dyad_id, Dyad.objects.owned_by).consent_history.select_related("recorded_by")


@router.post("/dyads/{int:dyad_id}/consent", response=DyadOut)
def record_consent(request: Request, dyad_id: int, given: ConsentIn) -> Dyad:
    """Record what the family has agreed to."""
    dyad = to_edit(request, Dyad.objects, dyad_id)
    dyad.record_consent(given.consent.value, request.user)
    return dyad


@router.post("/dyads/{int:dyad_id}/undo-withdrawal", response=DyadOut)
def undo_withdrawal(request: Request, dyad_id: int) -> Dyad:
    """Within 7 days, go back to the consent that held before."""
    dyad = get_object_or_404(Dyad.objects.withdrawn_from(request.user), pk=dyad_id)
    dyad.undo_withdrawal(request.user)
    return dyad


@router.get("/studies/{int:study_id}/visits", response=list[VisitOut])
@paged
def list_visits(request: Request, study_id: int) -> QuerySet[Visit]:
    """The study's visits, as far as consent lets you see them."""
    visits = Visit.objects.visible_to(request.user).in_use().filter(study=to_see(request, Study.objects, study_id))
    return visits.select_related("dyad__lab").prefetch_related(Prefetch("study__grouping_fields"))


@router.post("/studies/{int:study_id}/visits", response={201: VisitOut})
@transaction.atomic
def add_visit(request: Request, study_id: int, visit: VisitIn) -> Status[Visit]:
    """Add a visit, and its dyad if that is new. Adding the same visit again gives the one that is there."""
    study = to_edit(request, Study.objects, study_id)
    form = VisitForm(study, request.user, visit.model_dump() | {"pseudonym": visit.dyad})
    form.fields["consent"].required = False
    details, added = visit.form(study), checked(form).save()
    details.save(added, blanks_too=False)
    return Status(201, added)


@router.get("/visits/{int:visit_id}", response=VisitOut)
def get_visit(request: Request, visit_id: int) -> Visit:
    """One visit."""
    return to_see(request, Visit.objects, visit_id)


@router.patch("/visits/{int:visit_id}", response=VisitOut)
def change_visit(request: Request, visit_id: int, details: Details) -> Visit:
    """Set the age or levels that you send. null clears one."""
    visit = to_edit(request, Visit.objects, visit_id)
    details.form(visit.study).save(visit, blanks_too=True)
    return visit
