from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.utils import timezone

from studies.jobs.attempt import work_off
from studies.labs.models import Event
from tests.site.builders import add_visit, analyse, browser_of, partner, script_of, trail, upload_coding
from tests.support import rows_of


def test_the_database_refuses_to_change_or_delete_an_event(user):
    before = list(Event.objects.values())

    for change in (lambda: Event.objects.update(name="someone else"), Event.objects.all().delete):
        with pytest.raises(DatabaseError, match="can only be added to"):
            change()

    assert list(Event.objects.values()) == before != []


def test_the_family_s_lab_learns_who_watched_downloaded_and_changed_what(client, coded_study, monkeypatch):
    guest, visit = partner(coded_study), coded_study.visits.first()
    browser, video, run = browser_of(guest), visit.recordings.get(), analyse(coded_study, method="paper")
    work_off("playback", "tests")
    browser.get(f"/recordings/{video.pk}/video.mp4")
    assert trail("North", "watch") == []
    client.post(f"{visit.dyad.get_absolute_url()}change/", {"consent": "shared"})

    for start in (0, 100, 200):
        browser.get(f"/recordings/{video.pk}/video.mp4", headers={"Range": f"bytes={start}-"})
    browser.get(f"/tracks/{video.tracks.get().pk}/0/")
    assert len(trail("North", "watch")) == 1
    script_of(guest).get(f"/api/v1/recordings/{video.pk}/video")
    monkeypatch.setattr("studies.labs.audit.ONE_SITTING", timedelta(0))
    browser.get(f"/tracks/{video.tracks.get().pk}/0/")
    upload_coding(browser, visit, "0,9,at", role="reliability")
    browser.get(f"/coding-versions/{visit.entries.get().human_id}.csv")
    browser.get(f"/runs/{run.pk}/files/subjects.csv")
    client.get(f"/recordings/{video.pk}/original")

    watched = Event.objects.filter(action="watch").order_by("pk")
    assert [(each.lab.name, each.labs, each.subject, each.origin) for each in watched] == [
        ("North", "South", "d0", f"{way}, 127.0.0.1") for way in ("browser", "token “script”", "browser")
    ]
    place = "of the infant in visit 1 of Still face"
    assert trail("North", "download") == [
        ("South admin", "d0", f"The primary coding {place}, version 1"),
        ("South admin", "", "subjects.csv of Run 1 of Still face"),
        ("North admin", "d0", f"Video {video.pk}, {place}, the original"),
    ]
    assert trail("North", "coding")[-1] == ("South admin", "d0", f"The reliability coding {place}, version 1")
    assert trail("North", "consent")[-1] == ("North admin", "d0", "From analysis to shared")
    assert set(Event.objects.filter(lab__name="South").values_list("action", flat=True)) == {"sign_in"}


def test_the_page_and_the_export_filter_alike(client, study, user):
    for name in ("Zoë", "d2"):
        add_visit(study, name).dyad.record_consent("shared", user)
    today, url = timezone.now().date(), f"/labs/{study.owner_id}/audit"

    def found(**filters):
        shown = [(event.subject, event.detail) for event in client.get(f"{url}/", filters).context["page"]]
        exported = rows_of(client.get(f"{url}.csv", filters).getvalue())
        assert [(row["subject"], row["detail"]) for row in exported] == shown[::-1]
        return shown

    assert found(subject="ZOË", who="admin@") == [("Zoë", "From analysis to shared")]
    assert len(found(action="consent", since=today, until=today)) == 4
    assert found(action="consent", until=today - timedelta(days=1)) == []
    assert client.get(f"{url}.csv", {"since": "soon"}).status_code == 400
