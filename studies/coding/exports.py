"""A coding as a file for another program."""

from pathlib import PurePath

from django.http import Http404, HttpResponse
from django.views.decorators.http import require_safe

from processing.codings.formats.export import Export
from processing.codings.formats.files import WRITERS
from studies.catalog.recordings import frame_edges
from studies.coding.imports.intake import camera_on
from studies.coding.models import CodingVersion
from studies.labs.access import Request, to_see
from studies.labs.models import Action
from studies.web import download


@require_safe
def download_coding(request: Request, version_id: int, form: str = "csv") -> HttpResponse:
    version = to_see(request, CodingVersion.objects, version_id)
    coding, visit = version.coding, version.coding.visit
    camera = coding.cameras.filter(person=coding.person).first() or camera_on(visit, coding.person)
    edges_ms = frame_edges(camera) if camera and form != "csv" else None
    if form not in WRITERS or (form == "frames" and edges_ms is None):
        raise Http404
    stem = f"{visit.dyad}-{visit.label}-{coding.person}"
    video = stem + (PurePath(camera.file_name).suffix if camera else ".mp4")  # as the original is downloaded
    export = Export(version.intervals, coding.person, video, camera.offset_ms if camera else 0, edges_ms)
    version.record(Action.DOWNLOAD, request.user)
    writer = WRITERS[form]
    return download(writer.write(export), f"{stem}-{coding.role}-v{version.number}{writer.ending}", writer.content_type)
