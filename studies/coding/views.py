from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from processing.codings.plain import write_plain
from studies.catalog.forms import DetailsForm, VisitForm
from studies.catalog.models import Study, Visit
from studies.coding.forms import CodingForm, SchemeForm
from studies.coding.models import CodingVersion
from studies.labs.access import Request, to_edit, to_see, to_use
from studies.labs.models import Action
from studies.web import accepted, download, problems, telling_why


@require_POST
def add_visit(request: Request, study_id: int) -> HttpResponse:
    """Add a visit, with its coding if there is one. The page then sends the video to the address in the answer."""
    study = to_edit(request, Study.objects, study_id)
    visit_form, details = VisitForm(study, request.user, request.POST), DetailsForm(study, request.POST)
    coding_form = CodingForm(study, request.POST, request.FILES) if "coding" in request.FILES else None
    if errors := problems(visit_form) + problems(details) + (problems(coding_form) if coding_form else []):
        return JsonResponse({"errors": errors}, status=400)
    with transaction.atomic():
        visit = visit_form.save()
        details.save(visit, blanks_too=False)
        notes = coding_form.save(visit, request.user)[1] if coding_form else []
    return JsonResponse({"visit": str(visit), "uploads": reverse("create_upload", args=[visit.pk]), "notes": notes})


@require_POST
def add_coding(request: Request, visit_id: int) -> HttpResponse:
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.codable_by)
    if accepted(request, form := CodingForm(visit.study, request.POST, request.FILES)):
        with telling_why(request):
            _, notes = form.save(visit, request.user)
            messages.success(request, " ".join([f"{form.file_name} is saved.", *notes]))
    return redirect(visit)


@require_safe
def download_coding(request: Request, version_id: int) -> HttpResponse:
    version = to_see(request, CodingVersion.objects, version_id)
    version.record(Action.DOWNLOAD, request.user)
    coding = version.coding
    name = f"{coding.visit.dyad}-{coding.visit.label}-{coding.person}-{coding.role}-v{version.number}.csv"
    return download(write_plain(version.intervals), name)


def edit_scheme(request: Request, study_id: int) -> HttpResponse:
    study = to_use(request, Study.objects, study_id, Study.objects.designed_by)
    form = SchemeForm(study, request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, "The codes are saved. Finished runs keep the meanings that they used.")
        return redirect(study)
    return render(request, "coding/scheme.html", {"study": study, "form": form})
