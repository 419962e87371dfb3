"""Spectral regression on a supervised neighbour graph (Cadavid et al., section 3)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import ridge_regression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from processing.arrays import Array


class SpectralRegression(TransformerMixin, BaseEstimator):
    """Learn a linear map from eye patches to the Laplacian eigenmap of their supervised graph.

    Frames are rows here, and columns in the paper.

    Parameters
    ----------
    n_components : int, default=28
        The size of the subspace, as in the paper's section 5.
    n_neighbors : int, default=30
        The neighbours that each frame is joined to, all of its own class.
    weighting : {"binary", "heat"}, default="binary"
        Edges weigh 1, or `exp(-d² / t)` with t the mean squared length of the class's edges.
    alpha : float, default=0.01
        The ridge penalty of Eq. 4, as a share of the data's total sum of squares, so that it needs no unit.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_frames, n_components)
        Y of Eq. 3, with each column scaled to variance 1.
    projection_ : ndarray of shape (n_features, n_components)
        The matrix a of Eq. 4.
    """

    def __init__(
        self, n_components: int = 28, n_neighbors: int = 30, weighting: str = "binary", alpha: float = 0.01
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.weighting = weighting
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each frame's subject. Neighbours come from other subjects while there are enough."""
        if self.weighting not in ("binary", "heat"):
            raise ValueError(f"weighting must be 'binary' or 'heat', not {self.weighting!r}")
        frames, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], ensure_min_samples=2)
        subjects = np.arange(len(frames)) if groups is None else np.asarray(groups)
        self.embedding_ = self._embed(frames, labels, subjects)
        centred = frames - frames.mean(axis=0, dtype=float)
        penalty = self.alpha * max((centred**2).sum(), 1e-12)
        weights = ridge_regression(centred, self.embedding_, penalty, solver="cholesky")
        self.projection_ = weights.reshape(-1, frames.shape[1]).T
        return self

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.projection_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _embed(self, frames: Array, labels: NDArray[Any], subjects: NDArray[Any]) -> Array:
        """No edge joins two classes, so each class is solved alone.

        That gives one zero eigenvalue for each class, with its indicator as the vector. The indicators sum to
        the constant vector, which tells nothing, so the first is dropped.
        """
        classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        found = [(-1.0, members, np.ones(len(members))) for members in classes[1:]]
        for members in classes:
            if len(members) > 1:
                values, vectors = eigenmap(self._graph(frames[members], subjects[members]), self.n_components)
                found += [(value, members, vector) for value, vector in zip(values, vectors.T, strict=True)]
        smallest = sorted(found, key=lambda solution: solution[0])[: self.n_components]
        embedding = np.zeros((len(frames), len(smallest)))
        for column, (_, members, vector) in enumerate(smallest):
            embedding[members, column] = vector
        return (embedding - embedding.mean(axis=0)) / embedding.std(axis=0)

    def _graph(self, frames: Array, subjects: NDArray[Any]) -> Array:
        """W of Eq. 3 for one class."""
        squared = euclidean_distances(frames, squared=True)
        # A frame's nearest are the frames just before and after it, and those alone would leave the graph in pieces.
        ranked = squared + (squared.max() + 1) * (subjects[:, None] == subjects)
        np.fill_diagonal(ranked, np.inf)
        count = min(self.n_neighbors, len(frames) - 1)
        joined = np.zeros(squared.shape, bool)
        np.put_along_axis(joined, np.argpartition(ranked, count - 1, axis=1)[:, :count], True, axis=1)
        joined |= joined.T
        if self.weighting == "binary":
            return joined.astype(float)
        return joined * np.exp(-squared.astype(float) / (squared[joined].mean() + 1e-12))


def eigenmap(weights: Array, count: int) -> tuple[Array, Array]:
    """The smallest solutions of `L y = λ D y` but for the constant one: values (count,) and vectors (frames, count)."""
    root = np.sqrt(weights.sum(axis=1) + 1e-300)
    laplacian = np.eye(len(weights)) - weights / root / root[:, None]
    # Lifting the constant solution above all others removes it, and it alone, even if the graph is in pieces.
    laplacian += 3 * np.outer(root, root) / (root @ root)
    values, vectors = eigh(laplacian, subset_by_index=[0, min(count, len(weights) - 1) - 1])
    return values, svd_flip(vectors / root[:, None], None)[0]
