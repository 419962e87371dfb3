import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection
from django.utils import timezone

from processing.angles.settings import AngleSettings
from processing.codings.manifest import read_manifest
from processing.gaze.settings import Settings
from processing.progress import ignore
from studies.analysis.angles.runs import request_trace, start_angle_run
from studies.analysis.models import CalibrationPerson, CalibrationSet, Model, Report, Run
from studies.analysis.runs import start_run
from studies.catalog.files import store_written
from studies.catalog.models import Dyad, Upload
from studies.coding.imports.folder import import_folder
from studies.coding.models import save_coding
from studies.jobs.attempt import Attempt, work_off
from studies.jobs.models import Job
from studies.privacy.erasure import erase_due
from studies.privacy.leftovers import clear_leftovers
from studies.reports.documents.keeping import request_report
from tests.site.builders import (
    add_visit,
    analyse,
    assign,
    browser_of,
    csv_file,
    edit,
    files_of,
    finish,
    hand_in,
    left_out,
    load_set,
    member,
    send,
)
from tests.site.test_angles import table, upload
from tests.support import rows_of


def let_days_pass(days):
    for model in (Dyad, CalibrationPerson):
        model.objects.filter(consent="withdrawn").update(withdrawn_at=timezone.now() - timedelta(days=days))
    erase_due()


def all_rows():
    models = apps.get_models(include_auto_created=True)
    return {(model._meta.label, row["pk"]): repr(row) for model in models for row in dump(model)}


def dump(model):
    return model._base_manager.values("pk", *(field.attname for field in model._meta.fields))


