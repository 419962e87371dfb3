"""Time and peak memory of `track` beside MediaPipe FaceMesh: whole processes, one core each."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from benchmarks.measure import GAZEWEB, Cost, measure
from benchmarks.peer import peer_command
from processing.demo.film import pictures, script
from processing.video.reader import Video

LOOP_S, FPS = 20, 30


def long_film(folder: Path, minutes: int) -> Path:
    """A drawn face at 1920×1080. A short stretch is encoded once and repeated, which a decoder cannot tell."""
    loop, film = folder / "loop.mp4", folder / f"drawn-1080p-{minutes}min.mp4"
    with av.open(str(loop), "w") as container:
        stream = container.add_stream("libx264", FPS, options={"preset": "veryfast"})
        stream.width, stream.height = 1920, 1080
        for picture in pictures(0, script(0, 2 * LOOP_S)[: LOOP_S * FPS]):
            large = np.pad(cv2.resize(picture, (1440, 1080)), ((0, 0), (240, 240), (0, 0)))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(large.astype(np.uint8), format="rgb24")))
        container.mux(stream.encode())
    with av.open(str(loop)) as template, av.open(str(film), "w") as container:
        copy = container.add_stream_from_template(template.streams.video[0])
        for start_s in range(0, 60 * minutes, LOOP_S):
            with av.open(str(loop)) as source:
                for packet in source.demux(video=0):
                    if packet.pts is not None and packet.dts is not None:
                        shift = round(start_s / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        container.mux(packet)
    return film


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="*")
    parser.add_argument("--minutes", type=int, default=0, help="also draw a 1080p video of this length")
    parser.add_argument("--alone", action="store_true", help="leave out the peer, as for an hour of video")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        videos = list(options.videos)
        if options.minutes:
            with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts from this process's.
                videos.append(apart.submit(long_film, Path(scratch), options.minutes).result())
        print(
            "| video | frames | gazeweb, s | MediaPipe, s | speed | gazeweb, MB | MediaPipe, MB |",
            "|---" * 7 + "|",
            sep="\n",
        )
        for video in videos:
            ours = measure(*GAZEWEB, "track", video, "--out", Path(scratch) / "track.csv", cores=[0])
            theirs = Cost(np.nan, np.nan)
            if not options.alone:
                theirs = measure(*peer_command(), video, cores=[0])
            times = f"{ours.seconds:.1f} | {theirs.seconds:.1f} | {theirs.seconds / ours.seconds:.1f}×"
            frames = Video(video).packet_count
            print(f"| {video.name} | {frames} | {times} | {ours.peak_mb:.0f} | {theirs.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
