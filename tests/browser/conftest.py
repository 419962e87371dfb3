import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support import PASSWORD, need

expect.set_options(timeout=20_000)


@pytest.fixture
def new_page(installation):
    """Opens a browser with cookies of its own. A script error or a request to another host fails the test."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    need(chromium, "chromium on PATH")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def opening():
            page = browser.new_page(viewport={"width": 1366, "height": 900})
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.on("request", lambda sent: sent.url.startswith((installation.url, "data:")) or faults.append(sent.url))
            return page

        yield opening
    assert faults == []


@pytest.fixture
def page(installation, new_page):
    """Signed in through the printed link."""
    _, link = installation.serve()
    page = new_page()
    page.goto(link)
    page.get_by_label("Your name").fill("Tester")
    page.get_by_label("Email").fill("tester@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Your lab's name").fill("North")
    page.get_by_role("button", name="Create account").click()
    return page


def serious_faults(page):
    """What axe-core finds on the page as it stands."""
    found = Axe().run(page).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [f"{page.url}: {each['id']}: {each['nodes'][0]['html'][:150]}" for each in serious]


def confirm_password(page):
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Go on").click()
