"""Visits' codings one under the other. Thousands of looks take Vega a second, so this is drawn directly."""

from collections.abc import Iterator, Sequence
from functools import partial
from html import escape

from processing.codings.intervals import Interval, looks
from processing.codings.measures import extent
from processing.codings.reliability import disagreements
from processing.wording import clock
from studies.analysis.cases import Case, Scope
from studies.analysis.sheets import HUMAN, MODEL, read_codings
from studies.coding.models.schemes import SHADES
from studies.reports.drawing import FONT, INK, LINE, NOT_XML, SOFT, Picture

LEFT, WIDTH, TOP, ROW, LANE = 215, 900, 52, 62, 11
DIFFER = "#b3261e"  # as on a visit's page
TICKS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 86400)
LANES = {"human": "Coder", "model": "Model", "differ": "Differ"}

Lanes = dict[str, list[Interval]]


def timelines(scope: Scope, cases: Sequence[Case], person: str) -> Picture:
    rows = []
    for case, codings in read_codings(scope, cases):
        human, model = (looks(codings.get((person, kind), [])) for kind in (HUMAN, MODEL))
        differ = [Interval(*span, "") for span in disagreements(human, model)]
        rows.append((case, {"episode": case.episodes, "human": human, "model": model, "differ": differ}))
    data = [
        {"lab": case.lab, "dyad": case.dyad, "visit": case.label, "lane": lane, **each._asdict()}
        for case, lanes in rows
        for lane, intervals in lanes.items()
        for each in intervals
    ]
    return Picture(partial(draw, rows, person), data)


def text(x: float, y: float, words: str, size: int = 12, colour: str = SOFT, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y}" font-size="{size}" fill="{colour}" text-anchor="{anchor}"'
    return f"<text {place}>{escape(NOT_XML.sub('', words))}</text>"


def shortened(words: str, room: float) -> str:
    return words if len(words) <= room else f"{words[: int(room) - 1]}…" * (room >= 3)


def draw(rows: list[tuple[Case, Lanes]], person: str) -> str:
    end_ms = max(1000, extent(*(each for _, lanes in rows for each in lanes.values()))[1])
    height, scale = TOP + ROW * len(rows), WIDTH / end_ms
    size = f'width="{LEFT + WIDTH + 25}" height="{height}" viewBox="0 0 {LEFT + WIDTH + 25} {height}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}">']
    legend = [*((code, shades[0]) for code, shades in SHADES.items()), ("they differ", DIFFER)]
    for place, (name, colour) in enumerate(legend):
        parts += [
            f'<path d="M{LEFT + 110 * place},4h12v12h-12z" fill="{colour}"/>',
            text(LEFT + 110 * place + 18, 14, name),
        ]
    step_ms = next((1000 * step for step in TICKS_S if end_ms <= 12_000 * step), end_ms)
    for tick in range(0, end_ms + 1, step_ms):
        x = LEFT + tick * scale
        parts += [
            f'<path d="M{x:.1f},{TOP - 8}V{height}" stroke="{LINE}"/>',
            text(x, TOP - 14, clock(tick), anchor="middle"),
        ]
    for place, (case, lanes) in enumerate(rows):
        parts += [
            f'<g transform="translate(0,{TOP + ROW * place})">',
            *one_visit(case, lanes, case.url(person), scale),
            "</g>",
        ]
    return "".join([*parts, "</svg>"])


def one_visit(case: Case, lanes: Lanes, url: str, scale: float) -> Iterator[str]:
    def boxes(intervals: Sequence[Interval], top: int, least: float = 0.3) -> str:
        spans = ((LEFT + onset * scale, max(least, (offset - onset) * scale)) for onset, offset, _ in intervals)
        return "".join(f"M{x:.1f},{top}h{width:.1f}v{LANE}h-{width:.1f}z" for x, width in spans)

    tops = {lane: 14 + (LANE + 2) * place for place, lane in enumerate(LANES)}
    yield f'<a href="{url}">{text(0, 24, shortened(str(case), 24), 13, INK)}</a>{text(0, 40, shortened(case.lab, 26))}'
    for onset, offset, name in lanes["episode"]:
        left, right = LEFT + onset * scale, LEFT + offset * scale
        yield f'<path d="M{left:.1f},11V1H{right - 2:.1f}" fill="none" stroke="{SOFT}"/>'
        yield text(left + 4, 11, shortened(name, (offset - onset) * scale / 6), 10)
    for lane, label in LANES.items():
        if lanes[lane]:
            yield text(LEFT - 7, tops[lane] + 9, label, 10, anchor="end")
        for code, shades in SHADES.items():
            if theirs := [each for each in lanes[lane] if each.code == code]:
                yield f'<path d="{boxes(theirs, tops[lane])}" fill="{shades[0]}"/>'
    for each in lanes["differ"]:
        link = f'href="{url}&amp;at={each.onset_ms}" tabindex="-1"'
        mark = f'<path d="{boxes([each], tops["differ"], 1.5)}" fill="{DIFFER}"/>'
        yield f"<a {link}><title>{clock(each.onset_ms)}</title>{mark}</a>"
