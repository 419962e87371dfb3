"""The measures as tables to read."""

from collections.abc import Iterable, Sequence
from typing import Any

from processing.codings.estimates import Estimate
from processing.codings.intervals import Interval
from processing.codings.measures import Span, by_episode, extent, numbered
from processing.wording import decimal, interval
from studies.analysis.sheets import MODEL
from studies.reports.looking.findings import EVERYONE, Findings
from studies.reports.looking.terms import NAMES, TERMS, WHOLE, Term
from studies.reports.shown import Cell, Shown

OF_ONE_PERSON = NAMES[:8]
BRIEF = ["proportion_at", "shifts_per_min", "mean_at_ms", "mean_away_ms", "latency_ms", "codable_share"]


def episode_labels(findings: Findings) -> list[str]:
    return [name[:1].upper() + name[1:] or WHOLE for name in findings.sample.episodes]


def flow_table(findings: Findings) -> Shown:
    rows = [
        (step.reason, f"{step.left_out:,}" * bool(n), f"{step.remaining:,}") for n, step in enumerate(findings.steps)
    ]
    return Shown.of("Who was left out", ["Step", "Left out", "Visits that remain"], rows)


def estimate_cell(term: Term, estimate: Estimate) -> Cell:
    if not estimate.dyads:
        return Cell("–")
    bounds = f"{term.span(estimate.bounds)}, " * bool(estimate.bounds)
    return Cell(term.spell(estimate.mean), f"{bounds}n = {estimate.dyads:,}")


def overview_table(findings: Findings) -> Shown:
    means = findings.means("", findings.measures).get(EVERYONE, {})
    rows = [
        [TERMS[name].label, *(estimate_cell(TERMS[name], each) for each in theirs)] for name, theirs in means.items()
    ]
    return Shown.of("Each measure by episode", ["Measure", *episode_labels(findings)], rows)


def levels_table(findings: Findings, by: str, measure: str) -> Shown:
    term, grouping = TERMS[measure], findings.sample.groupings[by]
    means = findings.means(by, [measure])
    rows = [[level, *(estimate_cell(term, each) for each in theirs[measure])] for level, theirs in means.items()]
    return Shown.of(f"{term.label}, for each {grouping.lower()}", [grouping, *episode_labels(findings)], rows)


def concordance_table(findings: Findings, place: int) -> Shown:
    rows = []
    for name, each in findings.concordances(place).items():
        gap, note = TERMS[name].difference, interval(each.icc_bounds) * bool(each.icc_bounds)
        icc = Cell(decimal(each.icc.value), "under 3 visits" if each.visits < 3 else each.icc.why or note)
        rows.append((TERMS[name].label, f"{each.visits:,}", icc, gap.spell(each.bias), gap.span(each.limits)))
    return Shown.of("The model against the coders", ["Measure", "Visits", "ICC", "Bias", "Limits of agreement"], rows)


def visits_table(findings: Findings, place: int, rows: Iterable[int]) -> Shown:
    """`rows` are among the included visits."""
    lines, person = [], findings.person
    for row in rows:
        case, values = findings.cases[row], dict(zip(NAMES, findings.values[row, place].tolist(), strict=True))
        if findings.kinds[findings.included[row]] == MODEL:
            source = Cell("Model", "with a caution" * case.model[person].cautioned)
        else:
            source = Cell(case.human[person].role.capitalize(), "model-assisted" * case.human[person].assisted)
        figures = (TERMS[name].spell(values[name]) for name in BRIEF)
        lines.append([Cell(str(case), url=case.url(person)), case.lab, source, *figures])
    return Shown.of("Each visit", ["Visit", "Lab", "Coding", *(TERMS[name].label for name in BRIEF)], lines, words=3)


def left_out_table(findings: Findings, most: int | None = None) -> Shown:
    found = [(case, why) for case, why in zip(findings.sample.cases, findings.left_out, strict=True) if why][:most]
    rows = [(Cell(str(case), url=case.url(findings.person)), case.lab, why) for case, why in found]
    return Shown.of("The visits that were left out", ["Visit", "Lab", "Why"], rows, words=3)


def codings_table(lanes: Sequence[dict[str, Any]], episodes: Sequence[Sequence[Any]], filmed: Sequence[Span]) -> Shown:
    """For the lanes of a visit's page."""
    parts, rows = list(map(Interval._make, episodes)), []
    whole = extent(*(lane["rows"] for lane in lanes), parts, *([each] for each in filmed))
    for lane in lanes:
        found = by_episode(list(map(Interval._make, lane["rows"])), whole, parts)
        for name, each in zip([WHOLE, *numbered(part.code for part in parts)], found, strict=True):
            figures = (TERMS[key].spell(getattr(each, key)) for key in OF_ONE_PERSON)
            rows.append([Cell(name, lane["label"]), *figures])
    return Shown.of("Measures", ["Episode and coding", *(TERMS[name].label for name in OF_ONE_PERSON)], rows)
