"""The pairs of independent codings that reliability comes from, with what was counted in each."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models import QuerySet

from processing.codings.intervals import in_meanings, only
from processing.codings.measures import Measures
from processing.codings.reliability import Figure, Tally
from processing.names import folded
from studies.catalog.models import Visit
from studies.coding.models import Assignment, Coding, CodingRole, CodingVersion, Comparison, Task

FORMAT = 1
COMPARED = Measures._fields[:4]
CODERS_OWN = (CodingRole.PRIMARY, CodingRole.RELIABILITY)


@dataclass
class Pair:
    first: CodingVersion
    second: CodingVersion
    tally: Tally
    measures: list[list[float | None]]  # each coder's, over the time that both coded

    @property
    def visit(self) -> Visit:
        return self.first.coding.visit

    @cached_property
    def kappa(self) -> Figure:
        return self.tally.kappa

    @property
    def coded_at(self) -> datetime:
        return max(self.first.saved_at, self.second.saved_at)

    @cached_property
    def coders(self) -> list[str]:
        return [f"{each.coding.coder_name or 'Unnamed'} ({each.coding.lab})" for each in (self.first, self.second)]

    @property
    def names(self) -> str:
        return " and ".join(sorted(self.coders))

    def by_name(self) -> "Pair":
        """With the coders in the order of their names, so that pooling never mixes the two up."""
        if self.coders == sorted(self.coders):
            return self
        exact, one_side, other_side = self.tally.tables
        tally = replace(self.tally, tables=np.array([exact.T, other_side, one_side]))
        return Pair(self.second, self.first, tally, self.measures[::-1])


def originals(codings: QuerySet[Coding]) -> list[list[CodingVersion]]:
    """For each visit and person, each coder's last version that was made without sight of another coding."""
    twice = Coding.objects.in_use().filter(role=CodingRole.RELIABILITY).values("visit")
    own = codings.filter(role__in=CODERS_OWN, binned_at=None, visit__in=twice)
    versions = CodingVersion.objects.filter(coding__in=own, independent=True, assisted=False)
    versions = versions.select_related("coding__lab", "coding__visit__dyad__lab").defer("rows", "confidence")
    found: dict[tuple[int, str], dict[int, CodingVersion]] = defaultdict(dict)
    for version in versions.order_by("coding__visit", "coding__role", "coding", "number"):
        found[version.coding.visit_id, version.coding.person][version.coding_id] = version
    return [list(each.values()) for each in found.values() if len(each) > 1]


def is_one_coder(one: Coding, other: Coding) -> bool:
    named_alike = one.coder_name and (folded(one.coder_name), one.lab_id) == (folded(other.coder_name), other.lab_id)
    return one.coder_id == other.coder_id if one.coder_id and other.coder_id else bool(named_alike)


def pairs_among(codings: QuerySet[Coding], meanings: dict[str, str], tolerance_ms: int) -> list[Pair]:
    """Their tables follow the order of `meanings`."""
    wanted = [
        pair
        for each in originals(codings)
        for pair in combinations(each, 2)
        if not is_one_coder(pair[0].coding, pair[1].coding)
    ]
    terms = hashlib.sha256(repr([FORMAT, tolerance_ms, meanings]).encode()).hexdigest()
    kept = Comparison.objects.filter(terms=terms, first__coding__in=codings).values_list("first", "second", "counts")
    counts = {(first, second): counted for first, second, counted in kept}
    missing = [(first, second) for first, second in wanted if (first.pk, second.pk) not in counts]
    for start in range(0, len(missing), 100):
        some = missing[start : start + 100]
        read = CodingVersion.objects.in_bulk([version.pk for pair in some for version in pair])
        spans = assigned_spans([version.coding_id for version in read.values()])
        made = [
            Comparison(
                first=a, second=b, terms=terms, counts=count(read[a.pk], read[b.pk], spans, meanings, tolerance_ms)
            )
            for a, b in some
        ]
        Comparison.objects.bulk_create(made, ignore_conflicts=True)
        counts |= {(each.first_id, each.second_id): each.counts for each in made}
    pairs = []
    for first, second in wanted:
        tables, *rest, measures = counts[first.pk, second.pk]
        pairs.append(Pair(first, second, Tally(np.array(tables), *rest), measures))
    return pairs


def assigned_spans(coding_ids: list[int]) -> dict[int, list[tuple[int, int]]]:
    spans = defaultdict(list)
    for each in Assignment.objects.filter(coding__in=coding_ids, task=Task.CODE).defer("start"):
        spans[each.coding_id or 0].append(each.span)
    return spans


def count(
    first: CodingVersion,
    second: CodingVersion,
    spans: dict[int, list[tuple[int, int]]],
    meanings: dict[str, str],
    tolerance_ms: int,
) -> list[Any]:
    one, other = first.intervals, second.intervals
    # Between two spans that a coder was given, the other's onsets are no disagreement.
    for version, own in ((first, one), (second, other)):
        if len(spans.get(version.coding_id, ())) > 1:
            one, other = only(one, own), only(other, own)
    tally = Tally.of(one, other, list(meanings), tolerance_ms)
    measures = [Measures.of(in_meanings(only(a, b), meanings)) for a, b in ((one, other), (other, one))]
    return [
        tally.tables.tolist(),
        tally.pairs,
        tally.onsets,
        tally.shorter_ms,
        [each[: len(COMPARED)] for each in measures],
    ]
