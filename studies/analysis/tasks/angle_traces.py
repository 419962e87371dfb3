import numpy as np

from processing.angles.model import AngleModel
from processing.errors import InputError
from processing.video.reader import Video
from studies.analysis.models import AngleTrace
from studies.catalog.files import local_copy, store_written
from studies.catalog.models import ANALYSABLE
from studies.jobs.attempt import Attempt

FORMAT = 1


def trace(attempt: Attempt, trace_id: int) -> None:
    row = AngleTrace.objects.get(pk=trace_id)
    lapsed = row.entry.subject.person.consent not in ANALYSABLE if row.entry else row.run.outdated
    if lapsed:
        raise InputError("the model learnt from someone whose consent has changed")
    with local_copy(row.entry.model if row.entry else row.run.models.get().file) as path:
        model = AngleModel.load(path)
    recording = row.track.recording
    with local_copy(recording.video) as path, row.track.opened() as track, attempt.watched():
        degrees = model.trace(Video(path), track, attempt.report)
    prefix = recording.visit.dyad.prefix
    row.file = store_written(lambda file: np.savez(file, format=FORMAT, degrees=degrees), prefix, "angles.npz")
    row.ranges = [[name, *model.ranges[name]] for name in model.maps]
    with attempt.finishing():
        row.save(update_fields=["file", "ranges"])
