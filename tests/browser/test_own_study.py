from playwright.sync_api import expect

from tests.processing.test_tracker import LEFT, RIGHT, stage

PIECE = 16 * 2**20


def new_study(page):
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name of the study").fill("Still face")
    page.get_by_role("button", name="Create study").click()


def add_visit(page, name, video, coding=(), consent="analysis"):
    page.get_by_label("Dyad").fill(name)
    page.get_by_label("The family's consent").select_option(consent)
    page.get_by_label("Video").set_input_files(video)
    page.get_by_label("Coding, if there is one").set_input_files(coding)
    page.get_by_role("button", name="Add visit").click()
    expect(page.get_by_text(f"Added {name}, visit 1.")).to_be_visible()


def test_uploading_choosing_a_face_and_running(page, films, tmp_path):
    new_study(page)
    for number in range(2):
        add_visit(page, f"d{number}", films[number].video, films[number].coding)
    add_visit(page, "pair", stage(tmp_path, 50, lambda n: LEFT, lambda n: RIGHT))

    page.get_by_role("link", name="Choose whom to follow").click(timeout=90_000)
    page.get_by_role("button", name="Face 1 from the left").click()
    expect(page.locator("#frame-state")).to_have_text("Eyes seen", timeout=60_000)

    def mesh_is_on_the_right():
        first_x = "fetch(JSON.parse(document.getElementById('review-data').text).track + '0/')"
        return page.evaluate(f"{first_x}.then(r => r.arrayBuffer()).then(b => new Float32Array(b, 0, 1)[0])") > 240

    assert not mesh_is_on_the_right()
    page.get_by_role("button", name="Point out the infant").click()
    box = page.locator("#video").bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + box["width"] / 2 + box["height"] / 3, box["y"] + box["height"] / 2)
    expect(page.locator("#frame-state")).to_have_text("Eyes seen", timeout=60_000)
    assert mesh_is_on_the_right()

    page.get_by_role("link", name="Still face").click()
    page.get_by_role("button", name="Start a run").click()
    expect(page.locator("#subjects-infant tbody th")).to_have_text(["d0", "d1"], timeout=90_000)
    expect(page.get_by_role("link", name="North, pair, visit 1, infant").last).to_be_visible()


def test_an_upload_goes_on_from_where_it_stopped_after_a_reload(page, installation, tmp_path, clip):
    video = tmp_path / "long.mp4"
    video.write_bytes(clip + (PIECE + 8).to_bytes(4) + b"free" + bytes(PIECE))
    offsets = []
    page.on("request", lambda request: request.method == "PATCH" and offsets.append(request.headers["upload-offset"]))
    page.on("dialog", lambda dialog: dialog.accept())
    page.add_init_script(
        """const set = XMLHttpRequest.prototype.setRequestHeader;
        XMLHttpRequest.prototype.setRequestHeader = function (name, value) {
            if (name === "Upload-Offset" && value > 0 && !sessionStorage.online) this.send = () => {};
            set.call(this, name, value);
        };"""
    )
    new_study(page)
    add_visit(page, "d1", video)
    expect(page.locator("#uploads")).to_contain_text("99%")
    expect(page.get_by_role("button", name="Waiting for uploads")).to_be_disabled()
    page.wait_for_timeout(1000)

    page.evaluate("sessionStorage.online = 1")
    page.reload()
    add_visit(page, "d1", video)

    expect(page.get_by_role("link", name="No usable frames")).to_be_visible(timeout=60_000)
    assert offsets == ["0", str(PIECE)]
    [stored] = installation.home.glob("files/dyads/*/*-video")
    assert stored.read_bytes() == video.read_bytes()
