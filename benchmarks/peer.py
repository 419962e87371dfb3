"""What a lab would do without gazeweb: fit scikit-learn to the landmarks of MediaPipe FaceMesh with iris.

It gets the best of several settings, chosen on the very data that it is scored on, and gazeweb's smoothing.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from sklearn.linear_model import RidgeCV
from sklearn.svm import SVC

from benchmarks.measure import ROOT, read
from processing.arrays import Array
from processing.codings.intervals import Codes, Gaze
from processing.gaze.looks import ODDS_A_MARGIN, codes_of
from processing.gaze.smoothing import smoothed
from processing.tracking.landmarks import MESH_POINTS
from processing.tracking.pose import angles, head_axes
from processing.tracking.weights import WHEEL

EYES = ((468, 33, 133, 159, 145), (473, 362, 263, 386, 374))  # the iris, the two corners and the two lids
FRAME_MS, STRIDE = 1000 / 30, 15


def peer_command() -> tuple[Path, Path]:
    home = user_cache_path("gazeweb") / "peer"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", WHEEL], check=True, capture_output=True)
        (home / "ready").touch()
    return home / "bin/python", ROOT / "benchmarks/peer_track.py"


def landmarks(sources: list[Path], scratch: Path) -> list[Array]:
    command = peer_command()

    def of(source: Path) -> Array:
        subprocess.run([*command, source, out := scratch / f"{source.stem}.npy"], check=True, capture_output=True)
        return np.load(out)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(of, sources))


def geometry(meshes: Array) -> Array:
    """Each iris and lid against its eye's corners, and the head's yaw and pitch. NaN where there is no face."""
    points, columns = meshes[..., 0] + 1j * meshes[..., 1], []
    with np.errstate(invalid="ignore"):
        for iris, left, right, *lids in EYES:
            centre, *edges = (
                (points[:, n] - points[:, left]) / (points[:, right] - points[:, left]) for n in (iris, *lids)
            )
            columns += [centre.real, centre.imag, *(edge.imag for edge in edges)]
        return np.column_stack([*columns, [angles(head_axes(mesh[MESH_POINTS])) for mesh in meshes]])


def codings(features: list[Array], truths: list[Codes], given_frames: int) -> list[list[Codes]]:
    """For each setting, each subject's codes from a model of the others.

    The neutral is the subject's mean, or the mean of the `at` frames among the first that are given.
    """
    deltas = []
    for each, truth in zip(features, truths, strict=True):
        at = (truth == Gaze.AT) & (np.arange(len(truth)) < given_frames) & ~np.isnan(each[:, 0])
        deltas.append(each - np.nanmean(each[at] if at.any() else each, axis=0))
    spread = np.nanstd(np.vstack(deltas), axis=0)
    taken = [
        np.flatnonzero((truth != Gaze.UNCODABLE) & ~np.isnan(each[:, 0]))[::STRIDE]
        for each, truth in zip(deltas, truths, strict=True)
    ]

    def coded(subject: int, c: float, gamma: float) -> Codes:
        others = [n for n in range(len(deltas)) if n != subject]
        points, is_at = (np.concatenate([rows[n][taken[n]] for n in others]) for rows in (deltas, truths))
        svm = SVC(C=c, gamma=gamma, class_weight="balanced").fit(points / spread, is_at == Gaze.AT)
        seen = ~np.isnan(deltas[subject][:, 0])
        log_odds = seen * ODDS_A_MARGIN * svm.decision_function(np.nan_to_num(deltas[subject]) / spread)
        return codes_of(np.where(seen, smoothed(log_odds, np.full(len(seen), FRAME_MS)), np.nan))

    with ThreadPoolExecutor(2) as pool:
        subjects = range(len(deltas))
        return [
            list(pool.map(coded, subjects, *([each] * len(deltas) for each in setting)))
            for setting in product((0.3, 3), (0.03, 0.1))
        ]


def gaze_yaw_errors(table: Path, scratch: Path) -> tuple[float, float]:
    """From each subject's own training images, and from the other subjects' with the subject's own mean taken out."""
    rows = read(table)
    lists = [scratch / f"pictures-{half}.txt" for half in range(2)]
    for listing, half in zip(lists, (rows[: len(rows) // 2], rows[len(rows) // 2 :]), strict=True):
        listing.write_text("\n".join(str(table.parent / row["image"]) for row in half))
    meshes = np.vstack(landmarks(lists, scratch))
    found = ~np.isnan(meshes[:, 0, 0])
    subjects, split, yaws = (np.array([row[name] for row in rows])[found] for name in ("subject", "split", "gaze_yaw"))
    few, centred = geometry(meshes[found]), meshes[found] - meshes[found].mean(axis=1, keepdims=True)
    many = (centred / centred.std(axis=(1, 2), keepdims=True))[:, [*MESH_POINTS, *range(468, 478)]].reshape(
        len(few), -1
    )
    errors, truth = [], yaws.astype(float)
    for weight in (0, 5, 20):
        features = np.hstack([few / few.std(axis=0), weight * many])
        for name in np.unique(subjects):
            features[subjects == name] -= features[subjects == name].mean(axis=0)
        each = []
        for name in np.unique(subjects):
            own, test = subjects == name, (subjects == name) & (split == "test")
            fits = (
                RidgeCV(np.logspace(-3, 3, 13)).fit(features[train], truth[train])
                for train in (own & ~test, ~own & (split == "train"))
            )
            each.append([np.abs(fit.predict(features[test]) - truth[test]).mean() for fit in fits])
        errors.append(np.mean(each, axis=0))
    calibrated, unseen = np.min(errors, axis=0)
    return calibrated, unseen
