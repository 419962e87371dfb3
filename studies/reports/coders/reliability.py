"""Agreement between coders: for each visit, coder pair and lab, and over time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from processing.codings.agreement import Bounds, mean, mean_bounds
from processing.codings.measures import LABELS
from processing.codings.reliability import TOLERANCE_MS, Drift, Figure, Tally, drift, icc
from processing.tables import write_table
from studies.catalog.models import Person, Study, Visit
from studies.coding.models import Coding, Scheme
from studies.coding.pairs import Pair, pairs_among
from studies.labs import audit
from studies.labs.access import Request, to_see
from studies.reports.charts import ACCENT, SECOND, Spec, as_svg, kappa_axis
from studies.web import download, page_of

TOLERANCES_MS = (100, 250, 500, 1000, 2000)
MOST_COLOURS = 8


@dataclass
class Row:
    """One visit's pair of codings, or several pooled."""

    name: str
    pairs: list[Pair]
    meanings: list[str]

    @cached_property
    def tally(self) -> Tally:
        return Tally.sum(pair.tally for pair in self.pairs)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return self.tally.figures()

    @cached_property
    def at_away(self) -> tuple[Figure, float | None]:
        return self.tally.at_against_away(self.meanings)

    @property
    def minutes(self) -> float:
        return self.tally.both_ms / 60_000

    @cached_property
    def kappas(self) -> np.ndarray:
        """Each visit's, in the order in which they were coded. Three coders' pairs count as one visit."""
        by_visit = defaultdict(list)
        for pair in self.pairs:
            if (kappa := pair.kappa.value) is not None:
                by_visit[pair.first.coding.visit_id].append(kappa)
        return np.array([sum(each) / len(each) for each in by_visit.values()])

    @property
    def mean_kappa(self) -> float | None:
        return mean(self.kappas)

    @cached_property
    def mean_kappa_bounds(self) -> Bounds | None:
        return mean_bounds(self.kappas, seed=0)

    @cached_property
    def iccs(self) -> dict[str, Figure]:
        """Visits are the subjects, so each gives its first pair only."""
        firsts = {pair.first.coding.visit_id: pair.measures for pair in reversed(self.pairs)}
        ratings = np.array(list(firsts.values()), float)
        return {name: icc(ratings[:, :, at]) for at, name in enumerate(LABELS)}

    @property
    def labelled_iccs(self) -> list[tuple[str, Figure]]:
        return [(LABELS[name], each) for name, each in self.iccs.items()]

    @cached_property
    def drift(self) -> Drift:
        return drift(self.kappas)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(each.why for each in (*self.figures.values(), self.at_away[0]) if each.why))


class Reliability:
    def __init__(self, request: Request, study_id: int) -> None:
        self.study = to_see(request, Study.objects, study_id)
        asked = request.GET
        self.person = asked["person"] if asked.get("person") in Person.values else Person.INFANT.value
        self.tolerance_ms = next((each for each in TOLERANCES_MS if str(each) == asked.get("tolerance")), TOLERANCE_MS)
        self.meanings = Scheme.meanings_in(self.study)
        visits = Visit.objects.in_use().filter(study=self.study)
        codings = Coding.objects.visible_to(request.user).filter(visit__in=visits, person=self.person)
        self.pairs = sorted(pairs_among(codings, self.meanings, self.tolerance_ms), key=lambda pair: pair.coded_at)

    def grouped(self, name: Callable[[Pair], str], pairs: list[Pair] | None = None) -> list[Row]:
        groups = defaultdict(list)
        for pair in self.pairs if pairs is None else pairs:
            groups[name(pair)].append(pair)
        return [Row(key, groups[key], list(self.meanings.values())) for key in sorted(groups)]

    @cached_property
    def whole(self) -> list[Row]:
        return self.grouped(lambda pair: "All")

    @cached_property
    def labs(self) -> list[Row]:
        return self.grouped(lambda pair: pair.visit.dyad.lab.name)

    @cached_property
    def coder_pairs(self) -> list[Row]:
        return self.grouped(lambda pair: pair.names, [pair.by_name() for pair in self.pairs])

    @cached_property
    def visits(self) -> list[Row]:
        ordered = sorted(
            self.pairs, key=lambda pair: (pair.visit.dyad.lab.name, pair.visit.dyad.folded, pair.visit.label)
        )
        return [Row(pair.names, [pair], list(self.meanings.values())) for pair in ordered]


