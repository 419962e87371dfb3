"""`./run analyze`: import a folder, run the same jobs as the browser would, and write the run's downloads."""

import argparse
import json
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import get_args

from gazeweb.commands.bars import progress_bar
from gazeweb.commands.database import migrate
from processing.codings.manifest import MANIFEST, read_manifest
from processing.errors import InputError
from processing.gaze.settings import Method, Settings, Weighting
from studies.analysis.models import Run
from studies.analysis.progress import STAGES, stages
from studies.analysis.runs import cancel_run, start_run
from studies.coding.importing import import_folder
from studies.jobs.crew import Crew
from studies.jobs.models import Job
from studies.reports.downloads import RECORD, run_files
from studies.reports.results import Results


def main(words: list[str]) -> None:
    options = parse(words)
    rows = read_manifest(options.folder)
    inputs = {path.resolve() for row in rows for path in (row.video, row.coding) if path}
    if any(path.is_relative_to(options.out.resolve() / "codings") for path in inputs):
        raise InputError(f"{options.out}: its codings folder holds the study's own files. Choose another --out")
    options.out.mkdir(parents=True, exist_ok=True)
    migrate()
    with Crew(playback=False) as crew:
        with progress_bar("Importing") as on_progress:
            study, notes = import_folder(options.folder, rows, on_progress)
        say(*(f"Note: {note}" for note in notes))
        run = start_run(study, Settings(options.method, options.m, options.weighting, options.seed))
        try:
            follow(run, crew)
        except KeyboardInterrupt:
            cancel_run(run)
            raise

    results = Results(run, run.entries.all())
    say(*(f"Left out: {entry.title}: {entry.left_out}" for entry in results.left_out if entry.left_out != run.error))
    if run.job.status != Job.Status.DONE:
        raise InputError(f"{options.folder / MANIFEST}: {run.error or 'the run was cancelled on the site'}")
    say(*(f"Note: {entry.title}: {entry.note}" for entry in results.coded if entry.note))
    write_out(results, options.out, inputs)
    say(*(group.sentence for group in results.groups), f"The results are in {options.out}.")


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run analyze", description="Score and code the study in a folder.")
    parser.add_argument("folder", type=Path, help="holds manifest.csv, with the columns dyad, lab, video and coding")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--method", choices=get_args(Method), default=Settings.method)
    parser.add_argument("--m", type=int, default=Settings.svm_stride, help="train the SVM on every m-th frame")
    parser.add_argument("--weighting", choices=get_args(Weighting), default=Settings.weighting)
    parser.add_argument("--seed", type=int, default=Settings.seed)
    options = parser.parse_args(words)
    if options.m < 1 or not 0 <= options.seed < 2**31:
        parser.error("--m must be 1 or more, and --seed from 0 to 2147483647")
    return options


def follow(run: Run, crew: Crew) -> None:
    for label in STAGES:
        with progress_bar(label) as on_progress:
            while True:
                run.refresh_from_db()
                stage = next(stage for stage in stages(run) if stage.label == label)
                if stage.total:
                    on_progress(stage.share)
                if not run.job.active or (stage.finished and label != STAGES[-1]):
                    break
                crew.tend(seconds=0.25)


def write_out(results: Results, out: Path, inputs: Collection[Path]) -> None:
    files = run_files(results)
    if clash := next((out / name for name in files if (out / name).resolve() in inputs), None):
        raise InputError(f"{clash}: a result would replace this file of the study. Choose another --out")
    # A coding that an earlier run wrote here would pass for this run's.
    with suppress(OSError, ValueError, KeyError, TypeError):
        for name in set(json.loads((out / RECORD).read_bytes())["files"]) - set(files):
            if (out / name).resolve().is_relative_to(out.resolve() / "codings"):
                (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content())


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
