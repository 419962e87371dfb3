import random
import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.room import CLOCKS, counter, keys, on_screen, open_room, picture, play_for, saved_looks


@pytest.mark.parametrize("clock", CLOCKS)
def test_picture_counter_and_stored_time_agree(page, tmp_path, clock):
    times, chance = open_room(page, tmp_path, clock), random.Random(0)
    stored = []

    def agreed(screenshot=False):
        """Also starts a look and undoes it, so that the frame's time goes to the server."""
        shown = picture(page)
        frame, ms = counter(page)
        assert (frame, ms) == (shown, pytest.approx(times[shown], abs=0.51))
        assert not screenshot or on_screen(page) == shown
        keys(page, "a" if len(stored) % 2 else "w")
        stored.append(times[shown])
        keys(page, "Control+z")
        return frame

    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.extend(request.post_data_json["edits"]))
    for step, wanted in enumerate([*range(1, 101), *range(99, -1, -1)]):
        keys(page, ["ArrowRight", "Numpad3", "ArrowLeft", "Numpad1"][step % 2 + 2 * (step >= 100)])
        assert agreed(screenshot=step % 20 == 0) == wanted

    strip = page.locator("#strip").bounding_box()
    for seek in range(100):
        share = chance.random()
        page.mouse.click(strip["x"] + 113 + share * (strip["width"] - 114), strip["y"] + 8)
        assert times[agreed(screenshot=seek % 10 == 0)] == pytest.approx(share * times[-1], abs=200)

    page.mouse.click(strip["x"] + 113, strip["y"] + 8)
    reached = [0]
    for _ in range(20):
        play_for(page, chance.uniform(0.2, 0.4))
        keys(page, "Space")
        reached.append(agreed(screenshot=True))
    assert reached == sorted(reached)
    assert times[reached[-1]] > 2000

    assert saved_looks(page) == []
    assert [each["patches"][0]["rows"][0][0] for each in sent[::2]] == pytest.approx(stored, abs=0.51)

    page.mouse.click(strip["x"] + 113, strip["y"] + 8)
    play_for(page, 0.3)
    for key in "awawawaw":
        keys(page, key)
        time.sleep(chance.uniform(0.3, 0.4))
    keys(page, "Space x")
    looks = saved_looks(page)
    expect(page.locator("#looks tbody tr:not(.filler)")).to_have_count(len(looks))
    assert len(looks) > 5
    for number, (onset, _, _) in enumerate(looks):
        page.locator("#looks tbody tr:not(.filler)").nth(number).click()
        assert times[picture(page)] == pytest.approx(onset, abs=0.51)
        assert counter(page) == (on_screen(page), onset)


def test_a_paused_picture_is_right_even_if_the_browser_does_not_repaint_the_video(page, tmp_path):
    open_room(page, tmp_path)
    video, still = page.locator("video"), page.locator(".still")
    video.evaluate("(video) => video.style.opacity = 0")

    keys(page, "ArrowRight ArrowRight ArrowRight")
    expect(page.locator("#position")).to_contain_text("frame 3")
    assert picture(page) == on_screen(page) == 3
    keys(page, "Space")
    expect(still).to_be_hidden()
    expect(page.locator("#position")).not_to_have_text(re.compile("frame 3$"))
    keys(page, "Space")
    assert picture(page) == on_screen(page) == counter(page)[0] > 3

    whole = video.bounding_box()
    video.dblclick()
    assert still.bounding_box() == video.bounding_box()
    assert still.bounding_box()["width"] == pytest.approx(2 * whole["width"])
