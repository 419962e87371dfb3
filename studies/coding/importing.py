"""Import a study folder. Doing it again brings the same study up to date, and deletes nothing."""

from pathlib import Path

from django.db import transaction
from django.utils import timezone

from processing.codings.intervals import Interval
from processing.codings.manifest import ManifestRow
from processing.codings.plain import read_plain
from processing.progress import Progress
from processing.tables import read_bytes
from studies.catalog.files import checksum, store
from studies.catalog.models import Consent, Dyad, Recording, Study, Visit
from studies.catalog.recordings import MAX_VIDEO_BYTES, TOO_LARGE, add_recording
from studies.coding.models import Coding, CodingVersion, Scheme, save_coding
from studies.labs.models import Lab


def import_folder(folder: Path, rows: list[ManifestRow], on_progress: Progress) -> tuple[Study, list[str]]:
    """Returns the study, and notes for the user. Every coding is read before anything is stored."""
    source = str(folder.resolve())
    study = Study.objects.filter(folder=source).first()
    meanings = Scheme.meanings_in(study)
    given = [row for row in rows if row.consent != Consent.WITHDRAWN]
    paths = dict.fromkeys(row.coding for row in given if row.coding)
    files = {path: read_plain(read_bytes(path), str(path), meanings) for path in paths}
    notes = [note for file in files.values() for note in file.notes]
    for row in given:
        if row.video.stat().st_size > MAX_VIDEO_BYTES:
            raise row.source.error(f"{row.video.name}: {TOO_LARGE}")

    with transaction.atomic():
        study = study or Study.found(folder.resolve().name[:200], Lab.objects.named(rows[0].lab), folder=source)
    recordings, codings = [], []
    for done, row in enumerate(rows, 1):
        dyad = import_dyad(study, row)
        if dyad.consent == Consent.WITHDRAWN:
            notes.append(str(row.source.error(f"the consent of {dyad} is withdrawn, so it is not imported")))
        else:
            visit = Visit.objects.add(study, dyad, row.visit)
            recordings.append(import_video(visit, row).pk)
            if row.coding:
                codings.append(import_coding(visit, row, files[row.coding].intervals).coding_id)
        on_progress(done / len(rows))

    # What an earlier manifest listed and this one does not stays stored, and enters no more runs.
    now = timezone.now()
    imported = Recording.objects.in_use().filter(visit__study=study, manifest_values__isnull=False)
    imported.exclude(pk__in=recordings).update(set_aside_at=now)
    imported_codings = Coding.objects.in_use().filter(visit__study=study, versions__from_manifest=True)
    imported_codings.exclude(pk__in=codings).update(set_aside_at=now)
    return study, notes


@transaction.atomic
def import_dyad(study: Study, row: ManifestRow) -> Dyad:
    lab = Lab.objects.named(row.lab)
    study.labs.add(lab)
    dyad = Dyad.objects.add(lab, row.dyad)
    # Consent that was changed on the site stands until the manifest says something new.
    said = dyad.consent_history.filter(from_manifest=True).last()
    if not dyad.consent_history.exists() or (row.consent and (said is None or said.level != row.consent)):
        dyad.record_consent(row.consent or Consent.ANALYSIS, None, from_manifest=True)
    return dyad


def import_video(visit: Visit, row: ManifestRow) -> Recording:
    sha256 = checksum(row.video)
    recording = visit.recordings.filter(person=row.person, sha256=sha256).first()
    stored = "" if recording else store(row.video, visit.dyad.prefix, "video", move=False)
    with transaction.atomic():
        recording = recording or add_recording(visit, row.person, stored, row.video.name, sha256)
        values = {"region": row.region, "neutral_ms": row.neutral_ms}
        before = recording.manifest_values or {"region": "", "neutral_ms": None}
        for name, value in values.items():
            if value != before[name]:  # As with consent, a choice made on the site stands until then.
                setattr(recording, name, value)
        if row.region != before["region"]:
            recording.pointer = None
        recording.manifest_values, recording.set_aside_at = values, None
        recording.save(update_fields=[*values, "pointer", "manifest_values", "set_aside_at"])
    return recording


def import_coding(visit: Visit, row: ManifestRow, intervals: list[Interval]) -> CodingVersion:
    name = row.coding.name if row.coding else ""
    return save_coding(
        visit, intervals, person=row.person, role=row.role, coder_name=row.coder, file_name=name, from_manifest=True
    )
