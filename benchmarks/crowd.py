"""Fill a study with rows as a large one has them: random codings of six minutes, and runs. There are no videos."""

from itertools import pairwise

import numpy as np
from django.db import transaction

from processing.codings.agreement import confusion
from processing.codings.intervals import Interval, frame_codes
from processing.gaze.doubt import GRADES
from processing.gaze.settings import Settings, all_variants
from studies.analysis.cases import Scope
from studies.analysis.models import Entry, Run, Track
from studies.analysis.pooling import pooled
from studies.analysis.runs import PLAN, new_run
from studies.analysis.sheets import values_of
from studies.analysis.tracks import track_settings
from studies.catalog.models import Dyad, Episode, Recording, Study, Visit
from studies.coding.models import Coding, CodingVersion
from studies.jobs.models import Job
from studies.labs.models import Lab

EPISODES, EPISODE_MS, FRAME_MS = {"play": 0.6, "still face": 0.3, "reunion": 0.5}, 120_000, 40
END_MS = len(EPISODES) * EPISODE_MS
LAB_NAMES = ["Zürich", "Αθήνα", "Москва", "東京", "서울", "القاهرة", "חיפה", "दिल्ली", "กรุงเทพฯ"]


def random_coding(rng: np.random.Generator) -> list[Interval]:
    looks, start, leaning = list[Interval](), 0, rng.uniform(-0.2, 0.2)
    while start < END_MS:
        share, at = list(EPISODES.values())[start // EPISODE_MS] + leaning, len(looks) % 2 == 0
        end = min(END_MS, start + 400 + int(rng.exponential(5000 * (share if at else 1 - share))))
        looks.append(Interval(start, end, "uncodable" if rng.random() < 0.05 else "at" if at else "away"))
        start = end
    return looks


def blurred(looks: list[Interval], rng: np.random.Generator) -> list[Interval]:
    """As another coder might have it."""
    inner = np.array([look.onset_ms for look in looks[1:]]) + rng.normal(0, rng.uniform(100, 700), len(looks) - 1)
    edges = [0, *np.sort(inner.clip(0, END_MS)).astype(int).tolist(), END_MS]
    return [Interval(a, b, look.code) for (a, b), look in zip(pairwise(edges), looks, strict=True) if b > a]


def add_codings(visits: list[Visit], role: str, coder: str, rows: list[list[Interval]]) -> list[CodingVersion]:
    about = {"person": "infant", "role": role, "coder_name": coder}
    codings = Coding.objects.bulk_create(Coding(visit=visit, lab=visit.dyad.lab, **about) for visit in visits)
    versions = (CodingVersion(coding=coding, number=1, rows=each) for coding, each in zip(codings, rows, strict=True))
    return CodingVersion.objects.bulk_create(versions)


@transaction.atomic
def crowd(study: Study, dyads: int, labs: int) -> list[Run]:
    """A quarter of the visits are coded twice, and every tenth by the model alone. Returns its two runs."""
    rng = np.random.default_rng(dyads)
    names = [*LAB_NAMES, *(f"Lab {number}" for number in range(len(LAB_NAMES), labs))][: labs - 1]
    study.labs.add(*(places := [study.owner, *map(Lab.objects.named, names)]))
    field = study.grouping_fields.create(name="Condition", levels=["touch", "no touch"])
    pseudonyms = (f"s{study.pk}-{number:04}" for number in range(dyads))
    families = Dyad.objects.bulk_create(
        Dyad(lab=places[n % labs], pseudonym=name, folded=name, consent="shared") for n, name in enumerate(pseudonyms)
    )
    visits = Visit.objects.bulk_create(
        Visit(
            study=study,
            dyad=dyad,
            age_days=int(rng.integers(92, 210)),
            groups={field.key: str(rng.choice(field.levels))},
        )
        for dyad in families
    )
    Episode.objects.bulk_create(
        Episode(visit=visit, name=name, onset_ms=n * EPISODE_MS, offset_ms=(n + 1) * EPISODE_MS)
        for visit in visits
        for n, name in enumerate(EPISODES)
    )
    videos = Recording.objects.bulk_create(Recording(visit=visit, video="none", duration_ms=END_MS) for visit in visits)
    job, frames = Job.objects.create(status=Job.Status.DONE), END_MS // FRAME_MS
    made = {"job": job, "file": "none", "frames": frames, "state_counts": {"usable": frames, "absent": 0}}
    tracks = Track.objects.bulk_create(Track(recording=each, settings=track_settings(each), **made) for each in videos)
    truths = {visit: random_coding(rng) for visit in visits}
    coded = [visit for number, visit in enumerate(visits) if number % 10 != 9]
    human = dict(zip(coded, add_codings(coded, "primary", "First", [truths[each] for each in coded]), strict=True))
    twice = coded[:: 3 + (labs % 3 == 0)][: max(1, dyads // 4)]
    add_codings(twice, "reliability", "Second", [blurred(truths[each], rng) for each in twice])

    runs, edges = [], np.arange(frames + 1) * FRAME_MS
    for settings in (Settings(method="paper"), Settings()):
        runs.append(run := new_run(study, settings, None, PLAN))
        Job.objects.filter(pk=run.job_id).end(Job.Status.DONE)
        found = add_codings(visits, "automatic", str(run), [blurred(truths[each], rng) for each in visits])
        entries = []
        for visit, track, automatic in zip(visits, tracks, found, strict=True):
            entry = Entry(
                run=run, visit=visit, person="infant", track=track, human=human.get(visit), automatic=automatic
            )
            entry.cautions = ["The model is often unsure."] * (rng.random() < 0.1)
            if entry.human:
                table = confusion(frame_codes(truths[visit], edges), frame_codes(automatic.intervals, edges)).tolist()
                entry.tables = [[*variant, table] for variant in all_variants(settings)]
                entry.error_counts = [[100] * GRADES, [50 // (grade + 1) for grade in range(GRADES)]]
            entries.append(entry)
        Entry.objects.bulk_create(entries)
        pooled(run)  # as a run's last job does
        values_of(scope := Scope(study, run), scope.cases())
    return runs
