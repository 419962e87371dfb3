"""The buttons of a study's Models tab."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from studies.analysis import exchange
from studies.analysis.models import Model
from studies.catalog.models import Study
from studies.labs.access import Request, to_use
from studies.web import download, telling_why


def managed(request: Request, model_id: int) -> Model:
    return to_use(request, Model.objects, model_id, Model.objects.managed_by)


@require_POST
def choose(request: Request, model_id: int) -> HttpResponse:
    exchange.choose(model := managed(request, model_id))
    messages.success(request, f"{model} now codes new uploads.")
    return redirect("models", model.study_id)


@require_POST
def try_out(request: Request, model_id: int) -> HttpResponse:
    if run := exchange.try_out(model := managed(request, model_id)):
        return redirect(run)
    messages.info(request, "The study has no tracked video that this model has not learnt from.")
    return redirect("models", model.study_id)


@require_safe
def export(request: Request, model_id: int) -> HttpResponse:
    model = managed(request, model_id)
    return download(exchange.export(model, request.user), f"{model.person}-model.json", "application/json")


@require_POST
def take_in(request: Request, study_id: int) -> HttpResponse:
    study = to_use(request, Study.objects, study_id, Study.objects.designed_by)
    with telling_why(request):
        exchange.take_in(study, request.FILES.get("model"))
        messages.success(request, "It is imported. Try it on this study before you use it.")
    return redirect("models", study_id)
