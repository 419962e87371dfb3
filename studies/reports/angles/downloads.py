"""An angle run's files. The browser offers them, and `angles` writes them to a folder."""

import json
from dataclasses import asdict, astuple, fields
from functools import partial

from processing.angles.significance import PairedTest
from processing.codings.agreement import defined
from processing.tables import write_table
from studies.reports.angles.results import AngleResults
from studies.reports.downloads import RECORD, Files

DESCRIPTIONS = {
    "predictions.csv": "The estimates for every test image",
    "subjects.csv": "Each subject's mean absolute errors",
    "methods.csv": "The errors of each method, with their intervals",
    "paired_tests.csv": "The tests between every two methods",
    "head_angles.csv": "Each subject's errors at each head yaw",
    "parameters.csv": "The AAM parameters that each criterion chose",
    "left_out.csv": "Images and subjects that were left out, and why",
    RECORD: "The run's settings, counts and software versions",
}


def angle_files(results: AngleResults) -> Files:
    writers = (predictions, subjects, methods, tests, head_angles, parameters, left_out, record)
    return {name: partial(writer, results) for name, writer in zip(DESCRIPTIONS, writers, strict=True)}


def predictions(results: AngleResults) -> bytes:
    rows = []
    for entry, tested in results.tests.items():
        columns = [tested.estimated(results.settings.main, angle) for angle in results.angles]
        for row, shot in enumerate(tested.shots):
            estimates = (defined(column[row]) for column in columns)
            rows.append((entry.title, shot.image, *estimates, shot.problem or entry.left_out))
    return write_table(["subject", "image", *results.angles, "problem"], rows)


def subjects(results: AngleResults) -> bytes:
    maes = [dict(view.subjects) for view in results.views.values()]
    rows = (
        (entry.title, *(each.get(entry) for each in maes), len(tested.shots), results.estimated_images(entry))
        for entry, tested in results.tests.items()
    )
    return write_table(["subject", *(f"{angle}_mae" for angle in results.angles), "test_images", "estimated"], rows)


def methods(results: AngleResults) -> bytes:
    rows = (
        (angle, each.method, each.subjects, each.images, each.mae, *(each.bounds or (None, None)))
        for angle, view in results.views.items()
        for each in view.methods
    )
    return write_table(["angle", "method", "subjects", "images", "mae", "mae_low", "mae_high"], rows)


def tests(results: AngleResults) -> bytes:
    def cells(test: PairedTest) -> list[object]:
        *before, p, p_holm, why = astuple(test)
        # Six decimals would turn a small p into 0.
        return [*before, *(None if value is None else f"{value:.4g}" for value in (p, p_holm)), why]

    rows = ((angle, *cells(test)) for angle, view in results.views.items() for test in view.paired)
    return write_table(["angle", *(field.name for field in fields(PairedTest))], rows)


def head_angles(results: AngleResults) -> bytes:
    rows = ((angle, *row) for angle, view in results.views.items() for row in view.by_head_angle)
    return write_table(["angle", "subject", "head_yaw", "images", "mae"], rows)


def parameters(results: AngleResults) -> bytes:
    rows = (
        (entry.title, angle, criterion, len(entry.chosen["none"][angle]), " ".join(f"c{n + 1}" for n in chosen))
        for entry in results.entries
        for criterion in ("aic", "mdl", "bic")
        for angle, chosen in sorted(entry.chosen.get(criterion, {}).items())
    )
    return write_table(["subject", "angle", "criterion", "available", "chosen"], rows)


def left_out(results: AngleResults) -> bytes:
    return write_table(["subject", "image", "reason"], results.problems)


def record(results: AngleResults) -> bytes:
    run = results.run
    about = {"format": 1, "calibration_set": run.scope.name, "run": run.number, "outdated": run.outdated}
    inputs = {entry.title: entry.subject.fingerprint for entry in results.tests}
    about |= {
        "settings": asdict(results.settings),
        "counts": results.counts,
        "versions": run.versions,
        "inputs": inputs,
    }
    return json.dumps(about, indent=2, ensure_ascii=False).encode()
