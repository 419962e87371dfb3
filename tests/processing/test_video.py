import av
import numpy as np
import pytest

from processing.errors import InputError
from processing.video.playback import write_playback_copy
from processing.video.probe import require_video
from processing.video.reader import Video, VideoError
from tests.clips import number_in, write_clip

UNEVEN_MS = [0, 33, 70, 200, 233, 500, 540]


def clip(path, times_ms, **more):
    return Video(write_clip(path, times_ms, **more))


def test_the_frame_at_a_time_is_the_one_on_screen(tmp_path):
    video = clip(tmp_path / "v.mkv", UNEVEN_MS)

    assert [number_in(video.frame_at(time_ms).grey) for time_ms in (0, 199, 200, 9999)] == [0, 2, 3, 6]


def test_the_playback_copy_starts_at_zero_and_has_no_tags(tmp_path):
    write_playback_copy(clip(tmp_path / "v.mkv", range(5000, 5400, 40)), tmp_path / "copy.mp4")

    assert Video(tmp_path / "copy.mp4").start_s == 0
    assert [b"+51.5" in (tmp_path / name).read_bytes() for name in ("v.mkv", "copy.mp4")] == [True, False]


def test_sound_stays_with_its_frame_when_it_began_earlier(tmp_path):
    beep = np.concatenate([np.zeros(24_000), 0.6 * np.sin(np.arange(1600) / 2), np.zeros(22_400)])
    write_playback_copy(clip(tmp_path / "v.mkv", range(700, 2700, 40), sound=beep), tmp_path / "copy.mp4")

    with av.open(str(tmp_path / "copy.mp4")) as container:
        loud = next(frame for frame in container.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.2)
    assert loud.time == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("key_every", [1, 250])
def test_a_spread_covers_the_whole_video(tmp_path, key_every):
    video = clip(tmp_path / "v.mp4", range(0, 24000, 40), options={"g": str(key_every)})

    times_ms = [frame.time_ms for frame in video.spread(20)]

    assert len(times_ms) == 20
    assert np.diff([0, *times_ms, 24000]).max() < 2 * 24000 / 20


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("v.mp4", "libx264", {"g": "90"}),
        ("v.mkv", "libx264", {"x264-params": "keyint=70:open-gop=1:scenecut=0"}),
        ("v.mp4", "libx265", {"x265-params": "keyint=70:log-level=none"}),
        ("v.webm", "libvpx-vp9", {"g": "90", "deadline": "realtime"}),
    ],
)
def test_a_spread_that_skips_the_ends_of_groups_gives_the_very_frames(tmp_path, name, codec, options):
    stamps = np.cumsum([0, *np.random.default_rng(0).choice([33, 34, 67], 799)]).tolist()
    video = clip(tmp_path / name, stamps, codec=codec, options=options)
    pictures = {frame.time_ms: frame.grey for frame in video.frames()}

    spread = list(video.spread(24))

    assert len(spread) >= 20
    assert np.diff([0, *(frame.time_ms for frame in spread), stamps[-1]]).max() < 2.5 * stamps[-1] / 24
    assert all(np.array_equal(frame.grey, pictures[frame.time_ms]) for frame in spread)


def test_a_script_that_names_another_file_is_not_a_video(tmp_path):
    clip(tmp_path / "private.mp4", UNEVEN_MS)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")

    with pytest.raises(VideoError, match="not a video"):
        Video(tmp_path / "list.mp4")


def test_a_quick_look_refuses_what_is_too_long_or_no_video(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    require_video(write_clip(tmp_path / "long.mkv", [0, 40, 5 * 3_600_000]))

    with pytest.raises(InputError, match="limit of 6 hours"):
        require_video(write_clip(tmp_path / "longer.mkv", [0, 40, 7 * 3_600_000]))
    with pytest.raises(InputError, match="this is not a video"):
        require_video(tmp_path / "notes.mp4")


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
def test_a_late_frame_is_found_exactly(tmp_path, name):
    frame = clip(tmp_path / name, range(1000, 25000, 40)).frame_at(20_150)

    assert (frame.time_ms, number_in(frame.grey)) == (20_120, 503)
