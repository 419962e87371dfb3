"""The tracker on the real clips, beside the mesh network run on every frame. Of two faces, it takes the lower."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import SHARED
from processing.arrays import Array
from processing.tracking.follower import square_around
from processing.tracking.landmarks import EYES
from processing.tracking.networks import settle_mesh
from processing.tracking.target import WhichFaceError
from processing.tracking.track import Track
from processing.tracking.tracker import track_video
from processing.video.reader import Video


def percent(offsets: Array, sizes: Array) -> str:
    """The mean over frames and eye points, in face sizes. A median would flatter shapes that are interpolated."""
    shares = np.linalg.norm(offsets[:, EYES], axis=2).mean(axis=1) / sizes
    return "" if np.isnan(shares).all() else f"{np.nanmean(shares):.2%}"


def main() -> None:
    print("| clip | usable | distance from the mesh | jitter | the mesh's jitter |", "|---" * 5 + "|", sep="\n")
    for path in sorted((SHARED / "data/videos").glob("*.mp4")):
        with TemporaryDirectory() as scratch:
            video, out = Video(path), Path(scratch) / "track.npz"
            try:
                track_video(video, out)
            except WhichFaceError as error:
                track_video(video, out, pointer=max((each.pointer for each in error.candidates), key=lambda at: at.y))
            with Track(out) as track:
                ours = np.vstack([track.shapes(chunk) for chunk in range(track.chunk_count)])
                ours[~track.usable], sizes, usable = np.nan, track.boxes[:, 2], track.usable
        mesh = ours.copy()
        for number, frame in enumerate(video.frames()):
            if usable[number]:
                mesh[number] = settle_mesh(frame.rgb, square_around(ours[number])).shape
        jitters = " | ".join(percent(np.diff(each, 2, axis=0), sizes[1:-1]) for each in (ours, mesh))
        print(f"| {path.stem} | {usable.mean():.1%} | {percent(ours - mesh, sizes)} | {jitters} |", flush=True)


if __name__ == "__main__":
    main()
