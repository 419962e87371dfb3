"""For every kind of video, frame n is the same picture at the same time for the coder, the tracker and the export."""

from fractions import Fraction

import numpy as np
import pytest

from processing.codings.formats.export import Export
from processing.codings.formats.plain import write_frames
from processing.codings.intervals import Interval
from processing.tracking.track import Track
from processing.tracking.tracker import track_video
from processing.video.playback import write_playback_copy
from processing.video.reader import Video
from tests.clips import MS, number_in, write_clip
from tests.support import rows_of

STEPS, NTSC, PAL = range(20), Fraction(1001, 30000), Fraction(1, 25)
UNEVEN = np.cumsum([0, *[33, 37, 130, 17, 267, 40] * 3]).tolist()
FIELDS = {"flags": "+ildct+ilme"}
# The file's name, its timestamps, their unit, and the rest.
KINDS = {
    "a variable rate": ("v.mp4", UNEVEN, MS, {}),
    **{f"{rate} fps": ("v.mp4", STEPS, 1 / Fraction(rate), {}) for rate in (24, 25, 60)},
    "29.97 fps": ("v.mp4", STEPS, NTSC, {}),
    "a header with a wrong rate": ("v.mkv", range(0, 800, 40), MS, {"rate": 60}),
    "a first timestamp that is not zero": ("v.mkv", [5000 + stamp for stamp in UNEVEN], MS, {}),
    "the same in MP4": ("v.mp4", range(70, 90), PAL, {}),
    "WebM with no duration": ("v.webm", UNEVEN, MS, {"codec": "libvpx", "container_options": {"live": "1"}}),
    **{f"rotated by {degrees}": ("v.mp4", STEPS, PAL, {"rotation": degrees}) for degrees in (90, 180, 270)},
    "wide pixels": ("v.mp4", STEPS, PAL, {"aspect": Fraction(4, 3)}),
    "interlaced MTS": ("v.mts", STEPS, NTSC, {"interlaced": True, "options": FIELDS}),
    "interlaced DV": (
        "v.dv",
        STEPS,
        PAL,
        {
            "codec": "dvvideo",
            "size": (720, 576),
            "rate": 25,
            "interlaced": True,
            "options": FIELDS,
            "aspect": Fraction(16, 15),
        },
    ),
    "HEVC": ("v.mov", STEPS, NTSC, {"codec": "libx265", "options": {"x265-params": "log-level=none"}}),
    "10-bit HEVC": (
        "v.mp4",
        STEPS,
        PAL,
        {"codec": "libx265", "pixels": "yuv420p10le", "options": {"x265-params": "log-level=none"}},
    ),
    "10-bit ProRes": ("v.mov", STEPS, PAL, {"codec": "prores", "pixels": "yuv422p10le"}),
    "MJPEG": ("v.avi", STEPS, PAL, {"codec": "mjpeg", "pixels": "yuvj422p", "rate": 25}),
    "H.264 out of order in AVI": ("v.avi", STEPS, PAL, {"rate": 25, "options": {"bf": "3", "b_strategy": "0"}}),
    "MPEG-2": ("v.mpg", STEPS, PAL, {"codec": "mpeg2video", "rate": 25, "options": {"bf": "2"}}),
    "WMV": ("v.wmv", STEPS, PAL, {"codec": "wmv2", "rate": 25}),
    "odd sizes": ("v.mkv", STEPS, PAL, {"size": (161, 97), "pixels": "yuv444p"}),
    "sound": ("v.mov", STEPS, PAL, {"sound": np.zeros(16_000)}),
    "three frames": ("v.mp4", range(3), NTSC, {}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_frame_n_is_the_same_everywhere(tmp_path, kind):
    name, stamps, tick, more = KINDS[kind]
    times_ms = [round(1000 * tick * (stamp - stamps[0])) for stamp in stamps]
    video = Video(write_clip(tmp_path / name, stamps, tick, **more))
    width, height = more.get("size", (160, 96))

    edges_ms = write_playback_copy(video, tmp_path / "copy.mp4")
    track_video(video, tmp_path / "track.npz")

    for each in (video, Video(tmp_path / "copy.mp4")):
        assert [(frame.time_ms, number_in(frame.grey)) for frame in each.frames()] == list(
            zip(times_ms, range(len(stamps)), strict=True)
        )
        assert each.width / each.height == pytest.approx(float(more.get("aspect", 1)) * width / height, rel=0.02)
        assert number_in(each.frame_at(times_ms[2]).rgb[..., 1]) == 2
        assert each.cut_short == ""
    assert np.abs(np.diff(video.frame_at(times_ms[1]).grey[10:20].astype(int), axis=0)).mean() < 5  # no combing
    with Track(tmp_path / "track.npz") as track:
        assert track.edges_ms.tolist() == edges_ms.tolist() == video.edges_ms().tolist()
    rows = rows_of(write_frames(Export([Interval(times_ms[1], times_ms[2], "at")], edges_ms=edges_ms)))
    assert [(int(row["time_ms"]), row["code"]) for row in rows] == [
        (time, "at" * (n == 1)) for n, time in enumerate(times_ms)
    ]


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("v.mkv", {}),
        ("v.mp4", {"container_options": {"movflags": "+faststart"}}),
        ("v.avi", {"codec": "mjpeg", "pixels": "yuvj420p", "rate": 25}),
        ("v.wmv", {"codec": "wmv2", "rate": 25}),
        ("v.mts", {}),
    ],
)
def test_a_truncated_file_gives_what_can_be_read_and_says_where_it_ends(tmp_path, name, more):
    path = write_clip(tmp_path / name, range(500), PAL, **more)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 + 1])
    video = Video(path)

    numbers = [number_in(frame.grey) for frame in video.frames()][:-4]

    assert numbers == list(range(len(numbers)))
    assert 200 < len(numbers) < 400
    assert video.cut_short.startswith("the file is cut short, and ends at 0:")
    assert int(video.cut_short.split("0:")[1][:2]) == pytest.approx(len(numbers) / 25, abs=1)


def test_two_clips_that_were_joined_end_to_end_run_on(tmp_path):
    part = write_clip(tmp_path / "part.mts", range(100), PAL, options={"bf": "0"}).read_bytes()
    (tmp_path / "both.mts").write_bytes(2 * part)
    video = Video(tmp_path / "both.mts")

    assert video.edges_ms().tolist() == list(range(0, 8001, 40))
    assert (video.duration_ms, number_in(video.frame_at(7000).grey)) == (8000, 75)
