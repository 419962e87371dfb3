"""`./run agreement`: how well two coding files agree."""

import argparse
import sys
from pathlib import Path

from gazeweb.cli import PROGRAM
from gazeweb.commands.reading import add_import_options, chosen, warn
from processing.codings.choices import Choices
from processing.codings.formats.files import open_coding
from processing.codings.intervals import MEANINGS, Interval
from processing.codings.reliability import TOLERANCE_MS, Tally
from processing.codings.settling import Footage, Importer
from processing.errors import InputError
from processing.sheets import read_bytes
from processing.tables import write_table

MOST_CODES = 200


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        f"{PROGRAM} agreement", description="Compare two codings over the time that both coded."
    )
    parser.add_argument("files", type=Path, nargs=2, metavar="FILE")
    parser.add_argument("--tolerance-ms", type=int, default=TOLERANCE_MS, metavar="N", help="%(default)s by default")
    parser.add_argument(
        "--second-track", metavar="NAME", help="if it differs from --track, as for two coders in one file"
    )
    add_import_options(parser)
    options = parser.parse_args(words)
    if not 0 <= options.tolerance_ms <= 3_600_000:
        parser.error("--tolerance-ms must be from 0 to 3600000")
    choices = chosen(options, Choices())
    first, second = read(options.files[0], choices), read(options.files[1], choices.but(track=options.second_track))
    codes = sorted({interval.code for interval in (*first, *second)})
    tally = Tally.of(first, second, codes, options.tolerance_ms)

    figures = tally.figures()
    rows: dict[str, object] = {name: each.value for name, each in figures.items()}
    rows |= {"coverage": tally.coverage, "both_coded_ms": tally.both_ms, "tolerance_ms": options.tolerance_ms}
    if set(codes) <= set(MEANINGS):
        figures["kappa_at_away"], rows["coverage_at_away"] = tally.at_against_away(codes)
        rows["kappa_at_away"] = figures["kappa_at_away"].value
    sys.stdout.buffer.write(write_table(["measure", "value"], rows.items(), "utf-8"))
    warn([f"{name} is undefined: {each.why}" for name, each in figures.items() if each.why])
    if not {each.code for each in first} & {each.code for each in second}:
        warn(["the two files have no code in common. Translate one's with --code THEIRS=OURS"])


def read(path: Path, choices: Choices) -> list[Interval]:
    """In its own codes, unless the choices translate them."""
    data = read_bytes(path)
    track = open_coding(data, str(path), choices).track(choices.track)
    own = {mark.code.casefold() or track.name.casefold() for mark in track.stored.marks} - set(track.stored.usual)
    if len(own) > MOST_CODES:
        raise InputError(f"{path}: it has more than {MOST_CODES} different codes. Choose another track")
    known = {*own, *MEANINGS, *(code.casefold() for code in (*choices.codes.values(), choices.uncoded))} - {""}
    settled = Importer(data, str(path), choices.but(track=track.name), {code: code for code in known}, "").accept(
        Footage()
    )
    warn(settled.notes)
    return settled.intervals
