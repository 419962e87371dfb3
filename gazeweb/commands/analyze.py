"""`./run analyze`: import a folder, run the same jobs as the browser would, and write the run's downloads."""

import argparse
from functools import cache
from pathlib import Path
from typing import get_args

from gazeweb.cli import PROGRAM
from gazeweb.commands.bars import progress_bar
from gazeweb.commands.database import migrate
from gazeweb.commands.reading import add_import_options, chosen, warn
from gazeweb.commands.running import follow, report_files, require_success, say, write_out, write_report
from processing.codings.choices import Choices
from processing.codings.manifest import ManifestRow, manifest_in, read_manifest
from processing.errors import InputError
from processing.gaze.settings import Method, Settings, Weighting
from studies.analysis.runs import start_run
from studies.coding.imports.folder import find_choices, import_folder, study_of
from studies.jobs.crew import Crew
from studies.reports.downloads import run_files
from studies.reports.results import Results


def main(words: list[str]) -> None:
    options = parse(words)
    settings = Settings(options.method, options.m, options.weighting, options.seed, options.adapt)
    rows = read_manifest(options.folder)
    inputs = {path.resolve() for row in rows for path in (row.video, row.coding) if path}
    if any(path.is_relative_to(options.out.resolve() / "codings") for path in inputs):
        raise InputError(f"{options.out}: its codings folder holds the study's own files. Choose another --out")
    options.out.mkdir(parents=True, exist_ok=True)
    migrate()
    if known := study_of(options.folder):  # Now the columns that are named after its grouping fields can be told.
        rows = read_manifest(options.folder, known.grouping_fields.values_list("name", flat=True))
    saved = cache(lambda name, lab: find_choices(name, options.folder, lab) if name else Choices())

    def choices_for(row: ManifestRow) -> Choices:
        return chosen(options, saved(row.saved_choices or options.choices, row.lab))

    with Crew() as crew:
        with progress_bar("Importing") as on_progress:
            study, notes = import_folder(options.folder, rows, on_progress, choices_for)
        warn(notes)
        run = start_run(study, settings)
        follow(run, crew)
        report = write_report(run, crew)

    results = Results(run)
    for entry, video in results.left_out():
        if entry.left_out != run.error:
            say(": ".join(filter(None, ["Left out", entry.title, video, entry.left_out])))
    require_success(run, manifest_in(options.folder))
    say(*(f"Note: {entry.title}: {entry.note}" for entry in results.noted))
    say(*(f"Check {entry.title}: {' '.join(entry.cautions)}" for entry in results.doubtful))
    write_out(run_files(results) | report_files(report), options.out, inputs)
    say(*(group.sentence for group in results.groups), f"The results are in {options.out}.")


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(f"{PROGRAM} analyze", description="Score and code the study in a folder.")
    parser.add_argument("folder", type=Path, help="holds manifest.csv, with the columns dyad, lab, video and coding")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--method", choices=get_args(Method), default=Settings.method)
    parser.add_argument("--m", type=int, default=Settings.svm_stride, help="train the SVM on every m-th frame")
    parser.add_argument("--weighting", choices=get_args(Weighting), default=Settings.weighting)
    parser.add_argument("--seed", type=int, default=Settings.seed)
    parser.add_argument(
        "--adapt",
        type=int,
        default=0,
        metavar="S",
        help="adapt to each person with the first S seconds of their coding, and score the rest",
    )
    parser.add_argument(
        "--choices", metavar="NAME", help="how to read the codings: as saved on the site, or a JSON file"
    )
    add_import_options(parser)
    options = parser.parse_args(words)
    if options.m < 1 or not 0 <= options.seed < 2**31:
        parser.error("--m must be 1 or more, and --seed from 0 to 2147483647")
    return options
