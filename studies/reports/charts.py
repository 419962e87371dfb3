"""A run's charts, as Vega-Lite specifications."""

from collections.abc import Callable

from processing.gaze.doubt import calibration
from studies.reports.drawing import ACCENT, SOFT, Spec
from studies.reports.results import Group, Outcome


def kappa_axis(field: str, title: str, values: list[float | None]) -> Spec:
    lowest = min([0, *(value for value in values if value is not None)])
    scale = {"domain": [lowest, 1], "nice": True}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 6}}


def outcome_values(outcomes: list[Outcome]) -> list[Spec]:
    values = []
    for outcome in outcomes:
        low, high = outcome.summary.mean_kappa_bounds or (None, None)
        kappa = outcome.summary.mean_kappa
        about = {"name": outcome.name, "m": outcome.stride, "coverage": outcome.summary.pooled.coverage}
        values.append(about | {"kappa": kappa, "low": low, "high": high})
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
    points = calibration(group.error_counts) if group.has_calibration else []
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
    "comparison": comparison_chart,
    "curve": curve_chart,
    "growth": growth_chart,
    "calibration": calibration_chart,
}
