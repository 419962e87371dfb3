import json

import pytest

from processing.codings.intervals import MEANINGS
from processing.demo.film import pictures, room, write_film
from processing.gaze.settings import Settings
from studies.analysis.models import Run, Track
from studies.analysis.runs import repeat_run, start_run
from studies.catalog.models import Recording
from studies.coding.models import Scheme
from studies.jobs.models import Job
from tests.site.builders import FLIPPED, add_visit, analyse, code, files_of, finish, left_out
from tests.support import imported, rows_of

D0 = "codings/North/d0/1-infant.csv"


def visit_of(study, name):
    return study.visits.get(dyad__pseudonym=name, label="1")


def kappas(run):
    return {row["dyad"]: float(row["kappa"]) for row in rows_of(files_of(run)["subjects.csv"])}


def margins(run, name):
    """Each automatic coding of a dyad with its confidences, which would show even a slight change in the model."""
    entries = run.entries.filter(visit__dyad__pseudonym=name)
    return list(entries.values_list("automatic__rows", "automatic__confidence"))


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_dyad_s_automatic_coding_does_not_change_when_its_human_coding_is_replaced(coded_study, films, method):
    add_visit(coded_study, "d0", films[3], label="2")
    before = analyse(coded_study, method=method)

    code(visit_of(coded_study, "d0"), films[0], FLIPPED)
    after = analyse(coded_study, method=method)

    assert len(margins(before, "d0")) == 2
    assert margins(after, "d0") == margins(before, "d0")
    assert kappas(after)["d0"] < kappas(before)["d0"]
    assert margins(after, "d1") != margins(before, "d1")  # The others did learn from it.


def test_a_video_listed_under_two_dyads_is_not_scored_on_its_own_labels(coded_study, films):
    twin = add_visit(coded_study, "twin", films[0])
    before = analyse(coded_study, method="paper")

    code(twin, films[0], FLIPPED)

    assert margins(analyse(coded_study, method="paper"), "d0") == margins(before, "d0")
    assert "same video" in before.entries.get(visit=twin).note


def test_uncoded_visits_come_back_coded_by_a_model_of_all_coded_dyads(coded_study, films):
    add_visit(coded_study, "new", films[3], coded=False)

    run = analyse(coded_study)

    files = files_of(run)
    coding = imported(files["codings/North/new/1-infant.csv"]).intervals
    assert {interval.code for interval in coding} == set(MEANINGS)
    assert [0, *(interval.offset_ms for interval in coding)] == [*(interval.onset_ms for interval in coding), 14000]
    assert sorted(map(str, run.models.get().dyads.all())) == list(kappas(run)) == ["d0", "d1", "d2"]
    assert sum(kappas(run).values()) / 3 > 0.6
    assert [row["subspace"] for row in rows_of(files["comparison.csv"])] == ["radial", "spectral", "pca"]
    assert [int(row["m"]) for row in rows_of(files["learning_curve.csv"])] == [5, 7, 10, 20, 25, 30, 50]


def test_a_run_repeats_exactly_after_its_inputs_have_changed(coded_study, films, user):
    first = analyse(coded_study, seed=7, svm_stride=10, weighting="heat")
    code(visit_of(coded_study, "d0"), films[0], FLIPPED)
    Recording.objects.update(offset_ms=500, region="0,0,0.9,1")
    Scheme.objects.create(study=coded_study, meanings=FLIPPED)

    again = finish(repeat_run(first, user))

    one, other = files_of(first), files_of(again)
    assert json.loads(other.pop("run.json")) == json.loads(one.pop("run.json")) | {"run": 2}
    assert other == one
    assert margins(again, "d1") == margins(first, "d1")


def test_a_bad_video_fails_alone_and_the_run_says_whom_it_left_out(coded_study, films, tmp_path):
    (tmp_path / "broken.mp4").write_text("not a video")
    write_film(tmp_path / "empty.mp4", [room(0)] * 5)
    add_visit(coded_study, "broken", films[3], video=tmp_path / "broken.mp4")
    add_visit(coded_study, "empty", films[3], video=tmp_path / "empty.mp4")
    add_visit(coded_study, "waiting", films[3], consent="pending")
    add_visit(coded_study, "gone", films[3], consent="withdrawn")
    add_visit(coded_study, "unfilmed")

    run = analyse(coded_study, method="paper")

    assert list(kappas(run)) == ["d0", "d1", "d2"]
    assert [(row["dyad"], row["video"], row["reason"][:31]) for row in rows_of(files_of(run)["left_out.csv"])] == [
        ("broken", "broken.mp4", "this is not a video, or it is d"),
        ("empty", "empty.mp4", "no face was found in it. Check "),
        ("unfilmed", "", "there is no video of the infant"),
        ("waiting", "", "the family's consent is pending"),
    ]


