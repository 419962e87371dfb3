"""A run's charts, as Vega-Lite specifications that are drawn to SVG on the server."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import vl_convert

from processing.gaze.doubt import calibration
from studies.reports.results import Group, Outcome

Spec = dict[str, Any]
SOFT, LINE, ACCENT, SECOND = "#5b6775", "#e4e7ec", "#1a66b3", "#b36200"
MOST_NAMED = 60  # With more subjects than this, their names do not fit beside the chart.
STYLE = {
    "font": "Helvetica, Arial, sans-serif",
    "background": None,
    "view": {"stroke": None},
    "axis": {
        **{"labelColor": SOFT, "titleColor": SOFT, "gridColor": LINE, "labelFontSize": 12, "titleFontSize": 12},
        **{"domain": False, "ticks": False, "labelPadding": 8, "titlePadding": 10, "titleFontWeight": "normal"},
    },
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "labelColor": SOFT},
}


@lru_cache(maxsize=128)
def _draw(spec: str) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def as_svg(spec: Spec) -> str:
    return _draw(json.dumps(spec | {"config": STYLE}))


def warm_up() -> None:
    """The first chart of a process takes about a second, which is better spent before anyone asks."""
    as_svg({"data": {"values": [{"x": 1}]}, "mark": "text", "encoding": {"x": {"field": "x"}, "text": {"field": "x"}}})


def kappa_axis(field: str, title: str, values: list[float | None]) -> Spec:
    lowest = min([0, *(value for value in values if value is not None)])
    scale = {"domain": [lowest, 1], "nice": True}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 6}}


def subjects_chart(group: Group) -> Spec:
    several_labs = len({subject.dyad.lab_id for subject in group.subjects}) > 1
    ranked = sorted(group.subjects, key=lambda subject: (subject.score.kappa is None, -(subject.score.kappa or 0)))
    values = [
        {"subject": f"{s.dyad} · {s.dyad.lab}" if several_labs else str(s.dyad), "measure": name, "value": value}
        for s in ranked
        for name, value in (("Kappa", s.score.kappa), ("Agreement", s.score.agreement), ("Coverage", s.score.coverage))
    ]
    named = len(ranked) <= MOST_NAMED
    measures = ["Kappa", "Agreement", "Coverage"]
    x = kappa_axis("value", "The dashed line is the mean kappa", [subject.score.kappa for subject in ranked])
    y = {"field": "subject", "sort": None, "title": None, "axis": {"grid": True, "labelLimit": 150} if named else None}
    points = {
        "mark": {"type": "point", "filled": True, "opacity": 1},
        "encoding": {
            "x": x,
            "y": y,
            "color": {"field": "measure", "scale": {"domain": measures, "range": [ACCENT, SECOND, "#8b96a3"]}},
            "shape": {"field": "measure", "scale": {"domain": measures, "range": ["circle", "diamond", "square"]}},
            "size": {
                "condition": {"test": "datum.measure == 'Kappa'", "value": 130 if named else 24},
                "value": 55 if named else 10,
            },
        },
    }
    mean = {
        "data": {"values": [{"value": group.summary.mean_kappa}]},
        "mark": {"type": "rule", "color": ACCENT, "strokeDash": [4, 4]},
        "encoding": {"x": x},
    }
    height = {"step": 30} if named else 600
    return {"data": {"values": values}, "width": 330, "height": height, "layer": [mean, points]}


def outcome_values(outcomes: list[Outcome]) -> list[Spec]:
    values = []
    for outcome in outcomes:
        low, high = outcome.summary.mean_kappa_bounds or (None, None)
        kappa = outcome.summary.mean_kappa
        values.append({"name": outcome.name, "m": outcome.stride, "kappa": kappa, "low": low, "high": high})
    return values


def mean_axis(values: list[Spec]) -> Spec:
    lows = [value[name] for value in values for name in ("low", "kappa")]
    return kappa_axis("kappa", "Mean kappa, with its 95% interval", lows)


def interval_chart(values: list[Spec], x: Spec, height: int) -> Spec:
    """A row for each value's `name`, with a point on `x` and a line from its `low` to its `high`."""
    interval = {"x": x | {"field": "low"}, "x2": {"field": "high"}}
    return {
        "data": {"values": values},
        "width": 300,
        "height": height,
        "encoding": {"y": {"field": "name", "sort": None, "title": None}},
        "layer": [
            {"mark": {"type": "rule", "color": ACCENT, "strokeWidth": 2}, "encoding": interval},
            {"mark": {"type": "circle", "color": ACCENT, "size": 110, "opacity": 1}, "encoding": {"x": x}},
        ],
    }


def comparison_chart(group: Group) -> Spec:
    values = outcome_values(group.comparison)
    return interval_chart(values, mean_axis(values), height=150)


def curve_chart(group: Group) -> Spec:
    return line_chart(group.curve, "m: the SVM learnt from every m-th frame")


def growth_chart(group: Group) -> Spec:
    return line_chart(group.growth, "Coded dyads that the model learnt from")


def calibration_chart(group: Group) -> Spec:
    points = calibration(group.error_counts) if len(group.error_counts) > 1 else []
    values = [{"said": said, "right": right, "frames": frames} for said, right, frames in points]
    axis = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": {"format": "%", "tickCount": 5}}
    diagonal = {
        "data": {"values": [{"said": end, "right": end} for end in (0, 1)]},
        "mark": {"type": "line", "color": SOFT, "strokeDash": [4, 4], "strokeWidth": 1},
    }
    size = {"field": "frames", "type": "quantitative", "legend": None, "scale": {"range": [15, 300]}}
    return {
        "data": {"values": values},
        "width": 400,
        "height": 190,
        "encoding": {
            "x": axis | {"field": "said", "title": "Confidence"},
            "y": axis | {"field": "right", "title": "Frames that were right"},
        },
        "layer": [diagonal, {"mark": {"type": "circle", "color": ACCENT}, "encoding": {"size": size}}],
    }


def line_chart(outcomes: list[Outcome], title: str) -> Spec:
    values = outcome_values(outcomes)
    y = mean_axis(values)
    strides = {"values": [value["m"] for value in values], "grid": False}
    x = {"field": "m", "type": "quantitative", "title": title, "axis": strides}
    band = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
    return {
        "data": {"values": values},
        "width": 400,
        "height": 190,
        "encoding": {"x": x | {"scale": {"zero": False, "nice": False}}},
        "layer": [
            {"mark": {"type": "area", "color": ACCENT, "opacity": 0.13}, "encoding": band},
            {"mark": {"type": "line", "color": ACCENT, "point": {"color": ACCENT, "size": 50}}, "encoding": {"y": y}},
        ],
    }


CHARTS: dict[str, Callable[[Group], Spec]] = {
    "subjects": subjects_chart,
    "comparison": comparison_chart,
    "curve": curve_chart,
    "growth": growth_chart,
    "calibration": calibration_chart,
}
