"""The first pass over a video: who is in it, and whom to follow."""

from dataclasses import dataclass

import cv2
import numpy as np

from processing.errors import InputError
from processing.progress import Progress
from processing.tracking.networks import Square, both_ways
from processing.tracking.people import Person, Sighting, sort_into_people
from processing.tracking.search import FaceSearch
from processing.tracking.target import Candidate, Pointer, Region, WhichFaceError
from processing.video.reader import Frame, Video

LENGTHS_S, KEY_FRAMES = (56, 90, 900), (80, 128, 240)  # Videos of these lengths get so many key frames.
LOOK_AROUND_EVERY, TILE_EVERY = 4, 24  # key frames
CONFIDENT = 8.0  # the mesh's presence logit; patterns that merely resemble a face stay below it


@dataclass(frozen=True)
class Survey:
    person: Person | None  # None when nobody is there
    others: list[Person]


def survey(video: Video, search: FaceSearch, pointer: Pointer | None, on_progress: Progress) -> Survey:
    pointed = pointed_face(video, search, pointer) if pointer else None
    frames = key_frame_faces(video, search, pointed, on_progress)
    people = sort_into_people(frames)
    person = owner(pointed, people) if pointed else longest_present(video, people, len(frames))
    if person is None:
        return Survey(None, [])
    # A glimpse or two, never beside the person, is as likely to be the person with a hand over the face.
    others = [other for other in people if other is not person and is_real(other)]
    return Survey(person, [other for other in others if len(other.sightings) > 3 or other.frames_shared(person)])


def key_frame_faces(
    video: Video, search: FaceSearch, pointed: Sighting | None, on_progress: Progress
) -> list[list[Sighting]]:
    count = int(np.interp(video.duration_ms / 1000, LENGTHS_S, KEY_FRAMES))
    frames: list[list[Sighting]] = []
    expected = [pointed.mesh.box] if pointed else []
    for number, frame in enumerate(video.spread(count)):
        # While everyone stays put, the detector is needed only now and then, for newcomers.
        settled = number % LOOK_AROUND_EVERY and len(confident(frames[-1])) == len(frames[-1]) == len(expected) > 0
        faces = search.faces(frame, [], expected) if settled else []
        if not settled or len(confident(faces)) < len(expected):
            faces = search.faces(frame, [search.whole, *(search.tiles if number % TILE_EVERY == 0 else [])], expected)
        frames.append([Sighting.of(frame, both_ways(frame.rgb, face.mesh)) for face in faces])
        seen = confident(faces)
        # Look again where faces last were, and forget all but the last few places.
        expected = [*seen, *(old for old in expected if all(old.distance(new) > 1.5 for new in seen))][:3]
        on_progress(frame.time_ms / video.duration_ms)
    return frames


def confident(faces: list[Sighting]) -> list[Square]:
    return [face.mesh.box for face in faces if face.mesh.presence > CONFIDENT]


def pointed_face(video: Video, search: FaceSearch, pointer: Pointer) -> Sighting:
    spot = Square(pointer.x * video.width, pointer.y * video.height, 1)
    views = [Square(spot.x, spot.y, max(video.width, video.height) / zoom) for zoom in (1, 2, 4)]
    faces = search.faces(video.frame_at(pointer.time_ms), views)
    face = min(faces, key=lambda face: spot.distance(face.mesh.box), default=None)
    if face is None or spot.distance(face.mesh.box) > 0.8:
        raise InputError("no face was found where you pointed. Point again, on a frame that shows both eyes")
    return face


def owner(face: Sighting, people: list[Person]) -> Person:
    verdicts = [(*person.judge(face), person) for person in people]
    # A passing glimpse that was never joined to anyone must not take the place of someone who stays.
    possible = [(cost + 0.3 / len(person.sightings), person) for cost, could, person in verdicts if could]
    person = min(possible, key=lambda pair: pair[0])[1] if possible else Person()
    person.add(face)
    return person


def is_real(person: Person) -> bool:
    return len(confident(person.sightings)) >= min(3, len(person.sightings))


def longest_present(video: Video, people: list[Person], key_frames: int) -> Person | None:
    people = [person for person in people if is_real(person) and len(person.sightings) >= min(3, key_frames)]
    if not people:
        return None
    first = people[0]
    rivals = [other for other in people[1:] if stays(other, first, video)]
    if rivals:
        candidates = [as_candidate(video, person) for person in (first, *rivals)]
        raise WhichFaceError(sorted(candidates, key=lambda candidate: candidate.region.x))
    return first


def stays(other: Person, first: Person, video: Video) -> bool:
    """Whether a second person is there too long to be passed over.

    Someone who looks down or is in profile goes unseen for a while. So short gaps count as presence, and a face that
    is seen nearly as often as the first, over the same stretch, is taken to be there as long.
    """
    gaps = np.diff(other.times_ms)
    present_ms = gaps[gaps <= max(5000, 2.5 * np.median(gaps))].sum() if len(gaps) else 0
    meanwhile = ((other.times_ms >= first.times_ms[0]) & (other.times_ms <= first.times_ms[-1])).sum()
    throughout = np.ptp(other.times_ms) > video.duration_ms / 2 and len(other.sightings) > 0.4 * len(first.sightings)
    return bool(present_ms > video.duration_ms / 2 or meanwhile > len(first.sightings) / 2 or throughout)


def as_candidate(video: Video, person: Person) -> Candidate:
    size = np.array([video.width, video.height])
    boxes = np.array([(face.mesh.box.x, face.mesh.box.y, face.mesh.box.side) for face in person.sightings])
    reach = np.median(boxes[:, 2]) / 2
    low = np.floor(100 * np.clip((np.quantile(boxes[:, :2], 0.02, axis=0) - reach) / size, 0, 1)) / 100
    high = np.ceil(100 * np.clip((np.quantile(boxes[:, :2], 0.98, axis=0) + reach) / size, 0, 1)) / 100
    # The clearest of the early sightings: a late one would cost decoding the whole video.
    best = max(person.sightings[:12], key=lambda face: face.mesh.presence)
    box = best.mesh.box
    return Candidate(
        Region(*low.tolist(), *(high - low).round(2).tolist()),
        Pointer(best.time_ms, float(box.x / video.width), float(box.y / video.height)),
        thumbnail(video.frame_at(best.time_ms), box, 160),
    )


def thumbnail(frame: Frame, face: Square, pixels: int) -> bytes:
    """A JPEG of the head."""
    head = Square(face.x, face.y, 1.7 * face.side).crop(frame.rgb, pixels)
    return cv2.imencode(".jpg", head[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
