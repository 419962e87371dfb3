import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from studies.catalog.models import LabInvitation
from studies.labs.models import Invitation, Lab, Membership, User
from tests.servers import free_port
from tests.site.builders import add_visit, analyse, browser_of, code, left_out, member, partner, script_of, trail

ACCOUNT = {"name": "Newcomer", "password": "a long enough phrase"}


@pytest.fixture
def invite(client, user):
    def inviting(email="New@Example.org", role="researcher"):
        return client.post(f"/labs/{user.memberships.get().lab_id}/invite/", {"email": email, "role": role})

    return inviting


def places():
    return set(Membership.objects.values_list("user__email", "lab__name", "role")) - {
        ("admin@north.example", "North", "admin")
    }


def test_a_copied_link_makes_one_account_with_the_role(invite):
    link, newcomer = invite().context["link"], Client()

    assert "too common" in newcomer.post(link, ACCOUNT | {"password": "password123"}).text
    assert "Welcome to North" in newcomer.post(link, ACCOUNT | {"role": "admin"}, follow=True).text
    assert Client().post(link, ACCOUNT).status_code == 404
    assert places() == {("new@example.org", "North", "researcher")}
    assert trail("North", "role")[-1][1:] == ("new@example.org", "Joined as researcher, invited by admin@north.example")


def test_with_mail_the_link_goes_to_its_address_alone(invite, outbox, client, settings):
    page = client.get(invite().url).text

    [(to, text)] = outbox
    link = re.search(r"http\S+", text)[0]
    assert (to, link in page, Client().get(link).status_code) == ("new@example.org", False, 200)
    assert link.split("/")[-2] not in str(Invitation.objects.values().get())

    settings.EMAIL_PORT = free_port()
    assert "did not take the invitation" in (answer := invite()).text
    assert (Client().get(link).status_code, Client().get(answer.context["link"]).status_code) == (404, 200)


@pytest.mark.parametrize("end", ["expired", "cancelled", "inviter demoted"])
def test_a_link_stops_working(invite, client, user, end):
    link = invite().context["link"]
    invitation = Invitation.objects.get()
    assert abs(invitation.expires_at - timezone.now() - timedelta(days=7)) < timedelta(minutes=1)

    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "cancelled":
        client.post(f"/invitations/{invitation.pk}/cancel/")
    else:
        user.memberships.update(role="researcher")

    assert Client().post(link, ACCOUNT).status_code == 404
    assert User.objects.count() == 1


def test_someone_with_an_account_must_be_signed_in_to_it_and_then_has_two_labs(invite, client):
    known = member("South", "coder")
    link = invite(known.email, "viewer").context["link"]

    assert "Sign in to accept" in Client().post(link, ACCOUNT).text
    assert "Sign out and go on" in client.post(link).text
    assert browser_of(known).get(link).status_code == 200
    assert len(places()) == 1
    browser_of(known).post(link)

    assert places() == {(known.email, "South", "coder"), (known.email, "North", "viewer")}


def test_an_invited_lab_is_founded_or_brought_by_its_admin(client, study):
    def link_for(email):
        return client.post(f"/studies/{study.pk}/labs/invite/", {"email": email}).context["link"]

    link, east = link_for("new@example.org"), member("East")
    for taken in ("EAST", "calibration"):
        assert "A lab of that name exists" in Client().post(link, ACCOUNT | {"lab_name": taken}).text
    assert "Give the lab" in Client().post(link, ACCOUNT | {"lab": Lab.objects.named("East").pk}).text
    Client().post(link, ACCOUNT | {"lab_name": "South"})
    browser_of(east).post(link_for(east.email), {"lab": Lab.objects.named("East").pk})

    assert list(map(str, study.labs.all())) == ["East", "North", "South"]
    assert places() == {("new@example.org", "South", "admin"), (east.email, "East", "admin")}
    assert not LabInvitation.objects.exists()
    assert [subject for _, subject, _ in trail("South", "partner")] == ["South", "East"]


def test_removing_a_member_ends_their_access_at_once_and_their_codings_stay(client, study, films, invite):
    visit, leaver = add_visit(study, "d0"), member("North", "researcher")
    version = code(visit, films[0])
    visit.codings.update(coder=leaver)
    browser, script, url = browser_of(leaver), script_of(leaver), f"/visits/{visit.pk}"
    assert (browser.get(f"{url}/").status_code, script.get(f"/api/v1{url}").status_code) == (200, 200)

    client.post(f"/members/{leaver.memberships.get().pk}/remove/")

    assert (browser.get(f"{url}/").status_code, script.get(f"/api/v1{url}").status_code) == (404, 401)
    assert client.get(f"/coding-versions/{version.pk}.csv").status_code == 200
    assert trail("North", "role") == [("North admin", leaver.email, "No longer a member; was researcher")]


def test_a_lab_keeps_an_admin(client, user):
    url = f"/members/{user.memberships.get().pk}"
    assert "is the only admin" in client.post(f"{url}/role/", {"role": "viewer"}, follow=True).text
    assert "is the only admin" in client.post(f"{url}/remove/", follow=True).text

    client.post(f"/members/{member('North', 'coder').memberships.get().pk}/role/", {"role": "admin"})
    client.post(f"{url}/remove/")

    assert not user.memberships.exists()


def test_a_removed_lab_loses_the_study_and_keeps_its_families(client, coded_study, films):
    admin, coder = partner(coded_study), member("South", "coder")
    south, browser, script = Lab.objects.named("South"), browser_of(admin), script_of(admin)
    theirs, ours = add_visit(coded_study, "s1", films[3], consent="shared", lab="South"), coded_study.visits.first()
    ours.dyad.record_consent("shared", None)
    assignment = ours.assignments.create(person="infant", role="reliability", coder=coder, lab=south)
    run, video = analyse(coded_study, method="paper"), theirs.recordings.get()
    lost = [f"/studies/{coded_study.pk}", f"/runs/{run.pk}", f"/visits/{ours.pk}"]
    automatic = f"/coding-versions/{theirs.entries.get().automatic_id}.csv"

    def access():
        answers = [browser.get(f"{url}/") for url in lost] + [script.get(f"/api/v1{url}") for url in lost]
        answers += [browser.get(automatic), browser_of(coder).get(assignment.coder_url)]
        return {answer.status_code for answer in [*answers, client.get(f"/tracks/{video.tracks.get().pk}/0/")]}

    assert access() == {200}
    client.post(f"/studies/{coded_study.pk}/labs/{south.pk}/remove/")

    assert access() == {404}
    assert browser.get(f"/recordings/{video.pk}/original").getvalue() == films[3].video.read_bytes()
    assert "Run 1" not in browser.get(theirs.get_absolute_url()).text
    assert client.get(f"/coding-versions/{theirs.entries.get().human_id}.csv").status_code == 200
    assert left_out(analyse(coded_study, method="paper")) == {"s1": "its lab has left the study"}
    assert browser.post(f"{theirs.dyad.get_absolute_url()}withdraw/").status_code == 302
