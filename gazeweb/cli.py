"""The `gazeweb` command. Imports wait until they are needed, so that `track` starts without Django."""

import gc
import os
import signal
import sys
from importlib import import_module

from processing.errors import InputError

MOST_PHOTO_PIXELS = 210_000_000
PROGRAM = "./run" if sys.argv[0].endswith("manage.py") else "gazeweb"
USAGE = """\
./run [--port N]                                  start the site and its workers
./run analyze FOLDER --out DIR [--method paper]   score and code the study that FOLDER/manifest.csv lists
./run angles TABLE --out DIR [--unseen]           fit and score head and gaze angles on a calibration set
./run track VIDEO --out FILE [--region X,Y,W,H]   follow one face through a video
./run read_coding FILE [--track NAME]             print another program's coding as plain CSV
./run agreement FILE FILE                         compare two codings
./run backup FOLDER                               copy the database and the files, also while the site runs
./run restore FOLDER                              fill an empty site from a backup
./run networks FOLDER                             fetch the face networks, for a computer with no internet
./run reset_password EMAIL [--two-factor]         print a link that sets a new password
./run operator EMAIL                              hand the operations page to someone else
./run site | worker | scheduler | health          the parts of a shared server, one at a time

Add --help to a command for its options. Any other word goes to Django's manage.py.""".replace("./run", PROGRAM)
WITHOUT_DJANGO = ("track", "read_coding", "agreement", "networks")
# Each with its module and its function.
WITH_DJANGO = {
    "analyze": ("analyze", "main"),
    "angles": ("angles", "main"),
    **{name: ("backup", name) for name in ("backup", "restore")},
    **{name: ("services", name) for name in ("worker", "scheduler", "health")},
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gazeweb.settings")
    # Each core has a worker, and sums that are split over threads would not repeat exactly.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"))
    os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(MOST_PHOTO_PIXELS)
    gc.set_threshold(50_000)  # A long coding is many small rows, which the default would look through again and again.
    for name in ("SIGINT", "SIGTERM"):
        signal.signal(signal.Signals[name], signal.default_int_handler)
    try:
        dispatch(sys.argv[1:])
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()  # Or Python would take numba's many objects apart one by one as it leaves.


def dispatch(words: list[str]) -> None:
    first = words[0] if words else "--port"
    if first in ("--help", "-h"):
        print(USAGE)
    elif first in WITHOUT_DJANGO:
        import_module(f"gazeweb.commands.{first}").main(words[1:])
    elif first == "site" or first.startswith("--port"):
        with_django("serve", "main", words)
    elif first in WITH_DJANGO:
        with_django(*WITH_DJANGO[first], words[1:])
    else:
        from django.core.management import execute_from_command_line

        execute_from_command_line([PROGRAM, *words])


def with_django(module: str, function: str, words: list[str]) -> None:
    import django
    from django.db import DatabaseError

    django.setup()
    from studies.jobs.outages import outage

    try:
        getattr(import_module(f"gazeweb.commands.{module}"), function)(words)
    except Exception as error:
        if isinstance(error, DatabaseError) or (outage(error) and not isinstance(error, InputError)):
            raise InputError(f"{outage(error) or 'the database refused'}: {error}") from error
        raise
