from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from processing.angles.settings import ANGLES, METHODS
from studies.analysis.angles.forms import AngleRunForm, CalibrationSetForm, SetConsentForm
from studies.analysis.models import CalibrationSet, CalibrationSubject, Run
from studies.labs.access import Request, may_edit, to_see
from studies.labs.models import EDITORS, Lab
from studies.reports.angles.downloads import DESCRIPTIONS
from studies.reports.angles.results import AngleResults

MOST_PROBLEMS = 100


@require_safe
def set_list(request: Request) -> HttpResponse:
    sets = CalibrationSet.objects.visible_to(request.user).select_related("lab").defer("listing")
    context = {
        "sets": sets.annotate(people=Count("subjects", filter=Q(subjects__current=True))).order_by("-pk"),
        "form": CalibrationSetForm(Lab.objects.of(request.user, EDITORS)),
    }
    return render(request, "reports/angles/sets.html", context)


@require_safe
def set_page(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_see(request, CalibrationSet.objects, calibration_id)
    if "HX-Request" in request.headers and not (calibration.import_job and calibration.import_job.active):
        return HttpResponse(headers={"HX-Refresh": "true"})
    subjects = sorted(calibration.subjects.filter(current=True), key=lambda subject: subject.name)
    context = {
        "calibration": calibration,
        "subjects": [overview(subject) for subject in subjects],
        "runs": calibration.runs.select_related("job"),
        "may_edit": may_edit(request, CalibrationSet.objects, calibration_id),
        "run_form": AngleRunForm(),
        "consent_form": SetConsentForm(initial={"consent": calibration.consent}),
    }
    return render(request, "reports/angles/set.html", context)


def overview(subject: CalibrationSubject) -> dict[str, Any]:
    shots = subject.shots
    train, labelled = sum(shot.split == "train" for shot in shots), {name for shot in shots for name in shot.angles}
    return {
        "name": subject.name,
        "train": train,
        "test": len(shots) - train,
        "angles": [name for name in ANGLES if name in labelled],
        "problems": [shot for shot in shots if shot.problem],
    }


def dashboard(request: Request, run: Run) -> dict[str, Any]:
    results = AngleResults(run, request.GET.get("subject"))
    context: dict[str, Any] = {"results": results, "problems": results.problems[:MOST_PROBLEMS], "files": DESCRIPTIONS}
    if not results.views:
        return context
    lead = "gaze_yaw" if "gaze_yaw" in results.views else results.angles[0]
    view = results.views.get(request.GET.get("angle", ""), results.views[lead])
    modes = run.angle_entries.exclude(modes="").values_list("modes", flat=True)
    paired = [(METHODS[test.first], METHODS[test.second], test) for test in view.paired]
    return context | {
        "view": view,
        "paired": [row for row in paired if view.main.method in (row[2].first, row[2].second)],
        "other_pairs": [row for row in paired if view.main.method not in (row[2].first, row[2].second)],
        "modes": (
            modes.filter(pk=results.focus.pk) if results.focus and not results.settings.unseen else modes
        ).first(),
        "by_subject": [
            (entry, results.estimated_images(entry), len(results.tests[entry].shots), mae)
            for entry, mae in view.subjects
        ],
    }
