"""A run's figures, worked out in one place for its page, its charts and its downloads."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, F, Q

from processing.codings.agreement import Counts, Score, Summary
from processing.codings.intervals import MEANINGS
from processing.gaze.settings import CURVE_STRIDES, FEWER_DYADS, NEW_LAB, Variant, comparisons, main_variant
from processing.wording import decimal, percent
from studies.analysis.cases import Scope, visit_url
from studies.analysis.models import Entry, Run
from studies.analysis.models.runs import EntryQuerySet
from studies.analysis.pooling import pooled
from studies.catalog.models import Study, Visit
from studies.coding.models import REFERENCE_ROLES
from studies.jobs.models import Job
from studies.labs.models import User

FAIR_KAPPA = 0.6  # Below it, readers are warned against the automatic codings.
SUBSPACES = {"radial": "Default", "spectral": "Spectral regression", "pca": "PCA"}


class Subject(NamedTuple):
    """One person of a dyad, with their coded visits pooled."""

    dyad_id: int
    lab: str
    dyad: str
    person: str
    url: str
    table: Counts
    score: Score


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

    results: "Results"
    person: str
    pooled: dict[Variant, Summary]
    table: list[list[int]]

    @property
    def run(self) -> Run:
        return self.results.run

    @cached_property
    def subjects(self) -> list[Subject]:
        """Those whom the reader may see."""
        return [subject for subject in self.results.subjects if subject.person == self.person]

    def outcomes(self, variants: list[Variant]) -> list[Outcome]:
        return [Outcome(*variant, self.pooled[variant]) for variant in variants if variant in self.pooled]

    @property
    def summary(self) -> Summary:
        return self.pooled[main_variant(self.run.settings)]

    @property
    def is_poor(self) -> bool:
        return (self.summary.mean_kappa or 0) < FAIR_KAPPA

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
    def graded(self) -> EntryQuerySet:
        return self.results.entries.filter(person=self.person, error_counts__isnull=False)

    @property
    def has_calibration(self) -> bool:
        return self.graded.order_by().values("visit__dyad").distinct().count() > 1

    @property
    def error_counts(self) -> list[list[list[int]]]:
        """For each subject that has them."""
        theirs: dict[int, list[Any]] = defaultdict(list)
        for dyad, counts in self.graded.values_list("visit__dyad", "error_counts"):
            theirs[dyad].append(counts)
        return [np.sum(counts, axis=0).tolist() for counts in theirs.values()]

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


class Results:
    def __init__(self, run: Run, reader: User | None = None, *, released: bool = False) -> None:
        """Rows are those that the `reader` may see. Without one, as for a command, they are all but the withdrawn,
        or else those that are `released` to every lab of the study.

        Pooled figures are the run's own: the same for every reader, and for ever.
        """
        assert run.study
        self.run, self.reader, self.released, self.scope = run, reader, released, Scope(run.study, run)
        visits = self.scope.released if released else Visit.objects.present()
        seen = run.entries.visible_to(reader) if reader else run.entries.filter(visit__in=visits)
        self.entries = seen.select_related("visit__dyad__lab").defer("tables", "trials", "error_counts")
        self.coded = self.entries.coded()
        self.newly_coded = self.coded.filter(tables=[])
        self.noted = self.coded.exclude(note="")
        self.doubtful = self.coded.exclude(cautions=[])

    @cached_property
    def counts(self) -> dict[str, int]:
        coded, taking_part = Q(automatic__isnull=False), Q(left_out="")
        kinds: dict[str, Q] = {
            "all": Q(),
            "omitted": ~taking_part,
            "waiting": taking_part & ~coded,
            "newly_coded": coded & Q(tables=[]),
            "noted": coded & ~Q(note=""),
            "doubtful": coded & ~Q(cautions=[]),
            **{str(role): Q(human__coding__role=role) for role in REFERENCE_ROLES},
        }
        return self.entries.aggregate(**{name: Count("pk", filter=kind) for name, kind in kinds.items()})

    @property
    def roles(self) -> list[tuple[str, int]]:
        """Of the codings that it used."""
        return [(role, self.counts[role]) for role in REFERENCE_ROLES if self.counts[role]]

    def left_out(self, most: int | None = None) -> list[tuple[Entry, str]]:
        """Each with its video's name. That may hold a child's name, so it is for the family's own lab."""
        entries = self.entries.exclude(left_out="").annotate(video=F("track__recording__file_name"))[:most]
        own = self.reader.lab_ids() if self.reader else [] if self.released else self.lab_ids
        return [(entry, entry.video or "" if entry.visit.dyad.lab_id in own else "") for entry in entries]

    @cached_property
    def subjects(self) -> list[Subject]:
        about: dict[tuple[int, str], tuple[int, str, str, str, str]] = {}
        tables: dict[tuple[int, str], Counts] = {}
        columns = ("visit__dyad", "visit__dyad__lab__name", "visit__dyad__pseudonym", "person", "visit", "pk")
        for dyad, lab, name, person, visit, entry, table in self.entries.scored().values_list(*columns, "tables__0__2"):
            about.setdefault((dyad, person), (dyad, lab, name, person, visit_url(visit, entry)))
            tables[dyad, person] = np.add(tables.get((dyad, person), 0), table)
        scores = Score.of_each(list(tables.values()))
        return [Subject(*about[key], tables[key], score) for key, score in zip(tables, scores, strict=True)]

    @cached_property
    def lab_ids(self) -> set[int]:
        return set(self.entries.order_by().values_list("visit__dyad__lab", flat=True).distinct())

    @property
    def pooled(self) -> dict[str, Any]:
        return pooled(self.run)

    @cached_property
    def groups(self) -> list[Group]:
        return [
            Group(
                self,
                person,
                {(subspace, stride): Summary.from_json(summary) for subspace, stride, summary in kept["variants"]},
                kept["table"],
            )
            for person, kept in sorted(self.pooled.items())
        ]

    def group(self, person: str) -> Group | None:
        return next((group for group in self.groups if group.person == person), None)


def latest_run(study: Study) -> Run | None:
    """The newest that learnt and finished."""
    return study.runs.in_use().filter(learns=True, job__status=Job.Status.DONE).select_related("job").first()
