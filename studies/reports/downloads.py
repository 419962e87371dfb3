"""A run's files. The browser offers them one by one or zipped, and `analyze` writes them to a folder."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from urllib.parse import quote

from processing.codings.agreement import Score, Summary
from processing.codings.formats.plain import write_plain
from processing.codings.intervals import MEANINGS, Interval
from processing.tables import Listing
from studies.analysis.models import Entry
from studies.reports.looking.findings import Sample
from studies.reports.looking.listings import measures
from studies.reports.results import Outcome, Results

Files = dict[str, Callable[[], bytes]]  # each file's path, and a function that gives its content

RECORD = "run.json"
SCORE = ("frames", "coverage", "kappa", "agreement", "coverage_at", "coverage_away")
SUMMARY = (
    *("subjects", "subjects_with_kappa", "mean_kappa", "mean_kappa_low", "mean_kappa_high"),
    *("mean_agreement", "mean_coverage", "pooled_kappa_low", "pooled_kappa_high"),
    *(f"pooled_{name}" for name in SCORE),
)
DESCRIPTIONS = {
    "subjects.csv": "Kappa, agreement and coverage for each subject",
    "summary.csv": "The mean and pooled figures, with their intervals",
    "measures.csv": "How each person looked, by visit and episode, for the coder and the model",
    "confusion.csv": "Each subject's frames, by the coder's code and the model's",
    "comparison.csv": "The figures for each subspace",
    "learning_curve.csv": "The figures for each m",
    "trials.csv": "The figures with each lab left out, and with fewer dyads to learn from",
    "cautions.csv": "The automatic codings that most need checking, and why",
    "left_out.csv": "Who was left out, and why",
    RECORD: "The run's settings, inputs and software versions",
}


def run_tables(results: Results) -> dict[str, Callable[[], Listing]]:
    return {
        "subjects.csv": partial(subjects, results),
        "summary.csv": partial(summary, results),
        "confusion.csv": partial(confusion, results),
        "comparison.csv": partial(outcomes, results, "comparison"),
        "learning_curve.csv": partial(outcomes, results, "curve"),
        "trials.csv": partial(outcomes, results, "trials", ("trial", "dyads")),
        "cautions.csv": partial(cautions, results),
        "left_out.csv": partial(left_out, results),
    }


def run_files(results: Results) -> Files:
    codings = cache(partial(automatic_codings, results))
    tables = run_tables(results) | {"measures.csv": lambda: measures(Sample(results.scope, results.reader))}
    files: Files = {name: partial(lambda table: table().csv(), table) for name, table in tables.items()}
    for entry in results.coded:
        files[coding_path(entry)] = partial(lambda pk: write_plain(codings()[pk]), entry.pk)
    return files | {RECORD: partial(record, results, list(files))}


def zipped(files: Files) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content())
    return out.getvalue()


def path_part(name: str) -> str:
    """A name as one part of a path on any system. What it may not hold is spelt as in a URL, so no two names meet."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|%]|^\.|\.$', lambda match: quote(match[0], safe="").replace(".", "%2E"), name)


def coding_path(entry: Entry) -> str:
    dyad = entry.visit.dyad
    return in_codings(dyad.lab.name, dyad.pseudonym, f"{entry.visit.label}-{entry.person}.csv")


def in_codings(*parts: str) -> str:
    return "/".join(["codings", *map(path_part, parts)])


def automatic_codings(results: Results) -> dict[int, list[Interval]]:
    return dict(results.run.entries.values_list("pk", "automatic__rows"))


def score_cells(score: Score) -> list[object]:
    return [getattr(score, name) for name in SCORE]


def summary_cells(summary: Summary) -> list[object]:
    return [
        *(summary.subjects, summary.subjects_with_kappa, summary.mean_kappa),
        *(summary.mean_kappa_bounds or (None, None)),
        *(summary.mean_agreement, summary.mean_coverage),
        *(summary.pooled_kappa_bounds or (None, None)),
        *score_cells(summary.pooled),
    ]


def subjects(results: Results) -> Listing:
    rows = ((s.lab, s.dyad, s.person, *score_cells(s.score), s.score.why_undefined) for s in results.subjects)
    return Listing(["lab", "dyad", "person", *SCORE, "why_undefined"], list(rows))


def summary(results: Results) -> Listing:
    rows = ((group.person, *summary_cells(group.summary), int(results.run.outdated)) for group in results.groups)
    return Listing(["person", *SUMMARY, "outdated"], list(rows))


def outcomes(results: Results, kind: str, names: tuple[str, str] = ("subspace", "m")) -> Listing:
    rows = []
    for group in results.groups:
        found: list[Outcome] = getattr(group, kind)
        rows += [(group.person, each.subspace, each.stride or None, *summary_cells(each.summary)) for each in found]
    return Listing(["person", *names, *SUMMARY], list(rows))


def confusion(results: Results) -> Listing:
    codes = MEANINGS.items()
    rows = (
        (s.lab, s.dyad, s.person, human, model, int(s.table[row, column]))
        for s in results.subjects
        for human, row in codes
        for model, column in codes
    )
    return Listing(["lab", "dyad", "person", "human", "model", "frames"], list(rows))


def identity(entry: Entry) -> dict[str, object]:
    visit = entry.visit
    return {"lab": visit.dyad.lab.name, "dyad": visit.dyad.pseudonym, "visit": visit.label, "person": entry.person}


def left_out(results: Results) -> Listing:
    rows = ((*identity(entry).values(), video, entry.left_out) for entry, video in results.left_out())
    return Listing(["lab", "dyad", "visit", "person", "video", "reason"], list(rows))


def cautions(results: Results) -> Listing:
    rows = ((*identity(entry).values(), caution) for entry in results.doubtful for caution in entry.cautions)
    return Listing(["lab", "dyad", "visit", "person", "caution"], list(rows))


def record(results: Results, files: list[str]) -> bytes:
    run = results.run
    columns = (
        "pk",
        "track__recording__sha256",
        "track__settings",
        "human__coding__role",
        "human__number",
        "human__assisted",
    )
    sources = {pk: rest for pk, *rest in run.entries.values_list(*columns)}
    inputs = []
    for entry in results.coded:
        sha256, tracker, role, version, assisted = sources[entry.pk]
        given = {"video_sha256": sha256, "tracking": json.loads(tracker), "coding": role, "coding_version": version}
        given["model_assisted"] = bool(assisted)
        times = {"offset_ms": entry.offset_ms, "neutral_ms": entry.neutral_ms, "note": entry.note}
        inputs.append(identity(entry) | given | times)
    about: dict[str, object] = {
        "format": 1,
        "study": run.scope.name,
        "synthetic": bool(run.study and run.study.synthetic),
        "run": run.number,
        "outdated": run.outdated,
    }
    about["left_out_in_groups"] = {group.person: group.groups for group in results.groups if group.groups}
    about |= {"settings": asdict(run.settings), "codes": run.meanings, "versions": run.versions}
    return json.dumps(about | {"inputs": inputs, "files": files}, indent=2, ensure_ascii=False).encode()
