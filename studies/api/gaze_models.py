"""A study's models."""

from django.db.models import QuerySet
from django.http import HttpResponse
from ninja import Field, File, Router, Schema, Status, UploadedFile

from studies.analysis import exchange, model_views
from studies.analysis.applying import current_models
from studies.analysis.models import Model, Run
from studies.api.base import gives, paged
from studies.api.runs import RunOut
from studies.catalog.models import Study
from studies.labs.access import Request, to_see, to_use

router = Router(tags=["Models"])


class ModelOut(Schema):
    id: int
    person: str
    run_id: int | None = Field(description="The run that made it, or null if it was imported.")
    name: str = Field(description="Of the file that was imported.")


@router.get("/studies/{int:study_id}/models", response=list[ModelOut])
@paged
def list_models(request: Request, study_id: int) -> QuerySet[Model]:
    """Those that may be used, newest first."""
    return Model.objects.usable().filter(study=to_see(request, Study.objects, study_id)).order_by("-pk")


@router.get("/studies/{int:study_id}/models/current", response=list[ModelOut])
def list_current_models(request: Request, study_id: int) -> list[Model]:
    """For each person, the one that codes new uploads."""
    return current_models(to_see(request, Study.objects, study_id))


@router.post("/studies/{int:study_id}/models", response={201: ModelOut})
def import_model(request: Request, study_id: int, file: File[UploadedFile]) -> Status[Model]:
    """Take in a model that another site exported. It codes nothing until it is tried or used."""
    return Status(201, exchange.take_in(to_use(request, Study.objects, study_id, Study.objects.designed_by), file))


@router.get("/models/{int:model_id}/file", openapi_extra=gives("application/json", "The model, for another site"))
def export_model(request: Request, model_id: int) -> HttpResponse:
    """Its numbers, with no picture, name or coding."""
    return model_views.export(request, model_id)


@router.post("/models/{int:model_id}/use", response=ModelOut)
def choose_model(request: Request, model_id: int) -> Model:
    """Have it code the study's new uploads."""
    exchange.choose(model := model_views.managed(request, model_id))
    return model


@router.post("/models/{int:model_id}/try", response=RunOut | None)
def try_model(request: Request, model_id: int) -> Run | None:
    """Have it code every tracked video that it has not learnt from. Gives their run, or null if there is none."""
    return exchange.try_out(model_views.managed(request, model_id))
