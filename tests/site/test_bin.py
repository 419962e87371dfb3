from pathlib import Path

import pytest

from studies.analysis.models import CalibrationSet, Run
from studies.catalog.models import Recording
from studies.jobs.attempt import work_off
from tests.site.builders import add_visit, analyse, browser_of, files_of, partner


@pytest.mark.parametrize("kind", ["study", "field", "visit", "video", "coding", "assignment", "set"])
def test_what_is_deleted_leaves_its_list_waits_in_the_bin_and_comes_back(client, study, user, films, kind):
    visit = add_visit(study, "d0", films[0])
    page = visit.get_absolute_url()
    row, page, text = {
        "study": (study, "/", "Still face"),
        "field": (study.grouping_fields.create(name="Condition", levels=["a"]), page, "Condition"),
        "visit": (visit, study.get_absolute_url(), ">d0<"),
        "video": (visit.recordings.get(), page, "d0.mp4"),
        "coding": (visit.codings.get(), page, "coding-versions"),
        "assignment": (
            add_visit(study, "d1").assignments.create(person="infant", coder=user, lab=study.owner),
            "/to-code/",
            "d1, visit",
        ),
        "set": (CalibrationSet.objects.create(lab=study.owner, name="Wall"), "/calibration/", "Wall"),
    }[kind]
    restore, bin_page = f"/restore/{kind}/{row.pk}/", f"/labs/{study.owner_id}/bin/"

    client.post(f"/delete/{kind}/{row.pk}/", follow=True)
    assert (text in client.get(page).text, restore in client.get(bin_page).text) == (False, True)

    assert client.post(restore, follow=True).status_code == 200
    assert (text in client.get(page).text, restore in client.get(bin_page).text) == (True, False)


def test_a_deleted_visit_stays_in_finished_runs_enters_no_new_one_and_is_watched_by_no_other_lab(client, coded_study):
    run, visit, south = (
        analyse(coded_study, method="paper"),
        coded_study.visits.first(),
        browser_of(partner(coded_study)),
    )
    visit.dyad.record_consent("shared", None)
    before, eyes = files_of(run), f"/tracks/{visit.recordings.get().tracks.get().pk}/0/"
    assert south.get(eyes).status_code == 200

    client.post(f"/delete/visit/{visit.pk}/")

    assert files_of(Run.objects.get()) == before
    assert south.get(eyes).status_code == 404
    assert analyse(coded_study, method="paper").entries.count() == 2
    client.post(f"/delete/run/{run.pk}/", follow=True)
    assert "Run 1" not in client.get(coded_study.get_absolute_url()).text


def test_a_video_can_be_deleted_for_good_unless_a_run_has_used_it(client, coded_study, films, user):
    analyse(coded_study, method="paper")
    used, wrong = Recording.objects.first(), add_visit(coded_study, "d3", films[3]).recordings.get()
    work_off("playback", "tests")
    folder = Path(wrong.video.path).parent
    assert client.post(f"/recordings/{wrong.pk}/delete-for-good/").status_code == 403

    for recording in (used, wrong):
        recording.put_in_bin(user)
        client.post(f"/recordings/{recording.pk}/delete-for-good/")

    assert list(Recording.objects.exclude(binned_at=None)) == [used]
    assert list(folder.iterdir()) == []
    assert wrong.visit.codings.count() == 1
