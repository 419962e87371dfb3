"""A study at a glance: how far each lab has come, what is stuck, and what to do next."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from processing.wording import counted
from studies.analysis.changes import changes_since
from studies.analysis.models import Run, Track
from studies.catalog.models import Consent, Recording, Study, Upload
from studies.catalog.models.visits import VisitQuerySet
from studies.coding.models import REFERENCE_ROLES, Assignment, Coding, CodingRole, CodingUpload
from studies.jobs.models import Job
from studies.labs.models import User
from studies.reports.results import Group, Results, latest_run
from studies.reports.shown import Shown

IDLE_DAYS, USUAL_DOUBLE_SHARE, ENOUGH_CODED = 14, 0.25, 8
PROGRESS = {"all": "Visits", "filmed": "Uploaded", "tracked": "Tracked", "coded": "Coded", "twice": "Double-coded"}
STUCK = {
    "pending": "with consent pending",
    "unfilmed": "without a video",
    "face": "where someone must choose the face",
    "untrackable": "with a video that cannot be tracked",
    "upload": "with a coding that needs a look",
    "idle": f"that a coder has not touched for {IDLE_DAYS} days",
}


class Advice(NamedTuple):
    text: str
    action: str
    url: str


def conditions(user: User) -> dict[str, Q]:
    """On visits, for each key of `PROGRESS` and `STUCK`."""
    videos = Recording.objects.in_use().filter(visit=OuterRef("pk"))
    codings = Coding.objects.in_use().filter(visit=OuterRef("pk"))
    tracks = Track.objects.filter(recording__visit=OuterRef("pk"), recording__binned_at=None)
    newer = Track.objects.filter(recording=OuterRef("recording"), pk__gt=OuterRef("pk"))
    newest, usable = tracks.filter(~Exists(newer)), Q(state_counts__usable__gt=0)
    failed = Q(job__status=Job.Status.FAILED, candidates=[]) | Q(state_counts__usable=0)
    assigned = Assignment.objects.in_use().open().filter(visit=OuterRef("pk"))
    long_ago = timezone.now() - timedelta(days=IDLE_DAYS)
    arriving = Upload.objects.filter(
        visit=OuterRef("pk"), recording=None, created_at__gt=timezone.now() - timedelta(days=1)
    )
    firsts = Coding.objects.in_use().filter(visit=OuterRef("visit"), person=OuterRef("person"), role=CodingRole.PRIMARY)
    return {
        "all": Q(),
        "filmed": Q(Exists(videos)),
        "tracked": Q(Exists(tracks.filter(usable))),
        "coded": Q(Exists(codings.filter(role__in=REFERENCE_ROLES))),
        "twice": Q(Exists(codings.filter(Exists(firsts), role=CodingRole.RELIABILITY))),
        "pending": Q(dyad__consent=Consent.PENDING),
        "unfilmed": ~Q(Exists(videos)) & ~Q(Exists(arriving)),
        "face": Q(Exists(newest.filter(file="").exclude(candidates=[]))),
        "untrackable": Q(Exists(newest.filter(failed))),
        "upload": Q(pk__in=CodingUpload.objects.visible_to(user).values("visit")),
        "idle": Q(Exists(assigned.filter(created_at__lt=long_ago).exclude(edited_at__gte=long_ago))),
    }


@dataclass
class Overview:
    study: Study
    visits: VisitQuerySet  # that the reader may see
    user: User

    @cached_property
    def by_lab(self) -> dict[str, dict[str, int]]:
        counts = {key: Count("pk", filter=condition) for key, condition in conditions(self.user).items()}
        found: dict[str, Any] = {
            row["dyad__lab__name"]: row for row in self.visits.order_by().values("dyad__lab__name").annotate(**counts)
        }
        return {lab.name: dict.fromkeys(counts, 0) for lab in self.study.labs.all()} | found

    @cached_property
    def totals(self) -> dict[str, int]:
        return {key: sum(counts[key] for counts in self.by_lab.values()) for key in (*PROGRESS, *STUCK)}

    @property
    def table(self) -> Shown:
        labs = [*self.by_lab.items(), *[("All labs", self.totals)] * (len(self.by_lab) > 1)]
        rows = [(lab, *(f"{counts[key]:,}" for key in PROGRESS)) for lab, counts in labs]
        return Shown.of("Each lab’s visits", ["Lab", *PROGRESS.values()], rows)

    @property
    def stuck(self) -> list[tuple[str, str]]:
        return [(key, f"{counted(self.totals[key], 'visit')} {how}") for key, how in STUCK.items() if self.totals[key]]

    @cached_property
    def run(self) -> Run | None:
        return latest_run(self.study)

    @cached_property
    def groups(self) -> list[Group]:
        return Results(self.run, self.user).groups if self.run else []

    @cached_property
    def advice(self) -> list[Advice]:
        totals, run, found = self.totals, self.run, []
        board = reverse("board", args=[self.study.pk])
        if not totals["filmed"]:
            found.append(Advice("Add the first videos, with any codings that you have.", "", ""))
        elif totals["coded"] < min(ENOUGH_CODED, totals["filmed"]):
            found.append(
                Advice(f"Code more visits. The model does better with {ENOUGH_CODED} or more.", "Share them out", board)
            )
        if totals["coded"] > 1 and not self.study.runs.active().exists():
            if not run:
                found.append(Advice("Start a run, to see how well the model agrees with your coders.", "", ""))
            elif run.outdated or changes_since(run):
                found.append(
                    Advice(f"The study has changed since {run}. Start a new run.", "See how", run.get_absolute_url())
                )
        if totals["twice"] < USUAL_DOUBLE_SHARE * totals["coded"]:
            done = f"{totals['twice']:,} of {counted(totals['coded'], 'coded visit')}"
            found.append(
                Advice(f"Show reliability: {done} have a second coder, and a quarter is usual.", "Assign some", board)
            )
        if run:
            if any(group.is_poor for group in self.groups):
                text = "The model does not yet agree well with your coders. See on whom it fails."
                found.append(Advice(text, "Results", run.get_absolute_url()))
            if doubtful := run.entries.visible_to(self.user).exclude(cautions=[]).filter(human=None).count():
                text = f"Review {counted(doubtful, 'automatic coding')} that the model has doubts about."
                found.append(Advice(text, "See which", f"{run.get_absolute_url()}#doubtful"))
            found.append(
                Advice(
                    "Read the measures, and make a report.", "Measures", reverse("study_measures", args=[self.study.pk])
                )
            )
        return found
