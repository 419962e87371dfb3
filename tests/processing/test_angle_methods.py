from dataclasses import replace

import numpy as np
import pytest

from processing.angles.calibrated import calibrate
from processing.angles.faces import find_face, read_photograph
from processing.angles.model import AngleModel
from processing.angles.settings import METHODS, AngleSettings
from processing.angles.table import read_calibration
from processing.angles.unseen import Pool, shared_aam
from processing.errors import InputError
from tests.support import SHARED, need


def load(folder, count):
    subjects = list(read_calibration((folder / "labels.csv").read_bytes(), "labels.csv").values())[:count]
    return [
        (
            [find_face(read_photograph((folder / shot.file).read_bytes())) for shot in shots],
            [replace(shot, checksum=shot.file) for shot in shots],
        )
        for shots in subjects
    ]


@pytest.fixture(scope="module")
def subjects(calibration_folder):
    return load(calibration_folder, 3)


def error(estimates, shots, angle):
    pairs = zip(estimates[angle], shots, strict=True)
    return np.mean([abs(value - shot.angles[angle]) for value, shot in pairs if shot.split == "test"])


def relabelled(shots, splits):
    return [replace(shot, angles=dict.fromkeys(shot.angles, 77.0)) if shot.split in splits else shot for shot in shots]


def as_lists(estimates):
    return {method: {name: values.tolist() for name, values in angles.items()} for method, angles in estimates.items()}


def test_every_method_reads_a_drawn_face_s_gaze(subjects):
    faces, shots = subjects[0]

    result = calibrate(faces, shots, AngleSettings())

    assert list(result.estimates) == [method for method in METHODS if method != "uncalibrated"]
    assert max(error(each, shots, "gaze_yaw") for each in result.estimates.values()) < 4  # Guessing 0 gives 8.
    assert error(result.estimates["ridge"], shots, "gaze_pitch") < 2
    assert result.shapes.shape == (35, 43, 2)
    assert result.starts["cascade"] >= 9


def test_test_rows_teach_nothing_by_their_angles_or_their_images(subjects):
    faces, shots = subjects[0]
    before = calibrate(faces, shots, AngleSettings())

    other_angles = calibrate(faces, relabelled(shots, {"test"}), AngleSettings())
    other_image = calibrate([faces[0], subjects[1][0][1], *faces[2:]], shots, AngleSettings())

    assert as_lists(other_angles.estimates) == as_lists(before.estimates)
    for method in before.estimates:
        assert other_image.estimates[method]["gaze_yaw"][2:] == pytest.approx(before.estimates[method]["gaze_yaw"][2:])


def test_the_network_starts_the_fits_that_the_cascade_misses(subjects):
    faces, shots = subjects[0]
    missed = [replace(face, cascade=np.full(3, np.nan)) for face in faces]

    result = calibrate(missed, shots, AngleSettings("paper"))

    assert result.starts == {"missed": 12}
    assert error(result.estimates["aic"], shots, "gaze_yaw") < 4


def test_too_few_rows(subjects):
    with pytest.raises(InputError, match="too few rows: 7 training images"):
        calibrate(*(part[:10] for part in subjects[0]), AngleSettings())


@pytest.mark.parametrize("settings", [AngleSettings(), AngleSettings("paper", "bic")])
def test_a_stored_model_gives_the_estimates_that_were_scored(subjects, settings, tmp_path):
    faces, shots = subjects[0]
    result = calibrate(faces, shots, settings)
    with (tmp_path / "model.npz").open("wb") as file:
        result.model.save(file)

    model = AngleModel.load(tmp_path / "model.npz")

    assert model.ranges == {"head_yaw": (-20, 20), "gaze_yaw": (-15, 15), "gaze_pitch": (-8, 8)}
    assert model.estimate(faces[0]) == pytest.approx([each[0] for each in result.estimates[settings.main].values()])


def test_an_unseen_subject_s_own_angles_play_no_part(subjects):
    def estimates(people):
        return Pool.gather(people, shared_aam(people, 3)).estimate(0)

    before = estimates(subjects)
    after = estimates([(subjects[0][0], relabelled(subjects[0][1], {"train", "test"})), *subjects[1:]])

    assert set(before) == set(METHODS)
    assert as_lists(after) == as_lists(before)
    assert error(before["ridge"], subjects[0][1], "gaze_yaw") < 4


def test_the_same_pictures_under_another_name_do_not_teach_an_unseen_subject(subjects):
    alone = Pool.gather([subjects[0], subjects[0]], None)

    assert alone.estimate(0)["ridge"] == {}


def test_real_eyes_and_real_heads():
    need(SHARED.exists(), "../shared")
    for name, method, angle, limit in (("gaze-faces", "aic", "gaze_yaw", 3), ("head-poses", "ridge", "head_yaw", 4.5)):
        people = load(SHARED / "data" / name, 3)
        errors = [error(calibrate(*each, AngleSettings()).estimates[method], each[1], angle) for each in people]
        assert np.mean(errors) < limit
