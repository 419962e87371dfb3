import struct
import zipfile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.angles.faces import find_face, read_photograph
from processing.angles.sources import beside, pack_images, read_upload, unpack
from processing.angles.table import read_calibration
from processing.demo.film import place, room
from processing.demo.portrait import Portrait, Pose
from processing.errors import InputError
from tests.clips import number_in
from tests.processing.test_video import UNEVEN_MS, clip


def read(text):
    return read_calibration(text.encode(), "t.csv")


def test_a_table_as_people_type_it():
    subjects = read("Wall markers\nSubject;Image;Gaze yaw (deg);Split\ns1;a.jpg;−2,5°;Train\n\nS1;b.jpg;NA;test\n")

    assert [(shot.image, shot.angles, shot.split) for shot in subjects["s1"]] == [
        ("a.jpg", {"gaze_yaw": -2.5}, "train"),
        ("b.jpg", {}, "test"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject,image\ns1,a.jpg", "needs at least one of the columns head_yaw"),
        ("subject,gaze_yaw\ns1,5", "needs a column image"),
        ("subject,image,gaze_yaw\ns1,a.jpg,left", "row 2: the gaze_yaw 'left' is not an angle"),
        ("subject,image,gaze_yaw\ns1,a.jpg,400", "row 2: the gaze_yaw '400' is not an angle"),
        ("subject,image,gaze_yaw,split\ns1,a.jpg,5,dev", "row 2: the split 'dev' is neither"),
        ("subject,image,gaze_yaw,split\ns1,a.jpg,5,test\ns1,b.jpg,5,", "row 3: the split is empty"),
        ("subject,time,gaze_yaw\ns1,12,5", "row 2: the time '12' has no unit"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=40))
def test_a_made_split_never_parts_the_frames_of_a_fixation(markers):
    rows = "".join(f"s,{1000 * n},{1000 * n + 900},{5 * marker}\n" for n, marker in enumerate(markers))

    shots = read(f"subject,onset_ms,offset_ms,gaze_yaw\n{rows}")["s"]

    train, test = ({shot.angles["gaze_yaw"] for shot in shots if shot.split == side} for side in ("train", "test"))
    assert len(shots) == 3 * len(markers)
    assert not train & test
    assert len(train) == round(0.6 * len(set(markers)))


def test_a_video_s_rows_get_the_frame_that_was_on_screen(tmp_path):
    clip(tmp_path / "only.mp4", UNEVEN_MS)
    shots = read("subject,time_ms,gaze_yaw\ns,499,0\ns,70,0\ns,60000,0")["s"]

    pack_images(shots, beside(tmp_path / "t.csv"), tmp_path / "images.zip")

    with zipfile.ZipFile(tmp_path / "images.zip") as images:
        assert [number_in(read_photograph(images.read(shot.checksum))[..., 0]) for shot in shots[:2]] == [4, 2]
    assert shots[2].problem == "the video has ended by then"


def test_an_uploaded_table_reaches_only_uploaded_files(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "private.jpg").write_text("private")
    with zipfile.ZipFile(tmp_path / "bundle", "w") as archive:
        archive.writestr("set/labels.csv", "subject,image,gaze_yaw\ns,a.jpg,5")
        archive.writestr("__MACOSX/set/._labels.csv", b"\0\5")
        archive.writestr("set/README.txt", "About this set")
        archive.writestr("set/photos/A.JPG", "picture")
        archive.writestr("../escaped.jpg", "picture")

    _, find = read_upload(unpack(tmp_path / "bundle", [("set.zip", 0)], scratch))

    assert find("photos\\a.jpg").read_text() == "picture"
    assert [find(name) for name in (str(tmp_path / "private.jpg"), "../../private.jpg")] == [None, None]
    assert not (tmp_path / "escaped.jpg").exists()


def test_a_zip_that_unpacks_to_too_much_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("processing.angles.sources.MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "bundle", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big", bytes(2000))

    with pytest.raises(InputError, match=r"set\.zip: it unpacks to more than"):
        unpack(tmp_path / "bundle", [("set.zip", 0)], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["bundle"]


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(3, 2), (6, 1), (8, 3)])
def test_photographs_are_read_upright(calibration_folder, orientation, quarter_turns):
    upright = cv2.imread(str(calibration_folder / "s0-0.jpg"))
    jpeg = cv2.imencode(".jpg", np.rot90(upright, quarter_turns))[1].tobytes()
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, orientation, 0, 0)

    rgb = read_photograph(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:])

    assert np.abs(rgb[..., ::-1].astype(int) - upright).mean() < 2


def test_a_picture_needs_exactly_one_main_face():
    head = Portrait(0).draw(Pose())
    with pytest.raises(InputError, match="no face"):
        find_face(room(0))
    with pytest.raises(InputError, match="two faces"):
        find_face(place(place(room(0), head, 120, 180, 0.8), head, 360, 180, 0.8))
    with pytest.raises(InputError, match="not a picture"):
        read_photograph(b"")
