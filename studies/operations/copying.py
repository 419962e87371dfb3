"""Copy all of a site's rows between its own database and an SQLite file."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import FileField, Model

from processing.errors import InputError

FILE, DATABASE = "file", "gazeweb.sqlite3"
# Migrating makes the first two, and the rest can be done without or made again.
LEFT_BEHIND = ("auth.", "contenttypes.", "sessions.", "analysis.Sheet", "coding.Comparison", "jobs.Presence")
AT_ONCE = 500


def kept_models() -> list[type[Model]]:
    return [
        model for model in apps.get_models(include_auto_created=True) if not model._meta.label.startswith(LEFT_BEHIND)
    ]


@contextmanager
def sqlite_in(folder: Path) -> Iterator[None]:
    """Open the folder's database as `FILE`, after bringing it up to this version, or making it if it is not there."""
    variables = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    variables |= {"GAZEWEB_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "gazeweb.settings"}
    command = [sys.executable, "-m", "django", "migrate", "--no-input", "--skip-checks"]
    done = subprocess.run(
        command, env=variables, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise InputError(f"{folder}: its database could not be prepared: {done.stderr.splitlines()[-1:]}")
    given = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / DATABASE,
        "OPTIONS": {"init_command": "PRAGMA journal_mode=DELETE"},
    }
    connections.settings[FILE] = connections.configure_settings({DEFAULT_DB_ALIAS: given})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


@contextmanager
def snapshot(alias: str) -> Iterator[None]:
    """All reading in here sees one moment, and holds up nobody's writing."""
    connection = connections[alias]
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def copy_rows(source: str, target: str) -> dict[str, int]:
    """Into empty tables, all or nothing. Returns how many rows each got."""
    connection = connections[target]
    with snapshot(source), transaction.atomic(target), connection.cursor() as cursor:
        counts = {model._meta.label: copy_table(model, source, connection, cursor) for model in kept_models()}
        for statement in connection.ops.sequence_reset_sql(no_style(), kept_models()):
            cursor.execute(statement)
    return counts


def copy_table(model: type[Model], source: str, connection: Any, cursor: Any) -> int:
    """In plain SQL, since saving a row would stamp it with the present time."""
    fields, quoted = model._meta.concrete_fields, connection.ops.quote_name
    columns, places = ", ".join(quoted(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({places})"
    rows = model._base_manager.using(source).order_by("pk").values_list(*(field.attname for field in fields))
    reading, count = rows.iterator(AT_ONCE), 0
    while some := list(islice(reading, AT_ONCE)):
        prepared = [
            [f.get_db_prep_save(value, connection) for f, value in zip(fields, row, strict=True)] for row in some
        ]
        cursor.executemany(statement, prepared)
        count += len(some)
    return count


def named_files(alias: str) -> set[str]:
    columns = [
        (model, field.name) for model in kept_models() for field in model._meta.fields if isinstance(field, FileField)
    ]
    return {
        name for model, column in columns for name in model._base_manager.using(alias).values_list(column, flat=True)
    } - {""}
