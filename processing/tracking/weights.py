"""Get the files of MediaPipe's face networks (Apache-2.0), which its makers ship in a wheel."""

import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from processing.errors import InputError

WHEEL = "mediapipe==0.10.21"
DETECTOR = "face_detection/face_detection_full_range_sparse.tflite"
MESH = "face_landmark/face_landmark.tflite"
IRIS = "iris_landmark/iris_landmark.tflite"
SHA256 = {
    IRIS: "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f",
    DETECTOR: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    MESH: "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
}


def read_weights(name: str) -> bytes:
    """A network's file, from the folder `GAZEWEB_MODELS` or else from a cache that is filled on first use."""
    chosen = os.environ.get("GAZEWEB_MODELS")
    folder = Path(chosen) if chosen else user_cache_path("gazeweb") / "networks"
    path = next(folder.rglob(Path(name).name), folder / Path(name).name)
    if not path.exists():
        if chosen:
            raise InputError(f"{path} is missing. GAZEWEB_MODELS must name a folder with that file from {WHEEL}")
        download(folder)
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise InputError(f"{path} is not the file that comes with {WHEEL}. Delete or replace it")
    return content


def download(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", scratch]
        command += ["--platform", "manylinux_2_28_x86_64", "--python-version", "3.11", WHEEL]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise InputError(
                "the face networks could not be downloaded. Connect to the internet once, "
                "or set GAZEWEB_MODELS to a folder that holds them"
            )
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name in SHA256:
                # Moved into place whole, as another worker may be reading.
                Path(wheel.extract(f"mediapipe/modules/{name}", scratch)).replace(folder / Path(name).name)
