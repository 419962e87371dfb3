import re

from playwright.sync_api import expect

from tests.browser.conftest import serious_faults
from tests.browser.test_own_study import add_visit, new_study

ARROW = """() => { const c = document.getElementById('mesh');
    const pixels = new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer);
    return pixels.some(pixel => pixel === 0xff3fd2ff || pixel === 0xff3c5aff) }"""


def test_from_a_folder_of_photographs_to_angles_on_a_video(page, calibration_folder, films):
    new_study(page)
    add_visit(page, "d0", films[0].video)
    expect(page.get_by_role("link", name="usable")).to_be_visible(timeout=90_000)
    visit = page.get_by_role("link", name="d0").evaluate("link => link.href")

    page.get_by_role("link", name="Calibration sets").click()
    page.get_by_label("Name of the set").fill("Wall markers")
    page.get_by_label("Consent of the people in it").select_option("analysis")
    page.get_by_label("A folder with the images").set_input_files(calibration_folder)
    page.get_by_role("button", name="Upload set").click()
    expect(page.get_by_role("heading", name="3 subjects")).to_be_visible(timeout=60_000)
    assert serious_faults(page) == []
    page.get_by_role("button", name="Start a run").click()
    expect(page.get_by_role("heading", name="Gaze yaw, by method")).to_be_visible(timeout=120_000)
    assert serious_faults(page) == []
    page.get_by_role("link", name="Head yaw error").click()
    expect(page.get_by_role("heading", name="Head yaw, by method")).to_be_visible()
    page.wait_for_load_state("load")
    assert page.locator("img.chart").evaluate_all("charts => charts.map(c => c.naturalWidth > 200)") == [True] * 6

    page.goto(visit)
    page.get_by_label("Who is this").select_option(label="s0")
    page.get_by_role("button", name="Estimate angles").click()
    expect(page.locator(".lane.trace")).to_have_count(3, timeout=90_000)
    expect(page.locator("#about-angles")).to_contain_text("outside the calibrated range")
    expect(page.locator(".now").last).to_have_text(re.compile(r"\d°"))
    page.wait_for_timeout(500)
    assert page.evaluate(ARROW)
