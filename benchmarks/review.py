"""Kappa against the share of time reviewed, on the codings of 45 real infants by two people and iCatcher+.

The second coder stands in for the reviewer, and the result is scored against the first, as on against away.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import SHARED
from processing.arrays import Array
from processing.codings.agreement import cohen_kappa, confusion
from processing.codings.intervals import Codes, Gaze
from processing.codings.review import Stretch, least_sure_first
from processing.gaze.doubt import count_errors, error_rates, grades

SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.5, 1)
AS_GAZE = np.array([Gaze.AWAY, Gaze.AT, Gaze.AT, Gaze.UNCODED], np.int8)


def recordings() -> Iterator[tuple[Codes, Codes, Codes, Array, NDArray[np.int64]]]:
    """The first coder's, the second's and the model's codes, its confidence, and the frames' edges."""
    with np.load(SHARED / "data/lookit-45.npz") as arrays:
        for name in [name for name in arrays if name.endswith("_codes")]:
            first, second, model = AS_GAZE[arrays[name].T]
            confidence = np.where(model == Gaze.UNCODED, np.nan, arrays[name.replace("codes", "confidence")])
            model[model == Gaze.UNCODED] = Gaze.UNCODABLE
            yield first, second, model, confidence, np.arange(len(model) + 1) * 100 // 3


def kappa(human: Codes, model: Codes) -> float:
    return cohen_kappa(confusion(human, model)[:2, :2]) or 0.0


def coverage(human: Codes, model: Codes) -> float:
    table = confusion(human, model)
    return float(table[:2, :2].sum() / table[:2].sum())


def reviewed(model: Codes, reviewer: Codes, edges_ms: Array, stretches: list[Stretch], share: float) -> Codes:
    """One key a stretch: it gets the code that the reviewer gave to most of it."""
    codes = model.copy()
    for start, end in np.searchsorted(edges_ms, [each[:2] for each in within(stretches, share)]):
        if len(said := reviewer[start:end][reviewer[start:end] != Gaze.UNCODED]):
            codes[start:end] = np.bincount(said).argmax()
    return codes


def within(stretches: list[Stretch], share: float) -> list[Stretch]:
    reached = np.cumsum([each.offset_ms - each.onset_ms for each in stretches])
    return stretches[: np.searchsorted(reached, share * reached[-1], side="right")]


def main() -> None:
    all_of_them, random = list(recordings()), np.random.default_rng(0)
    graded = [grades(model, confidence) for _, _, model, confidence, _ in all_of_them]
    counts = [count_errors(own, each[2], each[1]) for own, each in zip(graded, all_of_them, strict=True)]
    results = []
    for number, (first, second, model, _, edges_ms) in enumerate(all_of_them):
        doubts = error_rates(counts[:number] + counts[number + 1 :])[graded[number]]
        ours = least_sure_first(model, doubts, edges_ms)
        shuffled = [ours[place] for place in random.permutation(len(ours))]
        rows = []
        for share in SHARES:
            led, unled = (reviewed(model, second, edges_ms, order, share) for order in (ours, shuffled))
            left = sum(each.doubt * (each.offset_ms - each.onset_ms) for each in ours[len(within(ours, share)) :])
            differing = (led != second)[second != Gaze.UNCODED].mean()
            scores = [score(first, codes) for codes in (led, unled) for score in (kappa, coverage)]
            rows.append([*scores, left / edges_ms[-1], differing])
        results.append(rows)
    print("| reviewed | least sure first: kappa (coverage) | in random order | disagreement left: estimated | true |")
    print("|---" * 5 + "|")
    for share, (a, b, c, d, left, true) in zip(SHARES, np.mean(results, axis=0), strict=True):
        print(f"| {share:.0%} | {a:.3f} ({b:.3f}) | {c:.3f} ({d:.3f}) | {left:.1%} | {true:.1%} |")


if __name__ == "__main__":
    main()
