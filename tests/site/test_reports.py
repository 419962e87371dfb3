import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from pypdf import PdfReader

from benchmarks.crowd import LAB_NAMES, crowd
from processing.codings.measures import Measures
from processing.wording import decimal, percent
from studies.analysis.models import Report
from studies.catalog.models import Dyad, Recording
from studies.coding.models import save_coding
from studies.jobs.attempt import work_off
from tests.site.builders import add_visit, analyse, script_of, trail
from tests.support import ROOT, need, rows_of

AWKWARD = '=1+1 #panic() <b>"$x$"'


def report_on(client, scope, **form):
    client.post(f"{scope.get_absolute_url()}reports/new/", form)
    work_off("analysis", "tests")
    report = Report.objects.first()
    assert report.job.error == ""
    return report


def archive_of(client, report):
    return zipfile.ZipFile(io.BytesIO(client.get(f"/reports/{report.pk}/archive.zip").content))


def words_of(archive):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(archive.open("report.pdf")).pages).split())


@pytest.fixture
def archive(client, study):
    crowd(study, 12, 10)
    visit = study.visits.earliest("pk")
    Dyad.objects.filter(pk=visit.dyad_id).update(pseudonym=AWKWARD)
    save_coding(visit, [(0, 90_000, "at"), (90_000, 360_000, "away")], person="parent", role="primary", coder_name="")
    Recording.objects.update(file_name="child-s-name.mp4")
    add_visit(study, "unconsented", consent="pending")
    return archive_of(client, report_on(client, study))


def test_page_table_workbook_and_pdf_give_the_same_numbers_and_names(client, study, archive):
    pdf, page = words_of(archive), client.get(f"{study.get_absolute_url()}measures/?by=lab").text
    means = [row for row in rows_of(archive.read("means.csv")) if row["person"] == "infant"]

    shown = [row for row in means if row["measure"] == "proportion_at" and row["grouping"] in ("Everyone", "Lab")]
    assert len(shown) == 4 * 11
    for row in shown:
        figure = percent(float(row["mean"]))
        note = f"{percent(float(row['low']))} to {percent(float(row['high']))}, " if row["low"] else ""
        assert f"{figure}<small>{note}n = {row['dyads']}</small>" in page
        assert f"{figure} {note}n = {row['dyads']}" in pdf
    [summary] = rows_of(archive.read("summary.csv"))
    assert f"against the coders was {decimal(float(summary['mean_kappa']))}" in pdf
    for name in ("measures.csv", "means.csv", "concordance.csv"):
        assert client.get(f"{study.get_absolute_url()}measures/{name}").content == archive.read(name)
    book = openpyxl.load_workbook(archive.open("workbook.xlsx"))
    assert [row[6].value for row in book["means"].iter_rows(min_row=2)][: len(means)] == pytest.approx(
        [float(row["mean"]) for row in means], abs=1e-6
    )
    assert {cell.data_type for cell in book["measures"]["B"] if cell.value == AWKWARD} == {"s"}
    assert all(name in pdf for name in (AWKWARD, *LAB_NAMES[:5]))
    everything = pdf + "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith("csv"))
    assert not re.search("unconsented|child-s-name", everything)


def test_the_archive_gives_its_measures_again_and_r_reads_its_tables(archive, tmp_path):
    archive.extractall(tmp_path)
    (tmp_path / "a.zip").write_bytes(archive.fp.getvalue())
    command = [sys.executable, ROOT / "docs/examples/recompute.py", tmp_path / "a.zip"]
    again = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, check=True).stdout

    def figures(content):
        return [float(row[name] or "nan") for row in rows_of(content) for name in Measures._fields]

    assert figures(again) == pytest.approx(figures(archive.read("measures.csv")), abs=1e-6, nan_ok=True)
    assert json.loads(archive.read("settings.json"))["runs"]["2"]["settings"]["method"] == "default"

    need(shutil.which("Rscript"), "R")
    script = "for (f in dir(pattern='csv')) cat(paste(f, names(read.csv(f)), sep=','), sep='\\n'); "
    script += "stopifnot(is.numeric(read.csv('measures.csv')$latency_ms))"
    variables = os.environ | {"LC_ALL": "C.UTF-8"}
    read = subprocess.run(
        ["Rscript", "-e", script], cwd=tmp_path, env=variables, capture_output=True, check=True, text=True
    )
    columns = {tuple(row) for row in csv.reader(read.stdout.splitlines()) if row[0] != "dictionary.csv"}
    assert columns == {(row["file"], row["column"]) for row in rows_of(archive.read("dictionary.csv"))}
    assert all(re.fullmatch(r"[a-z]\w{0,63}", name, re.ASCII) for _, name in columns)  # as SPSS wants them


def test_a_report_tells_the_run_s_settings_is_made_once_and_is_bound_by_consent(client, coded_study, user):
    run = analyse(coded_study, method="paper", svm_stride=7, weighting="heat", seed=5)
    listing = f"{run.get_absolute_url()}reports/"

    report = report_on(client, run)

    methods = archive_of(client, report).read("methods.txt").decode()
    assert all(
        part in methods for part in ("one frame in 7", "heat-kernel", "seed 5", "Cadavid, S.", "each dyad in turn")
    )
    assert trail("North", "download")[-1][2] == "A report on Run 1 of Still face: archive.zip"
    assert report_on(client, run) == report
    assert ">Current<" in client.get(listing).text
    client.post(f"/studies/{coded_study.pk}/rules/", {"least_codable_percent": 10})
    assert "Its inputs have changed since" in client.get(listing).text

    Dyad.objects.first().record_consent("pending", user)

    assert client.get(f"/reports/{report.pk}/report.pdf").status_code == 404
    assert "1 report cannot be shown" in client.get(listing).text
    assert (
        "report.pdf" not in zipfile.ZipFile(io.BytesIO(client.get(f"/runs/{run.pk}/files/all.zip").content)).namelist()
    )
    later = archive_of(client, report_on(client, run))
    assert "Its pooled figures still count them" in words_of(later)
    assert {row["dyad"] for row in rows_of(later.read("subjects.csv"))} == {"d1", "d2"}


def test_a_script_gets_a_report_even_of_an_empty_study(study, user):
    script = script_of(user)

    asked = script.post(
        f"/api/v1/studies/{study.pk}/reports", {"source": "human"}, content_type="application/json"
    ).json()
    work_off("analysis", "tests")

    done = script.get(f"/api/v1/reports/{asked['id']}").json()
    assert (asked["status"], done["status"], len(done["files"])) == ("running", "done", 3)
    assert script.get(f"/api/v1/reports/{asked['id']}/report.pdf").content.startswith(b"%PDF")
