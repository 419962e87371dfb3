"""The page of agreement between coders, with its table and its chart."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from processing.codings.reliability import TOLERANCE_MS
from studies.catalog.models import Person, Study
from studies.coding.models import Coding
from studies.coding.pairs import COMPARED
from studies.labs import audit
from studies.labs.access import Request, to_see
from studies.reports.charts import kappa_axis
from studies.reports.coders.reliability import Reliability, figures_listing
from studies.reports.drawing import ACCENT, PALETTE, SECOND, Picture, Spec, offer
from studies.reports.looking.terms import TERMS
from studies.web import chosen, download, page_of

TOLERANCES_MS = (100, 250, 500, 1000, 2000)


def asked_for(request: Request, study_id: int) -> Reliability:
    tolerance_ms = int(chosen(request, "tolerance", map(str, (TOLERANCE_MS, *TOLERANCES_MS))))
    study, codings = to_see(request, Study.objects, study_id), Coding.objects.visible_to(request.user)
    return Reliability(study, codings, chosen(request, "person", Person.values), tolerance_ms)


def record_download(request: Request, found: Reliability) -> None:
    told = {pair.visit.dyad.lab_id for pair in found.pairs}
    audit.downloaded(told, request.user, f"The reliability of {found.study}")


@require_safe
def reliability_page(request: Request, study_id: int) -> HttpResponse:
    found = asked_for(request, study_id)
    context = {"study": found.study, "found": found, "page": page_of(request, found.visits), "people": Person.choices}
    context |= {"tolerances": TOLERANCES_MS, "measures": [TERMS[name].label for name in COMPARED]}
    return render(request, "reports/coders/reliability.html", context)


@require_safe
def reliability_table(request: Request, study_id: int) -> HttpResponse:
    record_download(request, found := asked_for(request, study_id))
    return download(figures_listing(found).csv(), "reliability.csv")


@require_safe
def drift_chart(request: Request, study_id: int, form: str) -> HttpResponse:
    found = asked_for(request, study_id)
    values = [
        {"order": order, "kappa": pair.kappa.value, "coverage": pair.tally.coverage, "coders": pair.names}
        for order, pair in enumerate(found.pairs, 1)
    ]
    x = {
        "field": "order",
        "type": "quantitative",
        "title": "Double codings, in the order in which they came in",
        "axis": {"tickMinStep": 1, "format": "d"},
        "scale": {"nice": False, "zero": False, "padding": 14},
    }
    few = len({each["coders"] for each in values}) <= len(PALETTE)
    points: Spec = {
        "mark": {
            "type": "point",
            "filled": True,
            "opacity": 0.9,
            "size": 70 if len(values) < 60 else 22,
            "color": ACCENT,
            "aria": False,
        }
    }
    legend = {"field": "coders", "legend": {"columns": 2, "labelLimit": 400}}
    points["encoding"] = {"color": legend | {"scale": {"range": PALETTE}}, "shape": legend} if few else {}
    trend = {
        "mark": {"type": "line", "color": SECOND, "strokeDash": [5, 4], "clip": True},
        "transform": [{"filter": "isValid(datum.kappa)"}, {"regression": "kappa", "on": "order"}],
    }
    spec = {"data": {"values": values}, "width": 860, "height": 200, "layer": [points, trend][: 1 + (len(values) > 3)]}
    spec["encoding"] = {"x": x, "y": kappa_axis("kappa", "Kappa", [pair.kappa.value for pair in found.pairs])}
    return offer(Picture.of(spec), "drift", form, partial(record_download, request, found))
