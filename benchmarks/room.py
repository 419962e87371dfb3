"""How quickly the coding room answers in Chromium, with few intervals and with 5,000."""

import os
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from playwright.sync_api import Page, sync_playwright

from benchmarks.site import URL, running_site
from benchmarks.tracking import long_film

MINUTES = 3
# From the key to the moment at which the browser hands the new picture to the screen.
STEP = """(key) => new Promise((done) => {
  const start = performance.now();
  document.querySelector("video").requestVideoFrameCallback(() => setTimeout(done, 30, performance.now() - start));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code: key, bubbles: true }));
})"""
# The time between drawn frames while the wheel zooms the timeline in and out.
ZOOM = """async () => {
  const gaps = [];
  for (let n = 0, last = await new Promise(requestAnimationFrame); n < 240; n++) {
    const turn = new WheelEvent("wheel", { deltaY: n % 80 < 40 ? -30 : 30, clientX: 700 });
    document.getElementById("strip").dispatchEvent(turn);
    gaps.push(-last + (last = await new Promise(requestAnimationFrame)));
  }
  return gaps;
}"""


def spread(times_ms: list[float]) -> str:
    return f"{statistics.median(times_ms):.0f} ({statistics.quantiles(times_ms, n=20)[-1]:.0f})"


def timings(page: Page) -> list[str]:
    page.reload()
    page.locator("#position", has_text="frame").wait_for()
    page.locator("#strip").click(position={"x": 500, "y": 8})
    time.sleep(0.5)
    steps = [spread([page.evaluate(STEP, key) for _ in range(100)]) for key in ("ArrowRight", "ArrowLeft")]
    page.keyboard.press("Space")
    return [*steps, spread(page.evaluate(ZOOM))]


def main() -> None:
    with TemporaryDirectory() as scratch, running_site() as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        ).new_page()
        page.context.add_cookies(
            [{"name": name, "value": value or "", "url": URL} for name, value in site.session.cookies.items()]
        )
        page.goto(f"{URL}/studies/{site.api('POST', '/studies', json={'name': 'Room'})['id']}/")
        page.get_by_label("Dyad").fill("d1")
        page.get_by_label("The family's consent").select_option("analysis")
        page.get_by_label("Video").set_input_files(long_film(Path(scratch), MINUTES))
        page.get_by_role("button", name="Add visit").click()
        page.get_by_text("usable").wait_for(timeout=600_000)
        page.goto(room := URL + site.post("/visits/1/begin/", {"work": "code infant"}))
        page.locator("#position", has_text="frame").wait_for(timeout=600_000)
        print(
            "| intervals | step on | step back | a frame of the timeline, zooming during play |",
            "|---" * 4 + "|",
            sep="\n",
        )
        for revision, count in enumerate((50, 5000)):
            step = 60_000 * MINUTES // count
            rows = [[n * step, (n + 1) * step, ("at", "away")[n % 2]] for n in range(count)]
            edit = {"id": str(uuid4()), "patches": [{"layer": "looks", "from": 0, "to": 2**31, "rows": rows}]}
            site.send("POST", f"{room.removeprefix(URL)}draft", json={"revision": revision, "edits": [edit]})
            print(f"| {count} |", " | ".join(timings(page)), "|", flush=True)


if __name__ == "__main__":
    main()
