"""`./run angles`: import a calibration table, run the same jobs as the browser would, and write the run's files."""

import argparse
from pathlib import Path
from typing import get_args

from gazeweb.cli import PROGRAM
from gazeweb.commands.bars import progress_bar
from gazeweb.commands.database import migrate
from gazeweb.commands.running import follow, require_success, say, write_out
from processing.angles.settings import AngleSettings, Criterion
from processing.angles.table import read_calibration
from processing.gaze.settings import Method
from processing.names import folded
from processing.sheets import read_bytes
from studies.analysis.angles.importing import import_table
from studies.analysis.angles.runs import start_angle_run
from studies.catalog.models import ANALYSABLE
from studies.jobs.crew import Crew
from studies.reports.angles.downloads import angle_files
from studies.reports.angles.results import AngleResults

MOST_NAMED = 20


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(f"{PROGRAM} angles", description="Fit and score head and gaze angles.")
    parser.add_argument("table", type=Path, help="a CSV file with the columns subject, image and one or more angles")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--method", choices=get_args(Method), default=AngleSettings.method)
    parser.add_argument("--criterion", choices=get_args(Criterion), default=AngleSettings.criterion, help="for paper")
    parser.add_argument("--unseen", action="store_true", help="estimate each subject from the others' angles alone")
    options = parser.parse_args(words)
    subjects = read_calibration(read_bytes(options.table), str(options.table))
    options.out.mkdir(parents=True, exist_ok=True)
    migrate()
    with Crew() as crew:
        with progress_bar("Importing") as on_progress:
            calibration = import_table(options.table, subjects, on_progress)
        allowed = set(calibration.people.filter(consent__in=ANALYSABLE).values_list("folded", flat=True))
        say(*(f"Not used: {name}: consent is pending or withdrawn" for name in subjects if folded(name) not in allowed))
        run = start_angle_run(calibration, AngleSettings(options.method, options.criterion, options.unseen))
        follow(run, crew)

    results = AngleResults(run)
    problems = [f"Not used: {', '.join(filter(None, who))}: {why}" for *who, why in results.problems]
    say(*problems[:MOST_NAMED])
    if len(problems) > MOST_NAMED:
        say(f"… and {len(problems) - MOST_NAMED} more, which left_out.csv lists.")
    require_success(run, options.table)
    write_out(angle_files(results), options.out, {options.table.resolve()})
    say(*results.sentences, f"The results are in {options.out}.")
