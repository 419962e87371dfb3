"""Uploading and fetching video."""

from uuid import UUID

from django.db.models import Prefetch
from django.http import HttpResponseBase
from ninja import Field, Header, Query, Router, Schema

from studies.analysis.models import Track
from studies.analysis.tracks import track_anew
from studies.api.base import gives
from studies.catalog import playback, tus, uploads
from studies.catalog.models import Person, Recording, Upload, Visit
from studies.labs.access import Request, to_edit, to_use
from studies.reports.status import Status

router = Router(tags=["Videos"])


class RecordingOut(Schema):
    id: int
    name: str = Field(description="The file's name, for the family's own lab.")
    person: str
    offset_ms: int
    duration_ms: int | None
    playable: bool
    tracking: str = Field(description="As the study's page words it.")
    usable_share: float | None


@router.get("/visits/{int:visit_id}/recordings", response=list[RecordingOut])
def list_recordings(request: Request, visit_id: int) -> list[RecordingOut]:
    """A visit's videos, if you may watch them."""
    visit = to_use(request, Visit.objects, visit_id, Visit.objects.watchable_by)
    recordings = Recording.objects.in_use().filter(visit=visit).select_related("visit__dyad")
    statuses = map(Status.of, recordings.prefetch_related(Prefetch("tracks", Track.objects.select_related("job"))))
    return [
        RecordingOut(
            id=each.recording.pk,
            name=each.recording.name_for(request.user),
            person=each.recording.person,
            offset_ms=each.recording.offset_ms,
            duration_ms=each.recording.duration_ms,
            playable=bool(each.recording.playback),
            tracking=each.text,
            usable_share=each.track.usable_share if each.track and each.track.file else None,
        )
        for each in statuses
    ]


@router.post("/visits/{int:visit_id}/uploads", response={201: None})
def begin_upload(
    request: Request,
    visit_id: int,
    size: int = Header(alias="Upload-Length", description="The video's size in bytes."),
    name: str = Query("video", max_length=255, pattern=r"^[^\x00]+$"),
    person: Person = Person.INFANT,
) -> HttpResponseBase:
    """Announce a video. The answer's Location header is where its pieces go, as in the tus protocol."""
    upload = Upload(visit=to_edit(request, Visit.objects, visit_id), person=person, file_name=name)
    return tus.begin(request, upload, "api:upload_progress")


@router.api_operation(["HEAD"], "/uploads/{uuid:upload_id}", response={200: None})
def upload_progress(request: Request, upload_id: UUID) -> HttpResponseBase:
    """After a break, the answer's Upload-Offset header says from which byte to go on."""
    return take(request, upload_id)


@router.patch(
    "/uploads/{uuid:upload_id}",
    response={204: None},
    openapi_extra={"requestBody": {"content": {tus.PIECE: {"schema": {"type": "string", "format": "binary"}}}}},
)
def send_piece(
    request: Request,
    upload_id: UUID,
    offset: int = Header(alias="Upload-Offset", description="How many bytes were sent before this piece."),
) -> HttpResponseBase:
    """Send the next piece, of up to 64 MB. After the last one, the video is stored and tracked."""
    return take(request, upload_id)


def take(request: Request, upload_id: UUID) -> HttpResponseBase:
    return uploads.take(request, uploads.own_upload(request, upload_id), then=track_anew)


@router.get("/recordings/{int:recording_id}/video", openapi_extra=gives("video/mp4", "An MP4 file"))
def get_playback(request: Request, recording_id: int) -> HttpResponseBase:
    """The playback copy, if you may watch it. The family's lab sees this in its audit trail."""
    return playback.play(request, recording_id)


@router.get("/recordings/{int:recording_id}/original", openapi_extra=gives("application/octet-stream", "The file"))
def get_original(request: Request, recording_id: int) -> HttpResponseBase:
    """The video as it was uploaded, for the admins and researchers of the family's own lab."""
    return playback.original(request, recording_id)
