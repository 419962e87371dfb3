"""The measures' charts."""

import numpy as np

from processing.codings.agreement import ratio
from processing.codings.estimates import Concordance, Estimate
from studies.analysis.sheets import seconds_of
from studies.reports.drawing import ACCENT, INK, LINKED, PALETTE, SOFT, Spec, quantity
from studies.reports.looking.findings import Findings
from studies.reports.looking.tables import episode_labels
from studies.reports.looking.terms import TERMS

WIDTH, PANELS_A_ROW, MOST_LINES = 800, 4, 5
BINS_S, ABOUT_BINS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 3600), 16
DASHES = [[1, 0], [6, 3], [2, 2], [8, 2, 2, 2], [4, 6]]


def point(estimate: Estimate, scale: float) -> Spec:
    low, high = estimate.bounds or (None, None)
    figures = {"mean": estimate.mean, "low": low, "high": high}
    return {"dyads": estimate.dyads} | {key: value and value * scale for key, value in figures.items()}


def panels(values: list[Spec], height: int | Spec, inner: Spec) -> Spec:
    """One for each episode."""
    episodes = list(dict.fromkeys(value["episode"] for value in values))
    width = min(420, WIDTH // max(1, min(len(episodes), PANELS_A_ROW)))
    facet = {"field": "episode", "sort": episodes, "title": None}
    return {
        "data": {"values": values},
        "facet": facet,
        "columns": PANELS_A_ROW,
        "spec": inner | {"width": width, "height": height},
    }


def means_chart(findings: Findings, by: str, measure: str) -> Spec:
    term = TERMS[measure]
    values = [
        {"level": level, "episode": episode, **point(each, term.scale)}
        for level, theirs in findings.means(by, [measure]).items()
        for episode, each in zip(episode_labels(findings), theirs[measure], strict=True)
        if each.dyads
    ]
    x = quantity("mean", term.axis_title, scale={"zero": False, "padding": 10}, axis={"tickCount": 4})
    layers = [
        {
            "mark": {"type": "rule", "color": ACCENT, "strokeWidth": 2},
            "encoding": {"x": x | {"field": "low"}, "x2": {"field": "high"}},
        },
        {"mark": {"type": "circle", "color": ACCENT, "size": 90, "opacity": 1}, "encoding": {"x": x}},
    ]
    rows = {"y": {"field": "level" if by else "episode", "sort": None, "title": None, "axis": {"grid": True}}}
    inner = {"encoding": rows, "layer": layers}
    if by:
        return panels(values, {"step": 26}, inner)
    return inner | {"data": {"values": values}, "width": 520, "height": {"step": 34}}


def course_chart(findings: Findings, by: str) -> Spec:
    """The proportion at, in bins from each episode's start. Without episodes, from the start of the visit."""
    sample, values = findings.sample, []
    levels = findings.levels(by)
    levels = levels if len(levels) <= MOST_LINES else findings.levels("")
    pieces: dict[str, dict[int, np.ndarray]] = {name: {} for name in sample.episodes[1:] or [""]}
    for row, (case, seconds) in enumerate(zip(findings.cases, seconds_of(sample.scope, findings.cases), strict=True)):
        number, start = findings.included[row], 0
        own = seconds[findings.who, findings.kinds[number]]
        lengths = [-((onset - offset) // 1000) for onset, offset, _ in case.episodes] or [len(own)]
        for name, length in zip(sample.episode_names[number] or [""], lengths, strict=True):
            pieces.get(name, {})[row], start = own[start : start + length], start + length
    for label, name in zip(episode_labels(findings)[-len(pieces) :], pieces, strict=True):
        # It ends where half of the visits have ended.
        length = int(np.median([len(each) for each in pieces[name].values()] or [0]))
        width = next((each for each in BINS_S if length <= each * 1.5 * ABOUT_BINS), BINS_S[-1])
        counts = np.zeros((len(findings.cases), -(-length // width) * width, 2), np.float32)
        for row, piece in pieces[name].items():
            counts[row, : min(length, len(piece))] = piece[:length]
        binned = counts.reshape(len(counts), counts.shape[1] // width, width, 2).sum(axis=2, dtype=float)
        for level, rows in levels.items():
            for place, each in enumerate(findings.over_dyads(ratio(binned[..., 0], binned[..., 1]), rows)):
                middle = (place * width + min(length, (place + 1) * width)) / 2
                values += [{"level": level, "episode": label, "time_s": middle, **point(each, 100)}] * bool(each.dyads)
    y = quantity("mean", "Proportion at, %", scale={"domain": [0, 100]}, axis={"tickCount": 5})
    names: Spec = {
        "field": "level",
        "legend": {"symbolType": "stroke", "symbolOpacity": 1} if len(levels) > 1 else None,
    }
    colour = names | {"scale": {"domain": list(levels), "range": PALETTE}}
    dashes = names | {"scale": {"domain": list(levels), "range": DASHES}}
    layers = [
        {
            "mark": {"type": "area", "opacity": 0.13},
            "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}, "fill": colour},
        },
        {"mark": {"type": "line"}, "encoding": {"y": y, "stroke": colour, "strokeDash": dashes}},
    ]
    x = quantity("time_s", "Seconds from its start", axis={"grid": False, "tickCount": 5}, scale={"nice": False})
    return panels(values, 210, {"encoding": {"x": x}, "layer": layers}) | {"resolve": {"scale": {"x": "independent"}}}


def bland_altman_chart(findings: Findings, place: int, measure: str) -> Spec:
    term, (human, model) = TERMS[measure], findings.scored(place, measure)
    values = [
        {
            "lab": case.lab,
            "dyad": case.dyad,
            "visit": case.label,
            "human": one * term.scale,
            "model": other * term.scale,
        }
        | {"url": case.url(findings.person), "tip": f"{case}: coder {term.spell(one)}, model {term.spell(other)}"}
        for case, one, other in zip(findings.cases, human.tolist(), model.tolist(), strict=True)
        if np.isfinite(one + other)
    ]
    found = Concordance.of(human, model)
    marked = zip(("Bias", "Lower limit", "Upper limit"), (found.bias, *(found.limits or ())), strict=False)
    lines = [
        {"name": f"{name} {term.difference.spell(at)}", "gap": at * term.scale, "bias": name == "Bias"}
        for name, at in marked
        if at is not None
    ]
    y = quantity(
        "gap", f"Model minus coder{term.difference.axis_title.removeprefix(term.label)}", scale={"padding": 16}
    )
    x = quantity(
        "middle", f"{term.axis_title}: the mean of the two", scale={"zero": False, "padding": 12}, axis={"tickCount": 6}
    )
    dashes = {"expr": "datum.bias ? [1, 0] : [5, 4]"}
    return {
        "data": {"values": values},
        "width": 330,
        "height": 280,
        "encoding": {"y": y},
        "layer": [
            {"data": {"values": lines}, "mark": {"type": "rule", "color": INK, "strokeDash": dashes}},
            {
                "transform": [
                    {"calculate": "(datum.human + datum.model) / 2", "as": "middle"},
                    {"calculate": "datum.model - datum.human", "as": "gap"},
                ],
                "mark": {"type": "circle", "color": ACCENT, "size": 60 if len(values) < 100 else 25},
                "encoding": {"x": x, **LINKED},
            },
            {
                "data": {"values": lines},
                "mark": {"type": "text", "align": "left", "x": "width", "dx": 6, "color": SOFT, "fontSize": 11},
                "encoding": {"text": {"field": "name"}},
            },
        ],
    }