def test_too_few_dyads(study, films):
    assert analyse(study).error == "there is no video that can be analysed"
    add_visit(study, "d0", films[0])
    add_visit(study, "d0", films[1], label="2")
    add_visit(study, "new", films[2], coded=False)

    assert analyse(study).error.startswith("too few dyads: only one has")


def test_only_one_code(coded_study, films):
    for number in range(3):
        code(visit_of(coded_study, f"d{number}"), films[number], dict.fromkeys(FLIPPED, "at"))
    assert "use only one code, 'at'" in analyse(coded_study).error

    code(visit_of(coded_study, "d0"), films[0])
    run = analyse(coded_study)

    assert run.job.status == "done"
    assert list(left_out(run)) == ["d0"]
    assert "next to no 'away'" in left_out(run)["d0"]


def test_a_consensus_outranks_the_primary_and_a_reliability_coding_is_never_used(coded_study, films):
    code(visit_of(coded_study, "d0"), films[0], role="consensus")
    code(visit_of(coded_study, "d1"), films[1], FLIPPED, role="reliability")

    run = start_run(coded_study, Settings())

    assert [entry.human.coding.role for entry in run.entries.all()] == ["consensus", "primary", "primary"]


def test_an_offset_moves_the_video_on_the_visit_s_clock(coded_study, films):
    before = files_of(analyse(coded_study, method="paper"))
    visit = visit_of(coded_study, "d0")
    visit.recordings.update(offset_ms=3000)
    code(visit, films[0], shift_ms=3000)

    after = files_of(analyse(coded_study, method="paper"))

    assert after["subjects.csv"] == before["subjects.csv"]
    assert [int(row["onset_ms"]) - 3000 for row in rows_of(after[D0])] == [
        int(r["onset_ms"]) for r in rows_of(before[D0])
    ]


def test_a_coding_that_outlasts_its_video_is_remarked_on(coded_study, films):
    code(visit_of(coded_study, "d0"), films[0], shift_ms=5000)

    assert "runs to 0:19, but the video ends at 0:14" in analyse(coded_study, method="paper").entries.first().note


def test_parents_have_a_model_of_their_own(coded_study, films):
    add_visit(coded_study, "d0", films[3], person="parent")

    run = analyse(coded_study, method="paper")

    assert "a coding of the parent" in run.entries.get(person="parent").left_out
    assert list(kappas(run)) == ["d0", "d1", "d2"]


def test_a_track_is_made_once_and_again_only_for_new_settings(coded_study, films):
    recording = add_visit(coded_study, "d3", films[3], video=films[3].video).recordings.get()
    tracking = Job.objects.filter(label="Tracking faces")
    analyse(coded_study, method="paper")
    assert (tracking.count(), recording.tracks.get().frames) == (4, 350)

    start_run(coded_study, Settings())
    assert tracking.count() == 4
    recording.region = "0,0,0.9,1"
    recording.save()
    start_run(coded_study, Settings())
    assert tracking.count() == Track.objects.count() == 5


def test_one_press_or_two_start_one_run_which_can_be_cancelled(client, study, films):
    add_visit(study, "d0", films[0], video=films[0].video)
    form = {"method": "paper", "svm_stride": 7, "weighting": "heat", "seed": 3}
    for _ in range(2):
        client.post(f"/studies/{study.pk}/runs/", form)
    run = Run.objects.get()
    assert run.settings == Settings("paper", 7, "heat", 3)

    page = client.post(f"/runs/{run.pk}/cancel/", follow=True)

    assert "This run was cancelled" in page.text
    assert not Job.objects.active().filter(queue="analysis").exists()


def test_the_demo_is_made_once_unless_it_was_cancelled(client, user):
    first = client.post("/demo/").url
    assert client.post("/demo/").url == first

    client.post(f"{first}cancel/")

    assert client.post("/demo/").url != first


def test_of_two_cameras_the_one_that_sees_the_eyes_for_longer_is_used(coded_study, films, tmp_path):
    write_film(tmp_path / "short.mp4", pictures(0, films[0].moments[:30]))
    add_visit(coded_study, "d0", video=tmp_path / "short.mp4")

    files = files_of(analyse(coded_study, method="paper"))

    assert [(row["video"], row["reason"][:14]) for row in rows_of(files["left_out.csv"])] == [
        ("short.mp4", "another camera")
    ]
    assert rows_of(files[D0])[-1]["offset_ms"] == "14000"
