"""Import a study folder. Doing it again brings the same study up to date, and loses nothing."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from processing.codings.choices import Choices
from processing.codings.manifest import BY_SOUND, ManifestRow, grouped
from processing.codings.settling import Footage, Importer, Settled
from processing.errors import InputError
from processing.paths import in_folder
from processing.progress import Progress
from processing.sheets import read_bytes
from processing.video.reader import Video, VideoError
from processing.video.sound import line_up
from studies.catalog.files import checksum, store
from studies.catalog.models import Consent, Dyad, Recording, Study, Visit
from studies.catalog.partners import add_lab
from studies.catalog.recordings import MAX_VIDEO_BYTES, TOO_LARGE, add_recording, show_too
from studies.coding.imports.details import describe_video, describe_visit, levels_by_key
from studies.coding.imports.intake import standing
from studies.coding.models import Coding, CodingVersion, SavedChoices, Scheme, save_coding
from studies.labs.models import Lab


def study_of(folder: Path) -> Study | None:
    return Study.objects.filter(folder=str(folder.resolve())).first()


def find_choices(name: str, folder: Path, lab: str) -> Choices:
    """A file in the folder or anywhere else, or else the name under which a lab saved them."""
    if path := in_folder(folder, name) or (Path(name) if Path(name).is_file() else None):
        return Choices.read(read_bytes(path), str(path))
    own = SavedChoices.objects.filter(lab=Lab.objects.find(lab)).named(name)
    anyone = [each for each in SavedChoices.objects.in_use() if each.name.casefold() == name.casefold()]
    if saved := own or (anyone[0] if len(anyone) == 1 else None):
        return saved.choices
    raise InputError(f"{name}: it is neither a file nor a name under which {lab} has saved choices")


def import_folder(
    folder: Path,
    rows: list[ManifestRow],
    on_progress: Progress,
    choices_for: Callable[[ManifestRow], Choices] = lambda row: Choices(),
) -> tuple[Study, list[str]]:
    """Returns the study, and notes for the user. Every coding is read before anything is stored."""
    study, given = study_of(folder), [row for row in rows if row.consent != Consent.WITHDRAWN]
    if study and study.binned_at:
        raise InputError(f"{folder}: its study is in the bin of {study.owner}. Restore it on the site first")
    for row in given:
        if row.video.stat().st_size > MAX_VIDEO_BYTES:
            raise row.source.error(f"{row.video.name}: {TOO_LARGE}")
    notes = [note for visit in grouped(given, lambda row: row.visit_key) for note in line_up_cameras(visit)]
    meanings = Scheme.meanings_in(study)
    read = {row.source.number: read_coding(row, choices_for(row), meanings) for row in given if row.coding}
    notes += [note for settled in read.values() for note in settled.notes]

    with transaction.atomic():
        study = study or Study.found(
            folder.resolve().name[:200], Lab.objects.named(rows[0].lab), folder=str(folder.resolve())
        )
        levels = {row.source.number: levels_of(study, row) for row in given}
    recordings, codings = [], []
    for done, row in enumerate(rows, 1):
        try:
            visit = import_visit(study, row)
        except InputError as error:
            notes.append(str(row.source.error(f"{error}, so it is not imported")))
        else:
            with transaction.atomic():
                describe_visit(visit, row.age_days, row.episodes, levels[row.source.number])
            recordings.append(import_video(visit, row).pk)
            if row.coding:
                codings.append(import_coding(visit, row, read[row.source.number]).coding_id)
        on_progress(done / len(rows))

    # What an earlier manifest listed and this one does not goes to the bin.
    visits = study.visits.present().in_use().filter(dyad__lab__in=study.labs.all())
    videos = Recording.objects.in_use().filter(visit__in=visits, from_folder=True)
    coded = Coding.objects.in_use().filter(visit__in=visits, versions__from_manifest=True).distinct()
    for dropped in (*videos.exclude(pk__in=recordings), *coded.exclude(pk__in=codings)):
        dropped.put_in_bin(None)
    return study, notes


def levels_of(study: Study, row: ManifestRow) -> dict[str, str]:
    try:
        return levels_by_key(study, row.groups, may_define=True)
    except InputError as error:
        raise row.source.error(str(error)) from error


def line_up_cameras(rows: list[ManifestRow]) -> list[str]:
    """Put a number in the place of each offset that one visit's rows ask to have found from the sound."""
    first, notes = next((row for row in rows if row.offset != BY_SOUND), rows[0]), []
    first_ms = first.offset if isinstance(first.offset, int) else 0
    for same in grouped([row for row in rows if row.offset == BY_SOUND], lambda row: row.video):
        offset_ms = first_ms
        if same[0].video != first.video:
            try:
                heard = line_up(Video(first.video), Video(same[0].video))
            except VideoError as error:
                raise same[0].source.error(f"its cameras cannot be lined up: {error}") from error
            if heard is None or not heard.sure:
                raise same[0].source.error(
                    f"the sound does not show its offset from {first.video.name}. Give it as a time"
                )
            offset_ms += heard.offset_ms
            notes.append(
                str(same[0].source.error(f"by the sound, its offset is {offset_ms} ms (confidence {heard.confidence})"))
            )
        for row in same:
            row.offset = offset_ms
    return notes


def decoded_edges(path: Path) -> NDArray[np.int64] | None:
    try:
        return Video(path).edges_ms()
    except VideoError:
        return None


def read_coding(row: ManifestRow, choices: Choices, meanings: dict[str, str]) -> Settled:
    """A row's coding is timed on that row's video."""
    assert row.coding
    footage = Footage(
        row.video.name, int(row.offset or 0), None, cache(partial(decoded_edges, row.video)), visit_clock=False
    )
    return Importer(read_bytes(row.coding), str(row.coding), choices.but(**row.reading), meanings, row.person).accept(
        footage
    )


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
    same = visit.recordings.filter(sha256=sha256)
    known = same.filter(person=row.person).first() or same.first()
    stored = "" if known else store(row.video, visit.dyad.prefix, "video", move=False)
    with transaction.atomic():
        recording = (
            show_too(known, row.person) if known else add_recording(visit, row.person, stored, row.video.name, sha256)
        )
        describe_video(
            recording, region=row.region, neutral_ms=row.neutral_ms, camera=row.camera, offset_ms=int(row.offset or 0)
        )
        Recording.objects.filter(pk=recording.pk).update(from_folder=True)
        if not recording.binned_by_id:
            recording.restore(None)
    return recording


def import_coding(visit: Visit, row: ManifestRow, settled: Settled) -> CodingVersion:
    name = row.coding.name if row.coding else ""
    imported = CodingVersion.objects.filter(coding__visit=visit, coding__person=row.person, coding__role=row.role)
    last = imported.filter(coding__coder_name=row.coder, from_manifest=True).last()
    if last and last.intervals == settled.intervals and (not last.coding.binned_at or last.coding.binned_by_id):
        return last  # What was done with it on the site stands until its file changes.
    return save_coding(
        visit,
        settled.intervals,
        person=row.person,
        role=row.role,
        coder_name=row.coder,
        file_name=name,
        from_manifest=True,
        **standing(visit, row.person, settled),
    )
