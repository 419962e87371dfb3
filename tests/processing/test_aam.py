import cv2
import numpy as np
import pytest

from processing.tracking.aam import AppearanceModel, align
from processing.tracking.landmarks import face_size
from processing.tracking.networks import fit_mesh
from processing.tracking.patches import eye_patch
from processing.tracking.personal import PersonalModel
from processing.tracking.search import FaceSearch
from processing.tracking.survey import survey
from processing.tracking.target import Region
from processing.tracking.track import Track
from processing.tracking.warp import Window, spline_weights
from processing.video.reader import Video


@pytest.fixture(scope="module")
def person(films):
    video = Video(films[0].video)
    return survey(video, FaceSearch(video, Region()), None, lambda share: None).person


@pytest.fixture(scope="module")
def face(films):
    """A picture, and the shape that was tracked in it."""
    with Track(films[0].track) as track:
        return Video(films[0].video).frame_at(track.times_ms[7]).grey, track.shapes(0)[7].astype(float)


def moved(face, degrees, scale, shift):
    picture, shape = face
    move = cv2.getRotationMatrix2D(tuple(shape.mean(axis=0)), degrees, scale)
    move[:, 2] += shift
    return cv2.warpAffine(picture, move, (1000, 900)), shape @ move[:, :2].T + move[:, 2]


def test_the_spline_passes_through_its_anchors_and_keeps_affine_maps_affine():
    anchors, points, elsewhere = np.random.default_rng(0).uniform(0, 100, (3, 12, 2))
    shear = np.array([[1.2, 0.3], [-0.1, 0.8]])

    assert spline_weights(anchors, anchors) @ elsewhere == pytest.approx(elsewhere, abs=1e-2)
    assert spline_weights(anchors, points) @ (anchors @ shear + 5) == pytest.approx(points @ shear + 5, abs=1e-2)


def test_fitting_finds_the_face_again_from_a_wrong_start(person, face):
    model = PersonalModel.build(person)
    picture, truth = moved(face, degrees=5, scale=1.05, shift=(6, -5))

    fit = model.fit(Window(picture, face[1]), face[1], enough=0.05)

    assert np.linalg.norm(face[1] - truth, axis=1).mean() > 8
    assert np.linalg.norm(fit.shape - truth, axis=1).mean() < 0.005 * face_size(truth)
    assert fit.residual < 0.05 < model.fit(Window(picture[::-1], truth), truth, enough=0.05).residual


def test_the_mesh_of_the_mirror_image_is_turned_back_point_for_point(films):
    frame = Video(films[0].video).frame_at(0)
    [seen] = (search := FaceSearch(frame.video, Region())).faces(frame, [search.whole])

    mirrored = fit_mesh(frame.rgb, seen.mesh.box, mirrored=True)

    assert 0 < np.abs(mirrored.points - seen.mesh.points).max() < 0.06 * seen.mesh.box.side
    assert mirrored.box.roll == pytest.approx(seen.mesh.box.roll, abs=0.05)


def test_the_eye_patch_does_not_depend_on_place_tilt_or_size(face):
    picture, shape = moved(face, degrees=25, scale=3, shift=(250, 250))

    change = eye_patch(Window(picture, shape), shape).astype(int) - eye_patch(Window(*face), face[1])

    assert change.shape == (30, 100)
    assert np.abs(change).mean() < 2


def test_combined_parameters_describe_a_face_s_shape_and_texture(person):
    faces = [face for face in person.sightings if face.mesh.presence > 15]
    windows, shapes = [face.window for face in faces], np.array([face.mesh.shape for face in faces])
    model = AppearanceModel.build(windows, shapes, resolution=44, shape_modes=12, texture_modes=20)

    rebuilt = [model.instance(model.parameters(*example)) for example in zip(windows, shapes, strict=True)]

    textures = [model.grid.texture(*example) for example in zip(windows, shapes, strict=True)]
    for true, described in zip((align(shapes, model.mean_shape), textures), zip(*rebuilt, strict=True), strict=True):
        assert np.var(np.subtract(true, described), axis=0).sum() < 0.15 * np.var(true, axis=0).sum()
    assert len(model.combined.basis) < len(model.shape.basis) + len(model.texture.basis)
