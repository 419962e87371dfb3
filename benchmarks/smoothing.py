"""What smoothing does to iCatcher+'s codings of 45 real infants, as on against away and against the first coder."""

import numpy as np
from scipy.special import logit

from benchmarks.compare import kappa, scored, shift_error
from benchmarks.review import recordings
from processing.codings.intervals import Gaze
from processing.gaze.looks import codes_of
from processing.gaze.smoothing import smoothed


def main() -> None:
    truths, found = [], {name: list[np.ndarray]() for name in ("frame by frame", "smoothed", "a second person")}
    for first, second, model, confidence, edges_ms in recordings():
        # Its confidence is in the best of three codes.
        log_odds = np.where(model == Gaze.AT, 1, -1) * logit(np.clip(confidence, 0.55, 0.99))
        steady = np.where(np.isnan(log_odds), np.nan, smoothed(np.nan_to_num(log_odds), np.diff(edges_ms)))
        truths.append(first)
        for each, codes in zip(found.values(), (model, codes_of(steady), second), strict=True):
            each.append(np.where(first == Gaze.UNCODED, first, codes))
    print("| | mean kappa (coverage) | median error in the number of shifts | on the frames that both coded |")
    print("|---" * 4 + "|")
    for name, codings in found.items():
        both = [np.isin(pair, (Gaze.AT, Gaze.AWAY)).all(axis=0) for pair in zip(truths, codings, strict=True)]
        joined = ([each[kept] for each, kept in zip(side, both, strict=True)] for side in (truths, codings))
        errors = f"{shift_error(truths, codings):.0%} | {shift_error(*joined):.0%}"
        print(f"| {name} | {kappa(scored(truths, codings))} | {errors} |")


if __name__ == "__main__":
    main()
