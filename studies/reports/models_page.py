"""A study's models, side by side."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from studies.analysis.applying import current_models
from studies.analysis.models import Model, Run
from studies.catalog.models import Study
from studies.labs.access import Request, to_see
from studies.reports.results import Group, Results
from studies.web import page_of

SHOWN = 10


def scores(run: Run | None, person: str) -> Group | None:
    """Only its pooled figures are shown, which are the same for every reader."""
    return Results(run).group(person) if run else None


@require_safe
def models_page(request: Request, study_id: int) -> HttpResponse:
    study = to_see(request, Study.objects, study_id)
    page = page_of(request, Model.objects.usable().filter(study=study).select_related("run").order_by("-pk"), SHOWN)
    rows = [
        (model, scores(model.run, model.person), scores(model.uses.filter(binned_at=None).first(), model.person))
        for model in page
    ]
    context = {"study": study, "page": page, "rows": rows, "current": current_models(study)}
    context["may_manage"] = Study.objects.designed_by(request.user).filter(pk=study_id).exists()
    return render(request, "reports/models.html", context)
