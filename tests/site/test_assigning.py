"""Sharing visits out, qualifying, and keeping double coding blind."""

import io
import zipfile
from collections import Counter

from django.urls import reverse

from studies.catalog.models import Recording
from studies.coding.models import Assignment, Coding, save_coding
from tests.site.builders import add_visit, analyse, assign, browser_of, hand_in, member, partner, script_of
from tests.site.test_permissions import TABLE, attempt, world

__all__ = ["world"]


def test_sharing_out_follows_consent_load_and_the_share_and_can_be_repeated(client, study, films):
    coders = [member("North", "coder", "a"), member("North", "coder", "b"), partner(study, role="coder")]
    for number in range(12):
        add_visit(study, f"d{number}", video=films[0].video, consent="shared" if number % 2 else "analysis")
    form = {"coders": [each.memberships.get().pk for each in coders], "person": "infant", "percent": 25}

    for _ in range(2):
        client.post(reverse("assign_study", args=[study.pk]), form | {"across_labs": "on"})

    asked = Assignment.objects.all()
    assert Counter(each.role for each in asked) == {"primary": 12, "reliability": 3}
    assert len({(each.visit_id, each.coder_id) for each in asked}) == 15
    assert {each.visit.dyad.consent for each in asked.filter(coder=coders[2])} == {"shared"}
    assert min(Counter(each.coder_id for each in asked).values()) >= 3
    assert browser_of(coders[0]).get("/", follow=True).text.count(", visit 1") == asked.filter(coder=coders[0]).count()


def test_a_new_coder_must_match_the_references_and_cover_them(client, study):
    coder, answer = member("North", "coder"), [(0, 5000, "at"), (5000, 10_000, "away")]
    theirs, real = browser_of(coder), add_visit(study, "real")

    def try_to_qualify(name, *rows):
        coding = save_coding(add_visit(study, name), answer, person="infant", role="primary", coder_name="").coding
        client.post(reverse("mark_reference", args=[coding.pk]))
        client.post(reverse("qualify", args=[study.pk, coder.memberships.get().pk]))
        room = Assignment.objects.open().get().coder_url
        assert theirs.get(room).context["room"]["others"] == []
        hand_in(theirs, room, *rows)
        assert theirs.get(room).context["room"]["others"][0]["label"] == "Reference"
        client.post(f"/visits/{real.pk}/assign/", {"coder": coder.memberships.get().pk, "person": "infant"})
        return real.assignments.exists()

    assert not try_to_qualify("wrong", [0, 9000, "at"], [9000, 10_000, "away"])
    assert not try_to_qualify("patchy", [0, 1000, "at"], [9000, 10_000, "away"])
    assert try_to_qualify("good", [0, 5200, "at"], [5200, 10_000, "away"])
    assert not Coding.objects.filter(coder=coder).exists()


def test_no_address_gives_a_blind_researcher_another_coding_the_model_s_or_the_group(world):
    """They could otherwise see all of it, and so the same search finds it before they are asked and after."""
    people, values, _ = world
    visit, user = Recording.objects.get(pk=values["recording_id"]).visit, people["R"]
    marks = {"primary": "7654321", "automatic": "8765432"}
    for coding in visit.codings.all():
        coding.versions.update(rows=[[0, int(marks[coding.role]), "at"]], confidence=None)
    automatic = visit.codings.filter(role="automatic").first()
    clients, searched = (browser_of(user), script_of(user)), {*marks.values(), "high-risk-level"}

    def found():
        hits = set()
        for ids in (values, values | {"coding_id": automatic.pk, "version_id": automatic.latest().pk}):
            for row in TABLE:
                if row.method == "get" or row.name in ("begin", "review", "revise"):
                    text = attempt(clients[row.name.startswith("api:")], row, ids)[1]
                    listed = {"high-risk-level"} if row.name in ("study", "study_groups", "api:get_study") else set()
                    hits |= {(row.name, mark) for mark in searched - listed if mark in text}
        return hits

    before = found()
    room = assign(browser_of(people["A"]), visit, user)
    values["assignment_id"] = int(room.split("/")[-2])

    assert {mark for _, mark in before} == searched
    assert found() == set()
    hand_in(clients[0], room, [0, 9, "at"])
    assert found() >= before


def test_a_blind_coder_s_download_of_a_run_lacks_that_visit_s_coding(client, coded_study):
    run, user = analyse(coded_study, method="paper"), member("North", "researcher")
    assign(client, coded_study.visits.get(dyad__pseudonym="d1"), user)

    names = zipfile.ZipFile(io.BytesIO(browser_of(user).get(f"/runs/{run.pk}/files/all.zip").getvalue())).namelist()

    assert [name.split("/")[2] for name in names if name.startswith("codings/")] == ["d0", "d2"]


def test_a_coder_who_has_handed_in_learns_nothing_while_the_other_still_codes(client, study):
    visit, coders = add_visit(study, "d1"), [member("North", "coder", name) for name in "abc"]
    rooms = [(browser_of(coder), assign(client, visit, coder)) for coder in coders]

    def lanes():
        return [len(browser.get(room).context["room"]["others"]) for browser, room in rooms]

    for browser, room in rooms[:2]:
        hand_in(browser, room, [0, 9, "at"])
    assert lanes() == [0, 0, 0]
    hand_in(*rooms[2], [0, 9, "at"])
    assert lanes() == [2, 2, 2]


def test_coding_a_visit_whose_other_codings_one_has_had_in_view_is_not_independent(client, study):
    visit = add_visit(study, "d1")
    save_coding(visit, [(0, 9, "at")], person="infant", role="primary", coder_name="A")

    hand_in(client, client.post(f"/visits/{visit.pk}/begin/", {"work": "code infant"}).url, [0, 9, "at"])

    assert not Coding.objects.get(role="reliability").latest().independent
