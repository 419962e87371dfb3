from studies.labs.first_account import first_account_path
from studies.labs.models import Lab, User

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
