from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from studies.catalog.forms import DetailsForm, StudyForm
from studies.catalog.models import Study, Visit
from studies.labs.access import Request, to_edit
from studies.labs.models import Lab
from studies.labs.roles import CODERS, EDITORS
from studies.web import accepted


@require_safe
def study_list(request: Request) -> HttpResponse:
    if request.user.lab_ids(CODERS) and not request.user.lab_ids():
        return redirect("assignments")
    seen = Q(visits__in=Visit.objects.visible_to(request.user).in_use())
    studies = Study.objects.joined_by(request.user).annotate(dyads=Count("visits__dyad", seen, distinct=True))
    context = {
        "studies": studies.prefetch_related("labs").order_by("-pk"),
        "may_create": bool(request.user.lab_ids(EDITORS)),
    }
    return render(request, "catalog/study_list.html", context)


def new_study(request: Request) -> HttpResponse:
    form = StudyForm(Lab.objects.of(request.user, EDITORS), request.POST or None)
    if not form.labs:
        raise PermissionDenied
    if form.is_valid():
        with transaction.atomic():
            return redirect(form.save())
    return render(request, "catalog/new_study.html", {"form": form})


@require_POST
def edit_details(request: Request, visit_id: int) -> HttpResponse:
    visit = to_edit(request, Visit.objects, visit_id)
    if accepted(request, form := DetailsForm(visit.study, request.POST)):
        form.save(visit, blanks_too=True)
        messages.success(request, "Saved.")
    return redirect(visit)
