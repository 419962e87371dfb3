"""`./run read_coding`: print any coding file as plain CSV, with its times and codes as they are stored."""

import argparse
import sys
from pathlib import Path

from gazeweb.cli import PROGRAM
from gazeweb.commands.reading import add_reading_options, chosen, warn
from processing.codings.choices import Choices, Question
from processing.codings.formats.files import open_coding
from processing.codings.formats.stored import CodingFile, Level
from processing.codings.intervals import Interval
from processing.codings.tidying import in_ms, untangle
from processing.errors import TableError
from processing.sheets import read_bytes
from processing.tables import write_table


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        f"{PROGRAM} read_coding", description="Print a coding as onset_ms, offset_ms and code."
    )
    parser.add_argument(
        "file", type=Path, help="from Datavyu, ELAN, BORIS, The Observer, INTERACT, iCatcher+ or Lookit, or a table"
    )
    add_reading_options(parser)
    options = parser.parse_args(words)
    file, choices = str(options.file), chosen(options, Choices())
    coding = open_coding(read_bytes(options.file), file, choices)
    try:
        stored = coding.track(choices.track).stored
    except Question as question:
        if question.choice == "track":
            list_tracks(coding)
        raise
    doubts = stored.flaws()
    if unreadable := next((doubt for doubt in doubts if doubt.level == Level.UNREADABLE), None):
        raise TableError(unreadable.about(file))
    if not (stored.marks or doubts):
        raise TableError(f"{file}: it holds no intervals" + f" in the track {choices.track!r}" * bool(choices.track))
    marks = in_ms(stored.marks, stored, file, choices.fps, None)
    doubts += [
        doubt._replace(text=doubt.text.partition(", and is joined")[0])
        for doubt in untangle([m for m in marks if m.offset > m.onset])[1]
    ]
    sys.stdout.buffer.write(write_table(Interval._fields, (mark[:3] for mark in marks), "utf-8"))
    warn([doubt.about(file) for doubt in doubts])


def list_tracks(coding: CodingFile) -> None:
    sys.stdout.buffer.write(write_table(["track"], ([track.name] for track in coding.tracks if track.main), "utf-8"))
    sys.stdout.flush()
