from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from studies.catalog.forms import ConsentForm, StudyForm
from studies.catalog.models import Recording, Study, Visit
from studies.labs.access import Request, to_edit
from studies.labs.models import EDITORS, Lab


def problems(form: BaseForm) -> list[str]:
    """A form's errors as sentences that stand alone."""
    return [
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    ]


def accepted(request: Request, form: BaseForm) -> bool:
    """Whether a form is valid. If not, the next page says why."""
    for problem in problems(form):
        messages.error(request, problem)
    return form.is_valid()


@require_safe
def study_list(request: Request) -> HttpResponse:
    seen = Q(visits__in=Visit.objects.visible_to(request.user))
    studies = Study.objects.visible_to(request.user).annotate(dyads=Count("visits__dyad", seen, distinct=True))
    context = {
        "studies": studies.prefetch_related("labs").order_by("-pk"),
        "may_create": Lab.objects.of(request.user, EDITORS).exists(),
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
def change_consent(request: Request, visit_id: int) -> HttpResponse:
    visit = to_edit(request, Visit.objects, visit_id)
    if accepted(request, form := ConsentForm(request.POST)):
        with transaction.atomic():
            visit.dyad.record_consent(form.cleaned_data["consent"], request.user)
        messages.success(request, f"The consent of {visit.dyad} is now {visit.dyad.consent}.")
    return redirect(visit)


@require_POST
def set_recording_aside(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    recording.set_aside()
    messages.success(request, f"{recording} is set aside. New runs pass it over, and you can bring it back.")
    return redirect(recording.visit)


@require_POST
def bring_recording_back(request: Request, recording_id: int) -> HttpResponse:
    recording = to_edit(request, Recording.objects, recording_id)
    recording.bring_back()
    return redirect(recording)
