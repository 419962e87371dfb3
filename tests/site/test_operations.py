import logging
import re

import pytest
from django.core.management import call_command
from django.test import Client

from gazeweb import manual
from gazeweb.logs import Impersonal
from processing.gaze.settings import Settings
from studies.analysis.runs import start_run
from studies.analysis.tracks import track_anew
from studies.catalog.models import Study
from studies.jobs.attempt import work_off
from studies.jobs.models import KEPT_DYING, Job
from studies.operations.news import send_news
from studies.operations.usage import count_storage
from tests.site.builders import add_visit, assign, finish, member, partner
from tests.support import ROOT


def test_the_operator_sees_queue_failures_and_storage_and_can_retry_but_sees_no_family(client, study, films, user):
    call_command("operator", user.email)
    partner(study)
    recording = add_visit(study, "the-family", video=films[0].video, lab="South").recordings.get()
    track_anew(recording)
    (job := Job.objects.filter(pk=recording.tracks.get().job_id)).end("failed", KEPT_DYING)
    count_storage()

    page = client.get("/operations/").text

    assert re.search(r"Playback copy</th><td[^>]*>South</td><td>0</td><td>1<", page)
    assert re.search(rf"South</th><td>{films[0].video.stat().st_size / 1024:.1f}\sKB", page)
    assert all(text in page for text in ("crashed or hung 3 times", "No scheduler is running"))
    assert "the-family" not in page
    for _ in range(2):
        client.post(f"/operations/jobs/{job.get().pk}/retry/")
        work_off("analysis", "tests")
    assert (job.get().status, job.get().claims, recording.tracks.get().frames) == ("done", 1, 350)


def test_mail_tells_once_of_a_run_s_end_and_of_new_work_and_names_no_family(
    client, coded_study, user, outbox, settings
):
    settings.SITE_URL, port = "https://gaze.example.org", settings.EMAIL_PORT
    coder = member("North", "coder")
    for visit in coded_study.visits.all()[:2]:
        assign(client, visit, coder)
    run = start_run(coded_study, Settings(method="paper"), user)
    settings.EMAIL_PORT = 0  # The mail server is down.
    send_news()
    settings.EMAIL_PORT = port
    send_news()
    finish(run)

    send_news()
    send_news()

    assert [(to, text.split()) for to, text in outbox] == [
        (coder.email, [*["You", "have", "2", "new", "visits", "to", "code."], "https://gaze.example.org/to-code/"]),
        (
            user.email,
            [*["Run", "1", "of", "Still", "face", "has", "finished."], f"https://gaze.example.org/runs/{run.pk}/"],
        ),
    ]


def test_a_form_that_is_sent_twice_acts_once_and_one_that_is_filled_in_again_acts_again(client, user):
    def form():
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get("/studies/new/").text)[1]
        return {"name": "Twin", "lab": user.memberships.get().lab_id, "csrfmiddlewaretoken": token}

    first, repeat, second = (client.post("/studies/new/", each).url for each in (*[form()] * 2, form()))

    assert first == repeat != second
    assert Study.objects.count() == 2


@pytest.mark.parametrize(
    ("error", "status", "said"), [(OSError(28, "full"), 503, "disk is full"), (KeyError, 500, "is ours")]
)
def test_a_failed_request_says_whose_fault_it_is_and_its_log_names_nobody(
    user, monkeypatch, caplog, error, status, said
):
    def fail(*arguments):
        raise error from ValueError(user.email)

    monkeypatch.setattr("studies.catalog.views.render", fail)
    (client := Client(raise_request_exception=False)).force_login(user)

    answer = client.get("/studies/new/?name=child", headers={"Accept": "text/html"})

    assert (answer.status_code, said in answer.text) == (status, True)
    [line] = (Impersonal().format(record) for record in caplog.records if record.levelno >= logging.ERROR)
    assert line.startswith(f"{status} for GET /studies/new/\n")
    assert ("Error" in line, user.email in line, "child" in line) == (True, False, False)


def test_the_site_serves_every_page_of_the_manual_and_each_link_in_it_leads_somewhere(client, user):
    pages = {name: client.get(f"/manual/{name}/").text for name in manual.PAGES}

    assert set(pages) == {path.stem for path in (ROOT / "docs").glob("*.md")}
    assert set(pages) == set(re.findall(r"\(docs/([\w-]+)\.md", (ROOT / "README.md").read_text()))
    for name in pages:
        for path, anchor in re.findall(r'href="([^"#]*)#?([^"]*)"', manual.typeset(name)[1]):
            target = client.get(path or f"/manual/{name}/")
            assert target.status_code == 200, (name, path)
            assert not anchor or f'id="{anchor}"' in target.text, (name, path, anchor)
