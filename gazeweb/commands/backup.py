"""`./run backup` and `./run restore`."""

import argparse
from pathlib import Path

from gazeweb.cli import PROGRAM
from gazeweb.commands.bars import progress_bar
from gazeweb.commands.database import is_migrated, migrate
from gazeweb.commands.running import say
from processing.errors import InputError
from processing.wording import counted
from studies.operations.backups import Manifest, back_up, restore_from


def folder_in(words: list[str], command: str, description: str) -> Path:
    parser = argparse.ArgumentParser(f"{PROGRAM} {command}", description=description)
    parser.add_argument("folder", type=Path)
    return parser.parse_args(words).folder.resolve()


def sum_up(manifest: Manifest) -> str:
    return f"{counted(sum(manifest.rows.values()), 'row')} and {counted(len(manifest.files), 'file')}"


def backup(words: list[str]) -> None:
    folder = folder_in(words, "backup", "Copy the database and the files, also while the site runs.")
    if not is_migrated():
        raise InputError("there is no site of this version here. Check GAZEWEB_HOME and DATABASE_URL, or start it once")
    with progress_bar("Copying") as on_progress:
        manifest = back_up(folder, on_progress)
    say(f"{folder} holds {sum_up(manifest)}.")
    if manifest.missing:
        raise InputError(f"storage has lost {counted(len(manifest.missing), 'file')}, such as {manifest.missing[0]}")


def restore(words: list[str]) -> None:
    folder = folder_in(words, "restore", "Fill an empty site from a backup.")
    migrate()
    with progress_bar("Copying") as on_progress:
        manifest = restore_from(folder, on_progress)
    say(f"Restored {sum_up(manifest)}, as they were at {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    say(*(f"Warning: {name} was already lost when the backup was made." for name in manifest.missing))
