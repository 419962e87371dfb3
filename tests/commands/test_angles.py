from tests.support import rows_of


def test_angles_writes_predictions_and_errors(installation, calibration_folder, tmp_path):
    table = calibration_folder / "labels.csv"

    done = installation.run("angles", table, "--out", tmp_path / "out", "--method", "paper")

    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "36 of 36 test images were estimated" in done.stderr
    predictions, subjects = (rows_of(tmp_path / "out" / name) for name in ("predictions.csv", "subjects.csv"))
    assert list(predictions[0])[:5] == ["subject", "image", "head_yaw", "gaze_yaw", "gaze_pitch"]
    assert [row["image"] for row in predictions] == [row["image"] for row in rows_of(table) if row["split"] == "test"]
    assert list(subjects[0])[:4] == ["subject", "head_yaw_mae", "gaze_yaw_mae", "gaze_pitch_mae"]
    assert max(float(row["gaze_yaw_mae"]) for row in subjects) < 4


def test_a_bad_table_gets_one_line(installation, tmp_path):
    (tmp_path / "t.csv").write_text("subject,image,gaze_yaw\ns1,a.jpg,left\n")

    done = installation.run("angles", tmp_path / "t.csv", "--out", tmp_path / "out")

    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "t.csv, row 2: the gaze_yaw 'left' is not an angle" in line
