"""The only ways by which video leaves the site. Each is written to the audit trail."""

import re
from pathlib import PurePath

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from studies.catalog.bucket import bucket, relay
from studies.catalog.models import Recording
from studies.catalog.recordings import frame_edges
from studies.labs import audit
from studies.labs.access import Request, to_see, to_use
from studies.labs.models import Action

LONGEST_RANGE = 4 * 2**20


@require_safe
def play(request: Request, recording_id: int) -> HttpResponseBase:
    return playback_of(request, to_see(request, Recording.objects, recording_id))


def playback_of(request: Request, recording: Recording) -> HttpResponseBase:
    """The caller has checked that the user may watch it."""
    if not recording.playback:
        raise Http404
    recording.watched_by(request.user)
    # A browser asks for all the rest of the file and reads it slowly, which would hold a thread for the whole video.
    if rest := re.fullmatch(r"bytes=(\d{1,15})-", request.headers.get("Range", "")):
        request.META["HTTP_RANGE"] += str(int(rest[1]) + LONGEST_RANGE - 1)
    return send_file(request, recording.playback, "video/mp4")


@require_safe
def frames(request: Request, recording_id: int) -> HttpResponseBase:
    return frames_of(to_see(request, Recording.objects, recording_id))


def frames_of(recording: Recording) -> HttpResponseBase:
    """The edges of its frames, as little-endian int32."""
    if (edges_ms := frame_edges(recording)) is None:
        raise Http404
    return HttpResponse(edges_ms.astype("<i4").tobytes(), content_type="application/octet-stream")


@require_safe
def original(request: Request, recording_id: int) -> HttpResponseBase:
    recording = to_use(request, Recording.objects, recording_id, Recording.objects.downloadable_by)
    visit = recording.visit
    audit.once_a_sitting(visit.dyad, Action.DOWNLOAD, request.user, f"{recording.description}, the original")
    response = send_file(request, recording.video, "application/octet-stream")
    name = f"{visit.dyad}-{visit.label}-{recording.person}{PurePath(recording.file_name).suffix}"
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=name))
    return response


def send_file(request: Request, stored: FieldFile, content_type: str) -> HttpResponseBase:
    if bucket():
        return relay(request, str(stored), content_type)
    headers = [("Content-Type", content_type), ("Accept-Ranges", "bytes")]
    return WhiteNoiseMiddleware.serve(StaticFile(stored.path, headers), request)
