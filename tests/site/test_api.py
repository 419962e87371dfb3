import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from studies.api.root import api
from studies.catalog.models import Recording, Visit
from studies.labs.models import Token
from tests.site.builders import analyse, csv_file, script_of
from tests.support import rows_of


@pytest.fixture
def call(user):
    script = script_of(user)

    def calling(method, path, body=None):
        return getattr(script, method)(f"/api/v1{path}", body, content_type="application/json")

    return calling


def test_a_token_is_shown_once_reads_by_default_and_ends_when_revoked_or_old(client, user):
    def make():
        secret = re.search(r"gazeweb_\w+", client.post("/tokens/", {"name": "R"}).text)[0]
        assert secret not in client.get("/tokens/").text + str(list(Token.objects.values()))
        return Client(headers={"Authorization": f"Bearer {secret}"})

    first, second = make(), make()
    assert first.get("/api/v1/me").json()["places"][0]["role"] == "admin"
    assert first.post("/api/v1/studies", {"name": "n"}, "application/json").json() == {
        "detail": "This token may only read."
    }

    client.post(f"/tokens/{Token.objects.first().pk}/revoke/")
    assert (first.get("/api/v1/me").status_code, second.get("/api/v1/me").status_code) == (401, 200)
    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert second.get("/api/v1/me").status_code == 401


def test_a_visit_without_consent_is_pending_and_takes_an_age_and_levels(call, client, study):
    client.post(f"/studies/{study.pk}/groups/new/", {"name": "Risk", "levels": "low; high, high"})
    visits = f"/studies/{study.pk}/visits"
    assert call("get", f"/studies/{study.pk}").json()["groups"] == {"Risk": ["low", "high"]}

    made = call("post", visits, {"dyad": "d1", "age_days": 120, "groups": {"risk": "low"}}).json()
    assert (made["dyad"]["consent"], made["age_days"], made["groups"]) == ("pending", 120, {"Risk": "low"})
    assert call("post", visits, {"dyad": "D1"}).json() == made
    assert call("patch", f"/visits/{made['id']}", {"age_days": None}).json() == made | {"age_days": None}
    changed = client.post(f"/groups/{study.grouping_fields.get().pk}/", {"name": "Risk", "levels": "high"}, follow=True)
    assert "A visit has the level “low”" in changed.text

    dyad = f"/dyads/{made['dyad']['id']}"
    for level in ("shared", "withdrawn"):
        call("post", f"{dyad}/consent", {"consent": level})
    assert call("get", "/dyads").json() == {"items": [], "count": 0}
    call("post", f"{dyad}/undo-withdrawal")
    history = call("get", f"{dyad}/consent").json()
    assert [each["level"] for each in history] == ["pending", "shared", "withdrawn", "shared"]
    assert history[0]["recorded_by"] == "admin@north.example"


@pytest.mark.parametrize(
    ("body", "status", "why"),
    [
        ({}, 422, "Field required: dyad"),
        ({"dyad": "d", "consent": "yes"}, 422, "'pending', 'analysis' or 'shared'"),
        ({"dyad": "d", "birth_date": "2026-01-01"}, 422, "not permitted: birth_date"),
        ({"dyad": "d\0"}, 400, "Null characters"),
        ({"dyad": "d\ud800"}, 422, "unicode"),
        ({"dyad": "d" * 61}, 400, "at most 60"),
        ({"dyad": "d", "age_days": -1}, 400, "Age in days"),
        ({"dyad": "d", "lab": 10**30}, 400, "Lab"),
        ({"dyad": "d", "groups": {"Sex": "f"}}, 400, "no grouping field 'Sex'"),
        ("{", 400, "parse"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_stores_nothing(call, study, body, status, why):
    answer = call("post", f"/studies/{study.pk}/visits", body)

    assert (answer.status_code, why in answer.json()["detail"]) == (status, True), answer.text
    assert not Visit.objects.exists()


def test_an_upload_resumes_and_is_then_tracked_and_a_coding_comes_back(call, study, user, clip):
    visit, script = call("post", f"/studies/{study.pk}/visits", {"dyad": "d1"}).json()["id"], script_of(user)
    place = script.post(
        f"/api/v1/visits/{visit}/uploads?name=v.mp4&person=parent", headers={"Upload-Length": str(len(clip))}
    )["Location"]
    for piece in (clip[:9], clip[9:]):
        script.patch(
            place,
            piece,
            "application/offset+octet-stream",
            headers={"Upload-Offset": script.head(place)["Upload-Offset"]},
        )
    saved = script.post(f"/api/v1/visits/{visit}/codings", {"file": csv_file("0,9,at"), "coder": "A"}).json()

    [listed] = call("get", f"/visits/{visit}/recordings").json()
    assert (listed["name"], listed["person"], listed["tracking"]) == ("v.mp4", "parent", "Waiting its turn")
    assert call("get", f"/recordings/{Recording.objects.get().pk}/original").getvalue() == clip
    [coding] = call("get", f"/visits/{visit}/codings").json()
    assert (coding["coder"], coding["role"], coding["versions"]) == ("A", "primary", [saved["version"]])
    assert call("get", f"/coding-versions/{saved['version']['id']}").text == "onset_ms,offset_ms,code\n0,9,at\n"


def test_results_are_those_of_the_run_s_files_and_one_run_goes_at_a_time(call, client, coded_study):
    run = analyse(coded_study, method="paper")

    results = call("get", f"/runs/{run.pk}/results").json()
    file = call("get", f"/runs/{run.pk}/reports/subjects.csv").content

    assert file == client.get(f"/runs/{run.pk}/files/subjects.csv").content
    assert [each["kappa"] for each in results["subjects"]] == [
        pytest.approx(float(r["kappa"]), abs=1e-6) for r in rows_of(file)
    ]
    assert results["summaries"][0]["mean_kappa"] == pytest.approx(sum(s["kappa"] for s in results["subjects"]) / 3)
    assert [call("post", f"/studies/{coded_study.pk}/runs", "{}").status_code for _ in range(2)] == [201, 409]


def test_too_many_calls_are_refused(call, monkeypatch):
    monkeypatch.setattr(api.throttle, "num_requests", 3)

    assert [call("get", "/me").status_code for _ in range(4)] == [200, 200, 200, 429]


def test_the_reference_lists_every_operation(client, user):
    paths = client.get("/api/openapi.json").json()["paths"]

    assert client.get("/api/").text.count('class="operation"') == sum(map(len, paths.values())) > 20


def test_a_coding_in_other_codes_needs_choices_and_can_be_fetched_for_another_program(call, study, user):
    visit, script = call("post", f"/studies/{study.pk}/visits", {"dyad": "d1"}).json()["id"], script_of(user)

    def send(**more):
        return script.post(f"/api/v1/visits/{visit}/codings", {"file": csv_file("0,9,mum")} | more).json()

    assert send()["detail"].endswith("Settle it in choices, under “codes”.")
    assert "extra inputs" in send(choices='{"code": {}}')["detail"]
    version = send(choices='{"codes": {"Mum": "at"}}')["version"]["id"]
    assert b">at</ANNOTATION_VALUE>" in call("get", f"/coding-versions/{version}?form=elan").content
