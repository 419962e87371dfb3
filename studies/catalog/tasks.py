from processing.video.playback import write_playback_copy
from processing.video.reader import Video
from studies.catalog.files import local_copy, scratch_file, store
from studies.catalog.models import Recording
from studies.jobs.attempt import Attempt


def make_playback(attempt: Attempt, recording_id: int) -> None:
    recording = Recording.objects.get(pk=recording_id)
    prefix = recording.visit.dyad.prefix
    with local_copy(recording.video) as path, scratch_file(prefix) as copy:
        video = Video(path)
        write_playback_copy(video, copy, attempt.report)
        stored = store(copy, prefix, "playback.mp4")
    with attempt.finishing():
        Recording.objects.filter(pk=recording_id).update(playback=stored, duration_ms=video.duration_ms)
