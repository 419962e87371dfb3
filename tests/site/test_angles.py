import json
import shutil

import cv2
import numpy as np
import pytest

from processing.angles.settings import AngleSettings
from processing.demo.film import room
from studies.analysis.angles.runs import start_angle_run
from studies.analysis.models import AngleTrace, CalibrationSet, CalibrationSubject, Run
from studies.jobs.attempt import work_off
from studies.reports.angles.charts import CHARTS
from tests.site.builders import add_visit, finish, load_set
from tests.support import rows_of


@pytest.fixture
def folder(calibration_folder, tmp_path):
    return shutil.copytree(calibration_folder, tmp_path / "set")


@pytest.fixture
def load(folder, user):
    return lambda: load_set(folder, "North")


def table(client, run, name):
    return rows_of(client.get(f"/runs/{run.pk}/files/{name}").content)


def upload(client, files, consent="analysis"):
    listing = json.dumps([[name, len(content)] for name, content in files.items()])
    added = client.post("/calibration/new/", {"name": "Wall", "consent": consent, "listing": listing}).json()
    bundle = b"".join(files.values())
    url = client.post(added["uploads"], headers={"Upload-Length": str(len(bundle))})["Location"]
    client.patch(url, bundle, "application/offset+octet-stream", headers={"Upload-Offset": "0"})
    work_off("analysis", "tests")
    return added["page"]


def test_what_cannot_be_used_is_named_and_counted_and_the_rest_goes_on(client, folder, load):
    (folder / "s0-1.jpg").unlink()
    cv2.imwrite(str(folder / "s0-4.jpg"), room(0))
    (folder / "s1-0.jpg").write_text("not a picture")
    with (folder / "labels.csv").open("a") as labels:
        labels.write("few,s2-0.jpg,0,0,0,train\nfew,s2-1.jpg,0,0,0,test\ns1,s1-2.jpg,0,0,0,test\n")

    run = finish(start_angle_run(load(), AngleSettings("paper")))

    assert [(row["subject"], row["image"], row["reason"][:19]) for row in table(client, run, "left_out.csv")] == [
        ("few", "", "too few rows: 1 tra"),
        ("s0", "s0-1.jpg", "the file is missing"),
        ("s0", "s0-4.jpg", "no face was found i"),
        ("s1", "s1-0.jpg", "it is not a picture"),
        ("s1", "s1-2.jpg", "the same picture is"),
    ]
    predictions = table(client, run, "predictions.csv")
    assert [row["image"] for row in predictions if not row["gaze_yaw"]] == ["s2-1.jpg", "s0-1.jpg", "s0-4.jpg"]
    truth = {row["image"]: float(row["gaze_yaw"]) for row in rows_of(folder / "labels.csv") if row["subject"] == "s0"}
    errors = [abs(float(row["gaze_yaw"]) - truth[row["image"]]) for row in predictions[3:13]]
    few, s0, *_ = table(client, run, "subjects.csv")
    assert (few["gaze_yaw_mae"], s0["estimated"], s0["test_images"]) == ("", "10", "12")
    assert float(s0["gaze_yaw_mae"]) == pytest.approx(np.mean(errors), abs=1e-5)
    page = client.get(run.get_absolute_url()).text
    assert "35 of 38 test images" in page
    assert page.count("with its mesh") == 6
    for chart in CHARTS:
        assert client.get(f"/runs/{run.pk}/charts/gaze_pitch/{chart}.svg").text.startswith("<svg")


@pytest.mark.parametrize("unseen", [False, True])
def test_test_rows_need_no_angles(client, folder, load, unseen):
    first = finish(start_angle_run(load(), AngleSettings(unseen=unseen)))
    lines = [line.split(",") for line in (folder / "labels.csv").read_text().splitlines()]
    blanked = [[*cells[:2], "", "", "", "test"] if cells[-1] == "test" else cells for cells in lines]
    (folder / "labels.csv").write_text("\n".join(map(",".join, blanked)))

    second = finish(start_angle_run(load(), AngleSettings(unseen=unseen)))

    assert table(client, second, "predictions.csv") == table(client, first, "predictions.csv")
    assert {row["gaze_yaw_mae"] for row in table(client, second, "subjects.csv")} == {""}
    assert "its error is not known" in client.get(second.get_absolute_url()).text
    assert "Are the differences real?" in client.get(first.get_absolute_url()).text
    assert (CalibrationSet.objects.count(), CalibrationSubject.objects.filter(current=True).count()) == (1, 3)


def test_the_same_table_again_reuses_its_faces(load):
    finish(start_angle_run(load(), AngleSettings()))
    before = list(CalibrationSubject.objects.values_list("pk", "faces"))

    finish(start_angle_run(load(), AngleSettings("paper")))

    assert list(CalibrationSubject.objects.values_list("pk", "faces")) == before


def test_a_video_with_a_table_of_times_is_a_set(client, user, films):
    moments = list(enumerate(films[0].moments))[::3]
    rows = [f"s,{40 * n},{each.pose.head_yaw:.1f}" for n, each in moments if abs(each.pose.head_yaw) < 35]
    files = {
        "clip.mp4": films[0].video.read_bytes(),
        "times.csv": "\n".join(["subject,time_ms,head_yaw", *rows]).encode(),
    }
    page = upload(client, files, consent="pending")
    form = {"method": "default", "criterion": "aic"}

    assert "so it enters no run" in client.post(f"{page}runs/", form, follow=True).text
    client.post(f"{page}consent/", {"consent": "analysis"})
    client.post(f"{page}runs/", form | {"unseen": "yes"})
    assert "the other subjects have fewer than 8" in client.get(finish(Run.objects.first()).get_absolute_url()).text
    client.post(f"{page}runs/", form)

    [subject] = table(client, finish(Run.objects.first()), "subjects.csv")
    assert float(subject["head_yaw_mae"]) < 3


def test_an_upload_without_a_sound_table_says_why(client, user):
    page = upload(client, {"set/a.jpg": b"picture", "set/labels.csv": b"subject,image,gaze_yaw\ns,a.jpg,left"})

    assert "set/labels.csv, row 2: the gaze_yaw &#x27;left&#x27; is not an angle" in client.get(page).text


def test_a_model_gives_a_recording_s_angles(client, load, study, films):
    run = finish(start_angle_run(load(), AngleSettings()))
    recording = add_visit(study, "d0", films[0]).recordings.get()
    heads = np.array([moment.pose.head_yaw for moment in films[0].moments])
    gazes = heads + [moment.pose.eye_yaw for moment in films[0].moments]

    for entry, calibrated in ((run.angle_entries.first().pk, "1"), ("", "0")):
        client.post(f"/recordings/{recording.pk}/angles/", {"model": f"{run.pk}:{entry}"})
        work_off("analysis", "tests")
        trace = AngleTrace.objects.first()
        rows = rows_of(client.get(f"/traces/{trace.pk}.csv").content)

        estimates = np.array([float(row["gaze_yaw"] or "nan") for row in rows])
        assert [int(row["time_ms"]) for row in rows] == list(range(0, 14000, 40))
        assert np.isnan(estimates[np.abs(heads) > 70]).all()
        assert np.nanmedian(np.abs(estimates - gazes)) < 3
        assert {(row["gaze_yaw_outside"], abs(float(row["gaze_yaw"])) > 15) for row in rows if row["gaze_yaw"]} == {
            ("0", False),
            ("1", True),
        }
        assert {row["calibrated"] for row in rows} == {calibrated}
        assert ("This person was not calibrated" in client.get(recording.get_absolute_url()).text) == (not entry)
