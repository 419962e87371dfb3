"""What a run's folds learn from. A worker reads each coded video once, however many folds it does."""

from datetime import datetime
from functools import lru_cache

from django.db.models import Sum

from processing.errors import InputError
from processing.gaze.examples import Lesson, lesson, thinning
from processing.gaze.fold import strides_of
from processing.progress import Progress
from studies.analysis.models import Entry, Run
from studies.analysis.models.runs import EntryQuerySet
from studies.analysis.tasks.clips import human_codes, opened


@lru_cache(maxsize=1)
def kept_for(run_id: int, created_at: datetime, person: str) -> dict[int, Lesson]:
    return {}


def taking_part(run: Run, person: str) -> EntryQuerySet:
    return run.entries.taking_part().filter(person=person).select_related("track__recording", "visit__dyad__lab")


def lessons_of(run: Run, teachers: list[Entry], on_progress: Progress) -> list[Lesson]:
    if not teachers:
        raise InputError(
            "too few dyads: no other dyad with a person's own coding and a video of its own is left to learn from"
        )
    person = teachers[0].person
    kept = kept_for(run.pk, run.created_at, person)
    frames = taking_part(run, person).exclude(human=None).aggregate(all=Sum("track__frames"))["all"]
    for done, entry in enumerate(teachers):
        on_progress(done / len(teachers))
        if entry.pk not in kept:
            with opened(entry) as clip:
                codes, strides = human_codes(entry, clip), strides_of(run.settings)
                kept[entry.pk] = lesson(clip, codes, entry.visit.dyad_id, strides, thinning(frames))
    return [kept[entry.pk] for entry in teachers]
