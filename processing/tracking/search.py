"""Search frames for faces, inside the region that the user allows."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from processing.tracking.networks import Mesh, Square, detect_faces, settle_mesh
from processing.tracking.people import Sighting
from processing.tracking.target import Region
from processing.video.reader import Frame, Video

MAX_FACES = 6
MIN_FACE_PIXELS = 24
SAME_FACE = 0.35  # Meshes whose centres are closer than this, in face sizes, lie on one face.
CLOSE_UP = 4  # the side of a view of one face, in face sizes


class FaceSearch:
    def __init__(self, video: Video, region: Region) -> None:
        self.region, self.size = region, np.array([video.width, video.height])
        corner, extent = self.size * [region.x, region.y], self.size * [region.width, region.height]
        # A face whose centre is in the region may reach past its edge.
        side = min(1.25 * extent.max(), self.size.max())
        x, y = corner + extent / 2
        self.whole = Square(x, y, side)
        # The detector misses faces under about a twentieth of its view, so it is also given closer views.
        close = side / 2.2
        steps = [np.linspace(0, 1, 2 * int(np.ceil(length / (0.8 * close))) + 1)[1::2] for length in extent]
        self.tiles = [Square(x, y, close) for x, y in corner + extent * list(product(*steps))]

    def allows(self, x: float, y: float) -> bool:
        return self.region.holds(x / self.size[0], y / self.size[1])

    def believes(self, mesh: Mesh) -> bool:
        return mesh.presence > 0 and mesh.box.side >= MIN_FACE_PIXELS and self.allows(mesh.box.x, mesh.box.y)

    def worth_a_close_up(self, places: Iterable[Square]) -> list[Square]:
        """Those that neither the whole view nor another's close-up shows as large and about as upright."""
        views, worth = [self.whole], []
        for place in places:
            larger = (view for view in views if view.side < 1.3 * CLOSE_UP * place.side)
            if not any(view.distance(place) < 0.35 and abs(view.roll - place.roll) < 0.25 for view in larger):
                views.append(place.scaled(CLOSE_UP))
                worth.append(place)
        return worth

    def faces(self, frame: Frame, views: Sequence[Square], expected: Iterable[Square] = ()) -> list[Sighting]:
        """The faces in these views, and then those at or near the `expected` places that the views missed."""
        meshes: list[Mesh] = []

        def known(face: Square) -> bool:
            return any(face.distance(mesh.box) < SAME_FACE for mesh in meshes)

        def take(face: Square) -> None:
            if len(meshes) < MAX_FACES and not known(face):
                mesh = settle_mesh(frame.rgb, face)
                if self.believes(mesh) and not known(mesh.box):
                    meshes.append(mesh)

        def examine(view: Square) -> None:
            for face in detect_faces(frame.rgb, view)[:MAX_FACES]:
                take(face)

        for view in views:
            examine(view)
        for place in expected:
            if not views:  # The caller has reason to think that it is just there.
                take(place)
            elif not known(place):
                examine(place.scaled(CLOSE_UP))
        return [Sighting.of(frame, mesh) for mesh in meshes]
