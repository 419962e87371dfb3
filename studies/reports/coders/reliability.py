"""Agreement between coders: for each visit, coder pair and lab, and over time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from processing.codings.agreement import Bounds, mean, mean_bounds
from processing.codings.reliability import TOLERANCE_MS, Drift, Figure, Tally, drift, icc
from processing.tables import Listing
from studies.catalog.models import Study
from studies.coding.models import Scheme
from studies.coding.models.codings import CodingQuerySet
from studies.coding.pairs import COMPARED, Pair, pairs_among
from studies.reports.looking.terms import TERMS


@dataclass
class Row:
    """One visit's pair of codings, or several pooled."""

    name: str
    pairs: list[Pair]
    meanings: list[str]

    @cached_property
    def tally(self) -> Tally:
        return Tally.sum(pair.tally for pair in self.pairs)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return self.tally.figures()

    @cached_property
    def at_away(self) -> tuple[Figure, float | None]:
        return self.tally.at_against_away(self.meanings)

    @property
    def minutes(self) -> float:
        return self.tally.both_ms / 60_000

    @cached_property
    def kappas(self) -> np.ndarray:
        """Each visit's, in the order in which they were coded. Three coders' pairs count as one visit."""
        by_visit = defaultdict(list)
        for pair in self.pairs:
            if (kappa := pair.kappa.value) is not None:
                by_visit[pair.first.coding.visit_id].append(kappa)
        return np.array([sum(each) / len(each) for each in by_visit.values()])

    @property
    def mean_kappa(self) -> float | None:
        return mean(self.kappas)

    @cached_property
    def mean_at_away(self) -> float | None:
        """The mean kappa as a model is scored, for which each visit gives its first pair."""
        firsts = {pair.first.coding.visit_id: pair.tally for pair in reversed(self.pairs)}
        return mean(np.array([each.at_against_away(self.meanings)[0].value for each in firsts.values()], float))

    @cached_property
    def mean_kappa_bounds(self) -> Bounds | None:
        return mean_bounds(self.kappas, seed=0)

    @cached_property
    def iccs(self) -> dict[str, Figure]:
        """Visits are the subjects, so each gives its first pair only."""
        firsts = {pair.first.coding.visit_id: pair.measures for pair in reversed(self.pairs)}
        ratings = np.array(list(firsts.values()), float)
        return {name: icc(ratings[:, :, at]) for at, name in enumerate(COMPARED)}

    @property
    def labelled_iccs(self) -> list[tuple[str, Figure]]:
        return [(TERMS[name].label, each) for name, each in self.iccs.items()]

    @cached_property
    def drift(self) -> Drift:
        return drift(self.kappas)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(each.why for each in (*self.figures.values(), self.at_away[0]) if each.why))


class Reliability:
    def __init__(self, study: Study, codings: CodingQuerySet, person: str, tolerance_ms: int = TOLERANCE_MS) -> None:
        self.study, self.person, self.tolerance_ms = study, person, tolerance_ms
        self.meanings = Scheme.meanings_in(study)
        codings = codings.filter(visit__study=study, visit__binned_at=None, person=person)
        self.pairs = sorted(pairs_among(codings, self.meanings, tolerance_ms), key=lambda pair: pair.coded_at)

    def grouped(self, name: Callable[[Pair], str], pairs: list[Pair] | None = None) -> list[Row]:
        groups = defaultdict(list)
        for pair in self.pairs if pairs is None else pairs:
            groups[name(pair)].append(pair)
        return [Row(key, groups[key], list(self.meanings.values())) for key in sorted(groups)]

    @cached_property
    def whole(self) -> list[Row]:
        return self.grouped(lambda pair: "All")

    @cached_property
    def labs(self) -> list[Row]:
        return self.grouped(lambda pair: pair.visit.dyad.lab.name)

    @cached_property
    def coder_pairs(self) -> list[Row]:
        return self.grouped(lambda pair: pair.names, [pair.by_name() for pair in self.pairs])

    @cached_property
    def visits(self) -> list[Row]:
        ordered = sorted(
            self.pairs, key=lambda pair: (pair.visit.dyad.lab.name, pair.visit.dyad.folded, pair.visit.label)
        )
        return [Row(pair.names, [pair], list(self.meanings.values())) for pair in ordered]


def figures_listing(found: Reliability) -> Listing:
    lines = []
    for level, rows in (
        ("all", found.whole),
        ("lab", found.labs),
        ("coder pair", found.coder_pairs),
        ("visit", found.visits),
    ):
        for row in rows:
            visit = row.pairs[0].visit
            who = {"lab": (row.name, "", "", ""), "coder pair": ("", "", "", row.name), "all": ("",) * 4}.get(level)
            figures = row.figures | {"kappa_at_away": row.at_away[0]}
            if level != "visit":
                figures |= {f"icc_{name}": each for name, each in row.iccs.items()} | {
                    "drift": Figure(row.drift.slope, row.drift.why)
                }
                figures["mean_kappa"] = Figure(row.mean_kappa, "no visit has a kappa" * (row.mean_kappa is None))
            figures |= {"coverage": Figure(row.tally.coverage), "coverage_at_away": Figure(row.at_away[1])}
            about = (
                level,
                *(who or (visit.dyad.lab.name, str(visit.dyad), visit.label, row.name)),
                found.person,
                len(row.pairs),
                row.tally.both_ms,
            )
            lines += [
                (*about, found.tolerance_ms, name, each.value, unit_of(name), each.why)
                for name, each in figures.items()
            ]
    header = "level lab dyad visit coders person pairs both_coded_ms tolerance_ms measure value unit why_undefined"
    return Listing(header.split(), lines)


def unit_of(measure: str) -> str:
    return (
        "onset" if measure == "event_agreement" else "visit" if measure.startswith(("icc", "drift", "mean")) else "ms"
    )
