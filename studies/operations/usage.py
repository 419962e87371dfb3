"""How much storage each lab takes."""

import time
from collections import Counter
from datetime import datetime
from typing import Any

from django.core.cache import cache
from django.db.models.functions import Coalesce
from django.utils import timezone

from studies.analysis.models import CalibrationSet, Report, Run
from studies.catalog.files import stored_sizes
from studies.catalog.models import Dyad, Study

KEY, REST = "storage-by-lab", 100  # After a count, it rests this many times as long as that took.
Usage = tuple[datetime, dict[int | None, int]]  # when it was counted, and each lab's bytes


def usage() -> Usage | None:
    return cache.get(KEY)


def count_storage() -> None:
    """A chore, since it takes too long for a page."""
    if cache.get(f"{KEY}-rests"):
        return
    started = time.monotonic()
    keepers: dict[Any, Any] = {
        Dyad: "lab",
        CalibrationSet: "lab",
        Study: "owner",
        Run: Coalesce("study__owner", "calibration__lab"),
        Report: Coalesce("study__owner", "run__calibration__lab"),
    }
    labs = {kind(pk=pk).prefix: lab for kind, of in keepers.items() for pk, lab in kind.objects.values_list("pk", of)}
    totals = Counter[int | None]()
    for name, size in stored_sizes():
        totals[labs.get("/".join(name.split("/")[:2]))] += size
    cache.set(KEY, (timezone.now(), dict(totals)), timeout=None)
    cache.set(f"{KEY}-rests", True, int(REST * (time.monotonic() - started)))
