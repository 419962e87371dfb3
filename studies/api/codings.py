"""Codings, by people and by models."""

from datetime import datetime
from typing import Literal

from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from processing.codings.choices import Choices, Question
from processing.errors import InputError
from studies.api.base import checked, gives
from studies.catalog.models import Person, Visit
from studies.coding import exports
from studies.coding.forms import WhoseForm
from studies.coding.imports import intake
from studies.coding.models import Coding, CodingVersion
from studies.labs.access import Request, to_see, to_use

router = Router(tags=["Codings"])


class VersionOut(Schema):
    id: int
    number: int
    saved_at: datetime
    independent: bool = Field(
        description="A person made it without sight of another coding, so it counts for reliability."
    )
    assisted: bool = Field(description="It began as a model's coding.")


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
    saved_choices: str = Field("", description="The name under which your lab saved how to read such files.")
    choices: str = Field("{}", description='How to read it, as JSON, such as {"track": "gaze", "codes": {"m": "at"}}.')


@router.get("/visits/{int:visit_id}/codings", response=list[CodingOut])
def list_codings(request: Request, visit_id: int) -> QuerySet[Coding]:
    """A visit's codings, with their versions."""
    codings = Coding.objects.visible_to(request.user).in_use().filter(visit=to_see(request, Visit.objects, visit_id))
    return codings.prefetch_related(Prefetch("versions", CodingVersion.objects.defer("rows", "confidence")))


@router.post("/visits/{int:visit_id}/codings", response={201: Saved})
def add_coding(request: Request, visit_id: int, about: Form[About], file: File[UploadedFile]) -> Status[dict]:
    """Upload a coding file of any format. The same person, role and coder again makes a new version."""
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    whose = checked(WhoseForm(about.model_dump() | {"coder_name": about.coder})).cleaned_data
    upload = intake.describe(visit, request.user, file.name or "file", **whose)
    given = Choices.read(about.choices, "choices").model_dump(exclude_unset=True)
    upload.choice_values = intake.choices_named(about.saved_choices, upload.lab_id).but(**given).model_dump()
    try:
        version, notes = intake.bring_in(upload, request.user, intake.content_of(file))
    except Question as question:
        raise InputError(
            f"{question.file}: {question.text}. Settle it in choices, under “{question.choice}”"
        ) from question
    return Status(201, {"coding_id": version.coding_id, "version": version, "notes": notes})


@router.get("/coding-versions/{int:version_id}", openapi_extra=gives("text/csv", "onset_ms, offset_ms and code"))
def get_intervals(
    request: Request, version_id: int, form: Literal["csv", "frames", "datavyu", "elan", "boris"] = "csv"
) -> HttpResponse:
    """The intervals of one version, as plain CSV or for another program."""
    return exports.download_coding(request, version_id, form)
