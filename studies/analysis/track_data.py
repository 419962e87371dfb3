"""A track's frames, for the review page to draw. They count as pictures."""

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from processing.tracking.landmarks import MESH_POINTS, drawing_lines
from processing.tracking.track import CHUNK_FRAMES
from studies.analysis.models import Track
from studies.labs.access import Request


def finished_track(request: Request, track_id: int) -> Track:
    tracks = Track.objects.visible_to(request.user).exclude(file="")
    track = get_object_or_404(tracks.select_related("recording__visit__dyad", "recording__visit__study"), pk=track_id)
    track.recording.watched_by(request.user)
    return track


@require_safe
def track_frames(request: Request, track_id: int) -> HttpResponse:
    with finished_track(request, track_id).opened() as track:
        return JsonResponse(
            {
                "width": track.width,
                "height": track.height,
                "edges": track.edges_ms.tolist(),
                "states": track.states.tolist(),
                "chunkFrames": CHUNK_FRAMES,
                "points": len(MESH_POINTS),
                "lines": drawing_lines(),
            },
            json_dumps_params={"separators": (",", ":")},
        )


@require_safe
def track_chunk(request: Request, track_id: int, chunk: int) -> HttpResponse:
    """The chunk's shapes as little-endian float32, and then its eye patches as bytes."""
    with finished_track(request, track_id).opened() as track:
        if chunk >= track.chunk_count:
            raise Http404
        content = track.shapes(chunk).astype("<f4").tobytes() + track.patches(chunk).tobytes()
    return HttpResponse(content, content_type="application/octet-stream")
