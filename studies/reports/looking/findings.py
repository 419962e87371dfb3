"""A sample's measures, exclusions and summaries, worked out in one place for pages, tables and reports."""

from collections import Counter, defaultdict
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from processing.arrays import Array
from processing.codings.estimates import Concordance, Estimate, estimates
from processing.codings.measures import numbered, plain_name
from studies.analysis.cases import Case, Scope
from studies.analysis.models import Rules
from studies.analysis.sheets import COLUMNS, HUMAN, KINDS, MODEL, PEOPLE, SCORED_HUMAN, SCORED_MODEL, values_of
from studies.coding.models import REFERENCE_ROLES, CodingRole, Scheme
from studies.coding.models.codings import blind_visits
from studies.labs.models import User
from studies.reports.looking.terms import NAMES

SOURCES = {
    "best": "Coders, else the model",
    "human": "Coders only",
    "consensus": "Consensus only",
    "model": "The model only",
}
MOST_EPISODES, MOST_AGE_BANDS, DAYS_A_MONTH = 12, 8, 30.4375
EVERYONE, NOT_GIVEN = "Everyone", "Not given"
FOR_RULES = [COLUMNS.index(name) for name in ("codable_share", "coded_ms", "onset_ms", "offset_ms")]


class Step(NamedTuple):
    reason: str
    left_out: int
    remaining: int  # visits


