"""A coding's versions, each of which can be seen and restored."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.codings.intervals import in_meanings
from studies.coding.models import Coding, CodingVersion, Scheme, plain_codes
from studies.labs.access import Request, to_see, to_use
from studies.web import page_of


@require_safe
def version_list(request: Request, coding_id: int) -> HttpResponse:
    coding = to_see(request, Coding.objects, coding_id)
    page, meanings = page_of(request, coding.versions.select_related("saved_by").reverse()), plain_codes()
    meanings |= {} if coding.role == "automatic" else Scheme.meanings_in(coding.visit.study)
    context = {
        "coding": coding,
        "page": page,
        "lanes": [
            {"kind": "human", "label": f"Version {each.number}", "rows": in_meanings(each.intervals, meanings)}
            for each in page
        ],
        "may_restore": Coding.objects.revisable_by(request.user).filter(pk=coding_id).exists(),
    }
    return render(request, "coding/versions.html", context)


@require_POST
def restore_version(request: Request, version_id: int) -> HttpResponse:
    old = to_see(request, CodingVersion.objects, version_id)
    coding = to_use(request, Coding.objects, old.coding_id, Coding.objects.revisable_by)
    new = coding.add_version(old.intervals, request.user, independent=old.independent, assisted=old.assisted)
    messages.success(request, f"Version {new.number} says what version {old.number} said.")
    return redirect("versions", coding.pk)
