"""Two runs of a study, side by side."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from processing.codings.agreement import mean, mean_bounds
from processing.wording import counted, decimal, interval, percent
from studies.analysis.models import Run
from studies.catalog.models import Person
from studies.jobs.models import Job
from studies.labs.access import Request
from studies.reports.charts import kappa_axis
from studies.reports.drawing import ACCENT, LINKED, SOFT, Picture, Spec, offer
from studies.reports.results import Group, Results, Subject
from studies.reports.run_page import record_download
from studies.reports.scopes import run_context, scope_of, settings_line
from studies.reports.shown import Cell, Shown
from studies.web import chosen, page_of


@dataclass
class Versus:
    this: Group
    other: Group

    @cached_property
    def pairs(self) -> list[tuple[Subject, Subject, float]]:
        """Those with a kappa in both, and the difference. The largest comes first."""
        theirs = {each.dyad_id: each for each in self.other.subjects}
        both = [(each, theirs[each.dyad_id]) for each in self.this.subjects if each.dyad_id in theirs]
        found = [
            (a, b, a.score.kappa - b.score.kappa)
            for a, b in both
            if a.score.kappa is not None and b.score.kappa is not None
        ]
        return sorted(found, key=lambda pair: -abs(pair[2]))

    @property
    def verdict(self) -> str:
        gaps = np.array([gap for *_, gap in self.pairs])
        return (
            f"Over the {counted(len(gaps), 'dyad')} with a kappa in both, {self.this.run} minus {self.other.run} is "
            f"{decimal(mean(gaps))} on average (95% interval {interval(mean_bounds(gaps, seed=0))})."
        )

    @property
    def summary(self) -> Shown:
        rows = []
        for group in (self.this, self.other):
            run, summary = group.run, group.summary
            name = Cell(f"{run}{', outdated' * run.outdated}", settings_line(run), run.get_absolute_url())
            kappas = (
                Cell(decimal(summary.mean_kappa), interval(summary.mean_kappa_bounds)),
                decimal(summary.pooled.kappa),
            )
            rows.append(
                [
                    name,
                    str(summary.subjects),
                    *kappas,
                    *map(percent, (summary.pooled.agreement, summary.pooled.coverage)),
                ]
            )
        return Shown.of("The two runs", ["Run", "Dyads", "Mean kappa", "Pooled kappa", "Agreement", "Coverage"], rows)

    def table(self, pairs: list[tuple[Subject, Subject, float]]) -> Shown:
        def cell(each: Subject) -> Cell:
            return Cell(decimal(each.score.kappa), f"coverage {percent(each.score.coverage)}", each.url)

        rows = [(a.dyad, a.lab, cell(a), cell(b), decimal(gap)) for a, b, gap in pairs]
        return Shown.of("Each dyad", ["Dyad", "Lab", str(self.this.run), str(self.other.run), "Difference"], rows, 2)

    def chart(self) -> Spec:
        values = [
            {"lab": a.lab, "dyad": a.dyad, "kappa": a.score.kappa, "coverage": a.score.coverage, "url": a.url}
            | {"other_kappa": b.score.kappa, "other_coverage": b.score.coverage, "tip": a.dyad}
            for a, b, _ in self.pairs
        ]
        kappas = [each.score.kappa for pair in self.pairs for each in pair[:2]]
        x, y = (
            kappa_axis(key, f"Kappa in {g.run}", kappas)
            for key, g in (("other_kappa", self.other), ("kappa", self.this))
        )
        diagonal = {"values": [{"kappa": end, "other_kappa": end} for end in x["scale"]["domain"]]}
        layers = [
            {"data": diagonal, "mark": {"type": "line", "color": SOFT, "strokeDash": [4, 4], "strokeWidth": 1}},
            {"mark": {"type": "circle", "color": ACCENT, "size": 60}, "encoding": LINKED},
        ]
        return {"data": {"values": values}, "width": 380, "height": 380, "encoding": {"x": x, "y": y}, "layer": layers}


def asked_for(request: Request, run_id: int) -> tuple[Run, list[Run], Versus | None]:
    scope = scope_of(request, run_id=run_id)
    assert scope.run
    finished = scope.study.runs.in_use().filter(job__status=Job.Status.DONE).exclude(pk=run_id)
    others = {str(run.pk): run for run in finished.defer("pooled", "figures")}
    if not others:
        return scope.run, [], None
    person, other = chosen(request, "person", Person.values), others[chosen(request, "other", others)]
    this, that = (Results(run, request.user).group(person) for run in (scope.run, other))
    return scope.run, list(others.values()), Versus(this, that) if this and that else None


@require_safe
def versus_page(request: Request, run_id: int) -> HttpResponse:
    run, others, versus = asked_for(request, run_id)
    context = run_context(request, run) | {
        "others": [(str(each.pk), each) for each in others],
        "people": Person.choices,
    }
    if versus:
        page = page_of(request, versus.pairs, size=10)
        context |= {"versus": versus, "page": page, "table": versus.table(list(page))}
    return render(request, "reports/versus.html", context)


@require_safe
def versus_chart(request: Request, run_id: int, form: str) -> HttpResponse:
    if not (versus := asked_for(request, run_id)[2]):
        raise Http404
    return offer(
        Picture.of(versus.chart()), "runs", form, partial(record_download, request, versus.this.results, "A chart")
    )
