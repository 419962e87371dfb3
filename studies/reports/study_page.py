"""A study's page: its visits, its runs, and the forms that add to them."""

from django.db.models import Count, Exists, OuterRef, Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from studies.analysis.forms import RunForm
from studies.analysis.models import CalibrationSet, Entry, Track
from studies.catalog.forms import DetailsForm, VisitForm
from studies.catalog.models import Person, Recording, Study, Visit
from studies.coding.models import REFERENCE_ROLES, Coding, CodingUpload
from studies.coding.models.codings import blind_visits
from studies.labs.access import Request, may_edit, to_see
from studies.reports.overview import STUCK, Overview, conditions
from studies.reports.status import Status
from studies.web import chosen, page_of

RUNS_SHOWN = 8


@require_safe
def study_page(request: Request, study_id: int) -> HttpResponse:
    study = to_see(request, Study.objects, study_id)
    visits = Visit.objects.visible_to(request.user).in_use().filter(study=study)
    tracks = Prefetch("tracks", Track.objects.select_related("job"))
    videos = Prefetch("recordings", Recording.objects.in_use().prefetch_related(tracks))
    codings = Prefetch("codings", Coding.objects.in_use().human())
    shown = chosen(request, "show", ["all", *STUCK])
    listed = (
        visits.filter(conditions(request.user)[shown])
        .select_related("dyad__lab")
        .prefetch_related(videos)
        .prefetch_related(codings)
    )
    listed = listed.prefetch_related(Prefetch("coding_uploads", CodingUpload.objects.visible_to(request.user)))
    listed = listed.annotate(by_model=Exists(Entry.objects.coded().filter(visit=OuterRef("pk"), run__binned_at=None)))
    page = page_of(request, listed)
    details, blind = DetailsForm(study), blind_visits(request.user)
    rows = [
        (
            visit,
            [] if visit.pk in blind else list(filter(None, visit.levels(details.groups.values()).values())),
            [*map(Status.of, visit.recordings.all())],
        )
        for visit in page
    ]
    runs = list(study.runs.in_use().for_list()[: None if "all-runs" in request.GET else RUNS_SHOWN + 1])
    references = Coding.objects.in_use().filter(visit__in=visits, role__in=REFERENCE_ROLES)
    context = {
        "study": study,
        "overview": Overview(study, visits, request.user),
        "sets": CalibrationSet.objects.in_use().filter(study=study),
        "shown": STUCK.get(shown),
        "page": page,
        "rows": rows,
        "runs": runs if "all-runs" in request.GET else runs[:RUNS_SHOWN],
        "more_runs": "all-runs" not in request.GET and len(runs) > RUNS_SHOWN,
        "dyads": visits.aggregate(count=Count("dyad", distinct=True))["count"],
        "coded_dyads": references.aggregate(count=Count("visit__dyad", distinct=True))["count"],
        "busy": any(run.job.active for run in runs) or any(s.kind == "busy" for *_, row in rows for s in row),
        "may_edit": may_edit(request, Study.objects, study_id),
        "visit_form": VisitForm(study, request.user),
        "details_form": details,
        "grouped": bool(details.groups),
        "run_form": RunForm(),
        "people": Person.choices,
    }
    return render(request, "reports/study.html", context)
