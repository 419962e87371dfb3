"""From an uploaded coding file to a stored coding."""

from functools import cache, partial
from hashlib import sha256
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from processing.codings.choices import Choices, Question
from processing.codings.formats.files import open_coding
from processing.codings.settling import Footage, Importer, Settled
from processing.errors import InputError
from processing.sheets import MAX_TABLE_BYTES
from processing.tables import plain_heading
from studies.catalog.files import opened, store_written
from studies.catalog.models import Recording, Visit
from studies.catalog.recordings import frame_edges
from studies.coding.models import Coding, CodingRole, CodingUpload, CodingVersion, SavedChoices, Scheme, save_coding
from studies.jobs.attempt import Attempt
from studies.jobs.models import Job
from studies.jobs.queueing import enqueue
from studies.labs.models import User
from studies.labs.roles import EDITORS

MOST_NOTES = 5


def camera_on(visit: Visit, person: str) -> Recording | None:
    """The video that a coding of this person was most likely made on."""
    recordings = Recording.objects.in_use().filter(visit=visit).order_by("pk")
    return recordings.filter(person=person).first() or recordings.first()


def footage_of(recording: Recording | None, *, visit_clock: bool = True) -> Footage:
    if recording is None:
        return Footage()
    edges_ms = cache(partial(frame_edges, recording))
    return Footage(recording.file_name, recording.offset_ms, recording.duration_ms, edges_ms, visit_clock)


def choices_named(name: str, lab_id: int) -> Choices:
    if saved := name and SavedChoices.objects.filter(lab=lab_id).named(name):
        return saved.choices
    if name:
        raise InputError(f"the lab has saved no choices under the name {name!r}")
    return Choices()


def describe(visit: Visit, user: User, file_name: str, **about: Any) -> CodingUpload:
    """An upload that is not stored yet."""
    lab = visit.coding_labs().filter(pk__in=user.lab_ids(EDITORS))[0]
    return CodingUpload(visit=visit, user=user, lab=lab, file_name=file_name[-255:], **about)


def content_of(file: UploadedFile) -> bytes:
    return file.read(MAX_TABLE_BYTES + 1)


def keep(upload: CodingUpload, data: bytes) -> None:
    """A file that is no coding at all is refused here. The same file again takes the place of one that still waits."""
    opened = open_coding(data, upload.file_name, Choices())
    upload.layout = sha256(repr([opened.format, sorted(map(plain_heading, opened.columns))]).encode()).hexdigest()
    same = {name: getattr(upload, name) for name in ("visit", "lab", "person", "role", "coder_name", "file_name")}
    for earlier in CodingUpload.objects.filter(**same):
        discard(earlier)
    upload.file = store_written(lambda file: file.write(data), upload.visit.dyad.prefix, "coding")
    upload.save()


def discard(upload: CodingUpload) -> None:
    Job.objects.filter(pk=upload.job_id or 0, status=Job.Status.QUEUED).end(Job.Status.CANCELLED)
    upload.delete()
    transaction.on_commit(partial(upload.file.delete, save=False))


def importer_of(upload: CodingUpload, data: bytes | None = None) -> Importer:
    if data is None:
        with opened(upload.file) as file:
            data = file.read()
    return Importer(data, upload.file_name, upload.choices, Scheme.meanings_in(upload.visit.study), upload.person)


def footage_for(upload: CodingUpload) -> Footage:
    return footage_of(upload.recording or camera_on(upload.visit, upload.person), visit_clock=upload.visit_clock)


def standing(visit: Visit, person: str, settled: Settled) -> dict[str, Any]:
    """A model's coding that was downloaded and brought back as it was is no person's work."""
    automatic = CodingVersion.objects.filter(
        coding__visit=visit, coding__person=person, coding__role=CodingRole.AUTOMATIC
    )
    copied = any(each.intervals == settled.intervals for each in automatic)
    return {"independent": not (copied or settled.by_program), "assisted": copied}


def bring_in(
    upload: CodingUpload, by: User, data: bytes | None = None, *, unasked: bool = False
) -> tuple[CodingVersion, list[str]]:
    """Store it, and say what the user should know. With `unasked`, it takes the place of nothing."""
    settled = importer_of(upload, data).accept(footage_for(upload))
    identity: dict[str, Any] = {
        "person": upload.person,
        "role": upload.role,
        "coder_name": upload.coder_name,
        "lab": upload.lab,
    }
    with transaction.atomic():
        if upload.pk and not CodingUpload.objects.select_for_update().filter(pk=upload.pk):
            raise InputError(f"{upload} has been dealt with already")
        same = Coding.objects.filter(visit=upload.visit, coder=None, **identity).first()
        rivals = list((same or Coding(visit=upload.visit, **identity)).rivals())
        version = (
            next((each for each in same.versions.all() if each.intervals == settled.intervals), None)
            if same and unasked
            else None
        )
        if unasked and not version and (other := next(iter(rivals), same)):
            raise InputError(f"the visit has the coding “{other}” already, and this would take its place")
        cameras = [upload.recording] if upload.recording else []
        notes = ["The visit has this very coding already."] if version else []
        if not version:
            version = save_coding(
                upload.visit,
                settled.intervals,
                **identity,
                cameras=cameras,
                file_name=upload.file_name,
                saved_by=by,
                **standing(upload.visit, upload.person, settled),
            )
            notes += [f"It takes the place of “{rival}”, which is in the bin." for rival in rivals]
            notes += [f"It is version {version.number} of that coding, and the earlier ones are kept."] * (
                version.number > 1
            )
        if upload.pk:
            discard(upload)
    more = len(settled.notes) - MOST_NOTES
    return version, [
        *notes,
        *(f"{note}." for note in settled.notes[:MOST_NOTES]),
        *[f"There are {more} more remarks."] * (more > 0),
    ]


def try_unasked(upload: CodingUpload) -> list[str] | None:
    """The notes if it was imported. Otherwise it waits, and its `problem` says why."""
    try:
        if not Visit.objects.codable_by(upload.user).filter(pk=upload.visit_id).exists():
            raise InputError("whoever uploaded it may no longer code this visit")
        return bring_in(upload, upload.user, unasked=True)[1]
    except InputError as error:
        upload.problem = (
            error.text if isinstance(error, Question) else str(error).removeprefix(upload.file_name).lstrip(",: ")
        )
        CodingUpload.objects.filter(pk=upload.pk).update(problem=upload.problem)
        return None


@transaction.atomic
def try_later(upload: CodingUpload) -> None:
    """Once its video's frame times and offset are known."""
    waiting = Job.objects.active().filter(pk=upload.recording.playback_job_id or 0) if upload.recording else ()
    upload.problem = ""
    upload.job = enqueue(
        f"{__name__}.try_now", owner=upload.visit.owner, short=True, after=waiting, upload_id=upload.pk
    )
    upload.save(update_fields=["job", "problem", "choice_values"])


def try_now(attempt: Attempt, upload_id: int) -> None:
    if upload := CodingUpload.objects.filter(pk=upload_id, job=attempt.job).first():
        try_unasked(upload)
