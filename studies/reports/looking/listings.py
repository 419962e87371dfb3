"""The measures as tidy tables, whose columns R and SPSS take as the names of variables."""

import re
import unicodedata
from collections.abc import Iterable

from processing.codings.agreement import defined
from processing.tables import Listing
from studies.analysis.cases import Case
from studies.analysis.sheets import COLUMNS, HUMAN, MODEL, PEOPLE, partner_kind
from studies.reports.looking.findings import Sample
from studies.reports.looking.terms import NAMES

KIND_NAMES = ("human", "model", "scored_human", "scored_model")
WHO = ("lab", "dyad", "visit")


def variable_names(texts: Iterable[str]) -> list[str]:
    """Short, in ASCII, and each different. One that cannot be is given its number."""
    names: list[str] = []
    for number, text in enumerate(texts, 1):
        ascii_only = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
        name = re.sub(r"[^a-z0-9]+", "_", ascii_only)[:36].strip("_") or str(number)
        while name in names:
            name += f"_{number}"
        names.append(name)
    return names


def group_columns(sample: Sample) -> list[str]:
    return [f"group_{name}" for name in variable_names(field.name for field in sample.fields)]


def about(sample: Sample, case: Case) -> list[object]:
    return [case.age_days, *(case.groups.get(field.key) for field in sample.fields)]


def measures(sample: Sample) -> Listing:
    """Every coding's, also where a rule or the other coding keeps it out of the summaries."""
    rows = []
    for number, (case, values) in enumerate(zip(sample.cases, sample.values, strict=True)):
        there = {(person, kind) for kind, each in ((HUMAN, case.human), (MODEL, case.model)) for person in each}
        for findings in sample.findings:
            person, why = findings.person, findings.left_out[number]
            for kind in (kind for kind in (HUMAN, MODEL) if (person, kind) in there):
                human, partner = case.human[person] if kind == HUMAN else None, partner_kind(there, person, kind)
                coding = [human.role if human else "automatic", int(bool(human and human.assisted))]
                coding += [KIND_NAMES[partner[1]] if partner in there else None]
                after = [*coding, int(findings.kinds[number] == kind and not why), why, *about(sample, case)]
                own = values[PEOPLE.index(person), kind].tolist()
                for episode, row in zip(("", *sample.episode_names[number]), own, strict=True):
                    before = (case.lab, case.dyad, case.label, person, episode, KIND_NAMES[kind])
                    rows.append([*before, *map(defined, row), *after])
    header = [*WHO, "person", "episode", "source", *COLUMNS, "role", "model_assisted", "partner_source", "included"]
    return Listing([*header, "left_out", "age_days", *group_columns(sample)], rows)


def wide_columns(sample: Sample) -> dict[str, tuple[int, str]]:
    """Each with its place and measure."""
    ends = ["", *(f"_{name}" for name in variable_names(sample.episodes[1:]))]
    wanted = ((place, name) for name in NAMES for place in range(1 if name == "still_face_effect" else len(ends)))
    return {name + ends[place]: (place, name) for place, name in wanted}


def wide(sample: Sample) -> Listing:
    rows, columns = [], wide_columns(sample)
    for findings in sample.findings:
        for case, number, values in zip(findings.cases, findings.included, findings.values.tolist(), strict=True):
            who = (case.lab, case.dyad, case.label, findings.person, KIND_NAMES[findings.kinds[number] or HUMAN])
            figures = (defined(values[place][NAMES.index(name)]) for place, name in columns.values())
            rows.append([*who, *about(sample, case), *figures])
    return Listing([*WHO, "person", "source", "age_days", *group_columns(sample), *columns], rows)


def means(sample: Sample) -> Listing:
    rows = [
        (
            findings.person,
            grouping,
            level,
            episode,
            name,
            each.dyads,
            each.mean,
            each.sd,
            *(each.bounds or (None, None)),
        )
        for findings in sample.findings
        for by, grouping in sample.groupings.items()
        for level, theirs in findings.means(by, findings.measures).items()
        for name, places in theirs.items()
        for episode, each in zip(sample.episodes, places, strict=True)
        if each.dyads
    ]
    return Listing(["person", "grouping", "level", "episode", "measure", "dyads", "mean", "sd", "low", "high"], rows)


def concordance(sample: Sample) -> Listing:
    rows = []
    for findings in sample.findings:
        for place, episode in enumerate(sample.episodes):
            for name, each in findings.concordances(place).items():
                icc = (each.icc.value, *(each.icc_bounds or (None, None)))
                gaps = (each.bias, *(each.limits or (None, None)))
                rows.append((findings.person, episode, name, each.visits, *icc, *gaps, each.icc.why))
    header = "person episode measure visits icc icc_low icc_high bias limit_low limit_high why_undefined"
    return Listing(header.split(), rows)


def exclusions(sample: Sample) -> Listing:
    rows = [(each.person, number, *step) for each in sample.findings for number, step in enumerate(each.steps)]
    return Listing(["person", "step", "reason", "visits_left_out", "visits_remaining"], rows)


LISTINGS = {
    "measures.csv": (measures, "How each person looked, by visit and episode, for the coder and the model"),
    "measures_wide.csv": (wide, "A row for each included visit and person, with the episodes side by side"),
    "means.csv": (means, "Means over dyads, by lab, age and group, with their intervals"),
    "concordance.csv": (concordance, "The model’s measures against the coders’"),
    "exclusions.csv": (exclusions, "How many visits each step left out"),
}
