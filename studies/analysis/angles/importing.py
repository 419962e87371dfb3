"""Store a calibration set's subjects, from a table on disk or from an upload."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from processing.angles.sources import Find, beside, pack_images, read_upload, unpack
from processing.angles.table import Shot
from processing.errors import InputError
from processing.names import folded
from processing.progress import Progress
from studies.analysis.models import CalibrationPerson, CalibrationSet, CalibrationSubject
from studies.catalog.files import local_copy, scratch_file, store
from studies.catalog.models import Consent
from studies.jobs.attempt import Attempt
from studies.labs.models import Lab
from studies.labs.models.people import COMMAND_LAB


def import_table(table: Path, subjects: dict[str, list[Shot]], on_progress: Progress) -> CalibrationSet:
    """The same table again updates the same set."""
    path = table.resolve()
    about = {"name": f"{path.parent.name}/{path.name}"[-200:], "consent": Consent.ANALYSIS}
    calibration, _ = CalibrationSet.objects.get_or_create(
        table=str(path), defaults=about | {"lab": Lab.objects.named(COMMAND_LAB)}
    )
    if calibration.binned_at:
        raise InputError(f"{table}: its set is in the bin of {calibration.lab}. Restore it on the site first")
    make_current(calibration, prepare(calibration, subjects, beside(table), on_progress))
    return calibration


def import_upload(attempt: Attempt, calibration_id: int) -> None:
    calibration = CalibrationSet.objects.get(pk=calibration_id)
    with local_copy(calibration.bundle) as bundle, scratch_file(calibration.prefix) as scratch:
        subjects, find = read_upload(unpack(bundle, calibration.listing, scratch.parent))
        prepared = prepare(calibration, subjects, find, attempt.report)
    with attempt.finishing():
        make_current(calibration, prepared)


@transaction.atomic
def enrol(calibration: CalibrationSet, name: str) -> CalibrationPerson | None:
    """Nothing is taken in for someone who has withdrawn."""
    identity = {"calibration": calibration, "folded": folded(name)}
    person = CalibrationPerson.objects.filter(**identity).first() or CalibrationPerson(name=name, **identity)
    if person.pk is None and not person.was_erased():
        person.save()
        person.record_consent(calibration.consent, calibration.added_by)
    return person if person.pk and person.consent != Consent.WITHDRAWN else None


def prepare(
    calibration: CalibrationSet, subjects: dict[str, list[Shot]], find: Find, on_progress: Progress
) -> list[CalibrationSubject]:
    """A subject who is stored already with these very rows and images is reused, and so are their faces."""
    known = {(subject.name, subject.fingerprint): subject for subject in calibration.subjects.defer("rows")}
    prepared = []
    for done, (name, shots) in enumerate(subjects.items(), 1):
        if person := enrol(calibration, name):
            with scratch_file(person.prefix) as images:
                pack_images(shots, find, images)
                rows = [asdict(shot) for shot in shots]
                fingerprint = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
                subject = known.get((name, fingerprint))
                if subject is None:
                    subject = CalibrationSubject(calibration=calibration, name=name, fingerprint=fingerprint, rows=rows)
                    subject.person, subject.images = person, store(images, person.prefix, "images.zip")
            prepared.append(subject)
        on_progress(done / len(subjects))
    return prepared


@transaction.atomic
def make_current(calibration: CalibrationSet, subjects: Sequence[CalibrationSubject]) -> None:
    CalibrationSubject.objects.bulk_create([subject for subject in subjects if subject.pk is None])
    calibration.subjects.exclude(person__consent=Consent.WITHDRAWN).update(current=False)
    calibration.subjects.filter(pk__in=[subject.pk for subject in subjects]).update(current=True)
