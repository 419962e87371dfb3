"""Names for the kinds of array that the library passes around."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]  # of floats
Image = NDArray[np.uint8]


def blur(length: int, places: ArrayLike, sigma: float) -> NDArray[np.float32]:
    """The matrix (places, length) that blurs a line of pixels, and keeps its values at these places."""
    weights = np.exp(-0.5 * (np.subtract.outer(places, np.arange(length)) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # Sums of the tiniest floats are slow.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
