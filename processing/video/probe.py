"""A quick look at whether a file is a video, in a process of its own, so that a bad one cannot stop the site."""

import subprocess
import sys
from pathlib import Path

from processing.errors import InputError

PATIENCE_S = 60
REFUSED = 3
BREAKS_DECODER = "it cannot be decoded. Export it again as MP4"


def require_video(path: Path) -> None:
    command = [sys.executable, "-m", __name__, str(path.absolute())]
    try:
        done = subprocess.run(
            command, capture_output=True, timeout=PATIENCE_S, cwd=Path(__file__).parents[2], check=False
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(BREAKS_DECODER) from error
    if done.returncode:
        raise InputError(done.stdout.decode() if done.returncode == REFUSED else BREAKS_DECODER)


if __name__ == "__main__":
    from processing.video.reader import Video

    try:
        Video(Path(sys.argv[1]), header_only=True)
    except InputError as refusal:
        sys.stdout.buffer.write(str(refusal).encode())
        sys.exit(REFUSED)
