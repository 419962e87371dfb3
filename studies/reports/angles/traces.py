"""A recording's angles, for the review page and as a table."""

import numpy as np
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from processing.arrays import Array
from processing.tables import write_table
from processing.wording import angle_name
from studies.analysis.models import AngleTrace
from studies.catalog.files import opened
from studies.labs.access import Request
from studies.labs.models import Action
from studies.web import download


def load(request: Request, trace_id: int) -> tuple[AngleTrace, Array]:
    """The angles are rounded here, so that what is called outside its range is seen to be."""
    trace = get_object_or_404(AngleTrace.objects.visible_to(request.user).exclude(file=""), pk=trace_id)
    with opened(trace.file) as file, np.load(file, allow_pickle=False) as arrays:
        return trace, arrays["degrees"].T.round(1)


def with_gaps(values: Array) -> list[float | None]:
    return np.where(np.isnan(values), np.array(None), values).tolist()


@require_safe
def trace_data(request: Request, trace_id: int) -> HttpResponse:
    trace, columns = load(request, trace_id)
    angles = [
        {"key": name, "label": angle_name(name).capitalize(), "low": low, "high": high, "values": with_gaps(values)}
        for (name, low, high), values in zip(trace.ranges, columns, strict=True)
    ]
    return JsonResponse({"angles": angles}, json_dumps_params={"separators": (",", ":")})


@require_safe
def trace_table(request: Request, trace_id: int) -> HttpResponse:
    trace, angles = load(request, trace_id)
    recording = trace.track.recording
    recording.record(Action.DOWNLOAD, request.user, f"{recording.description}, its angles")
    with trace.track.opened() as track:
        times_ms = (track.times_ms + recording.offset_ms).tolist()
    columns: dict[str, list[object] | range] = {"frame": range(len(times_ms)), "time_ms": times_ms}
    for (name, low, high), values in zip(trace.ranges, angles, strict=True):
        columns[name] = list(with_gaps(values))
        columns[f"{name}_outside"] = list(
            with_gaps(np.where(np.isnan(values), np.nan, (values < low) | (values > high)))
        )
    columns["calibrated"] = [int(trace.entry_id is not None)] * len(times_ms)
    name = f"{recording.visit.dyad}-{recording.visit.label}-{recording.person}-angles.csv"
    return download(write_table(list(columns), zip(*columns.values(), strict=True)), name)
