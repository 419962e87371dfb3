"""A run's figures, worked out in one place for its page, its charts and its downloads."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Count

from processing.codings.agreement import Counts, Score, Summary
from processing.codings.intervals import MEANINGS
from processing.gaze.settings import CURVE_STRIDES, FEWER_DYADS, NEW_LAB, Variant, comparisons, main_variant
from processing.wording import decimal, percent
from studies.analysis.models import Entry, Run
from studies.catalog.models import Dyad, Visit
from studies.labs.models import User

SUBSPACES = {"radial": "Default", "spectral": "Spectral regression", "pca": "PCA"}


@dataclass
class Subject:
    """One person of a dyad, with their coded visits pooled."""

    dyad: Dyad
    person: str
    entries: list[Entry] = field(default_factory=list)

    @cached_property
    def tables(self) -> dict[Variant, Counts]:
        tables: dict[Variant, Counts] = defaultdict(lambda: np.zeros((3, 3), np.int64))
        for entry in self.entries:
            for subspace, stride, table in (*entry.tables, *entry.trials):
                tables[subspace, stride] += table
        return dict(tables)

    @property
    def table(self) -> Counts:
        return next(iter(self.tables.values()))

    @cached_property
    def score(self) -> Score:
        return Score.of(self.table)


@dataclass(frozen=True)
class Outcome:
    """How one variant of the model did."""

    subspace: str
    stride: int
    summary: Summary

    @property
    def name(self) -> str:
        return SUBSPACES.get(self.subspace, self.subspace)


@dataclass
class Group:
    """All scored infants, or all scored parents. They have separate models, and are never pooled."""

    run: Run
    person: str
    subjects: list[Subject]  # those whom the reader may see
    pooled: dict[Variant, Summary]
    table: list[list[int]]

    def outcomes(self, variants: list[Variant]) -> list[Outcome]:
        return [Outcome(*variant, self.pooled[variant]) for variant in variants if variant in self.pooled]

    @property
    def summary(self) -> Summary:
        return self.pooled[main_variant(self.run.settings)]

    @property
    def comparison(self) -> list[Outcome]:
        return self.outcomes(comparisons(self.run.settings))

    @property
    def curve(self) -> list[Outcome]:
        return self.outcomes([(main_variant(self.run.settings)[0], stride) for stride in CURVE_STRIDES])

    @property
    def new_lab(self) -> Summary | None:
        return self.pooled.get((NEW_LAB, 0))

    @property
    def trials(self) -> list[Outcome]:
        return self.outcomes(sorted(variant for variant in self.pooled if variant[0] in (NEW_LAB, FEWER_DYADS)))

    @property
    def growth(self) -> list[Outcome]:
        """By the number of dyads that the model learnt from. The last is the run's own."""
        fewer, count = [each for each in self.trials if each.subspace == FEWER_DYADS], self.summary.subjects
        own = Outcome(FEWER_DYADS, count - math.ceil(count / (self.groups or count)), self.summary)
        return [*(each for each in fewer if each.stride < own.stride), own] if fewer else []

    @cached_property
    def groups(self) -> int | None:
        """In how many groups the dyads were left out, unless each left alone."""
        folds = self.run.entries.filter(person=self.person).exclude(human=None).exclude(fold=None)
        counts = folds.aggregate(folds=Count("fold", distinct=True), dyads=Count("visit__dyad", distinct=True))
        return counts["folds"] if counts["folds"] < counts["dyads"] else None

    @property
    def error_counts(self) -> list[list[list[int]]]:
        """For each subject that has them."""
        theirs = ([entry.error_counts for entry in subject.entries if entry.error_counts] for subject in self.subjects)
        return [np.sum(counts, axis=0).tolist() for counts in theirs if counts]

    @property
    def unlisted(self) -> int:
        return self.summary.subjects - len(self.subjects)

    @property
    def confusion(self) -> list[tuple[str, list[tuple[int, float | None]]]]:
        """For each of the coder's codes, the frames under each of the model's, and their share of the row."""
        rows = zip(MEANINGS, self.table, strict=True)
        return [(code, [(count, count / sum(row) if sum(row) else None) for count in row]) for code, row in rows]

    @property
    def sentence(self) -> str:
        summary = self.summary
        return (
            f"Mean kappa over {summary.subjects_with_kappa} of {summary.subjects} {self.person}s: "
            f"{decimal(summary.mean_kappa)}, at a coverage of {percent(summary.pooled.coverage)}."
        )


def subjects_of(entries: Iterable[Entry]) -> list[Subject]:
    subjects: dict[tuple[int, str], Subject] = {}
    for entry in entries:
        if entry.automatic_id and entry.tables:
            dyad = entry.visit.dyad
            subjects.setdefault((dyad.pk, entry.person), Subject(dyad, entry.person)).entries.append(entry)
    return list(subjects.values())


def pool(subjects: list[Subject], seed: int) -> dict[str, Any]:
    """A variant that could not be fitted in every fold is left out: its mean would be over other people."""
    whole = [variant for variant in subjects[0].tables if all(variant in subject.tables for subject in subjects)]
    return {
        "table": np.sum([subject.table for subject in subjects], axis=0).tolist(),
        "variants": [[*v, asdict(Summary.of([subject.tables[v] for subject in subjects], seed))] for v in whole],
    }


class Results:
    def __init__(self, run: Run, reader: User | None = None) -> None:
        """Rows are those that the `reader` may see. Without one, as for a command, they are all but the withdrawn.

        Pooled figures are the run's own: the same for every reader, and for ever.
        """
        self.run = run
        self._everyone = list(run.entries.select_related("visit__dyad__lab"))
        seen = run.entries.visible_to(reader) if reader else run.entries.filter(visit__in=Visit.objects.present())
        # A video's file name may hold a child's name, so it is for the family's own lab.
        about = list(seen.values_list("pk", "track__recording__file_name", "human__coding__role"))
        names = {pk: name for pk, name, _ in about}
        self.roles = sorted(Counter(role for *_, role in about if role).items())  # of the codings that it used
        self.entries = [entry for entry in self._everyone if entry.pk in names]
        self.left_out = [
            (entry, names[entry.pk] or "" if not reader or entry.visit.dyad.lab_id in reader.lab_ids() else "")
            for entry in self.entries
            if entry.left_out
        ]
        self.coded = [entry for entry in self.entries if entry.automatic_id]
        self.newly_coded = [entry for entry in self.coded if not entry.tables]
        self.noted = [entry for entry in self.coded if entry.note]
        self.doubtful = [entry for entry in self.coded if entry.cautions]
        self.waiting = [entry for entry in self.entries if not (entry.automatic_id or entry.left_out)]

    @cached_property
    def subjects(self) -> list[Subject]:
        return subjects_of(self.coded)

    @property
    def lab_ids(self) -> set[int]:
        return {entry.visit.dyad.lab_id for entry in self.entries}

    @cached_property
    def pooled(self) -> dict[str, Any]:
        """By person, in the form in which `Run.pooled` keeps it."""
        if self.run.pooled is not None:
            return self.run.pooled
        subjects = subjects_of(self._everyone)
        people = {subject.person for subject in subjects}
        return {person: pool([s for s in subjects if s.person == person], self.run.settings.seed) for person in people}

    @cached_property
    def groups(self) -> list[Group]:
        return [
            Group(
                self.run,
                person,
                [subject for subject in self.subjects if subject.person == person],
                {(subspace, stride): Summary.from_json(summary) for subspace, stride, summary in kept["variants"]},
                kept["table"],
            )
            for person, kept in sorted(self.pooled.items())
        ]
