from collections.abc import Iterator

from processing.arrays import Image
from processing.demo.film import pictures, script, true_coding, write_film
from studies.analysis.models import Run
from studies.analysis.runs import PLAN, enter_study
from studies.catalog.files import scratch_file, store
from studies.catalog.models import Person, Visit
from studies.catalog.recordings import add_recording
from studies.coding.models import CodingRole, save_coding
from studies.coding.models.schemes import still_face
from studies.jobs.attempt import Attempt
from studies.jobs.queueing import enqueue

SECONDS, EPISODE_MS = 24, 8000


def draw(attempt: Attempt, visit_id: int, seed: int, coded: bool) -> None:
    visit, moments = Visit.objects.get(pk=visit_id), script(seed, SECONDS)

    def frames() -> Iterator[Image]:
        for done, picture in enumerate(pictures(seed, moments)):
            attempt.report(done / len(moments))
            yield picture

    with scratch_file(visit.dyad.prefix) as path:
        write_film(path, frames())
        stored = store(path, visit.dyad.prefix, "video")
    with attempt.finishing():
        add_recording(visit, Person.INFANT, stored, f"{visit.dyad}.mp4")
        for number, name in enumerate(still_face()):
            visit.episodes.create(name=name, onset_ms=number * EPISODE_MS, offset_ms=(number + 1) * EPISODE_MS)
        if coded:
            coding = true_coding(moments)
            save_coding(visit, coding, person=Person.INFANT, role=CodingRole.PRIMARY, coder_name="the demo's script")


def begin(attempt: Attempt, run_id: int) -> None:
    """Now that the videos exist, go on as any run does."""
    run = Run.objects.get(pk=run_id)
    with attempt.finishing():
        run.job = enqueue(PLAN, owner=run.owner, short=True, run_id=run_id)
        run.save(update_fields=["job"])
        enter_study(run)
