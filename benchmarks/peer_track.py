"""MediaPipe FaceMesh with iris on every frame. It runs in an environment of its own.

Give it a video, or a text file that lists pictures. With a second path, it stores the landmarks there, in pixels.
"""

import sys
from pathlib import Path

import cv2
import mediapipe  # type: ignore[import-not-found]
import numpy as np

if __name__ == "__main__":
    source, *out = map(Path, sys.argv[1:])
    stills = source.suffix == ".txt"
    video = None if stills else cv2.VideoCapture(str(source))
    names, found = iter(source.read_text().splitlines() if stills else ()), []
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=stills, refine_landmarks=True) as mesh:
        while (
            picture := video.read()[1] if video else cv2.imread(name) if (name := next(names, "")) else None
        ) is not None:
            faces = mesh.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).multi_face_landmarks
            if out:
                points = (
                    [(point.x, point.y, point.z) for point in faces[0].landmark] if faces else np.full((478, 3), np.nan)
                )
                found.append(np.multiply(points, np.take(picture.shape, [1, 0, 1]), dtype=np.float32))
    if out:
        np.save(out[0], found)
