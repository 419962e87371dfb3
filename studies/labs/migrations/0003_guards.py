from django.core.management import call_command
from django.db import migrations

REFUSAL = "The audit trail can only be added to"
# SQLite drops a table's triggers when a migration rebuilds it, so one that alters Event must add these again.
TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER no_event_{change} BEFORE {change} ON labs_event BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        f"CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '{REFUSAL}'; END $$",
        "CREATE TRIGGER no_event_change BEFORE UPDATE OR DELETE ON labs_event FOR EACH ROW EXECUTE FUNCTION refuse_change()",
    ],
}


def add_guards(apps, schema_editor):
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)
    call_command("createcachetable", verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("labs", "0002_many_labs")]
    operations = [migrations.RunPython(add_guards)]
