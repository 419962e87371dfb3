"""Tell the people in a video apart, by where each is and how each looks.

Place and looks are all there is to go on: nothing here could recognise a person in another video.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from processing.arrays import Array, blur
from processing.tracking.aam import standardised
from processing.tracking.landmarks import LEFT_EYE, MOUTH, RIGHT_EYE
from processing.tracking.networks import Mesh, Square
from processing.tracking.pose import angles, head_axes
from processing.tracking.warp import Window
from processing.video.reader import Frame

LOOK_SIDE = 32
LOOK_PLACES = np.array([[17, 17], [46, 17], [31.5, 48]], np.float32)  # eyes and mouth, at twice LOOK_SIDE
FINE, COARSE = (blur(2 * LOOK_SIDE, np.arange(0.5, 2 * LOOK_SIDE, 2), sigma) for sigma in (1.5, 7.0))
LOOK_WEIGHTS = np.where(np.arange(LOOK_SIDE) < 14, 1.0, 0.5)[:, None]  # Expressions change the mouth most.

NEAR = 0.8  # in face sizes
UNLIKE_PER_DEGREE = 0.02  # Turned by 15 degrees, one face is about as unlike itself as two faces are.
RECENT_MS = 400
WELL_KNOWN = 30  # sightings


@dataclass
class Sighting:
    """A face in one frame."""

    time_ms: int
    mesh: Mesh
    look: Array  # of length 1, so that the product of two is their correlation
    window: Window

    @classmethod
    def of(cls, frame: Frame, mesh: Mesh) -> "Sighting":
        window = Window(frame.grey, mesh.shape)
        marks = window.inward(np.array([mesh.shape[part].mean(axis=0) for part in (LEFT_EYE, RIGHT_EYE, MOUTH)]))
        upright = cv2.getAffineTransform(marks.astype(np.float32), LOOK_PLACES)
        face = cv2.warpAffine(window.pixels, upright, (2 * LOOK_SIDE, 2 * LOOK_SIDE), borderMode=cv2.BORDER_REPLICATE)
        detail = FINE @ face @ FINE.T - COARSE @ face @ COARSE.T
        return cls(frame.time_ms, mesh, standardised((detail * LOOK_WEIGHTS).ravel()) / LOOK_SIDE, window)

    @cached_property
    def pose(self) -> Array:
        return angles(head_axes(self.mesh.points))


def apart(one: Square, other: Square) -> float:
    return one.distance(other) + abs(float(np.log(one.side / other.side)))


@dataclass(eq=False)
class Person:
    sightings: list[Sighting] = field(default_factory=list)

    def add(self, *sightings: Sighting) -> None:
        self.sightings = sorted([*self.sightings, *sightings], key=lambda sighting: sighting.time_ms)
        for stale in ("times_ms", "looks", "poses", "variability"):
            vars(self).pop(stale, None)

    @cached_property
    def times_ms(self) -> Array:
        return np.array([sighting.time_ms for sighting in self.sightings])

    @cached_property
    def looks(self) -> Array:
        return np.array([sighting.look for sighting in self.sightings])

    @cached_property
    def poses(self) -> Array:
        return np.array([sighting.pose for sighting in self.sightings])

    @cached_property
    def variability(self) -> float:
        """How unlike the nearest of its other sightings this face usually is."""
        unlike = 1 - self.looks @ self.looks.T
        unlike[np.abs(self.times_ms[:, None] - self.times_ms) < RECENT_MS] = np.inf
        nearest = unlike.min(axis=1)
        return float(np.median(nearest[np.isfinite(nearest)])) if np.isfinite(nearest).any() else 0.0

    def around(self, time_ms: int) -> list[Sighting]:
        """The sightings just before and just after this time."""
        after = int(np.searchsorted(self.times_ms, time_ms))
        return self.sightings[max(0, after - 1) : after + 1]

    def distance(self, face: Sighting) -> float:
        """How far a face is from where this person was at about that time."""
        return min(apart(face.mesh.box, seen.mesh.box) for seen in self.around(face.time_ms))

    def judge(self, face: Sighting, also: Sighting | None = None) -> tuple[float, bool]:
        """How badly a face matches this person, and whether it could be theirs. `also` is a fresher sighting."""
        fresher = [also] if also else []
        place = min([self.distance(face), *(apart(face.mesh.box, seen.mesh.box) for seen in fresher)])
        unlike = 1 - max([(self.looks @ face.look).max(), *(seen.look @ face.look for seen in fresher)])
        # Two people's faces are mostly over 0.35 unlike, and two sightings of one face mostly under 0.25.
        if place > NEAR:
            known = min(1, len(self.sightings) / WELL_KNOWN)  # A few sightings overstate how much a face varies.
            limit = 0.04 + known * min(10 * self.variability, 0.23)
        else:
            new_angle = np.linalg.norm(self.poses - face.pose, axis=1).min()
            limit = min(0.27 + 2.5 * self.variability, 0.6) + UNLIKE_PER_DEGREE * new_angle
        return unlike + 0.2 * min(place, 1.5), unlike <= limit

    def takes_turns_with(self, other: "Person") -> bool:
        """Whether the two keep replacing each other in one place, as only two looks of one person do."""
        mine = set(map(id, self.sightings))
        faces = sorted(self.sightings + other.sightings, key=lambda face: face.time_ms)
        changes = [(a, b) for a, b in pairwise(faces) if (id(a) in mine) != (id(b) in mine)]
        return sum(apart(a.mesh.box, b.mesh.box) <= NEAR for a, b in changes) >= max(4, len(changes) / 2)

    def frames_shared(self, other: "Person") -> int:
        return len(np.intersect1d(self.times_ms, other.times_ms))


def sort_into_people(frames: list[list[Sighting]]) -> list[Person]:
    """Group the faces of successive frames. Two faces in one frame are never one person."""
    people: list[Person] = []
    for faces in filter(None, frames):
        verdicts = np.array([[person.judge(face) for face in faces] for person in people]).reshape(-1, len(faces), 2)
        costs, possible = verdicts[..., 0], verdicts[..., 1]
        owners = {column: people[row] for row, column in best_pairs(costs) if possible[row, column]}
        for column, face in enumerate(faces):
            if column not in owners:
                owners[column] = Person()
                people.append(owners[column])
            owners[column].add(face)
    return join_fragments(people)


def best_pairs(costs: Array) -> Iterator[tuple[int, int]]:
    """The cheapest pair of a row and a column, then the cheapest of those that are left, and so on."""
    left = costs.copy()
    for _ in range(min(costs.shape)):
        row, column = divmod(int(left.argmin()), costs.shape[1])
        left[row] = left[:, column] = np.inf
        yield row, column


def cost_of_joining(person: Person, fragment: Person) -> float:
    """Infinite unless the fragment could be more of this person."""
    if person.frames_shared(fragment):
        return np.inf
    costs, possible = zip(*(person.judge(face) for face in fragment.sightings), strict=True)
    # Someone who is known mostly in profile does not explain their own frontal face, but it explains them.
    explained = [fragment.distance(face) <= NEAR and fragment.judge(face)[1] for face in person.sightings]
    alike = max(np.mean(possible), np.mean(explained)) >= 0.3
    return float(np.median(costs)) if alike or person.takes_turns_with(fragment) else np.inf


def join_fragments(fragments: list[Person]) -> list[Person]:
    """A person who was hardly known yet, or who came back elsewhere, may have been started twice."""
    people: list[Person] = []
    for fragment in sorted(fragments, key=lambda person: -len(person.sightings)):
        costs = [cost_of_joining(person, fragment) for person in people]
        if np.isfinite(costs).any():
            people[np.argmin(costs)].add(*fragment.sightings)
        else:
            people.append(fragment)
    return sorted(people, key=lambda person: -len(person.sightings))
