from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from processing.codings.plain import write_plain
from studies.catalog.forms import VisitForm
from studies.catalog.models import Study, Visit
from studies.catalog.views import accepted, problems
from studies.coding.forms import CodingForm, SchemeForm
from studies.coding.models import Coding, CodingVersion
from studies.labs.access import Request, to_edit
from studies.labs.models import EDITORS, Lab


def download(content: bytes, name: str, content_type: str = "text/csv; charset=utf-8") -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


@require_POST
def add_visit(request: Request, study_id: int) -> HttpResponse:
    """Add a visit, with its coding if there is one. The page then sends the video to the address in the answer."""
    study = to_edit(request, Study.objects, study_id)
    visit_form = VisitForm(study, request.user, request.POST)
    coding_form = CodingForm(study, request.POST, request.FILES) if "coding" in request.FILES else None
    if errors := problems(visit_form) + (problems(coding_form) if coding_form else []):
        return JsonResponse({"errors": errors}, status=400)
    with transaction.atomic():
        visit = visit_form.save()
        notes = coding_form.save(visit, request.user) if coding_form else []
    return JsonResponse({"visit": str(visit), "uploads": reverse("create_upload", args=[visit.pk]), "notes": notes})


@require_POST
def add_coding(request: Request, visit_id: int) -> HttpResponse:
    visit = to_edit(request, Visit.objects, visit_id)
    if accepted(request, form := CodingForm(visit.study, request.POST, request.FILES)):
        notes = form.save(visit, request.user)
        messages.success(request, " ".join([f"{form.file_name} is saved.", *notes]))
    return redirect(visit)


@require_safe
def download_coding(request: Request, version_id: int) -> HttpResponse:
    versions = CodingVersion.objects.filter(coding__in=Coding.objects.visible_to(request.user))
    version = get_object_or_404(versions, pk=version_id)
    coding = version.coding
    name = f"{coding.visit.dyad}-{coding.visit.label}-{coding.person}-{coding.role}-v{version.number}.csv"
    return download(write_plain(version.intervals), name)


@require_POST
def set_coding_aside(request: Request, coding_id: int) -> HttpResponse:
    coding = to_edit(request, Coding.objects, coding_id)
    coding.set_aside()
    messages.success(request, f"“{coding}” is set aside. New runs pass it over, and you can bring it back.")
    return redirect(coding.visit)


@require_POST
def bring_coding_back(request: Request, coding_id: int) -> HttpResponse:
    coding = to_edit(request, Coding.objects, coding_id)
    coding.bring_back()
    return redirect(coding.visit)


def edit_scheme(request: Request, study_id: int) -> HttpResponse:
    study = to_edit(request, Study.objects, study_id)
    if not Lab.objects.of(request.user, EDITORS).filter(pk=study.owner_id).exists():
        raise PermissionDenied
    form = SchemeForm(study, request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, "The codes are saved. Finished runs keep the meanings that they used.")
        return redirect(study)
    return render(request, "coding/scheme.html", {"study": study, "form": form})
