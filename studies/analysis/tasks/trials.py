"""Lay out the trials that ask whether a model holds in a new lab, and whether more coded dyads would help."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from processing.gaze.settings import FEWER_DYADS, NEW_LAB
from studies.analysis.models import Entry
from studies.analysis.tasks.clips import track_of

SIZES = (2, 4, 8, 16, 32, 64)
MOST_LAB_FOLDS = 12


def lay_out_trials(entries: list[Entry], seed: int) -> Iterator[dict[str, Any]]:
    """Each job's arguments, for one person's entries."""
    videos, labs = defaultdict(set), defaultdict(list)
    for entry in entries:
        if entry.human and not entry.human.assisted:
            if entry.visit.dyad_id not in videos:
                labs[entry.visit.dyad.lab_id].append(entry.visit.dyad_id)
            videos[entry.visit.dyad_id].add(track_of(entry).recording.sha256)

    def apart_from(scored: list[int], dyads: list[int]) -> list[int]:
        theirs = set().union(*(videos[dyad] for dyad in scored))
        return [dyad for dyad in dyads if not videos[dyad] & theirs]

    by_lab = list(labs.values())
    for first in range(min(len(by_lab), MOST_LAB_FOLDS)):
        scored = [dyad for dyads in by_lab[first::MOST_LAB_FOLDS] for dyad in dyads]
        if others := apart_from(scored, list(videos)):
            yield {"scored": scored, "trials": [(NEW_LAB, 0, others)]}

    shuffled = random.Random(seed).sample(list(videos), len(videos))
    for scored, rest in ((shuffled[::2], shuffled[1::2]), (shuffled[1::2], shuffled[::2])):
        others = apart_from(scored, rest)
        if trials := [(FEWER_DYADS, size, others[:size]) for size in SIZES if size <= len(others)]:
            yield {"scored": scored, "trials": trials}
