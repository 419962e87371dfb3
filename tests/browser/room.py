"""A coding room on numbered clips, and ways to see what it really shows."""

import time
from base64 import b64decode
from fractions import Fraction

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.browser.test_own_study import add_visit, new_study
from tests.clips import MS, number_in, write_clip

FRAMES = 400
CLOCKS = {
    "29.97": (list(range(FRAMES)), Fraction(1001, 30_000)),
    "variable": (
        np.append(0, np.random.default_rng(0).choice([17, 33, 34, 50, 125], FRAMES - 1).cumsum()).tolist(),
        MS,
    ),
}


def open_room(page, folder, clock="29.97"):
    """Returns each frame's time in ms, as it was filmed."""
    stamps, tick = CLOCKS[clock]
    new_study(page)
    add_visit(page, "d1", write_clip(folder / "numbered.mp4", stamps, tick))
    page.get_by_role("link", name="d1").first.click()
    page.get_by_role("button", name="Code the infant").click(timeout=60_000)
    ready(page)
    return [float(1000 * stamp * tick) for stamp in stamps]


def ready(page):
    expect(page.locator("#position")).to_contain_text("frame", timeout=60_000)


def counter(page):
    """The frame's number and its time in ms, as the page states them."""
    clock, frame = page.locator("#position").inner_text().split(" · frame ")
    minutes, seconds = clock.split(":")
    return int(frame), 60_000 * int(minutes) + round(1000 * float(seconds))


PICTURE = """(video) => new Promise((done) => {
  const look = () => {
    if (video.seeking) return requestAnimationFrame(look);
    const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 96 });
    canvas.getContext("2d").drawImage(video, 0, 0, 160, 96);
    done(canvas.toDataURL().split(",")[1]);
  };
  requestAnimationFrame(look);
})"""


def picture(page, camera=0):
    """The number that is drawn in the frame that the video holds, once it has stopped seeking."""
    return number_in(grey(b64decode(page.locator("video").nth(camera).evaluate(PICTURE))))


def on_screen(page):
    """The same from a screenshot, which is slower."""
    shot = grey(page.locator("video").first.screenshot())
    (height, width), fit = shot.shape, min(shot.shape[0] / 96, shot.shape[1] / 160)
    top, left = round((height - 96 * fit) / 2), round((width - 160 * fit) / 2)
    return number_in(shot[top : height - top, left : width - left])


def grey(png):
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)


def keys(page, names):
    for name in names.split():
        page.keyboard.press(name)


def saved_looks(page):
    expect(page.locator("#saving")).to_have_text("Saved")
    return page.request.get(f"{page.url}draft").json()["layers"]["looks"]


def play_for(page, seconds):
    page.keyboard.press("Space")
    time.sleep(seconds)
