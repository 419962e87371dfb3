"""What the commands that start a run share: following it, and writing its files."""

import json
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import InterfaceError, OperationalError, connection

from gazeweb.commands.bars import progress_bar
from processing.errors import InputError
from studies.analysis.models import Report, Run
from studies.analysis.progress import stages
from studies.analysis.runs import cancel_run
from studies.jobs.crew import Crew
from studies.jobs.models import Job
from studies.jobs.outages import outage
from studies.reports.documents.keeping import member, offered, request_report
from studies.reports.downloads import RECORD, Files


def wait(label: str, crew: Crew, look: Callable[[], tuple[float, bool]]) -> None:
    """Show a bar until `look`, which gives the share that is done, says that it is over. An outage is sat out."""
    said = set[str]()
    with progress_bar(label) as on_progress:
        while True:
            try:
                share, over = look()
                out = set(
                    Job.objects.filter(status=Job.Status.QUEUED).exclude(error="").values_list("error", flat=True)
                )
            except (OperationalError, InterfaceError) as error:
                connection.close()
                share, over, out = 0, False, {outage(error)}
            say(*(f"Waiting, since {what}. Ctrl-C gives up." for what in out - said))
            said |= out
            if share:
                on_progress(share)
            if over:
                return
            crew.tend(seconds=0.4)


def follow(run: Run, crew: Crew) -> None:
    """Show a bar for each stage until the run ends. Ctrl-C cancels it."""
    labels = [stage.label for stage in stages(run)]

    def look(number: int) -> tuple[float, bool]:
        run.refresh_from_db()
        stage = stages(run)[number]
        return stage.share, not run.job.active or (stage.finished and number < len(labels) - 1)

    try:
        for number, label in enumerate(labels):
            wait(label, crew, partial(look, number))
    except KeyboardInterrupt:
        cancel_run(run)
        raise


def write_report(run: Run, crew: Crew) -> Report | None:
    """Have the workers write the run's report, if it finished."""
    if run.job.status != Job.Status.DONE:
        return None
    report = request_report(run.study, run, "best", None)

    def look() -> tuple[float, bool]:
        report.refresh_from_db()
        assert report.job
        return (report.job.progress, False) if report.job.active else (1, True)

    wait("Writing the report", crew, look)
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
