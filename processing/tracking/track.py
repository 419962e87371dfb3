"""A track's file: an `.npz` in which shapes and eye patches lie in chunks, so that none is ever held whole."""

import json
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from processing.arrays import Array, Image
from processing.errors import InputError
from processing.tracking.states import State

FORMAT = 1
TRACKER_VERSION = 1  # Raise it when the tracks that are stored should be made again.
CHUNK_FRAMES = 256


class TrackWriter(zipfile.ZipFile):
    def add(self, name: str, values: NDArray[Any]) -> None:
        with self.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array(member, values, allow_pickle=False)

    def describe(self, *, width: int, height: int, end_ms: int) -> None:
        self.add("about", np.array(json.dumps({"format": FORMAT, "width": width, "height": height, "end_ms": end_ms})))


class Track:
    """One person's face in every frame of a video. Values are NaN, and patches black, where there is no face."""

    def __init__(self, source: Path | IO[bytes]) -> None:
        self._arrays = np.load(source, allow_pickle=False)
        about = json.loads(self._arrays["about"].item())
        if about["format"] > FORMAT:
            raise InputError("this track was stored by a newer version of gazeweb")
        self.width: int = about["width"]
        self.height: int = about["height"]
        self.end_ms: int = about["end_ms"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._arrays.close()

    def __len__(self) -> int:
        return len(self.times_ms)

    @cached_property
    def times_ms(self) -> NDArray[np.int64]:
        return self._arrays["times_ms"]

    @cached_property
    def edges_ms(self) -> NDArray[np.int64]:
        """Frame n lasts from `edges_ms[n]` to `edges_ms[n + 1]`."""
        return np.append(self.times_ms, self.end_ms)

    @cached_property
    def states(self) -> NDArray[np.uint8]:
        return self._arrays["states"]

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        return self.states == State.USABLE

    @cached_property
    def boxes(self) -> Array:
        """(frames, 3): the face's centre and its size, in pixels."""
        return self._arrays["boxes"]

    @cached_property
    def poses(self) -> Array:
        """(frames, 2): rough yaw and pitch in degrees."""
        return self._arrays["poses"]

    @cached_property
    def openness(self) -> Array:
        return self._arrays["openness"]

    @cached_property
    def from_network(self) -> NDArray[np.bool_]:
        return self._arrays["from_network"]

    @property
    def chunk_count(self) -> int:
        return -(-len(self) // CHUNK_FRAMES)

    def shapes(self, chunk: int) -> Array:
        return self._arrays[f"shapes_{chunk}"]

    def patches(self, chunk: int) -> Image:
        return self._arrays[f"patches_{chunk}"]

    def chunks(self) -> Iterator[tuple[int, slice]]:
        """Each chunk's number, and the frames that it holds."""
        for chunk in range(self.chunk_count):
            yield chunk, slice(chunk * CHUNK_FRAMES, (chunk + 1) * CHUNK_FRAMES)
