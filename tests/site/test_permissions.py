"""Every address, tried by everyone who should not get through."""

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from studies.analysis.models import Track
from studies.catalog.models import Recording
from studies.coding.models import Coding
from studies.jobs.attempt import work_off
from studies.labs.models import Lab
from tests.site.builders import add_visit, analyse, member

OPEN = {"first_account", "account_login", "account_logout", "account_inactive", "account_change_password", None}
ABOUT_NOTHING = {"studies", "new_study", "demo", "calibration_sets", "add_set"}
NUMBERS = {"study", "visit", "run", "run_chart", "run_file", "download_coding"}
PICTURES = {"play", "track_frames", "track_chunk"}
STUDY_CHANGES = {"add_visit", "start_run", "repeat_run", "cancel_run"}
OWNER_CHANGES = {
    *("edit_scheme", "change_consent", "create_upload", "add_coding", "set_coding_aside", "bring_coding_back"),
    *("set_recording_aside", "bring_recording_back", "track_recording", "edit_recording"),
    *("point_out_face", "choose_neutral", "estimate_angles"),
}
# These need a calibration set, and tests/site/test_angles.py tries them.
ANGLES_SEEN = {"calibration_set", "trace_data", "trace_table"}
ANGLES_CHANGED = {"create_set_upload", "change_set_consent", "start_angle_run"}
ANGLES = ANGLES_SEEN | ANGLES_CHANGED | {"set_upload"}
GUARDED = NUMBERS | PICTURES | STUDY_CHANGES | OWNER_CHANGES | {"upload"}


def patterns(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        yield from patterns(entry) if isinstance(entry, URLResolver) else [entry]


@pytest.fixture
def ask(coded_study, user):
    run, visit = analyse(coded_study, method="paper"), coded_study.visits.first()
    work_off("playback", "tests")
    coded_study.labs.add(Lab.objects.named("Partner"))
    coding = Coding.objects.human().get(visit=visit)
    values = {
        "study_id": coded_study.pk,
        "visit_id": visit.pk,
        "run_id": run.pk,
        "recording_id": Recording.objects.get(visit=visit).pk,
        "track_id": Track.objects.get(recording__visit=visit).pk,
        "coding_id": coding.pk,
        "version_id": coding.versions.get().pk,
        "upload_id": visit.uploads.create(user=user, person="infant", file_name="v", size=9).pk,
    } | {"chunk": 0, "topic": "infant", "chart": "subjects", "name": "subjects.csv"}
    urls = {
        each.name: reverse(each.name, kwargs={key: values[key] for key in each.pattern.converters})
        for each in patterns()
        if each.name not in OPEN | ANGLES
    }

    def asking(who, names):
        client = Client()
        if who:
            client.force_login(who)
        methods = dict.fromkeys(NUMBERS | PICTURES, client.get) | {"upload": client.head}
        return {name: methods.get(name, client.post)(urls[name]) for name in names}

    return asking


def statuses(answers):
    return {answer.status_code for answer in answers.values()}


def test_every_address_is_classed_here():
    assert {each.name for each in patterns()} == OPEN | ABOUT_NOTHING | GUARDED | ANGLES


def test_strangers_outsiders_and_viewers(ask, user):
    assert statuses(ask(user, NUMBERS | PICTURES | {"upload"})) == {200}
    assert {answer.url.split("?")[0] for answer in ask(None, GUARDED | ABOUT_NOTHING).values()} == {"/accounts/login/"}
    assert Client().get("/healthz").status_code == 200
    assert statuses(ask(member("Elsewhere"), GUARDED)) == {404}
    assert statuses(ask(member("North", "coder"), GUARDED)) == {404}
    viewer = member("North", "viewer")
    assert statuses(ask(viewer, NUMBERS | PICTURES)) == {200}
    assert statuses(ask(viewer, STUDY_CHANGES | OWNER_CHANGES | {"demo", "new_study", "add_set"})) == {403}
    assert {answer["Cache-Control"] for answer in ask(user, PICTURES).values()} == {"private, no-store"}


def test_a_partner_lab_gets_what_consent_allows(ask, coded_study, user):
    partner, dyad = member("Partner"), coded_study.visits.first().dyad
    Track.objects.filter(recording__visit__dyad=dyad).update(portrait="THEPORTRAIT")

    def told(who, text):
        pages = ask(who, NUMBERS - {"download_coding"})
        return {name for name, answer in pages.items() if text in answer.text}

    dyad.record_consent("shared", user)
    assert statuses(ask(partner, NUMBERS | PICTURES)) == {200}
    assert statuses(ask(partner, OWNER_CHANGES)) == {403}
    assert told(partner, "THEPORTRAIT") == {"study"}

    dyad.record_consent("analysis", user)
    assert statuses(ask(partner, NUMBERS)) == {200}
    assert statuses(ask(partner, PICTURES)) == {404}
    assert not told(partner, "THEPORTRAIT") | told(partner, "video.mp4")

    assert told(partner, ">d0") | told(partner, ",d0,") == NUMBERS - {"download_coding"}
    for consent, who in (("pending", partner), ("withdrawn", user)):
        dyad.record_consent(consent, user)
        assert statuses(ask(who, PICTURES | {"visit", "download_coding"})) == {404}
        assert not told(who, ">d0") | told(who, ",d0,")


def test_a_video_s_file_name_is_kept_from_those_who_may_not_watch_it(client, coded_study, tmp_path):
    (tmp_path / "first-name.mp4").write_text("not a video")
    add_visit(coded_study, "broken", video=tmp_path / "first-name.mp4")
    run = analyse(coded_study, method="paper")
    coded_study.labs.add(Lab.objects.named("Partner"))
    urls = (run.get_absolute_url(), f"/runs/{run.pk}/files/left_out.csv")
    assert all("first-name" in client.get(url).text for url in urls)

    client.force_login(member("Partner"))

    for url in urls:
        assert "is not a video" in client.get(url).text
        assert "first-name" not in client.get(url).text
