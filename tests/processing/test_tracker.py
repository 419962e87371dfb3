import numpy as np
import pytest

from processing.demo.film import place, room, write_film
from processing.demo.portrait import Portrait, Pose
from processing.errors import InputError
from processing.tracking.states import State
from processing.tracking.target import Pointer, Region, WhichFaceError
from processing.tracking.track import Track
from processing.tracking.tracker import track_video
from processing.tracking.weights import MESH, read_weights
from processing.video.reader import Video

LEFT, RIGHT = 120, 360


def stage(path, frames, *people):
    """Each person is a function from the frame's number to the head's x, or to None when they are not there."""
    heads = [[Portrait(seed).draw(Pose(yaw, -yaw)) for yaw in (-6, 0, 6)] for seed in range(len(people))]

    def picture(number):
        scene = room(0)
        for seed, where in enumerate(people):
            if (x := where(number)) is not None:
                drawing = heads[seed][number // 9 % 3]
                scene = place(scene, drawing, x + 5 * np.sin(number / 7), 180, 0.7 + 0.2 * seed)
        return scene

    write_film(path / "scene.mp4", map(picture, range(frames)))
    return path / "scene.mp4"


def follow(video, **options):
    track_video(Video(video), video.with_suffix(".npz"), **options)
    with Track(video.with_suffix(".npz")) as track:
        return track.usable, track.boxes[:, 0], track.states


@pytest.fixture(scope="module")
def both_stay(tmp_path_factory):
    return stage(tmp_path_factory.mktemp("both"), 50, lambda n: LEFT, lambda n: RIGHT)


def test_covered_eyes_and_turned_heads_are_unusable_and_told_apart(films):
    for film in films:
        with Track(film.track) as track:
            covered = np.array([moment.pose.covered for moment in film.moments])
            yaws = np.abs([moment.pose.head_yaw for moment in film.moments])

            assert covered.any()
            assert np.isin(track.states[covered], [State.COVERED, State.ABSENT]).all()
            assert set(track.states[yaws > 70]) == {State.TURNED}
            assert track.usable[~covered & (yaws < 30)].mean() > 0.95


def test_a_jerk_or_a_hand_between_two_fits_is_found_in_its_very_frame(tmp_path):
    """They come at uneven distances, so that not all fall on the same step between two fits."""
    xs = 200 + np.arange(150) + 14 * np.searchsorted([20, 40, 61], np.arange(150), side="right")
    hidden = [90, 109, 129]
    heads = [Portrait(0).draw(Pose(0, 0, covered=covered)) for covered in (False, True)]
    write_film(tmp_path / "v.mp4", (place(room(0), heads[n in hidden], x, 180, 0.8) for n, x in enumerate(xs)))

    usable, found, _ = follow(tmp_path / "v.mp4")

    assert np.flatnonzero(~usable).tolist() == hidden
    assert np.ptp((found - xs)[usable]) < 2.5


def test_a_larger_face_that_comes_while_the_person_is_gone_is_not_followed(tmp_path):
    video = stage(tmp_path, 150, lambda n: None if 60 <= n < 100 else LEFT, lambda n: RIGHT if 65 <= n < 95 else None)

    usable, xs, states = follow(video)

    assert set(states[60:100]) == {State.ABSENT}
    assert usable[:60].all()
    assert usable[103:].all()
    assert np.abs(xs[usable] - LEFT).max() < 20


def test_a_second_person_who_moves_into_the_empty_place_is_not_followed(tmp_path):
    def visitor(n):
        return max(LEFT, RIGHT - 20 * max(0, n - 105)) if n >= 90 else None

    usable, _, _ = follow(stage(tmp_path, 140, lambda n: LEFT if n < 105 else None, visitor))

    assert usable[:105].all()
    assert not usable[105:].any()


def test_a_person_who_comes_back_somewhere_else_is_found_again(tmp_path):
    usable, xs, _ = follow(stage(tmp_path, 110, lambda n: LEFT if n < 60 else RIGHT if n >= 75 else None))

    assert usable[78:].all()
    assert np.abs(xs[78:] - RIGHT).max() < 20


def test_two_faces_that_stay_raise_the_question_and_each_answer_picks_its_face(both_stay):
    with pytest.raises(WhichFaceError) as question:
        follow(both_stay)

    for candidate, x in zip(question.value.candidates, (LEFT, RIGHT), strict=True):
        assert str(candidate.region) in str(question.value)
        assert candidate.thumbnail.startswith(b"\xff\xd8")
        for answer in ({"region": Region.parse(str(candidate.region))}, {"pointer": candidate.pointer}):
            usable, xs, _ = follow(both_stay, **answer)
            assert usable.all()
            assert np.abs(xs - x).max() < 20


def test_pointing_at_nothing_says_so(both_stay):
    with pytest.raises(InputError, match="no face was found where you pointed"):
        follow(both_stay, pointer=Pointer(0, 0.5, 0.02))


@pytest.mark.parametrize("frames", [1, 3])
def test_the_shortest_clips_are_tracked(tmp_path, frames):
    assert follow(stage(tmp_path, frames, lambda n: LEFT))[0].tolist() == [True] * frames


def test_an_empty_room_has_no_usable_frame(tmp_path):
    assert follow(stage(tmp_path, 10))[2].tolist() == [State.ABSENT] * 10


def test_networks_can_come_from_a_folder_and_are_checked(tmp_path, monkeypatch):
    weights = read_weights(MESH)
    monkeypatch.setenv("GAZEWEB_MODELS", str(tmp_path))
    with pytest.raises(InputError, match="is missing"):
        read_weights(MESH)
    (tmp_path / "face_landmark.tflite").write_bytes(weights)
    assert read_weights(MESH) == weights
    (tmp_path / "face_landmark.tflite").write_bytes(weights[:-1])
    with pytest.raises(InputError, match="is not the file"):
        read_weights(MESH)
