"""The visits of a study or of a run, each with the codings that its measures come from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import F, Max, Q, QuerySet

from processing.codings.intervals import Interval
from processing.codings.measures import Span
from studies.analysis.models import Entry, Run
from studies.catalog.models import ANALYSABLE, Episode, Recording, Study, Visit
from studies.catalog.models.visits import VisitQuerySet
from studies.coding.models import REFERENCE_ROLES, Coding, CodingVersion, Scheme
from studies.jobs.models import Job


class Automatic(NamedTuple):
    version_id: int
    moved_ms: int  # by how much its video's offset has changed since the run
    scored_id: int | None  # the person's coding that the run scored it against
    adapt_s: int  # This much of that coding adapted the model.
    entry_id: int
    run_id: int
    cautioned: bool


class Human(NamedTuple):
    version_id: int
    role: str
    assisted: bool


@dataclass(slots=True)
class Case:
    """A visit as plain values, since a thousand of Django's rows with their relations take too long to make."""

    visit_id: int
    dyad_id: int
    lab_id: int
    lab: str
    dyad: str
    label: str
    age_days: int | None
    groups: dict[str, str]
    episodes: list[Interval] = field(default_factory=list)
    filmed: list[Span] = field(default_factory=list)
    human: dict[str, Human] = field(default_factory=dict)  # by person
    model: dict[str, Automatic] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.dyad}, visit {self.label}"

    def url(self, person: str) -> str:
        """Ready for further parameters."""
        return visit_url(self.visit_id, self.model[person].entry_id if person in self.model else None)


def visit_url(visit_id: int, entry_id: int | None) -> str:
    """Spelt out, as `reverse` is too slow for every point of a chart."""
    return f"/visits/{visit_id}/?entry={entry_id or ''}"


def filmed(here: Q) -> list[tuple[int, Span]]:
    """For each video whose length is known, its visit and the time that it covers."""
    rows = Recording.objects.in_use().filter(here).order_by("pk").values_list("visit", "offset_ms", "duration_ms")
    return [(visit, (max(0, start), max(0, start + length))) for visit, start, length in rows if length]


@dataclass
class Scope:
    """A study as it stands, or else one of its runs with the codings that the run had."""

    study: Study
    run: Run | None = None

    def __str__(self) -> str:
        return self.run.description if self.run else str(self.study)

    @cached_property
    def meanings(self) -> dict[str, str]:
        return self.run.meanings if self.run else Scheme.meanings_in(self.study)

    @property
    def visits(self) -> VisitQuerySet:
        if self.run:
            return Visit.objects.present().filter(pk__in=self.run.entries.values("visit"))
        return Visit.objects.present().in_use().filter(study=self.study)

    @property
    def released(self) -> VisitQuerySet:
        """Those whose numbers every lab of the study may see."""
        visits = self.visits.filter(dyad__consent__in=ANALYSABLE)
        return visits if self.run else visits.filter(dyad__lab__in=self.study.labs.all())

    def cases(self, roles: tuple[str, ...] = REFERENCE_ROLES, among: list[int] | None = None) -> list[Case]:
        """The released visits, or some of them. A person's human coding has one of the `roles`."""
        visits = self.released if among is None else self.released.filter(pk__in=among)
        columns = ("pk", "dyad", "dyad__lab", "dyad__lab__name", "dyad__pseudonym", "label", "age_days", "groups")
        # Sorted here, so that resampling draws the same dyads on any database.
        rows = sorted(visits.order_by().values_list(*columns), key=lambda row: (row[3], row[4].casefold(), row[5]))
        cases = {row[0]: Case(*row) for row in rows}
        here = Q(visit__study=self.study) if among is None else Q(visit__in=among)

        def theirs(found: Iterable[Any]) -> list[tuple[Case, Any]]:
            return [(cases[row[0]], row[1:]) for row in found if row[0] in cases]

        for case, row in theirs(Episode.objects.filter(here).values_list("visit", "onset_ms", "offset_ms", "name")):
            case.episodes.append(Interval(*row))
        for case, (span,) in theirs(filmed(here)):
            case.filmed.append(span)
        for case, (person, *row) in theirs(self._human(here)):
            if row[1] in roles:
                case.human[person] = Human(*row)
        runs = Run.objects.filter(study=self.study).values_list("pk", "setting_values")
        adapted = {pk: settings.get("adapt_s", 0) for pk, settings in runs}
        for case, (person, version, moved, human, scored, entry, run, cautioned) in theirs(self._automatic(here)):
            about = (0 if self.run else moved, human if scored else None, adapted[run], entry, run, cautioned)
            case.model[person] = Automatic(version, *about)
        return list(cases.values())

    def _human(self, here: Q) -> QuerySet[Any]:
        """The later of two rows for one person counts: a later version, and a consensus after a primary."""
        if self.run:
            entries = self.run.entries.filter(here).exclude(human=None)
            return entries.values_list("visit", "person", "human", "human__coding__role", "human__assisted")
        versions = CodingVersion.objects.filter(
            coding__in=Coding.objects.in_use().filter(here, role__in=REFERENCE_ROLES)
        )
        columns = ("coding__visit", "coding__person", "pk", "coding__role", "assisted")
        return versions.order_by("-coding__role", "number").values_list(*columns)

    def _automatic(self, here: Q) -> QuerySet[Any]:
        """In a study, each person's newest."""
        entries = Entry.objects.coded().filter(here)
        if self.run:
            entries = entries.filter(run=self.run)
        else:
            done = entries.filter(run__job__status=Job.Status.DONE, run__binned_at=None)
            newest = done.filter(track__recording__binned_at=None).order_by().values("visit", "person")
            entries = Entry.objects.filter(pk__in=newest.annotate(last=Max("pk")).values("last"))
        return entries.annotate(
            moved=F("track__recording__offset_ms") - F("offset_ms"), scored=~Q(tables=[]), cautioned=~Q(cautions=[])
        ).values_list("visit", "person", "automatic", "moved", "human", "scored", "pk", "run", "cautioned")
