"""An angle run's figures, worked out in one place for its page, its charts and its downloads."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from processing.angles.scoring import MOST_WORST, SEEN_IN_TRAINING, Tests
from processing.angles.settings import ANGLES, METHODS
from processing.angles.significance import PairedTest, paired_tests
from processing.arrays import Array
from processing.codings.agreement import Bounds, defined, mean, mean_bounds
from processing.wording import angle_name, degrees, percent
from studies.analysis.models import AngleEntry, Run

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


class AngleResults:
    def __init__(self, run: Run, focus: str | None = None) -> None:
        """`focus` is the id of the entry that the reader has singled out. It is the first if there is none."""
        self.run, self.settings = run, run.angle_settings
        entries = run.angle_entries.select_related("subject").defer("shapes", "worst", "modes")
        self.shots = {entry: entry.subject.shots for entry in entries}
        self.tests = {
            entry: Tests(shots, {} if entry.left_out else entry.estimates) for entry, shots in self.shots.items()
        }
        self.entries = [entry for entry in self.tests if not entry.left_out]
        self.angles = [name for name in ANGLES if any(name in e.estimates[self.settings.main] for e in self.entries)]
        self.focus = next((entry for entry in self.entries if str(entry.pk) == focus), next(iter(self.entries), None))
        self.views = {name: AngleView(self, name) for name in self.angles}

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
        return 0 if entry.left_out else sum(not shot.problem for shot in self.tests[entry].shots)

    @cached_property
    def counts(self) -> dict[str, int]:
        starts = sum((Counter(entry.starts) for entry in self.entries), Counter[str]())
        return {
            "test_images": sum(len(tests.shots) for tests in self.tests.values()),
            "estimated": sum(map(self.estimated_images, self.entries)),
            **{f"start_{name}": starts[name] for name in ("cascade", "missed", "strayed")},
        }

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

    @cached_property
    def errors(self) -> dict[str, list[Array]]:
        """For each method that estimates this angle, each subject's errors."""
        present = {m for entry in self.tests for m, angles in entry.estimates.items() if self.angle in angles}
        return {m: [tests.errors(m, self.angle) for tests in self.tests.values()] for m in METHODS if m in present}

    @cached_property
    def maes(self) -> dict[str, Array]:
        return {method: np.array([mean(each) for each in errors], float) for method, errors in self.errors.items()}

    @cached_property
    def methods(self) -> list[MethodError]:
        found = []
        for method, maes in self.maes.items():
            scored, images = maes[~np.isnan(maes)], sum(int(np.isfinite(each).sum()) for each in self.errors[method])
            bounds = mean_bounds(scored, self.results.settings.seed)
            found.append(MethodError(method, len(scored), images, mean(scored), bounds))
        return found

    @property
    def main(self) -> MethodError:
        return next(each for each in self.methods if each.method == self.results.settings.main)

    @cached_property
    def subjects(self) -> list[tuple[AngleEntry, float | None]]:
        return list(zip(self.tests, map(defined, self.maes[self.main.method]), strict=True))

    @cached_property
    def paired(self) -> list[PairedTest]:
        return paired_tests(self.maes)

    @cached_property
    def by_head_angle(self) -> list[tuple[str, float, int, float]]:
        """Subject, true head yaw, images and mean absolute error."""
        heads = [tests.true("head_yaw") for tests in self.tests.values()]
        if len(np.unique(np.concatenate(heads))) > MOST_HEAD_ANGLES:
            heads = [HEAD_STEP_DEG * np.round(each / HEAD_STEP_DEG) + 0.0 for each in heads]
        rows = []
        for entry, head, errors in zip(self.tests, heads, self.errors[self.main.method], strict=True):
            for value in np.unique(head[~np.isnan(head + errors)]).tolist():
                there = errors[(head == value) & ~np.isnan(errors)]
                rows.append((entry.title, value, len(there), float(there.mean())))
        return rows

    @cached_property
    def scored(self) -> list[Scored]:
        """Every scored image, the worst first."""
        found = []
        for (entry, tests), errors in zip(self.tests.items(), self.errors[self.main.method], strict=True):
            true, estimated = tests.true(self.angle).tolist(), tests.estimated(self.main.method, self.angle).tolist()
            rows = np.flatnonzero(~np.isnan(errors)).tolist()
            found += [Scored(entry, row, tests.shots[row].image, true[row], estimated[row]) for row in rows]
        return sorted(found, key=lambda each: -abs(each.estimated - each.true))

    @property
    def worst(self) -> list[tuple[Scored, str]]:
        """Each with its picture."""
        worst = self.scored[:MOST_WORST]
        drawn = dict(AngleEntry.objects.filter(pk__in=[each.entry.pk for each in worst]).values_list("pk", "worst"))
        return [(each, drawn[each.entry.pk][str(each.row)]) for each in worst]