def all_files():
    return {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


def tables_holding(*texts):
    return {label for (label, _), row in all_rows().items() if any(text in row for text in texts)}


def files_holding(*texts):
    """With SQLite, that takes in the database's own files, with their free pages."""
    database = Path(settings.HOME).glob("test.sqlite3*") if connection.vendor == "sqlite" else ()
    return {path for path in (*all_files(), *database) if any(text.encode() in path.read_bytes() for text in texts)}


def test_after_erasure_a_search_of_all_rows_and_files_finds_only_what_is_kept(client, coded_study, films, user):
    work_off("playback", "tests")
    coder = member("North", "coder")
    theirs = browser_of(coder)
    rows_before, files_before = all_rows(), all_files()
    visit = add_visit(coded_study, "Quillon", films[3], video=films[3].video)
    visit.recordings.update(file_name="child-s-name.mp4")
    save_coding(
        visit, [(0, 987654321, "at")], person="infant", role="reliability", coder_name="", file_name="born-in-may"
    )
    visit.episodes.create(name="their-episode", onset_ms=0, offset_ms=9)
    room = assign(client, visit, coder)
    send(theirs, room, 0, edit([0, 1, "has-a-rash"], layer="comments"))
    hand_in(theirs, room, [0, 9, "at"])
    client.get(f"{coded_study.get_absolute_url()}reliability/")
    visit.uploads.create(user=user, person="infant", file_name="half-sent", size=9).part.write_bytes(b"half")
    client.post(f"/visits/{visit.pk}/codings/", {"coding": csv_file("0,9,at", "born-in-may.csv"), "person": "infant"})
    run = analyse(coded_study)
    work_off("playback", "tests")
    request_report(coded_study, run, "best", None)
    work_off("analysis", "tests")
    assert Report.objects.get().file
    store_written(lambda file: file.write(b"of a killed worker"), f"runs/{run.pk}", "model.npz")
    published, sha256 = files_of(run), visit.recordings.get().sha256
    marks = ("child-s-name", "987654321", "born-in-may", "their-episode", "half-sent", "has-a-rash", sha256)
    assert len(tables_holding(*marks)) == 7

    client.post(f"{visit.dyad.get_absolute_url()}withdraw/")
    let_days_pass(6.9)
    assert len(all_files() - files_before) == 13
    let_days_pass(7)

    assert [path.name[-10:] for path in all_files() ^ files_before] == ["grades.npz"] * 3  # the others' results
    assert tables_holding(*marks) | files_holding(*marks) == set()
    assert tables_holding("Quillon", "quillon") == {"labs.Event"}
    new = {key for key in all_rows() if key not in rows_before}
    assert {label for label, _ in new} == {
        *("labs.Event", "analysis.Run", "jobs.Job", "jobs.Job_waits_for"),  # the trail, and the run with its steps
        *("analysis.Entry", "coding.Coding", "coding.CodingVersion", "coding.Coding_cameras"),  # the others' results
        "analysis.Sheet",
    }
    assert sum(label == "analysis.Entry" for label, _ in new) == sum(label == "coding.Coding" for label, _ in new) == 3
    assert not Job.objects.filter(task__regex="track|playback").exclude(
        pk__in=[pk for label, pk in rows_before if label == "jobs.Job"]
    )

    now = files_of(Run.objects.get())
    assert rows_of(now["summary.csv"]) == [row | {"outdated": "1"} for row in rows_of(published["summary.csv"])]
    assert (now["comparison.csv"], now["learning_curve.csv"]) == (
        published["comparison.csv"],
        published["learning_curve.csv"],
    )
    assert rows_of(now["subjects.csv"]) == [
        row for row in rows_of(published["subjects.csv"]) if row["dyad"] != "Quillon"
    ]
    assert "Run again without them" in client.get(run.get_absolute_url()).text
    client.post(f"/runs/{run.pk}/repeat/")
    again = finish(Run.objects.first())
    assert (again.outdated, rows_of(files_of(again)["summary.csv"])[0]["subjects"]) == (False, "3")


def test_a_withdrawal_can_be_undone_for_seven_days_and_then_everything_is_as_it_was(client, coded_study):
    run, dyad = analyse(coded_study, method="paper"), Dyad.objects.first()
    url, before = dyad.get_absolute_url(), files_of(run)
    client.post(f"{url}withdraw/")
    assert "Outdated" in client.get(coded_study.get_absolute_url()).text
    assert files_of(Run.objects.get())["comparison.csv"] == before["comparison.csv"]
    let_days_pass(6)

    client.post(f"{url}undo/")
    erase_due()

    assert files_of(Run.objects.get()) == before
    assert [record.level for record in dyad.consent_history.all()] == ["analysis", "withdrawn", "analysis"]
    client.post(f"{url}withdraw/")
    Dyad.objects.update(withdrawn_at=timezone.now() - timedelta(days=7))
    assert "too late to undo" in client.post(f"{url}undo/", follow=True).text


def test_a_run_keeps_its_figures_when_everyone_in_it_is_erased(client, coded_study):
    run = analyse(coded_study, method="paper")
    before = files_of(run)["comparison.csv"]
    for dyad in Dyad.objects.all():
        dyad.record_consent("withdrawn", None)

    let_days_pass(7)

    assert files_of(Run.objects.get())["comparison.csv"] == before
    assert "3 more took part" in client.get(run.get_absolute_url()).text
    assert client.get(f"/runs/{run.pk}/charts/infant/subjects.svg").status_code == 200
    assert all_files() == set()


def test_a_model_that_did_not_learn_from_the_dyad_stays(coded_study, films):
    dyad = add_visit(coded_study, "uncoded", films[3], coded=False).dyad
    analyse(coded_study)
    dyad.record_consent("withdrawn", None)

    let_days_pass(7)

    assert Path(Model.objects.get().file.path) in all_files()


def test_an_erased_pseudonym_is_not_brought_back_by_a_manifest_or_a_form(client, user, tmp_path):
    (tmp_path / "a.mp4").write_text("A")
    (tmp_path / "manifest.csv").write_text("dyad,lab,video,coding\nd1,North,a.mp4,\n")
    study, _ = import_folder(tmp_path, read_manifest(tmp_path), ignore)
    Dyad.objects.get().record_consent("withdrawn", user)
    let_days_pass(7)

    _, [note] = import_folder(tmp_path, read_manifest(tmp_path), ignore)
    answer = client.post(f"/studies/{study.pk}/visits/", {"pseudonym": "D1", "label": "1", "consent": "shared"})

    assert "was withdrawn and its data erased" in note
    assert "Consent was withdrawn" in answer.json()["errors"][0]
    assert (Dyad.objects.count(), all_files()) == (0, set())


def test_consent_that_ends_during_a_run_keeps_the_dyad_out_or_stops_the_run(coded_study, films):
    first, second = add_visit(coded_study, "d3", films[3]).dyad, Dyad.objects.first()
    run = start_run(coded_study, Settings("paper"))
    first.record_consent("pending", None)
    assert left_out(finish(run)) == {"d3": "the family's consent is pending"}
    assert not run.outdated

    run = start_run(coded_study, Settings("paper"))
    for _ in range(2):  # the plan, and one fold
        Attempt(Job.objects.claim_next("analysis", "tests")).run()
    second.record_consent("withdrawn", None)
    let_days_pass(7)
    assert Dyad.objects.filter(pk=second.pk).exists()  # Erasure waits for the run to end.

    assert "consent changed while this run" in finish(run).error
    erase_due()
    assert not Dyad.objects.filter(pk=second.pk).exists()


@pytest.mark.parametrize("unseen", [False, True])
def test_a_person_in_a_calibration_set_is_erased_in_the_same_way(client, study, films, calibration_folder, unseen):
    files = {path.name.replace("s0", "Quillon"): path.read_bytes() for path in calibration_folder.iterdir()}
    upload(client, files | {"labels.csv": files["labels.csv"].replace(b"s0", b"Quillon")})
    recording = add_visit(study, "d0", films[0]).recordings.get()
    run = finish(start_angle_run(CalibrationSet.objects.get(), AngleSettings(unseen=unseen)))
    person, published = CalibrationPerson.objects.get(name="Quillon"), table(client, run, "methods.csv")
    entry = run.angle_entries.get(subject__person=person)
    theirs = [entry.subject.images, entry.subject.faces, run.models.get().file, person.calibration.bundle]
    if not unseen:
        request_trace(recording.tracks.get(), run, entry)
        work_off("analysis", "tests")
        theirs += [entry.model, entry.traces.get().file]
    before = all_files()

    client.post(f"{person.get_absolute_url()}withdraw/")
    offered = client.get(recording.get_absolute_url()).text
    assert ("Quillon" in offered, "was not calibrated" in offered) == (False, False)
    assert ("What each parameter does" in client.get(run.get_absolute_url()).text) == (not unseen)
    let_days_pass(7)

    assert before - all_files() == {Path(file.path) for file in theirs}
    assert tables_holding("Quillon", "quillon") == {"labs.Event"}
    assert tables_holding(entry.modes, *entry.worst.values(), entry.subject.shots[0].checksum) == set()
    assert not any(files["Quillon-3.jpg"] in path.read_bytes() for path in all_files())
    assert table(client, run, "methods.csv") == published
    assert [row["subject"] for row in table(client, run, "subjects.csv")] == ["s1", "s2"]
    assert "This run is outdated" in client.get(run.get_absolute_url()).text


def test_the_same_table_again_does_not_bring_back_someone_who_withdrew(client, user, calibration_folder, tmp_path):
    folder = shutil.copytree(calibration_folder, tmp_path / "set")
    run = finish(start_angle_run(load_set(folder, "North"), AngleSettings()))
    for person in CalibrationPerson.objects.all():
        person.record_consent("withdrawn", user)
    let_days_pass(7)

    assert not load_set(folder, "North").people.exists()
    assert all_files() == set()
    assert "Gaze yaw, by method" in client.get(run.get_absolute_url()).text
    for chart in ("methods", "subjects", "head", "scatter", "parameters"):
        assert client.get(f"/runs/{run.pk}/charts/gaze_yaw/{chart}.svg").status_code == 200


def test_only_uploads_that_nobody_has_touched_for_a_month_are_cleared(study, user, monkeypatch):
    visit = add_visit(study, "d0")
    part = visit.uploads.create(user=user, person="infant", file_name="v", size=9).part
    part.parent.mkdir(parents=True)
    part.write_bytes(b"half")
    Upload.objects.update(created_at=timezone.now() - timedelta(days=31))
    clear_leftovers()
    assert all_files() == {part}

    monkeypatch.setattr("studies.privacy.leftovers.ABANDONED_AFTER", timedelta(0))
    clear_leftovers()

    assert (all_files(), Upload.objects.count()) == (set(), 0)
