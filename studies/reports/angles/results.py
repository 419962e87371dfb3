"""An angle run's figures, worked out in one place for its page, its charts and its downloads."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from processing.angles.scoring import MOST_WORST, SEEN_IN_TRAINING, Tests
from processing.angles.settings import ANGLES, METHODS
from processing.angles.significance import PairedTest, paired_tests
from processing.arrays import Array
from processing.codings.agreement import Bounds, mean, mean_bounds
from processing.wording import angle_name, degrees, percent
from studies.analysis.models import AngleEntry, Run
from studies.analysis.models.angles import AngleEntryQuerySet
from studies.catalog.models import Consent
from studies.labs.models import User

MOST_HEAD_ANGLES, HEAD_STEP_DEG = 15, 10  # More distinct head angles than that are grouped.


@dataclass(frozen=True)
class MethodError:
    method: str
    subjects: int
    images: int
    mae: float | None  # the mean over subjects of each one's mean absolute error
    bounds: Bounds | None

    @property
    def name(self) -> str:
        return METHODS[self.method]


@dataclass(frozen=True)
class Scored:
    entry: AngleEntry
    row: int
    image: str
    true: float
    estimated: float


def errors_by_method(tests: dict[AngleEntry, Tests], angle: str) -> dict[str, list[Array]]:
    """For each method that estimates this angle, each subject's errors."""
    present = {method for entry in tests for method, angles in entry.estimates.items() if angle in angles}
    return {m: [each.errors(m, angle) for each in tests.values()] for m in METHODS if m in present}


def pool_angle(errors: dict[str, list[Array]], seed: int) -> dict[str, Any]:
    maes = {method: np.array([mean(each) for each in theirs], float) for method, theirs in errors.items()}
    methods = []
    for method, each in maes.items():
        scored, images = each[~np.isnan(each)], sum(int(np.isfinite(theirs).sum()) for theirs in errors[method])
        methods.append(MethodError(method, len(scored), images, mean(scored), mean_bounds(scored, seed)))
    return {"methods": list(map(asdict, methods)), "paired": list(map(asdict, paired_tests(maes)))}


class AngleResults:
    def __init__(self, run: Run, reader: User | None = None, focus: str | None = None) -> None:
        """As for `Results`, rows are the reader's and pooled figures are the run's.

        `focus` is the id of the entry that the reader has singled out. It is the first if there is none.
        """
        self.run, self.reader, self.settings = run, reader, run.angle_settings
        entries = run.angle_entries.select_related("subject").defer("shapes", "worst", "modes")
        self.shots = {entry: entry.subject.shots for entry in entries}
        if reader and run.keeper.pk not in reader.lab_ids():  # A file's name stays within its lab.
            for shots in self.shots.values():
                for number, shot in enumerate(shots, 1):
                    shot.file = f"image {number}"
        self._everyone = {e: Tests(shots, {} if e.left_out else e.estimates) for e, shots in self.shots.items()}
        seen = entries.visible_to(reader) if reader else entries.exclude(subject__person__consent=Consent.WITHDRAWN)
        seen_ids = set(seen.values_list("pk", flat=True))
        self.tests = {entry: tests for entry, tests in self._everyone.items() if entry.pk in seen_ids}
        self.entries = [entry for entry in self.tests if not entry.left_out]
        self.focus = next((entry for entry in self.entries if str(entry.pk) == focus), next(iter(self.entries), None))
        self.angles = [name for name in ANGLES if name in self.pooled["angles"]]
        self.views = {name: AngleView(self, name) for name in self.angles}
        self.counts: dict[str, int] = self.pooled["counts"]
        self.lab_ids = {run.keeper.pk}

    @cached_property
    def pooled(self) -> dict[str, Any]:
        """In the form in which `Run.pooled` keeps it."""
        if self.run.pooled is not None:
            return self.run.pooled
        tests = {entry: each for entry, each in self._everyone.items() if not entry.left_out}
        angles = [name for name in ANGLES if any(name in e.estimates.get(self.settings.main, ()) for e in tests)]
        starts = sum((Counter(entry.starts) for entry in tests), Counter[str]())
        return {
            "angles": {name: pool_angle(errors_by_method(tests, name), self.settings.seed) for name in angles},
            "counts": {
                "test_images": sum(len(each.shots) for each in self._everyone.values()),
                "estimated": sum(map(self.estimated_images, tests)),
                **{f"start_{name}": starts[name] for name in ("cascade", "missed", "strayed")},
            },
        }

    @property
    def pictured(self) -> AngleEntryQuerySet:
        """The entries whose pictures the reader may see."""
        return self.run.angle_entries.watchable_by(self.reader) if self.reader else self.run.angle_entries.none()

    @cached_property
    def modes(self) -> str | None:
        """The faces that an AAM draws. The one that all subjects share is a picture of each of them."""
        drawn = self.pictured.exclude(modes="").values_list("modes", flat=True)
        if self.settings.unseen:
            return drawn.first() if self.pictured.count() == len(self._everyone) else None
        return drawn.filter(pk=self.focus.pk).first() if self.focus else None

    @cached_property
    def problems(self) -> list[tuple[str, str, str]]:
        """Subject, image and reason. The image is empty where the whole subject was left out."""
        found = []
        for entry, tests in self.tests.items():
            found += [(entry.title, "", entry.left_out)] if entry.left_out else []
            found += [(entry.title, shot.image, shot.problem) for shot in self.shots[entry] if shot.problem]
            found += [(entry.title, tests.shots[row].image, SEEN_IN_TRAINING) for row in np.flatnonzero(tests.seen)]
        return found

    def estimated_images(self, entry: AngleEntry) -> int:
        return 0 if entry.left_out else sum(not shot.problem for shot in self._everyone[entry].shots)

    @property
    def coverage(self) -> float | None:
        return self.counts["estimated"] / self.counts["test_images"] if self.counts["test_images"] else None

    @property
    def sentences(self) -> list[str]:
        counts = self.counts
        lines = [
            f"{counts['estimated']} of {counts['test_images']} test images were estimated ({percent(self.coverage)})."
        ]
        if not self.settings.unseen:
            lines.append(f"The Haar cascade missed the face in {counts['start_missed']} of them.")
        for name, view in self.views.items():
            if view.main.subjects:
                eyeball = "".join(f" (eyeball model: {degrees(m.mae)})" for m in view.methods if m.method == "eyeball")
                lines.append(f"Mean absolute error in {angle_name(name)}: {degrees(view.main.mae)}{eyeball}.")
        return lines


