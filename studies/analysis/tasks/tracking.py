import json
from base64 import b64encode
from dataclasses import asdict
from typing import Any

import numpy as np

from processing.gaze.cautions import camera_faults
from processing.tracking.states import State
from processing.tracking.target import Candidate, Pointer, Region, WhichFaceError
from processing.tracking.track import Track as TrackFile
from processing.tracking.tracker import track_video
from processing.video.reader import Video
from studies.analysis.applying import code_new_uploads
from studies.analysis.models import Track
from studies.catalog.files import checksum, local_copy, scratch_file, store
from studies.catalog.models import Recording
from studies.jobs.attempt import Attempt


def track(attempt: Attempt, track_id: int) -> None:
    row = Track.objects.get(pk=track_id)
    settings, prefix = json.loads(row.settings), row.recording.visit.dyad.prefix
    region = Region.parse(settings["region"]) if settings["region"] else None
    pointer = Pointer(**settings["pointer"]) if settings["pointer"] else None
    with local_copy(row.recording.video) as path, scratch_file(prefix) as out:
        try:
            with attempt.watched():
                row.recording.twins().update(sha256=row.recording.sha256 or checksum(path))
                video = Video(path)
                row.recording.twins().update(note=video.cut_short)
                portrait = track_video(video, out, region=region, pointer=pointer, on_progress=attempt.report)
        except WhichFaceError as error:
            row.candidates = [as_json(candidate) for candidate in error.candidates]
            row.save(update_fields=["candidates"])
            raise
        with TrackFile(out) as result:
            row.frames = len(result)
            row.state_counts = {state.name.lower(): int((result.states == state).sum()) for state in State}
            if result.usable.any():
                row.camera_faults = camera_faults(result)
                face = np.median(result.boxes[result.usable, :2], axis=0) / (result.width, result.height)
                Recording.objects.filter(pk=row.recording_id).update(face=face.round(3).tolist())
        row.portrait = b64encode(portrait).decode()
        row.file = store(out, prefix, "track.npz")
    with attempt.finishing():
        row.save(update_fields=["file", "frames", "state_counts", "portrait", "camera_faults"])
    code_new_uploads(row.recording.visit.study_id)


def as_json(candidate: Candidate) -> dict[str, Any]:
    return {
        "pointer": asdict(candidate.pointer),
        "thumbnail": b64encode(candidate.thumbnail).decode(),
    }
