from processing.errors import InputError
from processing.gaze.fold import Prediction
from processing.gaze.portable import mark_of
from processing.gaze.settings import main_variant
from studies.analysis.models import Entry, Model
from studies.analysis.runs import consent_obstacle
from studies.analysis.tasks.clips import opened, track_of
from studies.analysis.tasks.outcomes import settle, split_coding
from studies.jobs.attempt import Attempt


def apply_model(attempt: Attempt, run_id: int, visit_id: int) -> None:
    """A visit is scored only if the model learnt from neither its dyad nor its video."""
    entry = Entry.objects.get(run=run_id, visit=visit_id)
    model = Model.objects.usable().filter(uses=run_id).first()
    if obstacle := consent_obstacle(entry.visit) or ("" if model else "the model is no longer in use"):
        Entry.objects.filter(pk=entry.pk).update(left_out=obstacle)
        raise InputError(obstacle)
    assert model
    portable = model.portable()
    classifier = portable.classifier()
    seen = mark_of(track_of(entry).recording.sha256) in portable.seen or model.dyads.contains(entry.visit.dyad)
    with opened(entry) as clip:
        prediction = Prediction.of(clip, classifier.subspace.place(clip), classifier.machine, "default")
        truth = None if seen else split_coding(entry, clip)[1]
        store = settle(entry, clip, {main_variant(entry.run.settings): prediction}, classifier.machine, truth)
    with attempt.finishing():
        store()
        if seen:
            Entry.objects.filter(pk=entry.pk).update(note="The model learnt from this dyad, so it is not scored on it.")
