from playwright.sync_api import expect

from tests.browser.room import counter, keys, open_room, picture, ready, saved_looks
from tests.servers import descendants

TEN = "Shift+ArrowRight"


def in_frames(page, times):
    return [
        (*(min(range(len(times)), key=lambda n: abs(times[n] - ms)) for ms in row[:2]), row[2])
        for row in saved_looks(page)
    ]


def test_both_layouts_a_drag_and_the_history(page, tmp_path):
    times = open_room(page, tmp_path)

    keys(page, f"a {TEN} w {TEN} {TEN} x")
    assert in_frames(page, times) == [(0, 10, "at"), (10, 31, "away")]
    keys(page, f"Numpad3 NumpadEnter u {TEN} {TEN} Numpad0 a {TEN} Numpad9 NumpadAdd Numpad1 Numpad7")
    assert in_frames(page, times)[2:] == [(31, 50, "uncodable"), (50, 62, "at")]
    keys(page, f"ArrowUp ArrowUp {TEN} s a")
    assert in_frames(page, times)[1:3] == [(10, 20, "away"), (20, 31, "at")]
    keys(page, "ArrowUp m ArrowDown Delete")
    edited = [(0, 10, "at"), (10, 31, "away"), (50, 62, "at")]
    assert in_frames(page, times) == edited
    keys(page, "Control+z Control+z")
    assert len(saved_looks(page)) == 5
    keys(page, "Control+y Control+Shift+z")
    assert in_frames(page, times) == edited

    strip = page.locator("#strip").bounding_box()
    x, y = (lambda frame: strip["x"] + 112 + (strip["width"] - 112) * frame / len(times)), strip["y"] + 40
    page.mouse.move(x(10), y)
    page.mouse.down()
    page.mouse.move(x(20), y, steps=3)
    page.mouse.up()
    assert in_frames(page, times)[:2] == [(0, 20, "at"), (20, 31, "away")]
    assert (picture(page), counter(page)[0]) == (20, 20)

    keys(page, "c")
    page.keyboard.type("<b>a yawn</b>\n")
    expect(page.locator("#looks")).to_contain_text("<b>a yawn</b>")
    page.get_by_role("button", name="History").click()
    page.get_by_role("button", name="Show").last.click()
    page.get_by_role("button", name="Restore it").click()
    assert saved_looks(page) == []
    keys(page, "Control+z Control+Enter")
    page.get_by_role("button", name="Yes, hand it in").click()
    expect(page.get_by_text("is handed in")).to_be_visible()


def test_killing_the_server_loses_no_edit_even_if_the_tab_is_closed(page, installation, tmp_path):
    times, room, server = open_room(page, tmp_path), page.url, installation.started[-1]

    def kill_and(work):
        for process in (*descendants(server), server):
            process.kill()
        server.wait()
        work()
        return installation.serve(port=int(installation.url.rpartition(":")[2]))[0]

    def code_on():
        keys(page, f"{TEN} a {TEN} w")
        expect(page.locator("#trouble")).to_contain_text("cannot be reached")
        expect(page.locator("#saving")).to_contain_text("not saved yet")

    keys(page, f"a {TEN} w")
    server = kill_and(code_on)
    assert [row[0] for row in in_frames(page, times)] == [0, 10, 20, 30]

    page.on("dialog", lambda dialog: dialog.accept())
    kill_and(lambda: (code_on(), page.goto("about:blank")))
    page.goto(room)
    ready(page)
    assert [row[0] for row in in_frames(page, times)] == [0, 10, 20, 30, 40, 50]


def test_two_windows_never_overwrite_each_other(page, new_page, tmp_path):
    times, other = open_room(page, tmp_path), new_page()
    other.context.add_cookies(page.context.cookies())
    other.goto(page.url)
    ready(other)

    keys(page, f"a {TEN} x")
    saved_looks(page)
    keys(other, "w")
    expect(other.locator("#trouble")).to_contain_text("changed in another window")
    assert in_frames(page, times) == [(0, 11, "at")]

    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    ready(tab := opened.value)
    expect(page.locator("#trouble")).to_contain_text("open in another tab")
    keys(page, "u")
    assert in_frames(tab, times) == [(0, 11, "at")]
    tab.get_by_role("button", name="History").click()
    expect(tab.locator("#versions")).to_contain_text("kept apart")
