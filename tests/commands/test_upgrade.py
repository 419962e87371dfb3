import shutil

from tests.servers import wait_for

FIRST_SCHEMA = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
state = MigrationExecutor(connection).migrate([("analysis", "0001_initial")])
state.clear_delayed_apps_cache()
def add(model, **values):
    return state.apps.get_model(model).objects.create(**values)
lab = add("labs.Lab", name="North")
study = add("catalog.Study", name="Still face", owner=lab)
for name in ("shared", "withdrawn"):
    dyad = add("catalog.Dyad", lab=lab, pseudonym=name, folded=name, consent=name)
    visit = add("catalog.Visit", study=study, dyad=dyad)
    coding = add("coding.Coding", visit=visit, person="infant", role="primary", set_aside_at=timezone.now(),
                 coder_name="Coder  A")
    add("coding.CodingVersion", coding=coding, number=1, rows=[[0, 9, "at"]])
for name in ("Pasted\xa01", "twin\xa01", "twin 1"):
    add("catalog.Dyad", lab=lab, pseudonym=name, folded=name.casefold())
wall = add("analysis.CalibrationSet", lab=lab, name="Wall", consent="analysis")
for name in ("S1", "s1", "s  2"):
    add("analysis.CalibrationSubject", calibration=wall, name=name, rows=[])
"""
A_WEEK_LATER = """
from datetime import timedelta
from django.db.models import F
from studies.catalog.models import Dyad
Dyad.objects.update(withdrawn_at=F("withdrawn_at") - timedelta(days=7))
"""


def test_rows_of_the_first_schema_come_through_and_a_running_site_erases_what_is_due(installation):
    def shell(code):
        assert installation.run("shell", "--no-imports", "-c", f"exec({code!r}, {{}})").stderr == ""

    shutil.rmtree(installation.home)
    shell(FIRST_SCHEMA)
    assert installation.run("migrate").returncode == 0

    assert installation.query("SELECT lab_id FROM coding_coding WHERE binned_at IS NOT NULL") == [(1,), (1,)]
    people = installation.query("SELECT folded, consent FROM analysis_calibrationperson ORDER BY id")
    assert people == [("s1", "analysis"), ("s 2", "analysis")]
    dyads = installation.query("SELECT folded FROM catalog_dyad WHERE id > 2 ORDER BY id")
    assert dyads == [("pasted 1",), ("twin\xa01",), ("twin 1",)]
    assert installation.query("SELECT DISTINCT coder_name FROM coding_coding") == [("Coder A",)]

    shell(A_WEEK_LATER)
    installation.serve()

    assert wait_for(lambda: installation.query("SELECT subject FROM labs_event WHERE action = 'erase'")) == [
        ("withdrawn",)
    ]
    assert installation.query("SELECT count(*) FROM coding_codingversion") == [(1,)]
