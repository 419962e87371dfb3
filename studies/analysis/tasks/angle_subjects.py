"""One subject's part of an angle run: finding their faces, once, and fitting their own models."""

import zipfile
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from processing.angles.calibrated import calibrate
from processing.angles.faces import Face, find_face, load_faces, read_photograph, save_faces
from processing.angles.methods import Estimates
from processing.angles.pictures import mode_picture
from processing.angles.table import Shot
from processing.errors import InputError
from processing.progress import Progress, stage
from processing.tracking.weights import SHA256, read_weights
from studies.analysis.models import AngleEntry, CalibrationSubject
from studies.catalog.files import local_copy, store_written
from studies.catalog.models import ANALYSABLE
from studies.jobs.attempt import Attempt


def fit(attempt: Attempt, run_id: int, subject_id: int) -> None:
    entry = AngleEntry.objects.get(run=run_id, subject=subject_id)
    subject, settings = entry.subject, entry.run.angle_settings
    if subject.person.consent not in ANALYSABLE:
        raise InputError(f"their consent was {subject.person.consent}")
    if not subject.faces:
        measure(subject, stage(attempt.report, 0, 0.75))
    if settings.unseen:
        return
    faces, shots = found(subject)
    result = calibrate(faces, shots, settings)
    entry.estimates = for_test_rows(subject.shots, result.estimates)
    entry.chosen, entry.starts = result.chosen, result.starts
    entry.shapes = result.shapes.round(1).tolist() if settings.method == "paper" else None
    entry.modes = b64encode(mode_picture(result.aam.model)).decode()
    entry.model = store_written(result.model.save, subject.person.prefix, "model.npz")
    with attempt.finishing():
        entry.save()


def measure(subject: CalibrationSubject, on_progress: Progress) -> None:
    for name in SHA256:  # A network that cannot be had must fail the job, and not be stored as every image's problem.
        read_weights(name)
    faces, shots = [], subject.shots
    with local_copy(subject.images) as path, zipfile.ZipFile(path) as images:
        for done, shot in enumerate(shots):
            on_progress(done / len(shots))
            try:
                faces += [] if shot.problem else [find_face(read_photograph(images.read(shot.checksum)))]
            except InputError as error:
                shot.problem = str(error)
    subject.faces = store_written(lambda file: save_faces(file, faces), subject.person.prefix, "faces.npz")
    subject.problems = [shot.problem for shot in shots]
    subject.save(update_fields=["faces", "problems"])


def found(subject: CalibrationSubject) -> tuple[list[Face], list[Shot]]:
    """The faces, and the shots that have one."""
    with local_copy(subject.faces) as path:
        return load_faces(path), [shot for shot in subject.shots if not shot.problem]


def for_test_rows(shots: Sequence[Shot], estimates: Estimates) -> dict[str, Any]:
    """From a value for each shot with a face to one for each test shot, which is None where there was no face."""

    def spread(values: Sequence[float]) -> list[float | None]:
        each = iter(values)
        aligned = [None if shot.problem else round(next(each), 4) for shot in shots]
        return [value for value, shot in zip(aligned, shots, strict=True) if shot.split == "test"]

    return {
        method: {name: spread(values.tolist()) for name, values in angles.items()}
        for method, angles in estimates.items()
        if angles
    }
