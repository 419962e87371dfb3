"""The whole tracking stage: from a video to a stored track."""

from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from processing.progress import Progress, ignore, stage
from processing.tracking import patches
from processing.tracking.follower import Follower, Observation
from processing.tracking.landmarks import MESH_POINTS, eye_openness, face_centres, face_size
from processing.tracking.search import FaceSearch
from processing.tracking.states import State, mark_turns
from processing.tracking.survey import survey
from processing.tracking.target import Pointer, Region
from processing.tracking.track import CHUNK_FRAMES, TrackWriter
from processing.video.reader import Video

SURVEY_SHARE = 0.35  # of the progress bar
NOBODY = Observation(
    State.ABSENT,
    np.full((len(MESH_POINTS), 2), np.nan),
    np.full(2, np.nan),
    np.zeros((patches.HEIGHT, patches.WIDTH), np.uint8),
    from_network=False,
)


def track_video(
    video: Video,
    out: Path,
    *,
    region: Region | None = None,
    pointer: Pointer | None = None,
    on_progress: Progress = ignore,
) -> bytes:
    """Follow one person through the video, and write the track to `out`.

    Returns a small JPEG of the face that was followed, which is empty if no frame is usable.
    Raises `WhichFaceError` if two faces stay and neither `region` nor `pointer` settles it.
    """
    search = FaceSearch(video, region or Region())
    found = survey(video, search, pointer, stage(on_progress, 0, SURVEY_SHARE))
    follower = Follower(found.person, found.others, search) if found.person else None
    seen = follower.follow(video.frames()) if follower else ((frame.time_ms, None) for frame in video.frames())
    steps = ((time_ms, face or NOBODY) for time_ms, face in seen)

    columns: dict[str, list[NDArray[Any]]] = defaultdict(list)
    with TrackWriter(out, "w") as writer:
        for number, chunk in enumerate(iter(lambda: list(islice(steps, CHUNK_FRAMES)), [])):
            times_ms, faces = zip(*chunk, strict=True)
            shapes = np.array([face.shape for face in faces], np.float32)
            writer.add(f"shapes_{number}", shapes)
            writer.add(f"patches_{number}", np.array([face.patch for face in faces]))
            columns["times_ms"].append(np.array(times_ms, np.int64))
            columns["states"].append(np.array([face.state for face in faces], np.uint8))
            columns["poses"].append(np.array([face.pose for face in faces], np.float32))
            columns["from_network"].append(np.array([face.from_network for face in faces]))
            columns["boxes"].append(np.column_stack([face_centres(shapes), [face_size(shape) for shape in shapes]]))
            columns["openness"].append(eye_openness(shapes))
            stage(on_progress, SURVEY_SHARE, 1)(min(1, times_ms[-1] / video.duration_ms))

        whole = {name: np.concatenate(parts) for name, parts in columns.items()}
        size = (video.width, video.height)
        whole["states"] = mark_turns(whole["states"], whole["times_ms"], whole["poses"], whole["boxes"], size)
        for name, values in whole.items():
            writer.add(name, values)
        writer.describe(width=video.width, height=video.height, end_ms=int(video.edges_of(whole["times_ms"])[-1]))
    return follower.portrait if follower else b""
