"""Follow one person from frame to frame: the AAM first, the networks when it is in doubt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from processing.arrays import Array, Image
from processing.tracking.fitting import Fit
from processing.tracking.landmarks import EYES, LEFT_CORNER, RIGHT_CORNER, face_centres, face_size
from processing.tracking.networks import Square, settle_mesh
from processing.tracking.patches import eye_patch
from processing.tracking.people import Person, Sighting
from processing.tracking.personal import PersonalModel
from processing.tracking.pose import turn
from processing.tracking.search import FaceSearch
from processing.tracking.states import State
from processing.tracking.survey import thumbnail
from processing.tracking.warp import Window
from processing.video.reader import Frame

# The network checks even a fit that looks good, so that no drift lasts, though less often one as good as usual.
CHECK_EVERY_MS, CHECK_USUAL_MS = 1000, 3000
RESIDUAL_ROOM, RESIDUAL_FLOOR, HOPELESS_RESIDUAL = 2.0, 0.01, 0.4
AGREEMENT = 0.02  # the mean distance, in face sizes, within which a fit agrees with the network
DOUBT_EVERY_MS = 100  # It is asked this often while a good fit says that the eyes stay hidden.
EAGER_MS, EAGER_EVERY_MS, SEARCH_EVERY_MS = 300, 60, 190  # The detector seeks a lost face often at first, then less.
# A face that moves evenly is fitted after this long, and no point may have swerved further than this, in face sizes.
LEAP_MS, MOST_SWERVE = 70, 0.03
PORTRAIT_PIXELS = 72


@dataclass(frozen=True)
class Observation:
    state: State
    shape: Array
    pose: Array
    patch: Image
    from_network: bool  # the fit failed, so the shape is the network's


Step = tuple[int, Observation | None]  # a frame's time, and the person's face if it is there


class Follower:
    def __init__(self, person: Person, others: list[Person], search: FaceSearch) -> None:
        self.person, self.others, self.search = person, others, search
        self.model = PersonalModel.build(person)
        self.base_limit = min(RESIDUAL_ROOM * self.model.usual_residual + RESIDUAL_FLOOR, HOPELESS_RESIDUAL)
        self.limit = self.base_limit
        self.last: Observation | None = None  # in the frame before
        self.last_shape: Array | None = None  # however long ago
        self.confirmed: Sighting | None = None  # the network's latest sighting
        self.seen_ms, self.searched_ms = 0, -SEARCH_EVERY_MS
        self.portrait = b""  # from the frame in which the head was least turned, roughly
        self._portrait_turn = np.inf
        self._even = False  # whether the face is where its speed would have taken it
        self._speed = np.zeros(2)  # of each point, in pixels a millisecond

    def follow(self, frames: Iterable[Frame]) -> Iterator[Step]:
        waiting: list[Frame] = []
        for frame in frames:
            waiting.append(frame)
            if not self._even or frame.time_ms - self.seen_ms >= LEAP_MS:
                yield from self._leap(waiting) or map(self._step, waiting)
                waiting = []
        yield from map(self._step, waiting)

    def _leap(self, frames: list[Frame]) -> list[Step] | None:
        """Fit the last frame alone, and lay the others' shapes on the way to it. None if the way was not clear."""
        if not self.last or len(frames) == 1:
            return None
        start, (*between, end) = self.last.shape, frames
        expected = self._ahead(end, start)
        window, fit = self._fit(end, expected)
        if fit.residual > self.limit or gap(expected, fit.shape) > MOST_SWERVE:
            return None
        steps: list[Step] = []
        for frame in between:
            shape = start + (fit.shape - start) * ((frame.time_ms - self.seen_ms) / (end.time_ms - self.seen_ms))
            seen = self._observe(Window(frame.grey, shape), shape, from_network=False)
            if seen.state != State.USABLE:
                return None
            steps.append((frame.time_ms, seen))
        return [*steps, self._step(end, (window, fit))]

    def _step(self, frame: Frame, fitted: tuple[Window, Fit] | None = None) -> Step:
        before = self.last
        self.last = before and self._check(frame, before, *(fitted or self._fit(frame, before.shape)))
        if self.last is None and (face := self._find(frame)):
            self.last = self._restart(frame, face)
        self._even = False
        if self.last:
            if self.last.state == State.USABLE and turn(self.last.pose) < self._portrait_turn - 0.15:
                self._portrait_turn = turn(self.last.pose).item()
                self.portrait = thumbnail(frame, square_around(self.last.shape), PORTRAIT_PIXELS)
            if before and self.last.state == State.USABLE and not self.last.from_network:
                self._even = bool(fitted) or gap(self._ahead(frame, before.shape), self.last.shape) <= MOST_SWERVE / 3
                self._speed = (self.last.shape - before.shape) / (frame.time_ms - self.seen_ms)
            self.seen_ms, self.last_shape = frame.time_ms, self.last.shape
        return frame.time_ms, self.last

    def _ahead(self, frame: Frame, last_shape: Array) -> Array:
        return last_shape + self._speed * (frame.time_ms - self.seen_ms)

    def _fit(self, frame: Frame, start: Array) -> tuple[Window, Fit]:
        window = Window(frame.grey, start)
        return window, self.model.fit(window, start, self.base_limit)

    def _check(self, frame: Frame, last: Observation, window: Window, fit: Fit) -> Observation | None:
        assert self.confirmed
        if fit.residual <= self.limit and self.search.allows(*face_centres(fit.shape)):
            seen = self._observe(window, fit.shape, from_network=False)
            still_covered = seen.state == last.state == State.COVERED
            check_ms = CHECK_USUAL_MS if fit.residual <= 1.5 * self.model.usual_residual else CHECK_EVERY_MS
            trusted_ms = check_ms if seen.state == State.USABLE else DOUBT_EVERY_MS * still_covered
            if not last.from_network and frame.time_ms - self.confirmed.time_ms < trusted_ms:
                return seen
        mesh = settle_mesh(frame.rgb, square_around(last.shape))
        if self.search.believes(mesh):
            face = Sighting.of(frame, mesh)
            self.confirmed = moved_to(self.confirmed, square_around(last.shape))
            if self._is_theirs(face):
                return self._restart(frame, face)
        return None

    def _find(self, frame: Frame) -> Sighting | None:
        every_ms = EAGER_EVERY_MS if frame.time_ms - self.seen_ms <= EAGER_MS else SEARCH_EVERY_MS
        if frame.time_ms - self.searched_ms >= every_ms:
            self.searched_ms = frame.time_ms
            known = [*filter(None, [self.confirmed]), self.person.around(frame.time_ms)[-1]]
            places = self.search.worth_a_close_up(face.mesh.box for face in known)
            faces = self.search.faces(frame, [self.search.whole], places)
        else:
            faces = self._where_it_was(frame)
        theirs = [face for face in faces if self._is_theirs(face)]
        return min(theirs, key=lambda face: self.person.judge(face, self.confirmed)[0], default=None)

    def _where_it_was(self, frame: Frame) -> list[Sighting]:
        """A fit costs little, and notices at once when a hand is taken from the face."""
        if self.last_shape is None:
            return []
        _, fit = self._fit(frame, self.last_shape)
        return self.search.faces(frame, [], [square_around(fit.shape)]) if fit.residual <= 2 * self.limit else []

    def _is_theirs(self, face: Sighting) -> bool:
        cost, possible = self.person.judge(face, self.confirmed)
        return possible and all(cost <= other.judge(face)[0] for other in self.others)

    def _restart(self, frame: Frame, face: Sighting) -> Observation:
        """Start the fit again from the network's points, and keep it if it stays with them."""
        self.confirmed = face
        fit = self.model.fit(face.window, face.mesh.shape, HOPELESS_RESIDUAL)
        gaps = np.linalg.norm(fit.shape - face.mesh.shape, axis=1) / face_size(face.mesh.shape)
        agrees = gaps.mean() <= 1.5 * AGREEMENT and gaps[EYES].mean() <= AGREEMENT
        if not agrees or fit.residual > HOPELESS_RESIDUAL:
            return self._observe(face.window, face.mesh.shape, from_network=True)
        # The network has vouched for this residual, so one like it need not be asked about again.
        self.limit = min(max(self.base_limit, 1.25 * fit.residual), HOPELESS_RESIDUAL)
        return self._observe(face.window, fit.shape, from_network=False)

    def _observe(self, window: Window, shape: Array, *, from_network: bool) -> Observation:
        pose, patch = self.model.head.pose(shape), eye_patch(window, shape)
        eyes = shape.take(EYES, axis=0)
        in_picture = eyes.min() >= 0 and (eyes < self.search.size).all()
        if turn(pose) > 1:
            state = State.TURNED
        elif in_picture and self.model.eyes.visible(patch, pose[0]):
            state = State.USABLE
        else:
            state = State.COVERED
        return Observation(state, shape, pose, patch, from_network)


def square_around(shape: Array) -> Square:
    across = shape[RIGHT_CORNER] - shape[LEFT_CORNER]
    size, roll = face_size(shape) / 0.97, float(np.arctan2(across[1], across[0]))
    # A shape ends at the brows, and the network's square takes in the forehead.
    x, y = face_centres(shape) + 0.08 * size * np.array([np.sin(roll), -np.cos(roll)])
    return Square(float(x), float(y), size, roll)


def gap(one: Array, other: Array) -> float:
    """The widest gap between two shapes' points, across or down, in face sizes."""
    return float(np.abs(one - other).max()) / face_size(one)


def moved_to(face: Sighting, box: Square) -> Sighting:
    return replace(face, mesh=replace(face.mesh, box=box))
