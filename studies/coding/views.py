from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from processing.wording import sentence
from studies.catalog.forms import DetailsForm, VisitForm
from studies.catalog.models import Study, Visit
from studies.coding.forms import CodingForm
from studies.coding.imports import intake
from studies.coding.models import CodingUpload
from studies.labs.access import Request, to_edit, to_use
from studies.web import accepted, answering_in_json, problems, telling_why


def keep_upload(request: Request, visit: Visit, form: CodingForm) -> CodingUpload:
    file, about = (
        form.cleaned_data["coding"],
        {name: form.cleaned_data[name] for name in ("person", "role", "coder_name")},
    )
    upload = intake.describe(visit, request.user, file.name, **about)
    intake.keep(upload, intake.content_of(file))
    return upload


@require_POST
@answering_in_json
def add_visit(request: Request, study_id: int) -> HttpResponse:
    """Add a visit, with its coding if there is one. The page then sends the video to the address in the answer."""
    study = to_edit(request, Study.objects, study_id)
    visit_form, details = VisitForm(study, request.user, request.POST), DetailsForm(study, request.POST)
    coding_form = CodingForm(request.POST, request.FILES) if "coding" in request.FILES else None
    if errors := problems(visit_form) + problems(details) + (problems(coding_form) if coding_form else []):
        return JsonResponse({"errors": errors}, status=400)
    with transaction.atomic():
        visit = visit_form.save()
        details.save(visit, blanks_too=False)
        upload = keep_upload(request, visit, coding_form) if coding_form else None
    notes = intake.try_unasked(upload) if upload else []
    if upload and notes is None:
        notes = [f"Its coding needs a look: {sentence(upload.problem)} Open it from the list below."]
    return JsonResponse({"visit": str(visit), "uploads": reverse("create_upload", args=[visit.pk]), "notes": notes})


@require_POST
def add_coding(request: Request, visit_id: int) -> HttpResponse:
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    if accepted(request, form := CodingForm(request.POST, request.FILES)):
        with telling_why(request), transaction.atomic():
            return redirect(keep_upload(request, visit, form))
    return redirect(visit)
