"""An angle run's charts, for one angle at a time."""

from collections.abc import Callable

from processing.wording import angle_name
from studies.reports.angles.results import AngleView
from studies.reports.charts import interval_chart
from studies.reports.drawing import ACCENT, MOST_NAMED, SECOND, SOFT, Spec, quantity

MOST_POINTS = 2000
ERROR = "Mean absolute error, °"


def subject_axis(subjects: int) -> Spec:
    labels = {"labelLimit": 90, "labelFontSize": 11} if subjects <= MOST_NAMED else None
    return {"field": "subject", "type": "nominal", "sort": None, "title": None, "axis": labels}


def methods_chart(view: AngleView) -> Spec:
    values = []
    for each in view.methods:
        low, high = each.bounds or (None, None)
        values.append({"name": each.name, "mae": each.mae, "low": low, "high": high})
    return interval_chart(
        values, quantity("mae", f"{ERROR}, with its 95% interval", axis={"tickCount": 5}), height=33 * len(values)
    )


def subjects_chart(view: AngleView) -> Spec:
    values = [{"subject": entry.title, "mae": mae} for entry, mae in view.subjects]
    bars = {"x": subject_axis(len(values)), "y": quantity("mae", ERROR)}
    return {
        "width": min(1020, max(240, 60 * len(values))),
        "height": 170,
        "data": {"values": values},
        "layer": [
            {
                "mark": {"type": "bar", "color": ACCENT, "width": {"band": 0.75}},
                "encoding": bars,
            },
            {
                "data": {"values": [{"mae": view.main.mae}]},
                "mark": {"type": "rule", "color": SECOND, "strokeDash": [5, 4], "strokeWidth": 1.5},
                "encoding": {"y": bars["y"]},
            },
        ],
    }


def head_chart(view: AngleView) -> Spec:
    values = [{"subject": subject, "head": head, "mae": mae} for subject, head, _, mae in view.by_head_angle]
    own = [value for value in values if view.results.focus and value["subject"] == view.results.focus.title]
    ticks = {"values": sorted({head for _, head, _, _ in view.by_head_angle}), "grid": False}
    each = {"y": quantity("mae", ERROR), "detail": {"field": "subject"}}
    bold = {"type": "line", "color": ACCENT, "strokeWidth": 3, "point": {"color": ACCENT, "size": 60}}
    return {
        "data": {"values": values},
        "width": 440,
        "height": 300,
        "encoding": {"x": quantity("head", "True head yaw, °", axis=ticks, scale={"nice": False})},
        "layer": [
            {"mark": {"type": "line", "color": SOFT, "opacity": 0.3, "strokeWidth": 1}, "encoding": each},
            {"mark": {"type": "line", "color": SECOND, "strokeWidth": 2}, "encoding": each, "data": {"values": own}},
            {"mark": bold, "encoding": {"y": quantity("mae", ERROR, aggregate="mean")}},
        ],
    }


def scatter_chart(view: AngleView) -> Spec:
    # In order of error, so an even sample keeps the errors' spread, and the very worst.
    points = view.scored[:: len(view.scored) // MOST_POINTS + 1]
    values = [{"given": each.true, "estimated": each.estimated} for each in points]
    ends = [extreme((value[axis] for value in values for axis in value), default=0) for extreme in (min, max)]
    name, scale = angle_name(view.angle), {"domain": ends, "nice": True}
    line = {"values": [{"given": end, "estimated": end} for end in ends]}
    return {
        "data": {"values": values},
        "width": 380,
        "height": 300,
        "encoding": {
            "x": quantity("given", f"True {name}, °", scale=scale),
            "y": quantity("estimated", "Estimated, °", scale=scale),
        },
        "layer": [
            {"data": line, "mark": {"type": "line", "color": SECOND, "strokeWidth": 1}},
            {"mark": {"type": "circle", "color": ACCENT, "opacity": 0.3, "aria": False}},
        ],
    }


def parameters_chart(view: AngleView) -> Spec:
    values = []
    for entry in view.tests:
        offered, chosen = (
            entry.chosen.get(key, {}).get(view.angle, []) for key in ("none", view.results.settings.criterion)
        )
        values += [{"subject": entry.title, "c": n + 1, "state": "Chosen" if n in chosen else "Left"} for n in offered]
    return {
        "data": {"values": values},
        "width": min(1020, max(240, 60 * len(view.tests))),
        "height": {"step": 10},
        "mark": {"type": "rect", "stroke": "white", "aria": False},
        "encoding": {
            "x": subject_axis(len(view.tests)),
            "y": {"field": "c", "type": "ordinal", "title": "Parameter", "axis": {"labelOverlap": True}},
            "color": {"field": "state", "scale": {"domain": ["Chosen", "Left"], "range": [ACCENT, "#dde1e6"]}},
        },
    }


CHARTS: dict[str, Callable[[AngleView], Spec]] = {
    "methods": methods_chart,
    "subjects": subjects_chart,
    "head": head_chart,
    "scatter": scatter_chart,
    "parameters": parameters_chart,
}
