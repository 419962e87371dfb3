"""The demo study: drawn faces that go through the real pipeline."""

from itertools import count

from django.db import transaction

from processing.gaze.settings import Settings
from studies.analysis.models import Run
from studies.analysis.progress import DRAWING
from studies.analysis.runs import new_run
from studies.catalog.models import Consent, Dyad, Study, Visit
from studies.jobs.queueing import enqueue
from studies.labs.models import Lab, User

DYADS = 6  # The last has no coding, to show what comes back for a visit that nobody coded.
TASKS = "studies.analysis.tasks.demo"


@transaction.atomic
def start_demo(lab: Lab, user: User) -> Run:
    study = Study.found("Demo study", lab, synthetic=True)
    run = new_run(study, Settings(), user, f"{TASKS}.begin")
    names = (name for number in count(1) if not Dyad.objects.is_gone(lab, name := f"synthetic-{number}"))
    for seed in range(DYADS):
        dyad = Dyad.objects.add(lab, next(names))
        if not dyad.consent_history.exists():
            dyad.record_consent(Consent.SHARED, user)
        visit = Visit.objects.add(study, dyad, "1")
        coded = seed < DYADS - 1
        run.job.waits_for.add(
            enqueue(f"{TASKS}.draw", owner=run.owner, label=DRAWING, visit_id=visit.pk, seed=seed, coded=coded)
        )
    return run
