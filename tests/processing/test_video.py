from fractions import Fraction

import av
import numpy as np
import pytest

from processing.video.playback import write_playback_copy
from processing.video.reader import Video, VideoError

UNEVEN_MS = [0, 33, 70, 200, 233, 500, 540]


def clip(path, times_ms, *, codec="libx264", start_ms=0, rotation=0, aspect=1, beep_at_s=None, options=None):
    """96×64 pictures whose brightness tells their number, with a white top left corner."""
    with av.open(str(path), "w") as container:
        container.metadata["location"] = "+51.5-000.1/"
        stream = container.add_stream(codec, options=options or {})
        stream.width, stream.height, stream.pix_fmt = 96, 64, "yuv420p"
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        voice = container.add_stream("pcm_s16le", 8000, layout="mono") if beep_at_s else None
        for number, time_ms in enumerate(times_ms):
            picture = np.full((64, 96), 20 * (number % 10), np.uint8)
            picture[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(picture, format="gray")
            frame.pts, frame.time_base = start_ms + time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if voice:
            samples = np.zeros((1, 24000), np.int16)
            samples[0, int(8000 * beep_at_s) :][:800] = 20000 * np.sin(np.arange(800))
            sound = av.AudioFrame.from_ndarray(samples, "s16", "mono")
            sound.sample_rate, sound.pts = 8000, 0
            container.mux(voice.encode(sound))
    return Video(path)


def number_in(frame):
    return round(frame.rgb[frame.rgb.shape[0] // 2, frame.rgb.shape[1] // 2, 0] / 20)


def white_corner(picture):
    corners = [picture[4, 4], picture[4, -4], picture[-4, -4], picture[-4, 4]]
    return ["top left", "top right", "bottom right", "bottom left"][np.argmax(corners)]


def test_frame_times_are_timestamps_from_the_first_frame(tmp_path):
    video = clip(tmp_path / "v.mkv", UNEVEN_MS, start_ms=5000)

    assert [(frame.time_ms, number_in(frame)) for frame in video.frames()] == [(t, n) for n, t in enumerate(UNEVEN_MS)]
    assert [number_in(video.frame_at(time_ms)) for time_ms in (0, 199, 200, 9999)] == [0, 2, 3, 6]


@pytest.mark.parametrize(
    ("rotation", "size", "corner"),
    [(90, (64, 96), "bottom left"), (180, (96, 64), "bottom right"), (-90, (64, 96), "top right")],
)
def test_pictures_are_upright_for_the_tracker_and_the_browser(tmp_path, rotation, size, corner):
    video = clip(tmp_path / "v.mp4", UNEVEN_MS, rotation=rotation)
    write_playback_copy(video, tmp_path / "copy.mp4")

    for each in (video, Video(tmp_path / "copy.mp4")):
        assert (each.width, each.height) == size
        assert white_corner(each.frame_at(0).grey) == corner


def test_wide_pixels_are_made_square(tmp_path):
    assert clip(tmp_path / "v.mp4", UNEVEN_MS, aspect=2).frame_at(0).grey.shape == (64, 192)


def test_the_playback_copy_has_the_same_frames_at_the_same_times_and_no_tags(tmp_path):
    write_playback_copy(clip(tmp_path / "v.mkv", UNEVEN_MS, start_ms=5000), tmp_path / "copy.mp4")
    copy = Video(tmp_path / "copy.mp4")

    assert [(frame.time_ms, number_in(frame)) for frame in copy.frames()] == [(t, n) for n, t in enumerate(UNEVEN_MS)]
    assert copy.start_s == 0
    assert b"51.5" in (tmp_path / "v.mkv").read_bytes()
    with av.open(str(copy.path)) as container:
        assert not any("51.5" in value for value in container.metadata.values())


def test_sound_stays_with_its_frame_when_it_began_earlier(tmp_path):
    video = clip(tmp_path / "v.mkv", range(0, 2000, 40), start_ms=700, beep_at_s=1.5)
    write_playback_copy(video, tmp_path / "copy.mp4")

    with av.open(str(tmp_path / "copy.mp4")) as container:
        loud = next(frame for frame in container.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.2)
    assert loud.time == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("key_every", [1, 250])
def test_a_spread_covers_the_whole_video(tmp_path, key_every):
    video = clip(tmp_path / "v.mp4", range(0, 24000, 40), options={"g": str(key_every)})

    times_ms = [frame.time_ms for frame in video.spread(20)]

    assert len(times_ms) == 20
    assert np.diff([0, *times_ms, 24000]).max() < 1500


def test_a_truncated_file_gives_what_can_be_read(tmp_path):
    whole = clip(tmp_path / "v.mkv", range(0, 24000, 40)).path.read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])

    assert 200 < len(list(Video(tmp_path / "cut.mkv").frames())) < 350


def test_a_script_that_names_another_file_is_not_a_video(tmp_path):
    clip(tmp_path / "private.mp4", UNEVEN_MS)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")

    with pytest.raises(VideoError, match="not a video"):
        Video(tmp_path / "list.mp4")


def test_a_video_over_the_limit_of_length_is_refused(tmp_path):
    with pytest.raises(VideoError, match="limit of 6 hours"):
        clip(tmp_path / "v.mkv", [0, 40, 7 * 3_600_000])


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
def test_a_late_frame_is_found_exactly(tmp_path, name):
    frame = clip(tmp_path / name, range(0, 24000, 40), start_ms=1000).frame_at(20_150)

    assert (frame.time_ms, number_in(frame)) == (20_120, 3)


def test_frames_that_an_avi_stores_out_of_order_get_their_own_times(tmp_path):
    with av.open(str(tmp_path / "v.avi"), "w") as container:
        stream = container.add_stream("libx264", 25, options={"bf": "3", "b_strategy": "0"})
        stream.width, stream.height = 96, 64
        for number in range(10):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((64, 96), 20 * number, np.uint8), "gray")))
        container.mux(stream.encode())

    frames = Video(tmp_path / "v.avi").frames()

    assert [(frame.time_ms, number_in(frame)) for frame in frames] == [(40 * n, n) for n in range(10)]
