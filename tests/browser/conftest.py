import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import need

expect.set_options(timeout=20_000)


@pytest.fixture
def page(installation):
    """Chromium, signed in through the printed link. A script error or a request to another host fails the test."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    need(chromium, "chromium on PATH")
    _, link = installation.serve()
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1366, "height": 900})
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(installation.url) or faults.append(request.url))
        page.goto(link)
        page.get_by_label("Your name").fill("Tester")
        page.get_by_label("Email").fill("tester@example.org")
        page.get_by_label("Password").fill("a long enough phrase")
        page.get_by_label("Your lab's name").fill("North")
        page.get_by_role("button", name="Create account").click()
        yield page
    assert faults == []
