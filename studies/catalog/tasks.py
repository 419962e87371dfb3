import numpy as np

from processing.video.playback import write_playback_copy
from processing.video.reader import Video, VideoError
from processing.video.sound import Alignment, line_up
from studies.catalog.files import fingerprint, local_copy, scratch_file, store, store_written
from studies.catalog.models import Recording
from studies.jobs.attempt import Attempt

FORMAT = 1


def make_playback(attempt: Attempt, recording_id: int) -> None:
    recording = Recording.objects.get(pk=recording_id)
    prefix = recording.visit.dyad.prefix
    with local_copy(recording.video) as path, scratch_file(prefix) as copy:
        with attempt.watched():
            video = Video(path)
            edges_ms = write_playback_copy(video, copy, attempt.report)
        made = {"duration_ms": edges_ms[-1], "note": video.cut_short, "fingerprint": fingerprint(path)}
        made["playback"] = recording.playback.name or store(copy, prefix, "playback.mp4")
    made["frame_times"] = store_written(
        lambda file: np.savez_compressed(file, format=FORMAT, edges_ms=edges_ms), prefix, "frames.npz"
    )
    first = recording.first_camera()
    heard = by_sound(attempt, first, recording) if first else None
    with attempt.finishing():
        recording.twins().update(**made)
        if first and heard:
            suggest(Recording.objects.get(pk=first.pk), recording, heard)


def by_sound(attempt: Attempt, first: Recording, second: Recording) -> Alignment | None:
    try:
        with local_copy(first.video) as one, local_copy(second.video) as other, attempt.watched():
            return line_up(Video(one), Video(other))
    except VideoError:  # The first one's own job says why.
        return None


def suggest(first: Recording, recording: Recording, heard: Alignment) -> None:
    """It is applied unasked only where that cannot move a video away from a coding that was made on it."""
    twins = recording.twins()
    twins.update(sound_with=first, sound_offset_ms=heard.offset_ms, sound_confidence=heard.confidence)
    theirs = recording.visit.codings.filter(person__in=twins.values("person"), binned_at=None).exclude(role="automatic")
    if heard.sure and not theirs.exists() and not recording.visit.assignments.filter(revision__gt=0).exists():
        twins.filter(offset_chosen=False, neutral_ms=None).update(offset_ms=first.offset_ms + heard.offset_ms)
