from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def migrate() -> None:
    """Bring the database up to date, one command at a time."""
    with FileLock(settings.HOME / "migrate.lock"):
        call_command("migrate", interactive=False, verbosity=0)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
