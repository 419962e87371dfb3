"""Signs, none of which needs a coding, that a video suits the model badly."""

import numpy as np

from processing.arrays import Array
from processing.gaze.fold import Prediction
from processing.gaze.radial import AXES
from processing.tracking.track import Track

EYE_TO_FACE, LEAST_EYE_PIXELS = 0.19, 14
MOST_YAW_DEG, MOST_PITCH_DEG, LEAST_USABLE = 25, 25, 0.5
LEAST_FRAME_RATE, DARK = 12, 45
MOST_NEUTRAL_DOUBT, MOST_UNLIKE, MOST_UNSURE = 1.0, 1.5, 0.065
UNSURE_BELOW = 0.9


def small_eyes(track: Track) -> list[str]:
    pixels = EYE_TO_FACE * np.median(track.boxes[track.usable, 2])
    advice = (
        f"An eye is about {pixels:.0f} pixels wide, and needs {LEAST_EYE_PIXELS}. Zoom in, or move the camera closer."
    )
    return [advice] if pixels < LEAST_EYE_PIXELS else []


def camera_faults(track: Track) -> list[str]:
    """What the lab could change before it films the next family. The track has a usable frame."""
    faults = small_eyes(track)
    yaw, pitch = np.nanmedian(track.poses, axis=0)
    if abs(yaw) > MOST_YAW_DEG:
        faults.append(f"The face is mostly seen from {abs(yaw):.0f}° to one side. Put the camera next to the partner.")
    if abs(pitch) > MOST_PITCH_DEG:
        faults.append(f"The face is mostly seen from {'below' if pitch > 0 else 'above'}. Put the camera at eye level.")
    if track.usable.mean() < LEAST_USABLE:
        faults.append(f"The eyes are seen in only {track.usable.mean():.0%} of the frames. Keep the face in view.")
    if (rate := 1000 * len(track) / track.end_ms) < LEAST_FRAME_RATE:
        faults.append(f"It has {rate:.0f} frames a second, so short looks are missed. Film at 25 or more.")
    bright = [
        np.quantile(track.patches(chunk)[seen][::16], 0.9)
        for chunk, frames in track.chunks()
        if (seen := track.usable[frames]).any()
    ]
    if np.median(bright) < DARK:
        faults.append("The picture is very dark around the eyes. Add light from the front.")
    return faults


def cautions(track: Track, prediction: Prediction, vectors: Array) -> list[str]:
    """Why this automatic coding is more likely to be wrong than others. `vectors` are the SVM's."""
    found = small_eyes(track)
    if prediction.placed.doubt > MOST_NEUTRAL_DOUBT:
        found.append(
            "It is unclear which way of looking is “at”. Choose a neutral frame, or code the first 15 seconds."
        )
    own, learnt = ((points[:, AXES:] ** 2).sum(axis=1).mean() for points in (prediction.placed.points, vectors))
    if own > MOST_UNLIKE * learnt:
        found.append("The eyes move in ways that the model did not meet in training.")
    if (prediction.confidence[track.usable] < UNSURE_BELOW).mean() > MOST_UNSURE:
        found.append("The model is often unsure. Review its least sure stretches.")
    return found