@require_safe
def reliability_page(request: Request, study_id: int) -> HttpResponse:
    found = Reliability(request, study_id)
    context = {"study": found.study, "found": found, "page": page_of(request, found.visits), "measures": LABELS}
    return render(
        request, "reports/coders/reliability.html", context | {"tolerances": TOLERANCES_MS, "people": Person.choices}
    )


@require_safe
def reliability_table(request: Request, study_id: int) -> HttpResponse:
    found, lines = Reliability(request, study_id), []
    for level, rows in (
        ("all", found.whole),
        ("lab", found.labs),
        ("coder pair", found.coder_pairs),
        ("visit", found.visits),
    ):
        for row in rows:
            visit = row.pairs[0].visit
            who = {"lab": (row.name, "", "", ""), "coder pair": ("", "", "", row.name), "all": ("",) * 4}.get(level)
            figures = row.figures | {"kappa_at_away": row.at_away[0]}
            if level != "visit":
                figures |= {f"icc_{name}": each for name, each in row.iccs.items()} | {
                    "drift": Figure(row.drift.slope, row.drift.why)
                }
                figures["mean_kappa"] = Figure(row.mean_kappa, "no visit has a kappa" * (row.mean_kappa is None))
            figures |= {"coverage": Figure(row.tally.coverage), "coverage_at_away": Figure(row.at_away[1])}
            about = (
                level,
                *(who or (visit.dyad.lab.name, str(visit.dyad), visit.label, row.name)),
                found.person,
                len(row.pairs),
                row.tally.both_ms,
            )
            lines += [
                (*about, found.tolerance_ms, name, each.value, unit_of(name), each.why)
                for name, each in figures.items()
            ]
    told = {pair.visit.dyad.lab_id for pair in found.pairs}
    audit.downloaded(told, request.user, f"The reliability of {found.study}")
    header = "level lab dyad visit coders person pairs both_coded_ms tolerance_ms measure value unit why_undefined"
    return download(write_table(header.split(), lines), "reliability.csv")


def unit_of(measure: str) -> str:
    return (
        "onset" if measure == "event_agreement" else "visit" if measure.startswith(("icc", "drift", "mean")) else "ms"
    )


@require_safe
def drift_chart(request: Request, study_id: int) -> HttpResponse:
    found = Reliability(request, study_id)
    values = [
        {"order": order, "kappa": pair.kappa.value, "coders": pair.names} for order, pair in enumerate(found.pairs, 1)
    ]
    x = {
        "field": "order",
        "type": "quantitative",
        "title": "Double codings, in the order in which they came in",
        "axis": {"tickMinStep": 1, "format": "d"},
        "scale": {"nice": False, "zero": False, "padding": 14},
    }
    few = len({each["coders"] for each in values}) <= MOST_COLOURS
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
    points["encoding"] = {"color": legend | {"scale": {"scheme": "tableau10"}}, "shape": legend} if few else {}
    trend = {
        "mark": {"type": "line", "color": SECOND, "strokeDash": [5, 4], "clip": True},
        "transform": [{"filter": "isValid(datum.kappa)"}, {"regression": "kappa", "on": "order"}],
    }
    spec = {"data": {"values": values}, "width": 860, "height": 200, "layer": [points, trend][: 1 + (len(values) > 3)]}
    spec["encoding"] = {"x": x, "y": kappa_axis("kappa", "Kappa", [pair.kappa.value for pair in found.pairs])}
    return HttpResponse(as_svg(spec), content_type="image/svg+xml")
