"""Choose a study's model, try one on it, and take one to or from another site."""

import numpy as np
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from processing.errors import InputError
from processing.gaze.portable import MOST_BYTES, Portable, mark_of
from studies.analysis.applying import apply, code_new_uploads
from studies.analysis.models import Model
from studies.catalog.files import store_written
from studies.catalog.models import Recording, Study
from studies.labs import audit
from studies.labs.access import Request, to_use
from studies.web import download, telling_why

MOST_IMPORTED = 50


def managed(request: Request, model_id: int) -> Model:
    return to_use(request, Model.objects, model_id, Model.objects.managed_by)


@require_POST
def choose(request: Request, model_id: int) -> HttpResponse:
    model = managed(request, model_id)
    Model.objects.filter(pk=model_id).update(chosen_at=timezone.now())
    code_new_uploads(model.study_id)
    messages.success(request, f"{model} now codes new uploads.")
    return redirect("models", model.study_id)


@require_POST
def try_out(request: Request, model_id: int) -> HttpResponse:
    model = managed(request, model_id)
    if run := apply(model, ~Q(recording__visit__dyad__in=model.dyads.all())):
        return redirect(run)
    messages.info(request, "The study has no tracked video that this model has not learnt from.")
    return redirect("models", model.study_id)


@require_safe
def export(request: Request, model_id: int) -> HttpResponse:
    model = managed(request, model_id)
    portable, counts = model.portable(), model.error_counts()
    portable.error_counts = np.sum(counts, axis=0).tolist() if counts else None
    assert model.study
    told = {model.study.owner_id, *model.dyads.values_list("lab", flat=True)}
    audit.downloaded(told, request.user, f"{model} of {model.study}")
    return download(portable.model_dump_json().encode(), f"{model.person}-model.json", "application/json")


@require_POST
def take_in(request: Request, study_id: int) -> HttpResponse:
    study = to_use(request, Study.objects, study_id, Study.objects.designed_by)
    with telling_why(request):
        if (file := request.FILES.get("model")) is None:
            raise InputError("choose a model's file")
        if study.models.filter(run=None).count() >= MOST_IMPORTED:
            raise InputError(f"a study can import {MOST_IMPORTED} models")
        portable = Portable.read(data := file.read(MOST_BYTES + 1))
        stored = store_written(lambda out: out.write(data), f"studies/{study.pk}", "model.json")
        # If it learnt from families of this very site, their consent goes on holding for it.
        videos, seen = Recording.objects.values_list("sha256", "visit__dyad"), set(portable.seen)
        with transaction.atomic():
            model = study.models.create(person=portable.person, file=stored, name=(file.name or "model")[:120])
            model.dyads.set({dyad for sha256, dyad in videos if mark_of(sha256) in seen})
        messages.success(request, "It is imported. Try it on this study before you use it.")
    return redirect("models", study_id)
