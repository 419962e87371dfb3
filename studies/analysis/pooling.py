"""A run's figures over everyone who took part."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from processing.codings.agreement import Counts, Summary
from processing.gaze.settings import Variant
from studies.analysis.models import Run

Tables = dict[Variant, Counts]  # one subject's, with the run's own model first


def pooled(run: Run) -> dict[str, Any]:
    """By person. They are worked out once, and again only if the run gathers more."""
    if run.pooled is not None:
        return run.pooled
    scored = run.entries.scored()
    count = scored.count()
    if run.figures is None or run.figures["entries"] != count:
        people: dict[str, dict[int, Tables]] = defaultdict(lambda: defaultdict(dict))
        for person, dyad, tables, trials in scored.values_list("person", "visit__dyad", "tables", "trials"):
            theirs = people[person][dyad]
            for subspace, stride, table in (*tables, *trials):
                theirs[subspace, stride] = np.add(theirs.get((subspace, stride), 0), table)
        figures = {person: pool(list(subjects.values()), run.settings.seed) for person, subjects in people.items()}
        run.figures = {"entries": count, "people": figures}
        run.save(update_fields=["figures"])
    return run.figures["people"]


def pool(subjects: list[Tables], seed: int) -> dict[str, Any]:
    """A variant that could not be fitted in every fold is left out: its mean would be over other people."""
    whole = [variant for variant in subjects[0] if all(variant in subject for subject in subjects)]
    return {
        "table": np.sum([next(iter(subject.values())) for subject in subjects], axis=0).tolist(),
        "variants": [[*v, asdict(Summary.of([subject[v] for subject in subjects], seed))] for v in whole],
    }
