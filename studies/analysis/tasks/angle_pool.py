"""The end of an angle run: all that involves several subjects."""

from base64 import b64encode

import numpy as np

from processing.angles.appearance import network_shape
from processing.angles.pictures import face_picture, mode_picture
from processing.angles.scoring import MOST_WORST, Tests
from processing.angles.settings import ANGLES, FEWEST_ROWS
from processing.angles.unseen import Pool, shared_aam
from processing.errors import InputError
from studies.analysis.models import AngleEntry, Run
from studies.analysis.tasks.angle_subjects import for_test_rows, found
from studies.catalog.files import store_written
from studies.catalog.models import ANALYSABLE
from studies.jobs.attempt import Attempt

NO_OTHERS = f"too few rows: the other subjects have fewer than {FEWEST_ROWS} training images with a face and an angle"


def compare(attempt: Attempt, run_id: int) -> None:
    run = Run.objects.get(pk=run_id)
    settings = run.angle_settings
    entries = list(run.angle_entries.select_related("subject__person", "job"))
    for entry in entries:
        if entry.subject.person.consent not in ANALYSABLE:
            raise InputError("someone's consent changed while this run was using their images. Start another run")
        no_face = entry.subject.problems and all(entry.subject.problems)
        entry.left_out = "none of the images could be used" if no_face else entry.job.error
    pooled = [entry for entry in entries if entry.subject.problems and not all(entry.subject.problems)]
    shared = estimate_from_others(run, pooled, attempt) if pooled else ""

    remaining = [entry for entry in entries if not entry.left_out]
    keep_worst(remaining, settings.main)
    fields = ["left_out", "estimates", "worst", "modes"]
    if not remaining:
        AngleEntry.objects.bulk_update(entries, fields)
        raise InputError(f"no subject could be estimated. For the first, {entries[0].left_out}")
    with attempt.finishing():
        AngleEntry.objects.bulk_update(entries, fields, batch_size=20)
        if shared:
            run.models.create(file=shared)


def estimate_from_others(run: Run, entries: list[AngleEntry], attempt: Attempt) -> str:
    """Returns the stored model for people who were not calibrated, if there were subjects to measure its error on."""
    unseen = run.angle_settings.unseen
    aam = shared_aam((found(entry.subject) for entry in entries), len(entries)) if unseen else None
    if aam:
        entries[0].modes = b64encode(mode_picture(aam)).decode()
    pool = Pool.gather((found(entry.subject) for entry in entries), aam)
    for number, entry in enumerate(entries):
        attempt.report(0.3 + 0.6 * number / len(entries))
        if not entry.left_out:
            estimates = pool.estimate(number)
            wanted = estimates if unseen else {"uncalibrated": estimates["uncalibrated"]}
            entry.estimates |= for_test_rows(entry.subject.shots, wanted)
            entry.left_out = "" if run.angle_settings.main in entry.estimates else NO_OTHERS
    model = pool.model() if any("uncalibrated" in entry.estimates for entry in entries) else None
    return store_written(model.save, run.prefix, "model.npz") if model else ""


def keep_worst(entries: list[AngleEntry], method: str) -> None:
    """Draw, for each angle, the test images with the largest errors."""
    tests = {entry: Tests(entry.subject.shots, entry.estimates) for entry in entries}
    wanted: dict[AngleEntry, set[int]] = {}
    for angle in ANGLES:
        errors = [(e, entry, row) for entry in entries for row, e in enumerate(tests[entry].errors(method, angle))]
        ranked = sorted((each for each in errors if not np.isnan(each[0])), key=lambda each: -each[0])
        for _, entry, row in ranked[:MOST_WORST]:
            wanted.setdefault(entry, set()).add(row)
    for entry, rows in wanted.items():
        faces, shots = found(entry.subject)
        for row in rows:
            number = shots.index(tests[entry].shots[row])
            shape = np.array(entry.shapes[number]) if entry.shapes else network_shape(faces[number])
            entry.worst[str(row)] = b64encode(face_picture(faces[number], shape)).decode()
