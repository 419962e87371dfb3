import re
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import expect

from tests.browser.conftest import serious_faults
from tests.support import rows_of

INK = """id => { const c = document.getElementById(id);
    return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((v, n) => n % 4 == 3 && v).length }"""
CUT_OFF = """texts => texts.filter(text => {
    const [own, chart] = [text, text.closest('svg')].map(each => each.getBoundingClientRect());
    return own.left < chart.left - 1 || own.right > chart.right + 1 }).map(text => text.textContent)"""


def test_from_an_empty_site_to_kappa_and_review(page):
    page.get_by_role("button", name="Try the demo study").click()
    expect(page.get_by_text("Synthetic demo.")).to_be_visible()
    expect(page.get_by_label("Tracking faces")).to_be_visible()
    expect(page.get_by_role("heading", name="Each infant")).to_be_visible(timeout=240_000)

    page.wait_for_load_state("load")
    assert page.locator("img.chart").evaluate_all("charts => charts.map(c => c.naturalWidth > 200)") == [True] * 4
    with page.expect_download() as download:
        page.get_by_role("link", name="subjects.csv").click()
    subjects = rows_of(download.value.path())
    assert page.locator("#subjects-infant td:nth-child(3)").all_inner_texts() == [
        f"{float(s['kappa']):.2f}" for s in subjects
    ]
    assert len(subjects) == 5
    assert sum(float(subject["kappa"]) for subject in subjects) / 5 > 0.7
    expect(page.get_by_role("link", name="North, synthetic-6, visit 1, infant").last).to_be_visible()
    expect(page.locator(".chart svg text", has_text="n = 5")).to_be_visible()
    assert page.locator(".chart svg text").evaluate_all(CUT_OFF) == []

    page.locator(".chart svg a", has_text="synthetic-1:").locator("path").click()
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

    page.get_by_role("link", name="Demo study").click()
    page.get_by_role("link", name="Timelines").click()
    mark = page.locator("svg a[href*='at=']").first
    moment_ms = int(mark.get_attribute("href").split("at=")[1])
    mark.click()
    expect(page.locator("#position")).to_have_text(re.compile(f"frame {moment_ms // 40}$"))

    page.get_by_role("link", name="Demo study").click()
    page.get_by_role("link", name="Reports").click()
    page.get_by_role("button", name="Make a report").click()
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="PDF").click(timeout=60_000)
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.goto(urljoin(page.url, "/visits/1/"))
    page.get_by_role("button", name="Code the parent").click()
    assert faults_of_every_page(page) == []


def without_polling(route):
    """A page that waits for a job would load itself again in the middle of its check."""
    return route.fulfill(status=204) if "hx-request" in route.request.headers else route.continue_()


def faults_of_every_page(page):
    """Follows the links of each page, and looks at one page of each kind."""
    seen, waiting, faults = set(), ["/"], []
    page.route(lambda url: urlsplit(url).path.endswith("/"), without_polling)
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(r"\d+|(?<=/manual/)(?!server).+", "N", path)) not in seen:
            seen.add(kind)
            page.goto(urljoin(page.url, path))
            faults += serious_faults(page)
            links = page.locator("a[href^='/']:not(svg a)").evaluate_all("links => links.map(each => each.pathname)")
            waiting += [link for link in links if link.endswith("/") and not re.search("/original|-versions/", link)]
    assert len(seen) > 25
    return faults
