"""Each subject's kappa by lab, against what people and the paper reach."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from processing.codings.agreement import Bounds, Score, mean, mean_bounds
from processing.wording import decimal, interval, percent
from studies.coding.models import Coding
from studies.reports.charts import kappa_axis
from studies.reports.coders.reliability import Reliability
from studies.reports.drawing import ACCENT, INK, LINKED, MOST_NAMED, SECOND, SOFT, Spec, quantity
from studies.reports.results import Group, Subject
from studies.reports.shown import Cell, Shown

# As Cadavid et al. give them, for 8 infants.
PAPER = {"Cadavid et al.: their model, 0.79": 0.79, "Cadavid et al.: two people, 0.75": 0.75}


class LabMean(NamedTuple):
    lab: str
    subjects: list[Subject]
    kappa: float | None
    bounds: Bounds | None
    coverage: float | None


def lab_means(group: Group) -> list[LabMean]:
    labs, means = defaultdict(list), []
    for subject in group.subjects:
        labs[subject.lab].append(subject)
    for lab, subjects in labs.items():
        kappas = np.array([each.score.kappa for each in subjects if each.score.kappa is not None])
        coverage = Score.of(np.sum([each.table for each in subjects], axis=0)).coverage
        means.append(LabMean(lab, subjects, mean(kappas), mean_bounds(kappas, group.run.settings.seed), coverage))
    return means


def labs_table(group: Group) -> Shown:
    rows = [
        (each.lab, str(len(each.subjects)), decimal(each.kappa), interval(each.bounds), percent(each.coverage))
        for each in lab_means(group)
    ]
    return Shown.of("Kappa by lab", ["Lab", "Dyads", "Mean kappa", "95% interval", "Coverage"], rows)


def subjects_table(subjects: list[Subject]) -> Shown:
    rows = []
    for each in subjects:
        score, why = each.score, each.score.why_undefined
        figures = (Cell(decimal(score.kappa), why), percent(score.agreement), percent(score.coverage))
        rows.append([Cell(each.dyad, url=each.url), each.lab, *figures, f"{score.frames:,}"])
    return Shown.of("Kappa by subject", ["Dyad", "Lab", "Kappa", "Agreement", "Coverage", "Frames"], rows, words=2)


def references(group: Group) -> dict[str, float]:
    results = group.results
    codings = Coding.objects.visible_to(results.reader) if results.reader else Coding.objects.all()
    coders = Reliability(results.scope.study, codings.filter(visit__in=results.scope.released), group.person)
    own = {
        f"Your coders with each other, {decimal(kappa)} (coverage {percent(row.at_away[1])})": kappa
        for row in coders.whole
        if (kappa := row.mean_at_away) is not None
    }
    return PAPER | own


def forest_chart(group: Group) -> Spec:
    """A row for each subject and then their lab's mean. With many subjects, a lab's all share its row."""
    named, values, labels = len(group.subjects) <= MOST_NAMED, list[Spec](), list[Spec]()
    summary, labs = group.summary, lab_means(group)
    everyone = LabMean("All", [], summary.mean_kappa, summary.mean_kappa_bounds, summary.pooled.coverage)
    row = 0.0

    def label(name: str, kappa: float | None, coverage: float | None, dyads: int = 0) -> None:
        figures = f"{decimal(kappa)} ({percent(coverage)})" + f", n = {dyads:,}" * bool(dyads)
        labels.append({"y": row, "name": name, "figures": figures, "bold": bool(dyads)})

    for lab in [*labs, everyone] if len(labs) > 1 else labs:
        for number, each in enumerate(
            sorted(lab.subjects, key=lambda each: -(each.score.kappa or 0)) if named else lab.subjects
        ):
            kappa, coverage = each.score.kappa, each.score.coverage
            tip = f"{each.dyad}: kappa {decimal(kappa)}, coverage {percent(coverage)}"
            about = {"lab": lab.lab, "dyad": each.dyad, "kappa": kappa, "coverage": coverage, "url": each.url}
            values.append(about | {"tip": tip, "y": row if named else row + 0.7 * (number * 0.618 % 1 - 0.5)})
            if named:
                label(each.dyad, kappa, coverage)
                row += 1
        low, high = lab.bounds or (None, None)
        values.append(
            {"lab": lab.lab, "mean_kappa": lab.kappa, "low": low, "high": high, "coverage": lab.coverage, "y": row}
        )
        label(lab.lab, lab.kappa, lab.coverage, len(lab.subjects) or summary.subjects)
        row += 1.5 if named else 1

    marked, width = references(group), 520
    x = kappa_axis("kappa", "Kappa", [each.get(key) for each in values for key in ("kappa", "low")])
    y = quantity("y", None, axis=None, scale={"domain": [row - 0.4, -0.8], "nice": False})
    scale = {"domain": list(marked)}
    styles = {
        "color": {"field": "name", "scale": scale | {"range": [SOFT, SOFT, SECOND]}},
        "strokeDash": {"field": "name", "scale": scale | {"range": [[7, 3], [2, 3], [1, 0]]}},
    }
    legend = {"direction": "vertical", "labelLimit": 500, "symbolType": "stroke", "symbolSize": 500, "orient": "bottom"}
    styles["color"]["legend"] = legend

    def beside(field: str, place: int, align: str) -> Spec:
        weight = {"expr": "datum.bold ? 'bold' : 'normal'"}
        mark = {"type": "text", "align": align, "limit": 220, "fontSize": 12, "color": INK, "fontWeight": weight}
        encoding = {"x": {"value": place}, "y": y, "text": {"field": field}}
        return {"data": {"values": labels}, "mark": mark | {"aria": False}, "encoding": encoding}

    return {
        "data": {"values": values},
        "width": width,
        "height": round((20 if named else 30) * (row + 0.4)),
        "layer": [
            {
                "data": {"values": [{"name": name, "kappa": kappa} for name, kappa in marked.items()]},
                "mark": {"type": "rule", "strokeWidth": 1.5},
                "encoding": {"x": x, **styles},
            },
            {
                "mark": {
                    "type": "circle",
                    "color": ACCENT,
                    "size": 70 if named else 26,
                    "opacity": 1 if named else 0.5,
                },
                "encoding": {"x": x, "y": y, **LINKED},
            },
            {
                "mark": {"type": "rule", "color": INK, "strokeWidth": 2, "aria": False},
                "encoding": {"x": x | {"field": "low"}, "x2": {"field": "high"}, "y": y},
            },
            {
                "mark": {"type": "point", "shape": "diamond", "filled": True, "color": INK, "size": 150, "opacity": 1},
                "encoding": {"x": x | {"field": "mean_kappa"}, "y": y},
            },
            beside("name", -14, "right"),
            beside("figures", width + 24, "left"),
        ],
    }
