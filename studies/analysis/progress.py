"""How far a run has come, for its page and for the command line."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from studies.analysis.models import Run
from studies.analysis.tracks import TRACKING
from studies.jobs.models import Job

DRAWING = "Drawing the demo's videos"
LEARNING = "Learning and coding"
MEASURING, COMPARING = "Fitting each subject", "Comparing across subjects"


@dataclass(frozen=True)
class Stage:
    label: str
    total: int = 0
    ended: int = 0
    share: float = 0.0

    @property
    def finished(self) -> bool:
        return 0 < self.total == self.ended


def stages(run: Run) -> list[Stage]:
    jobs = Job.objects.filter(Q(owner=run.owner) | Q(pk__in=run.entries.values("track__job")))
    counts = jobs.values_list("label").annotate(
        total=Count("pk"),
        ended=Count("pk", filter=~Q(status__in=Job.ACTIVE)),
        partly=Sum("progress", filter=Q(status=Job.Status.RUNNING), default=0),
    )
    found = {label: Stage(label, total, ended, (ended + partly) / total) for label, total, ended, partly in counts}
    expected = (MEASURING, COMPARING) if run.calibration_id else (TRACKING, LEARNING)
    return [found.get(label, Stage(label)) for label in (DRAWING, *expected) if label in found or label in expected]