class AngleView:
    """The figures for one angle."""

    def __init__(self, results: AngleResults, angle: str) -> None:
        self.results, self.angle = results, angle
        self.tests = {entry: results.tests[entry] for entry in results.entries}
        pooled = results.pooled["angles"][angle]
        self.methods = [MethodError(**each) for each in pooled["methods"]]
        self.paired = [PairedTest(**each) for each in pooled["paired"]]
        self.main = next(each for each in self.methods if each.method == results.settings.main)

    @cached_property
    def errors(self) -> list[Array]:
        """Each subject's, by the run's own method."""
        return [tests.errors(self.main.method, self.angle) for tests in self.tests.values()]

    @cached_property
    def subjects(self) -> list[tuple[AngleEntry, float | None]]:
        return list(zip(self.tests, map(mean, self.errors), strict=True))

    @cached_property
    def by_head_angle(self) -> list[tuple[str, float, int, float]]:
        """Subject, true head yaw, images and mean absolute error."""
        heads = [tests.true("head_yaw") for tests in self.tests.values()]
        if heads and len(np.unique(np.concatenate(heads))) > MOST_HEAD_ANGLES:
            heads = [HEAD_STEP_DEG * np.round(each / HEAD_STEP_DEG) + 0.0 for each in heads]
        rows = []
        for entry, head, errors in zip(self.tests, heads, self.errors, strict=True):
            for value in np.unique(head[~np.isnan(head + errors)]).tolist():
                there = errors[(head == value) & ~np.isnan(errors)]
                rows.append((entry.title, value, len(there), float(there.mean())))
        return rows

    @cached_property
    def scored(self) -> list[Scored]:
        """Every scored image, the worst first."""
        found = []
        for (entry, tests), errors in zip(self.tests.items(), self.errors, strict=True):
            true, estimated = tests.true(self.angle).tolist(), tests.estimated(self.main.method, self.angle).tolist()
            rows = np.flatnonzero(~np.isnan(errors)).tolist()
            found += [Scored(entry, row, tests.shots[row].image, true[row], estimated[row]) for row in rows]
        return sorted(found, key=lambda each: -abs(each.estimated - each.true))

    @cached_property
    def worst(self) -> list[tuple[Scored, str]]:
        """Each with its picture, as far as one was drawn and the reader may see it."""
        worst = self.scored[:MOST_WORST]
        drawn = dict(self.results.pictured.filter(pk__in=[each.entry.pk for each in worst]).values_list("pk", "worst"))
        return [(each, picture) for each in worst if (picture := drawn.get(each.entry.pk, {}).get(str(each.row)))]
