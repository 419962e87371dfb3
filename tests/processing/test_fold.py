import io

import numpy as np
import pytest
from sklearn.svm import SVC

from processing.codings.agreement import Summary, confusion
from processing.codings.intervals import Gaze, frame_codes
from processing.demo.film import true_coding
from processing.gaze.classifier import Classifier, Machine
from processing.gaze.clips import Clip
from processing.gaze.examples import CodedClip, TooLittleError
from processing.gaze.fold import Fold
from processing.gaze.settings import Settings, main_variant
from processing.tracking.track import Track


@pytest.fixture(scope="module")
def clips(films):
    tracks = [Track(film.track) for film in films]
    return [
        CodedClip(Clip(track), frame_codes(true_coding(film.moments), track.edges_ms), subject)
        for subject, (film, track) in enumerate(zip(films, tracks, strict=True))
    ]


def fit(clips, method):
    return Fold(clips, Settings(method), [main_variant(Settings(method))])


@pytest.mark.parametrize(("method", "least_coverage"), [("default", 0.98), ("paper", 0.75)])
def test_faces_that_were_not_learnt_from_are_coded(clips, method, least_coverage):
    tables = []
    for held_out in clips:
        [prediction] = fit([clip for clip in clips if clip is not held_out], method).code(held_out.clip).values()
        tables.append(confusion(held_out.codes, prediction.codes))

    summary = Summary.of(tables, seed=0)
    assert summary.mean_kappa > 0.7
    assert summary.pooled.coverage > least_coverage


def test_the_paper_s_neutral_is_the_chosen_frame(clips):
    [classifier] = fit(clips[1:], "paper").classifiers.values()

    points = classifier.subspace.place(Clip(clips[0].clip.track, neutral_ms=200))

    assert np.flatnonzero(~points.any(axis=1)).tolist() == [5]


def test_one_code_is_too_little_to_learn_from(clips):
    always_at = [CodedClip(each.clip, np.full_like(each.codes, Gaze.AT), each.subject) for each in clips]

    with pytest.raises(TooLittleError, match="next to no 'away'"):
        fit(always_at, "default")


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_stored_model_is_plain_arrays_and_gives_the_same_margins(clips, method):
    [fitted] = fit(clips[1:], method).classifiers.values()
    file = io.BytesIO()
    fitted.save(file)

    loaded = Classifier.load(io.BytesIO(file.getvalue()))

    before, after = (each.machine.margins(each.subspace.place(clips[0].clip)) for each in (fitted, loaded))
    assert after == pytest.approx(before)


def test_margins_are_those_of_scikit_learn_s_svm():
    points = np.random.default_rng(0).normal(size=(1500, 3))
    is_at = np.linalg.norm(points, axis=1) < 1.2

    machine = Machine.fit(points, is_at, c=0.5)

    svm = SVC(C=0.5, gamma=machine.gamma, class_weight="balanced").fit(points, is_at)
    assert machine.margins(points) == pytest.approx(svm.decision_function(points))
