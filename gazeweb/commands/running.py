"""What the commands that start a run share: following it, and writing its files."""

import json
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from gazeweb.commands.bars import progress_bar
from processing.errors import InputError
from studies.analysis.models import Report, Run
from studies.analysis.progress import stages
from studies.analysis.runs import cancel_run
from studies.jobs.crew import Crew
from studies.jobs.models import Job
from studies.reports.documents.keeping import member, offered, request_report
from studies.reports.downloads import RECORD, Files


def follow(run: Run, crew: Crew) -> None:
    """Show a bar for each stage until the run ends. Ctrl-C cancels it."""
    labels = [stage.label for stage in stages(run)]
    try:
        for number, label in enumerate(labels):
            with progress_bar(label) as on_progress:
                while True:
                    run.refresh_from_db()
                    stage = stages(run)[number]
                    if stage.total:
                        on_progress(stage.share)
                    if not run.job.active or (stage.finished and label != labels[-1]):
                        break
                    crew.tend(seconds=0.25)
    except KeyboardInterrupt:
        cancel_run(run)
        raise


def write_report(run: Run, crew: Crew) -> Report | None:
    """Have the workers write the run's report, if it finished."""
    if run.job.status != Job.Status.DONE:
        return None
    report = request_report(run.study, run, "best", None)
    with progress_bar("Writing the report") as on_progress:
        while (job := Job.objects.get(pk=report.job_id or 0)).active:
            on_progress(job.progress)
            crew.tend(seconds=0.1)
        on_progress(1)
    return Report.objects.get(pk=report.pk)


def report_files(report: Report | None) -> Files:
    assert report
    assert report.job
    if not report.file:
        raise InputError(f"the report could not be written: {report.job.error}")
    return {name: partial(member, report, name) for name in offered(report)}


def require_success(run: Run, source: Path) -> None:
    if run.job.status != Job.Status.DONE:
        raise InputError(f"{source}: {run.error or 'the run was cancelled on the site'}")


def write_out(files: Files, out: Path, inputs: Collection[Path]) -> None:
    if clash := next((out / name for name in files if (out / name).resolve() in inputs), None):
        raise InputError(f"{clash}: a result would replace this file, which is an input. Choose another --out")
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
