"""A model as a JSON file of numbers. It holds no picture and no code, and is checked when it is read."""

import hashlib
from dataclasses import asdict, fields
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from processing.errors import InputError
from processing.gaze.classifier import Classifier, Machine, Subspace
from processing.gaze.doubt import GRADES
from processing.gaze.features import EDGE_FEATURES, TURN_FEATURES
from processing.gaze.neutral import NeutralFinder

MOST_BYTES = 30_000_000
MOST_VECTORS, MOST_DIMENSIONS, MOST_CLUSTERS = 50_000, 64, 128
Number = Annotated[float, Field(gt=-1e13, lt=1e13)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Matrix = list[list[Number]]
NOT_A_MODEL = "this is not a model that this version of gazeweb exported"


class Numbers(BaseModel):
    projection: Matrix
    vectors: Matrix = Field(min_length=1, max_length=MOST_VECTORS)
    weights: list[Number]
    bias: Number
    gamma: Number = Field(gt=0)
    at_covariance: Matrix
    away_weights: list[Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1, max_length=MOST_CLUSTERS)
    away_means: Matrix
    away_covariances: list[Matrix]
    offset_covariance: Matrix


class Portable(BaseModel):
    format: Literal[2, 3] = 3  # Format 2 has no rows for the last TURN_FEATURES, and gives them no weight.
    person: Literal["infant", "parent"]
    dyad_count: int = Field(ge=0, le=10**6)
    seen: list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]]  # the videos that it learnt from, by `mark_of`
    # By grade, as `doubt.count_errors` gives them, added up over the people on whom its run was scored
    error_counts: (
        Annotated[
            list[Annotated[list[Count], Field(min_length=GRADES, max_length=GRADES)]], Field(min_length=2, max_length=2)
        ]
        | None
    ) = None
    numbers: Numbers

    @classmethod
    def of(cls, classifier: Classifier, **about: Any) -> "Portable":
        assert classifier.subspace.finder
        parts = asdict(classifier.machine) | asdict(classifier.subspace.finder)
        parts["projection"] = classifier.subspace.projection
        return cls(numbers=Numbers(**{name: np.asarray(each).tolist() for name, each in parts.items()}), **about)

    @classmethod
    def read(cls, data: bytes) -> "Portable":
        if len(data) > MOST_BYTES:
            raise InputError(f"a model's file can have up to {MOST_BYTES // 10**6} MB")
        try:
            read = cls.model_validate_json(data)
            check(read.classifier())
        except (ValidationError, ValueError) as error:
            raise InputError(NOT_A_MODEL) from error
        return read

    def classifier(self) -> Classifier:
        numbers = self.numbers
        finder = NeutralFinder(*(np.array(getattr(numbers, each.name)) for each in fields(NeutralFinder)))
        machine = Machine(np.array(numbers.vectors), np.array(numbers.weights), numbers.bias, numbers.gamma)
        projection = np.pad(np.array(numbers.projection, np.float32), [(0, TURN_FEATURES * (self.format == 2)), (0, 0)])
        return Classifier(Subspace("edges", projection, finder), machine)


def check(classifier: Classifier) -> None:
    machine, finder = classifier.machine, classifier.subspace.finder
    assert finder
    (count, size), leading, clusters = machine.vectors.shape, len(finder.at_covariance), len(finder.away_weights)
    square = (leading, leading)
    shapes = [
        classifier.subspace.projection.shape,
        machine.weights.shape,
        *(each.shape for each in vars(finder).values()),
    ]
    wanted = [(EDGE_FEATURES, size), (count,), square, (clusters,), (clusters, leading), (clusters, *square), square]
    if shapes != wanted or not 0 < leading <= min(size, 8) or size > MOST_DIMENSIONS:
        raise ValueError("its arrays do not fit together")
    covariances = np.array([finder.at_covariance, finder.offset_covariance, *finder.away_covariances])
    if not np.allclose(covariances, covariances.mT, atol=1e-4) or np.linalg.eigvalsh(covariances).min() < 0.01:
        raise ValueError("a covariance is none")


def mark_of(video_sha256: str) -> str:
    """It tells a site that has the very same video so, and tells nobody anything else."""
    return hashlib.sha256(f"learnt from {video_sha256}".encode()).hexdigest()[:16]
