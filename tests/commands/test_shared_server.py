import requests

SITE = "https://gaze.example.org"


def test_behind_a_proxy_the_site_passes_the_deployment_checks_and_insists_on_https(installation):
    installation.variables["GAZEWEB_URL"] = SITE
    checked = installation.run("check", "--deploy", "--fail-level", "DEBUG")
    assert (checked.returncode, checked.stdout) == (0, "System check identified no issues (0 silenced).\n")

    _, link = installation.serve()
    local, proxy = link.replace(SITE, installation.url), {"Host": "gaze.example.org", "X-Forwarded-Proto": "https"}

    assert requests.get(local, allow_redirects=False).headers["Location"] == link
    assert requests.get(f"{installation.url}/healthz").text == "ok"
    page = requests.get(local, headers=proxy)
    assert ("Secure" in page.headers["Set-Cookie"], "max-age" in page.headers["Strict-Transport-Security"]) == (
        True,
        True,
    )


def test_a_public_address_without_https_is_refused(installation):
    installation.variables["GAZEWEB_URL"] = "http://gaze.example.org"

    assert installation.run("check").stderr.startswith("Error: GAZEWEB_URL must be https://")
