"""Public recordings, read where they lie."""

import subprocess
import sys

import numpy as np
import pytest

from processing.codings.intervals import Gaze, frame_codes
from processing.tracking.target import Region, WhichFaceError
from processing.tracking.track import Track
from processing.tracking.tracker import track_video
from processing.video.reader import Video
from tests.support import SHARED, imported, need


@pytest.fixture
def tracked(tmp_path):
    need(SHARED.exists(), "../shared")

    def tracking(video, region=None):
        track_video(
            Video(SHARED / "data/videos" / video), tmp_path / "track.npz", region=region and Region.parse(region)
        )
        return Track(tmp_path / "track.npz")

    return tracking


def test_a_video_without_a_face_has_no_usable_frame(tracked):
    with tracked("no-face.mp4") as track:
        assert (len(track), track.usable.sum()) == (95, 0)


def test_an_adult_is_followed_by_the_aam_and_not_by_the_network(tracked):
    with tracked("woman-720p.mp4") as track:
        assert track.usable.mean() >= 0.85
        assert track.from_network.mean() < 0.1
        assert track.boxes[track.usable, 0].max() < 640  # A man stands on the right.


def test_nothing_is_usable_once_the_face_has_left(tracked):
    with tracked("face-leaves.mov") as track:
        assert track.usable[:70].all()
        assert not track.usable[76:].any()


def test_a_small_infant_is_followed_beside_the_parent(tracked):
    with tracked("dyad-highchair-1.mp4", "0.5,0,0.5,1") as track:
        assert track.usable.mean() > 0.85
        assert track.boxes[track.usable, 0].min() > 520


@pytest.mark.parametrize("video", ["father-daughter-720p.mp4", "dyad-highchair-2.mp4"])
def test_two_people_raise_the_question(tracked, video):
    with pytest.raises(WhichFaceError, match="2 faces stay"):
        tracked(video)


def test_a_benchmark_video_s_second_face_and_covered_eyes_are_never_usable(tracked, tmp_path):
    make = [sys.executable, SHARED / "tools/make_study.py", tmp_path, "--subjects", "3", "--seconds", "40"]
    subprocess.run(make, check=True)

    with tracked(tmp_path / "c03.mp4") as track:
        coding = imported((tmp_path / "c03.csv").read_bytes())
        covered = frame_codes(coding.intervals, track.edges_ms) == Gaze.UNCODABLE
        assert np.nanmax(track.boxes[:, 0]) < 380  # The second face is at 520.
        assert covered.any()
        assert track.usable[covered].mean() <= 0.1
        assert track.usable[~covered].mean() >= 0.95
