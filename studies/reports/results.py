"""A run's figures, worked out in one place for its page, its charts and its downloads."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from processing.codings.agreement import Counts, Score, Summary
from processing.codings.intervals import MEANINGS
from processing.gaze.settings import CURVE_STRIDES, Variant, comparisons, main_variant
from processing.wording import decimal, percent
from studies.analysis.models import Entry, Run
from studies.catalog.models import Dyad, Recording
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
            for subspace, stride, table in entry.tables:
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
        return SUBSPACES[self.subspace]


@dataclass
class Group:
    """All scored infants, or all scored parents. They have separate models, and are never pooled."""

    run: Run
    person: str
    subjects: list[Subject]

    def outcomes(self, variants: list[Variant]) -> list[Outcome]:
        """A variant that could not be fitted in every fold is left out: its mean would be over other people."""
        whole = [variant for variant in variants if all(variant in subject.tables for subject in self.subjects)]
        seed = self.run.settings.seed
        return [Outcome(*v, Summary.of([subject.tables[v] for subject in self.subjects], seed)) for v in whole]

    @cached_property
    def summary(self) -> Summary:
        return self.outcomes([main_variant(self.run.settings)])[0].summary

    @cached_property
    def comparison(self) -> list[Outcome]:
        return self.outcomes(comparisons(self.run.settings))

    @cached_property
    def curve(self) -> list[Outcome]:
        return self.outcomes([(main_variant(self.run.settings)[0], stride) for stride in CURVE_STRIDES])

    @cached_property
    def table(self) -> Counts:
        return np.sum([subject.table for subject in self.subjects], axis=0)

    @property
    def confusion(self) -> list[tuple[str, list[tuple[int, float | None]]]]:
        """For each of the coder's codes, the frames under each of the model's, and their share of the row."""
        rows = zip(MEANINGS, self.table.tolist(), strict=True)
        return [(code, [(count, count / sum(row) if sum(row) else None) for count in row]) for code, row in rows]

    @property
    def sentence(self) -> str:
        summary = self.summary
        return (
            f"Mean kappa over {summary.subjects_with_kappa} of {summary.subjects} {self.person}s: "
            f"{decimal(summary.mean_kappa)}, at a coverage of {percent(summary.pooled.coverage)}."
        )


class Results:
    def __init__(self, run: Run, reader: User | None = None) -> None:
        """Every figure is over what the `reader` may see. Without one, as for a command, that is everything."""
        self.run = run
        entries = run.entries.visible_to(reader) if reader else run.entries.all()
        # A video's file name may hold a child's name, so it is for those who may watch the video.
        recordings = Recording.objects.visible_to(reader) if reader else Recording.objects.all()
        names = dict(entries.filter(track__recording__in=recordings).values_list("pk", "track__recording__file_name"))
        self.entries = list(entries.select_related("visit__dyad__lab"))
        self.left_out = [(entry, names.get(entry.pk, "")) for entry in self.entries if entry.left_out]
        self.coded = [entry for entry in self.entries if entry.automatic_id]
        self.newly_coded = [entry for entry in self.coded if not entry.human_id]
        self.noted = [entry for entry in self.coded if entry.note]

    @cached_property
    def subjects(self) -> list[Subject]:
        subjects: dict[tuple[int, str], Subject] = {}
        for entry in self.coded:
            if entry.tables:
                dyad = entry.visit.dyad
                subjects.setdefault((dyad.pk, entry.person), Subject(dyad, entry.person)).entries.append(entry)
        return list(subjects.values())

    @cached_property
    def groups(self) -> list[Group]:
        people = sorted({subject.person for subject in self.subjects})
        return [Group(self.run, person, [s for s in self.subjects if s.person == person]) for person in people]
