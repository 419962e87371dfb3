import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from studies.labs.first_account import first_account_path
from studies.labs.models import Lab, User
from tests.site.builders import browser_of, member, script_of, trail
from tests.support import phone_code

DETAILS = {"name": "First", "email": "First@Example.org", "password": "a long enough phrase", "lab": "North"}


def test_the_link_makes_one_account_which_administers_the_labs_that_commands_made(client):
    Lab.objects.named("Imported earlier")
    link = first_account_path()

    assert client.post(link, DETAILS).url == "/"
    Lab.objects.named("Imported later")

    assert [str(lab) for lab in Lab.objects.of(User.objects.get(), ["admin"])] == [
        "Imported earlier",
        "Imported later",
        "North",
    ]
    client.logout()
    assert client.post(link, DETAILS | {"email": "second@example.org"}).status_code == 404
    assert (User.objects.count(), first_account_path()) == (1, None)


def test_a_guessed_link_or_a_weak_password_makes_no_account(client):
    assert client.post("/accounts/first/0123abcd/", DETAILS).status_code == 404
    assert "too common" in client.post(first_account_path(), DETAILS | {"password": "password123"}).text
    assert client.post("/accounts/signup/", DETAILS).status_code == 404
    assert not User.objects.exists()


def test_signing_in_and_changing_the_password(client):
    client.post(first_account_path(), DETAILS)
    client.post("/accounts/logout/")
    assert client.get("/").status_code == 302

    client.post("/accounts/login/", {"login": "FIRST@example.org", "password": DETAILS["password"]})
    assert client.get("/").status_code == 200
    assert client.get("/accounts/password/").status_code == 200
    new = "another long phrase"
    client.post("/accounts/password/", {"oldpassword": DETAILS["password"], "password1": new, "password2": new})

    assert User.objects.get().check_password(new)


def test_guessing_passwords_is_throttled(client):
    client.post(first_account_path(), DETAILS)
    client.logout()
    for _ in range(6):
        client.post("/accounts/login/", {"login": DETAILS["email"], "password": "wrong"})

    answer = client.post("/accounts/login/", {"login": DETAILS["email"], "password": DETAILS["password"]})

    assert "Too many failed login attempts" in answer.text


@pytest.fixture
def first(client):
    client.post(first_account_path(), DETAILS)
    return User.objects.get()


def sign_in(password=DETAILS["password"]):
    browser = Client()
    return browser, browser.post("/accounts/login/", {"login": DETAILS["email"], "password": password})


def set_password(link):
    browser, new = Client(), "another long phrase"
    form = browser.get(link, follow=True)
    return browser.post(form.request["PATH_INFO"], {"password1": new, "password2": new}, follow=True).text


def turn_on_two_factor(client):
    client.post("/accounts/confirm/", {"password": DETAILS["password"]})
    key = re.search(r'id="key">(\w+)', client.get("/accounts/two-factor/totp/activate/").text)[1]
    page = client.post("/accounts/two-factor/totp/activate/", {"code": phone_code(key)}, follow=True)
    return key, re.findall(r"<code>(\d+)</code>", page.text)


def test_a_mailed_link_resets_the_password_once_and_ends_sessions_and_tokens(client, first, outbox):
    script = script_of(first)
    pages = {
        Client().post("/accounts/reset/", {"email": to}, follow=True).text for to in (first.email, "x@example.org")
    }

    [(to, text)] = outbox
    link = re.search(r"http\S+", text)[0]
    assert (to, len(pages)) == ("first@example.org", 1)
    assert "Your password is set" in set_password(link)
    assert "This link does not work" in set_password(link)
    assert (client.get("/").status_code, script.get("/api/v1/me").status_code) == (302, 401)
    assert sign_in("another long phrase")[1].url == "/"


def test_without_mail_a_command_prints_the_link_and_can_make_up_for_a_lost_phone(client, first, settings):
    settings.SERVED_AT.write_text("http://testserver")
    turn_on_two_factor(client)
    out = io.StringIO()
    assert "./run reset_password" in Client().post("/accounts/reset/", {"email": first.email}).text
    with pytest.raises(CommandError, match="no account"):
        call_command("reset_password", "nobody@example.org")

    call_command("reset_password", "FIRST@example.org", "--two-factor", stdout=out)

    assert "Your password is set" in set_password(out.getvalue().strip())
    assert sign_in("another long phrase")[1].url == "/"


def test_with_two_factor_a_password_is_not_enough(client, first):
    earlier, _ = sign_in()
    key, recovery_codes = turn_on_two_factor(client)
    assert (client.get("/").status_code, earlier.get("/").status_code) == (200, 302)

    for code, lets_in in (
        ("000000", False),
        (phone_code(key, 30), True),
        *[(recovery_codes[0], n == 0) for n in (0, 1)],
    ):
        browser, answer = sign_in()
        assert browser.get("/").status_code == 302
        browser.post(answer.url, {"code": code})
        assert (browser.get("/").status_code == 200) == lets_in

    sign_in("wrong")
    assert [detail for *_, detail in trail("North", "failed_sign_in")] == [
        *["Wrong two-factor code"] * 2,
        "Wrong password",
    ]
    assert len(trail("North", "sign_in")) == 4


def test_a_lab_can_require_two_factor(client, first):
    colleague, url = member("North", "viewer"), f"/labs/{Lab.objects.get().pk}/two-factor/"
    browser, script = browser_of(colleague), script_of(colleague)
    assert "for your own account first" in client.post(url, {"required": ""}, follow=True).text
    turn_on_two_factor(client)

    client.post(url, {"required": ""})

    assert browser.get("/calibration/").url == "/accounts/two-factor/totp/activate/"
    assert "North requires two-factor" in script.get("/api/v1/studies").json()["detail"]
    assert "so it stays on" in client.post("/accounts/two-factor/totp/deactivate/").text
    turn_on_two_factor(browser)
    assert (browser.get("/calibration/").status_code, script.get("/api/v1/studies").status_code) == (200, 200)
