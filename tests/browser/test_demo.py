import re

from playwright.sync_api import expect

from tests.support import rows_of

INK = """id => { const c = document.getElementById(id);
    return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((v, n) => n % 4 == 3 && v).length }"""


def test_from_an_empty_site_to_kappa_and_review(page):
    page.get_by_role("button", name="Try the demo study").click()
    expect(page.get_by_text("Synthetic demo.")).to_be_visible()
    expect(page.get_by_label("Tracking faces")).to_be_visible()
    expect(page.get_by_role("heading", name="Each infant")).to_be_visible(timeout=240_000)

    page.wait_for_load_state("load")
    assert page.locator("img.chart").evaluate_all("charts => charts.map(c => c.naturalWidth > 200)") == [True] * 5
    with page.expect_download() as download:
        page.get_by_role("link", name="subjects.csv").click()
    subjects = rows_of(download.value.path())
    assert page.locator("#subjects-infant td b").all_inner_texts() == [f"{float(s['kappa']):.2f}" for s in subjects]
    assert len(subjects) == 5
    assert sum(float(subject["kappa"]) for subject in subjects) / 5 > 0.7
    expect(page.get_by_role("link", name="North, synthetic-6, visit 1, infant").last).to_be_visible()

    page.get_by_role("link", name="synthetic-1", exact=True).click()
    expect(page.locator("#position")).to_have_text("0:00.000 · frame 0", timeout=60_000)
    expect(page.locator(".lane.scored, .lane.automatic")).to_have_count(2)
    lane = page.locator(".lane.automatic")
    lane.click(position={"x": 0.75 * lane.bounding_box()["width"], "y": 5})
    expect(page.locator("#position")).to_have_text(re.compile(r"frame (449|450)$"))
    frame = int(page.locator("#position").inner_text().split()[-1])
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text(re.compile(f"frame {frame + 1}$"))
    expect(page.locator("#frame-state")).to_have_text("Eyes seen")
    page.wait_for_timeout(500)
    assert page.evaluate(INK, "mesh") > 1000
    assert page.evaluate(INK, "patch") == 3000

    page.get_by_role("button", name="Use this frame as neutral").click()
    expect(page.get_by_text("The neutral is the frame at 0:18")).to_be_visible()
