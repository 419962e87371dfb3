"""`./run track`: the tracking stage alone, with no database."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gazeweb.cli import PROGRAM
from gazeweb.commands.bars import progress_bar
from processing.errors import InputError
from processing.tables import write_table
from processing.tracking.states import State
from processing.tracking.target import Region
from processing.tracking.track import Track
from processing.tracking.tracker import track_video
from processing.video.reader import Video


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(f"{PROGRAM} track", description="Follow one face, and write a row for each frame.")
    parser.add_argument("video", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")
    parser.add_argument("--region", metavar="X,Y,W,H", help="where the face stays, in fractions of the picture")
    options = parser.parse_args(words)
    region = Region.parse(options.region) if options.region else None
    if options.out.is_dir() or options.out.resolve() == options.video.resolve():
        raise InputError(f"{options.out}: --out must name a CSV file to write, not a folder or the video")
    options.out.parent.mkdir(parents=True, exist_ok=True)

    with TemporaryDirectory() as scratch:
        stored = Path(scratch) / "track.npz"
        try:
            with progress_bar("Tracking") as on_progress:
                video = Video(options.video)
                track_video(video, stored, region=region, on_progress=on_progress)
                on_progress(1)
        except InputError as error:
            raise InputError(f"{options.video}: {error}") from error
        if video.cut_short:
            print(f"Warning: {options.video}: {video.cut_short}", file=sys.stderr)
        with Track(stored) as track:
            options.out.write_bytes(frames_table(track))
            print(f"{track.usable.sum()} of {len(track)} frames are usable.", file=sys.stderr)


def frames_table(track: Track) -> bytes:
    centres = [[None if np.isnan(value) else round(value, 2) for value in box[:2]] for box in track.boxes.tolist()]
    rows = (
        (frame, time_ms, int(state == State.USABLE), *centres[frame], State(state).name.lower())
        for frame, (time_ms, state) in enumerate(zip(track.times_ms.tolist(), track.states.tolist(), strict=True))
    )
    return write_table(["frame", "time_ms", "usable", "face_x", "face_y", "state"], rows)
