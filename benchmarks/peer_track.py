"""The peer: MediaPipe FaceMesh with iris on every frame. It runs in an environment of its own."""

import sys

import cv2
import mediapipe  # type: ignore[import-not-found]

if __name__ == "__main__":
    video = cv2.VideoCapture(sys.argv[1])
    with mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesh:
        while (picture := video.read()[1]) is not None:
            mesh.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
