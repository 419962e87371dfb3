"""Import a study folder. Doing it again brings the same study up to date, and loses nothing."""

from pathlib import Path

from django.db import transaction

from processing.codings.intervals import Interval
from processing.codings.manifest import ManifestRow
from processing.codings.plain import read_plain
from processing.errors import InputError
from processing.progress import Progress
from processing.tables import read_bytes
from studies.catalog.files import checksum, store
from studies.catalog.models import Consent, Dyad, Recording, Study, Visit
from studies.catalog.partners import add_lab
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

    if study and study.binned_at:
        raise InputError(f"{folder}: its study is in the bin of {study.owner}. Restore it on the site first")
    with transaction.atomic():
        study = study or Study.found(folder.resolve().name[:200], Lab.objects.named(rows[0].lab), folder=source)
    recordings, codings = [], []
    for done, row in enumerate(rows, 1):
        try:
            visit = import_visit(study, row)
        except InputError as error:
            notes.append(str(row.source.error(f"{error}, so it is not imported")))
        else:
            recordings.append(import_video(visit, row).pk)
            if row.coding:
                codings.append(import_coding(visit, row, files[row.coding].intervals).coding_id)
        on_progress(done / len(rows))

    # What an earlier manifest listed and this one does not goes to the bin.
    visits = study.visits.present().in_use().filter(dyad__lab__in=study.labs.all())
    videos = Recording.objects.in_use().filter(visit__in=visits, manifest_values__isnull=False)
    coded = Coding.objects.in_use().filter(visit__in=visits, versions__from_manifest=True).distinct()
    for dropped in (*videos.exclude(pk__in=recordings), *coded.exclude(pk__in=codings)):
        dropped.put_in_bin(None)
    return study, notes


def import_visit(study: Study, row: ManifestRow) -> Visit:
    """A manifest undoes no withdrawal, removal or deletion of a visit that was made on the site."""
    lab = Lab.objects.named(row.lab)
    if not Dyad.objects.find(lab, row.dyad) and Dyad.objects.is_gone(lab, row.dyad):
        raise InputError(f"the consent of {row.dyad} was withdrawn and its data erased")
    dyad = import_dyad(lab, row)
    if dyad.erased_at:
        raise InputError(f"the consent of {dyad} is withdrawn, and its data is erased on {dyad.erased_at:%d %B %Y}")
    if study.former_labs.filter(pk=lab.pk).exists():
        raise InputError(f"{lab} is no longer in the study")
    add_lab(study, lab, None)
    visit = Visit.objects.add(study, dyad, row.visit)
    if visit.binned_at:
        raise InputError(f"{visit} is in the bin of {lab}")
    return visit


@transaction.atomic
def import_dyad(lab: Lab, row: ManifestRow) -> Dyad:
    dyad = Dyad.objects.add(lab, row.dyad)
    # Consent that was changed on the site stands until the manifest says something new.
    said, last = dyad.consent_history.filter(from_manifest=True).last(), dyad.consent_history.last()
    if last is None or (row.consent and (said is None or said.level != row.consent)):
        dyad.record_consent(row.consent or Consent.ANALYSIS, None, from_manifest=True, undo=last == said)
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
        recording.manifest_values = values
        recording.save(update_fields=[*values, "pointer", "manifest_values"])
        if not recording.binned_by_id:
            recording.restore(None)
    return recording


def import_coding(visit: Visit, row: ManifestRow, intervals: list[Interval]) -> CodingVersion:
    name = row.coding.name if row.coding else ""
    imported = CodingVersion.objects.filter(coding__visit=visit, coding__person=row.person, coding__role=row.role)
    last = imported.filter(coding__coder_name=row.coder, from_manifest=True).last()
    if last and last.intervals == intervals and (not last.coding.binned_at or last.coding.binned_by_id):
        return last  # What was done with it on the site stands until its file changes.
    return save_coding(
        visit, intervals, person=row.person, role=row.role, coder_name=row.coder, file_name=name, from_manifest=True
    )