class Sample:
    def __init__(self, scope: Scope, reader: User | None = None, source: str = "best") -> None:
        """Every reader gets the same visits, but for those that they are coding blind."""
        self.scope, self.source = scope, source
        released = scope.cases((CodingRole.CONSENSUS,) if source == "consensus" else REFERENCE_ROLES)
        blind = blind_visits(reader) if reader else set()
        self.cases = [case for case in released if case.visit_id not in blind]
        self.hidden = len(released) - len(self.cases)
        self.rules = Rules.of(scope.study)
        self.fields = list(scope.study.grouping_fields.in_use())

    @cached_property
    def values(self) -> list[Array]:
        return values_of(self.scope, self.cases)

    @cached_property
    def episode_names(self) -> list[tuple[str, ...]]:
        """Each visit's, in the spelling of the first visit that has it."""
        spellings: dict[str, str] = {}

        @cache
        def spelt(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(spellings.setdefault(plain_name(name), name) for name in numbered(names))

        return [spelt(tuple(episode.code for episode in case.episodes)) for case in self.cases]

    @cached_property
    def episodes(self) -> list[str]:
        """Those that are summarised, in their usual order. The first, which has no name, is the whole visit."""
        places = defaultdict(list)
        for names in self.episode_names:
            for place, name in enumerate(names):
                places[name].append(place)
        commonest = sorted(places, key=lambda name: -len(places[name]))[:MOST_EPISODES]
        return ["", *sorted(commonest, key=lambda name: sum(places[name]) / len(places[name]))]

    @property
    def groupings(self) -> dict[str, str]:
        return {"": EVERYONE, "lab": "Lab", "age": "Age"} | {field.key: field.name for field in self.fields}

    @property
    def lab_ids(self) -> set[int]:
        return {case.lab_id for case in self.cases}

    @cached_property
    def findings(self) -> list["Findings"]:
        """For the infants, and for the parents if any is coded."""
        coded = {person for case in self.cases for person in (*case.human, *case.model)}
        return [Findings(self, person) for person in PEOPLE if person in coded or person == PEOPLE[0]]


class Findings:
    """For one of the two people. A `place` is a number in `Sample.episodes`."""

    def __init__(self, sample: Sample, person: str) -> None:
        self.sample, self.person, self.who = sample, person, PEOPLE.index(person)
        rules = sample.rules
        self._needed = {plain_name(name) for name in Scheme.of(sample.scope.study).episodes * rules.every_episode}
        ages = [
            f"{word} {days} days"
            for word, days in (("under", rules.youngest_days), ("over", rules.oldest_days))
            if days is not None
        ]
        self.reasons = {
            "uncoded": f"No {'' if sample.source == 'best' else f'{sample.source} '}coding of the {person}",
            "age": f"Aged {' or '.join(ages)}, or of unknown age" * bool(ages),
            "episodes": "An episode is not marked" * rules.every_episode,
            "codable": f"Codable share under {rules.least_codable_percent}%" * bool(rules.least_codable_percent),
            "caution": "Coded by the model, with a caution" * rules.without_cautions,
        }
        judged = [self._judge(*each) for each in zip(sample.cases, sample.values, strict=True)]
        self.kinds = [kind for kind, _ in judged]  # whose coding counts for each visit
        self.left_out = [self.reasons.get(why, "") for _, why in judged]
        self.included = [number for number, why in enumerate(self.left_out) if not why]
        self.cases = [sample.cases[number] for number in self.included]

    def _judge(self, case: Case, values: Array) -> tuple[int | None, str]:
        """The kind of coding that counts, and the first rule that leaves the visit out."""
        rules, source = self.sample.rules, self.sample.source
        human = self.person in case.human and source != "model"
        model = self.person in case.model and source in ("best", "model")
        if not (human or model):
            return None, "uncoded"
        parts = values[self.who, :SCORED_HUMAN, bool(case.episodes) :].take(FOR_RULES, axis=2).tolist()
        # A short stretch that was coded to adapt the model does not stand for the visit.
        enough = human and sum(2 * coded_ms - (end - start) for _, coded_ms, start, end in parts[HUMAN]) >= 0
        kind = HUMAN if enough or not model else MODEL
        age, youngest, oldest = case.age_days, rules.youngest_days, rules.oldest_days
        if self.reasons["age"] and (age is None or age < (youngest or 0) or (oldest is not None and age > oldest)):
            return kind, "age"
        if self._needed and self._needed - {plain_name(episode.code) for episode in case.episodes}:
            return kind, "episodes"
        if any(share < rules.least_codable_percent / 100 for share, *_ in parts[kind]):
            return kind, "codable"
        return kind, "caution" * (rules.without_cautions and kind == MODEL and case.model[self.person].cautioned)

    @cached_property
    def steps(self) -> list[Step]:
        sample, counts = self.sample, Counter(self.left_out)
        remaining = sample.scope.visits.count()
        unreleased = remaining - sample.hidden - len(sample.cases)
        reasons = [("Consent is pending, or the lab has left the study", unreleased)]
        reasons += [("Hidden from you while you code them blind", sample.hidden)] * bool(sample.hidden)
        reasons += [(reason, counts[reason]) for reason in self.reasons.values() if reason]
        steps = [Step("All visits", 0, remaining)]
        for reason, count in reasons:
            steps.append(Step(reason, count, steps[-1].remaining - count))
        return steps

    @property
    def dyads(self) -> int:
        return len({case.dyad_id for case in self.cases})

    @property
    def by_model(self) -> list[Case]:
        """The included visits for which the model's coding counts."""
        return [case for case, number in zip(self.cases, self.included, strict=True) if self.kinds[number] == MODEL]

    @cached_property
    def _all_kinds(self) -> Array:
        """(included visits, kinds, places, measures)"""
        sample = self.sample
        dense = np.full((len(self.cases), len(KINDS), len(sample.episodes), len(NAMES)), np.nan)
        alike = defaultdict(list)
        for row, number in enumerate(self.included):
            alike[sample.episode_names[number]].append(row)
        for names, rows in alike.items():
            stacked = np.array([sample.values[self.included[row]][self.who] for row in rows])
            for own, name in enumerate(("", *names)):
                if name in sample.episodes:
                    dense[rows, :, sample.episodes.index(name)] = stacked[:, :, own, : len(NAMES)]
        return dense

    @cached_property
    def values(self) -> Array:
        """(included visits, places, measures), from the coding that counts."""
        kinds = np.array([self.kinds[number] for number in self.included], np.intp)
        return self._all_kinds[np.arange(len(kinds)), kinds]

    @cached_property
    def measures(self) -> list[str]:
        """Those that are defined for anyone."""
        return [name for place, name in enumerate(NAMES) if np.isfinite(self.values[..., place]).any()]

    def levels(self, by: str) -> dict[str, list[int]]:
        """The included visits in each level of a grouping."""
        if by == "age":
            names = age_bands([case.age_days for case in self.cases])
            ages = {name: case.age_days or 0 for name, case in zip(names, self.cases, strict=True) if name}
            order = sorted(ages, key=ages.__getitem__)
        elif field := next((field for field in self.sample.fields if field.key == by), None):
            names, order = [case.groups.get(by) or "" for case in self.cases], field.levels
        else:
            names, order = [case.lab if by == "lab" else EVERYONE for case in self.cases], []
        rows: dict[str, list[int]] = {name: [] for name in (*order, *filter(None, names), NOT_GIVEN)}
        for row, name in enumerate(names):
            rows[name or NOT_GIVEN].append(row)
        return {name: theirs for name, theirs in rows.items() if theirs}

    def over_dyads(self, values: Array, rows: list[int]) -> list[Estimate]:
        return estimates(values[rows], [self.cases[row].dyad_id for row in rows])

    def means(self, by: str, measures: list[str]) -> dict[str, dict[str, list[Estimate]]]:
        """By level, then by measure, for each place."""
        places = len(self.sample.episodes)
        flat = self.values[:, :, [NAMES.index(name) for name in measures]].transpose(0, 2, 1)
        found = {}
        for level, rows in self.levels(by).items():
            each = self.over_dyads(flat.reshape(len(flat), -1), rows)
            found[level] = {name: each[n * places : (n + 1) * places] for n, name in enumerate(measures)}
        return found

    def scored(self, place: int, measure: str) -> tuple[Array, Array]:
        """The person's value and the model's, for each included visit."""
        values = self._all_kinds[:, :, place, NAMES.index(measure)]
        return values[:, SCORED_HUMAN], values[:, SCORED_MODEL]

    def concordances(self, place: int) -> dict[str, Concordance]:
        found = {name: Concordance.of(*self.scored(place, name)) for name in NAMES}
        return {name: each for name, each in found.items() if each.visits}


def age_bands(ages_days: list[int | None]) -> list[str]:
    """In whole months, or in bands of several if that gives too many."""
    months = [None if days is None else int(days / DAYS_A_MONTH) for days in ages_days]
    known = {each for each in months if each is not None}
    width = next(
        w for w in (1, 2, 3, 6, 12, 24, 60, 240, 10**9) if len({each // w for each in known}) <= MOST_AGE_BANDS
    )

    def band(month: int) -> str:
        first = month // width * width
        return f"{first} to {first + width - 1} months" if width > 1 else f"{month} month{'s' * (month != 1)}"

    return ["" if month is None else band(month) for month in months]
