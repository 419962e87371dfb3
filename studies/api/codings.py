"""Codings, by people and by models."""

from datetime import datetime
from typing import Literal

from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from studies.api.base import checked, gives
from studies.catalog.models import Person, Visit
from studies.coding import views
from studies.coding.forms import CodingForm
from studies.coding.models import Coding, CodingVersion
from studies.labs.access import Request, to_see, to_use

router = Router(tags=["Codings"])


class VersionOut(Schema):
    id: int
    number: int
    saved_at: datetime


class CodingOut(Schema):
    id: int
    person: str
    role: str = Field(description="primary, reliability, consensus or automatic")
    coder: str = Field(alias="coder_name", description="For an automatic coding, the run that made it.")
    lab_id: int
    versions: list[VersionOut] = Field(description="Oldest first.")


class Saved(Schema):
    coding_id: int
    version: VersionOut
    notes: list[str] = Field(description="What it took the place of, and what was set right in it.")


class About(Schema):
    person: Person = Person.INFANT
    role: Literal["primary", "reliability", "consensus"] = "primary"
    coder: str = ""


@router.get("/visits/{int:visit_id}/codings", response=list[CodingOut])
def list_codings(request: Request, visit_id: int) -> QuerySet[Coding]:
    """A visit's codings, with their versions."""
    codings = Coding.objects.visible_to(request.user).in_use().filter(visit=to_see(request, Visit.objects, visit_id))
    return codings.prefetch_related(Prefetch("versions", CodingVersion.objects.defer("rows", "confidence")))


@router.post("/visits/{int:visit_id}/codings", response={201: Saved})
def add_coding(request: Request, visit_id: int, about: Form[About], file: File[UploadedFile]) -> Status[dict]:
    """Upload a coding file. The same person, role and coder again makes a new version."""
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    form = CodingForm(visit.study, about.model_dump() | {"coder_name": about.coder}, {"coding": file})
    version, notes = checked(form).save(visit, request.user)
    return Status(201, {"coding_id": version.coding_id, "version": version, "notes": notes})


@router.get("/coding-versions/{int:version_id}", openapi_extra=gives("text/csv", "onset_ms, offset_ms and code"))
def get_intervals(request: Request, version_id: int) -> HttpResponse:
    """The intervals of one version."""
    return views.download_coding(request, version_id)
