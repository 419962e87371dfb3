"""`./run networks`: fetch the face networks, to carry to a computer that has no internet."""

import argparse
from pathlib import Path

from gazeweb.cli import PROGRAM
from processing.tracking.weights import SHA256, read_weights


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(f"{PROGRAM} networks", description="Put the face networks into a folder.")
    parser.add_argument("folder", type=Path, help="for GAZEWEB_MODELS to name")
    folder = parser.parse_args(words).folder
    folder.mkdir(parents=True, exist_ok=True)
    for name in SHA256:
        (folder / Path(name).name).write_bytes(read_weights(name))
