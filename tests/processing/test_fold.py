import json
from collections import namedtuple

import numpy as np
import pytest
from sklearn.svm import SVC

from processing.codings.agreement import Summary, confusion
from processing.codings.intervals import Gaze, frame_codes
from processing.demo.film import true_coding
from processing.errors import InputError
from processing.gaze.cautions import camera_faults
from processing.gaze.classifier import Machine
from processing.gaze.clips import Clip
from processing.gaze.examples import TooLittleError, lesson
from processing.gaze.fold import Fold, adapting_part, strides_of
from processing.gaze.portable import Portable
from processing.gaze.settings import Settings, main_variant
from processing.tracking.track import Track

CodedClip = namedtuple("CodedClip", "clip codes subject")


@pytest.fixture(scope="module")
def clips(films):
    tracks = [Track(film.track) for film in films]
    return [
        CodedClip(Clip(track), frame_codes(true_coding(film.moments), track.edges_ms), subject)
        for subject, (film, track) in enumerate(zip(films, tracks, strict=True))
    ]


def fit(clips, method):
    settings = Settings(method)
    return Fold([lesson(*each, strides_of(settings)) for each in clips], settings, [main_variant(settings)])


@pytest.mark.parametrize(("method", "least_kappa", "least_coverage"), [("default", 0.7, 0.98), ("paper", 0.6, 0.75)])
def test_faces_that_were_not_learnt_from_are_coded(clips, method, least_kappa, least_coverage):
    tables = []
    for held_out in clips:
        [prediction] = fit([clip for clip in clips if clip is not held_out], method).code(held_out.clip).values()
        tables.append(confusion(held_out.codes, prediction.codes))

    summary = Summary.of(tables, seed=0)
    assert summary.mean_kappa > least_kappa
    assert summary.pooled.coverage > least_coverage


def test_the_paper_s_neutral_is_the_chosen_frame(clips):
    [classifier] = fit(clips[1:], "paper").classifiers.values()

    points = classifier.subspace.place(Clip(clips[0].clip.track, neutral_ms=200)).points

    assert np.flatnonzero(~points.any(axis=1)).tolist() == [5]


def test_one_code_is_too_little_to_learn_from(clips):
    always_at = [CodedClip(each.clip, np.full_like(each.codes, Gaze.AT), each.subject) for each in clips]

    with pytest.raises(TooLittleError, match="next to no 'away'"):
        fit(always_at, "default")


def test_an_exported_model_gives_the_same_margins_and_a_damaged_one_is_refused(clips):
    [fitted] = fit(clips[1:], "default").classifiers.values()
    exported = Portable.of(fitted, person="infant", dyad_count=3, seen=[]).model_dump()

    loaded = Portable.read(json.dumps(exported).encode()).classifier()

    before, after = (each.machine.margins(each.subspace.place(clips[0].clip).points) for each in (fitted, loaded))
    assert after == pytest.approx(before, abs=1e-4)
    numbers = exported["numbers"]
    for name, value in numbers.items():
        for damaged in (None, [], np.nan, *([value[1:], [value]] if isinstance(value, list) else [])):
            with pytest.raises(InputError, match="not a model"):
                Portable.read(json.dumps(exported | {"numbers": numbers | {name: damaged}}).encode())


def test_the_stretch_that_adapts_is_the_first_coded_seconds_and_none_of_it_is_left_to_score(clips):
    clip, codes = clips[0].clip, clips[0].codes.copy()
    codes[:25] = codes[50:60] = Gaze.UNCODED

    given, rest = (each != Gaze.UNCODED for each in adapting_part(clip, codes, 2))

    assert np.flatnonzero(given).tolist() == [*range(25, 50), *range(60, 85)]
    assert np.array_equal(rest, (codes != Gaze.UNCODED) & ~given)


def test_a_small_dark_face_seen_from_the_side_is_told_why_it_suits_badly(films):
    track = Track(films[0].track)
    assert camera_faults(track) == []

    patches = track.patches
    track.boxes, track.poses, track.patches = (
        track.boxes / 4,
        track.poses + np.array([35, 0]),
        lambda n: patches(n) // 8,
    )

    assert [fault.split(". ")[1].split()[0] for fault in camera_faults(track)] == ["Zoom", "Put", "Add"]


def test_margins_are_those_of_scikit_learn_s_svm():
    points = np.random.default_rng(0).normal(size=(1500, 3))
    is_at = np.linalg.norm(points, axis=1) < 1.2

    machine = Machine.fit(points, is_at, c=0.5)

    svm = SVC(C=0.5, gamma=machine.gamma, class_weight="balanced").fit(points, is_at)
    assert machine.margins(points) == pytest.approx(svm.decision_function(points), abs=1e-4)
