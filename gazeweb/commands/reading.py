"""The options with which commands are told how to read a coding file."""

import argparse
import sys

from processing.codings.choices import Choices
from processing.codings.times import UNIT_WORDS
from processing.errors import InputError

MOST_WARNINGS = 100


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a coding file")
    group.add_argument("--track", metavar="NAME", help="a column, tier, class or observation")
    group.add_argument("--unit", type=unit, choices=("ms", "s", "frames"), help="of times that do not state theirs")
    group.add_argument("--fps", type=rate, metavar="N", help="the frame rate, for a file that counts frames")
    group.add_argument("--where", action="append", metavar="COLUMN=VALUE", help="only these rows; can be repeated")
    group.add_argument("--onset-column", metavar="NAME", help="in a plain table")
    group.add_argument("--offset-column", metavar="NAME")


def add_import_options(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    group = parser.add_argument_group("turning it into the study's codes")
    group.add_argument(
        "--code", action="append", metavar="THEIRS=OURS", help="leave OURS empty to ignore it; can be repeated"
    )
    group.add_argument("--uncoded", metavar="CODE", help="the code for the time between its rows")
    group.add_argument("--offset-ms", type=int, metavar="N", help="add this to its times, instead of its own offset")
    group.add_argument("--first-frame", type=int, choices=(0, 1), help="the number of the video's first frame")
    group.add_argument("--skip-doubtful", action="store_true", default=None, help="leave doubtful rows out, and go on")


def unit(text: str) -> str:
    return (UNIT_WORDS | {"frame": "frames"}).get(text.lower(), text.lower())


def rate(text: str) -> float:
    frames, _, seconds = text.replace(",", ".").partition("/")
    return float(frames) / (float(seconds or 1) or float("nan"))


def chosen(options: argparse.Namespace, saved: Choices) -> Choices:
    """What the options say takes the place of what was saved."""
    pairs = [pair.rpartition("=") for pair in getattr(options, "code", None) or ()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError("--code takes THEIRS=OURS, as in --code left=at")
    codes = saved.codes | {theirs.strip().casefold(): ours.strip() for theirs, _, ours in pairs}
    return saved.but(**{name: getattr(options, name, None) for name in Choices.model_fields} | {"codes": codes})


def warn(lines: list[str]) -> None:
    more = [f"there are {len(lines) - MOST_WARNINGS} more"] if len(lines) > MOST_WARNINGS else []
    for line in lines[:MOST_WARNINGS] + more:
        print(f"Warning: {line}", file=sys.stderr)
