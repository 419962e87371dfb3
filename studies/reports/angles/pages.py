from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from processing.angles.settings import ANGLES, METHODS
from studies.analysis.angles.forms import AngleRunForm, CalibrationSetForm, OfferForm, SetConsentForm
from studies.analysis.models import CalibrationPerson, CalibrationSet, CalibrationSubject, Run
from studies.labs import audit
from studies.labs.access import Request, may_edit, to_see
from studies.labs.models import Action, Lab
from studies.labs.roles import EDITORS
from studies.reports.angles.downloads import DESCRIPTIONS
from studies.reports.angles.results import AngleResults

MOST_PROBLEMS = 100


@require_safe
def set_list(request: Request) -> HttpResponse:
    sets = CalibrationSet.objects.visible_to(request.user).in_use().select_related("lab").defer("listing")
    seen = Q(subjects__current=True, subjects__person__in=CalibrationPerson.objects.visible_to(request.user))
    context = {
        "sets": sets.annotate(subject_count=Count("subjects", filter=seen)).order_by("-pk"),
        "form": CalibrationSetForm(Lab.objects.of(request.user, EDITORS)),
    }
    return render(request, "reports/angles/sets.html", context)


@require_safe
def set_page(request: Request, calibration_id: int) -> HttpResponse:
    calibration = to_see(request, CalibrationSet.objects, calibration_id)
    if "HX-Request" in request.headers and not (calibration.import_job and calibration.import_job.active):
        return HttpResponse(headers={"HX-Refresh": "true"})
    seen = calibration.subjects.filter(current=True, person__in=CalibrationPerson.objects.visible_to(request.user))
    subjects = sorted(seen.select_related("person"), key=lambda subject: subject.name)
    context = {
        "calibration": calibration,
        "subjects": [overview(subject) for subject in subjects],
        "runs": calibration.runs.in_use().for_list(),
        "may_edit": may_edit(request, CalibrationSet.objects, calibration_id),
        "run_form": AngleRunForm(),
        "consent_form": SetConsentForm(),
        "offer_form": OfferForm(calibration),
        "own": calibration.lab_id in request.user.lab_ids(),
    }
    return render(request, "reports/angles/set.html", context)


def overview(subject: CalibrationSubject) -> dict[str, Any]:
    shots = subject.shots
    train, labelled = sum(shot.split == "train" for shot in shots), {name for shot in shots for name in shot.angles}
    return {
        "person": subject.person,
        "train": train,
        "test": len(shots) - train,
        "angles": [name for name in ANGLES if name in labelled],
        "problems": [shot for shot in shots if shot.problem],
    }


def dashboard(request: Request, run: Run) -> dict[str, Any]:
    results = AngleResults(run, request.user, request.GET.get("subject"))
    context: dict[str, Any] = {"results": results, "problems": results.problems[:MOST_PROBLEMS], "files": DESCRIPTIONS}
    if not results.views:
        return context
    lead = "gaze_yaw" if "gaze_yaw" in results.views else results.angles[0]
    view = results.views.get(request.GET.get("angle", ""), results.views[lead])
    if results.modes or view.worst:
        pictured = {each.entry for each, _ in view.worst}
        pictured |= {results.focus} if results.modes and results.focus else set()
        people = CalibrationPerson.objects.filter(subjects__entries__in=pictured).select_related("calibration")
        for person in people:
            audit.once_a_sitting(person, Action.WATCH, request.user, f"Their pictures in {run.description}")
    paired = [(METHODS[test.first], METHODS[test.second], test) for test in view.paired]
    return context | {
        "view": view,
        "paired": [row for row in paired if view.main.method in (row[2].first, row[2].second)],
        "other_pairs": [row for row in paired if view.main.method not in (row[2].first, row[2].second)],
        "modes": results.modes,
        "by_subject": [
            (entry, results.estimated_images(entry), len(results.tests[entry].shots), mae)
            for entry, mae in view.subjects
        ],
    }
