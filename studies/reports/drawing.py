"""Draw a Vega-Lite specification on the server, and offer the picture as SVG, as PNG and as its data."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import vl_convert
from django.http import Http404, HttpResponse

from processing.tables import write_table
from studies.web import download

Spec = dict[str, Any]
FONTS = Path(__file__).with_name("fonts")
FONT = "Noto Sans, Helvetica, Arial, sans-serif"
INK, SOFT, LINE, ACCENT, SECOND = "#1d2733", "#5b6775", "#e4e7ec", "#1a66b3", "#b36200"
# After Okabe and Ito, whose colours stay apart for colour-blind readers.
PALETTE = [ACCENT, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"]
MOST_NAMED = 60  # With more subjects than this, their names do not fit beside the chart.
STYLE = {
    "font": FONT,
    "background": None,
    "padding": {"left": 34, "right": 34, "top": 5, "bottom": 5},  # The reader's font may be wider than ours.
    "view": {"stroke": None},
    "axis": {
        **{"labelColor": SOFT, "titleColor": SOFT, "gridColor": LINE, "labelFontSize": 12, "titleFontSize": 12},
        **{"domain": False, "ticks": False, "labelPadding": 8, "titlePadding": 10, "titleFontWeight": "normal"},
    },
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "labelColor": SOFT, "columnPadding": 34},
    "header": {"title": None, "labelFontSize": 13, "labelFontWeight": "bold", "labelColor": INK},
}
# A mark with this encoding leads to the `url` of its datum, and shows the `tip` under the pointer.
LINKED = {"href": {"field": "url"}, "description": {"field": "tip"}}
VEGA_LINK = re.compile(r'<a xlink:href="[^"]*?(/visits/[^"]*)"><path aria-label="([^"]*)" role="[^"]*"')
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def quantity(field: str, title: str | None, **more: object) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


@cache
def register_fonts() -> None:
    vl_convert.register_font_directory(str(FONTS))


@lru_cache(maxsize=128)
def _draw(spec: str) -> str:
    register_fonts()
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # The tables beside a chart hold the same links for those who use the keyboard.
    return NOT_XML.sub("", VEGA_LINK.sub(r'<a href="\1" tabindex="-1"><title>\2</title><path', svg))


def as_svg(spec: Spec) -> str:
    return _draw(json.dumps(spec | {"config": STYLE}))


def warm_up() -> None:
    """The first chart of a process takes about a second, which is better spent before anyone asks."""
    as_svg({"data": {"values": [{"x": 1}]}, "mark": "text", "encoding": {"x": {"field": "x"}, "text": {"field": "x"}}})


class Picture(NamedTuple):
    svg: Callable[[], str]
    data: list[Spec]

    @classmethod
    def of(cls, spec: Spec) -> "Picture":
        return cls(partial(as_svg, spec), spec["data"]["values"])


def offer(picture: Picture, name: str, form: str, record_download: Callable[[], None]) -> HttpResponse:
    """The SVG is what the page itself shows, so only the other forms count as downloads."""
    if form == "svg":
        return HttpResponse(picture.svg(), content_type="image/svg+xml; charset=utf-8")
    if form not in ("png", "csv"):
        raise Http404
    record_download()
    if form == "png":
        register_fonts()
        on_white = picture.svg().replace(">", '><rect width="100%" height="100%" fill="white"/>', 1)
        return download(vl_convert.svg_to_png(on_white, scale=3), f"{name}.png", "image/png")
    # What only serves the drawing is left out.
    header = [
        key for key in dict.fromkeys(key for row in picture.data for key in row) if key not in ("url", "tip", "y")
    ]
    return download(write_table(header, ([row.get(key) for key in header] for row in picture.data)), f"{name}.csv")
