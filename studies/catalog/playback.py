"""The only way by which video leaves the site."""

import re

from django.http import Http404, HttpResponseBase
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from studies.catalog.files import local_copy
from studies.catalog.models import Recording
from studies.labs.access import Request, to_see

LONGEST_RANGE = 4 * 2**20


@require_safe
def play(request: Request, recording_id: int) -> HttpResponseBase:
    recording = to_see(request, Recording.objects, recording_id)
    if not recording.playback:
        raise Http404
    # A browser asks for all the rest of the file and reads it slowly, which would hold a thread for the whole video.
    if rest := re.fullmatch(r"bytes=(\d{1,15})-", request.headers.get("Range", "")):
        request.META["HTTP_RANGE"] += str(int(rest[1]) + LONGEST_RANGE - 1)
    with local_copy(recording.playback) as path:
        headers = [("Content-Type", "video/mp4"), ("Accept-Ranges", "bytes")]
        return WhiteNoiseMiddleware.serve(StaticFile(str(path), headers), request)
