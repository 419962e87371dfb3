"""The `gazeweb` command. Imports wait until they are needed, so that `track` starts without Django."""

import gc
import os
import signal
import sys
from importlib import import_module

from processing.errors import InputError

MOST_PHOTO_PIXELS = 210_000_000
USAGE = """\
./run [--port N]                                  start the site and its workers
./run analyze FOLDER --out DIR [--method paper]   score and code the study that FOLDER/manifest.csv lists
./run angles TABLE --out DIR [--unseen]           fit and score head and gaze angles on a calibration set
./run track VIDEO --out FILE [--region X,Y,W,H]   follow one face through a video
./run read_coding FILE [--track NAME]             print another program's coding as plain CSV
./run agreement FILE FILE                         compare two codings
./run reset_password EMAIL [--two-factor]         print a link that sets a new password
./run test                                        run the tests

Add --help to a command for its options. Any other word goes to Django's manage.py."""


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


def dispatch(words: list[str]) -> None:
    if words[:1] in (["--help"], ["-h"]):
        print(USAGE)
    elif words[:1] in (["track"], ["read_coding"], ["agreement"]):
        import_module(f"gazeweb.commands.{words[0]}").main(words[1:])
    elif not words or words[0].startswith("--port"):
        from gazeweb.commands import serve

        serve.main(words)
    elif words[0] in ("analyze", "angles"):
        import django

        django.setup()
        import_module(f"gazeweb.commands.{words[0]}").main(words[1:])
    else:
        from django.core.management import execute_from_command_line

        execute_from_command_line(["./run", *words])
