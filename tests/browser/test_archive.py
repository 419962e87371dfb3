import shutil

from playwright.sync_api import expect

from tests.browser.test_own_study import new_study
from tests.clips import babble, write_clip
from tests.processing.test_formats import eaf


def test_a_folder_is_proposed_corrected_uploaded_and_read_with_one_set_of_choices(page, installation, tmp_path):
    folder, room = tmp_path / "Archive 2019", babble(20, seed=1)
    (folder / "videos").mkdir(parents=True)
    for name, start in (("d01_baby", 0), ("d01_mum", 32_000), ("d02_baby", 1000)):
        write_clip(folder / f"videos/{name}.mkv", range(0, 12_000, 40), sound=room[start:])
    shutil.copy(folder / "videos/d02_baby.mkv", folder / "videos/d03_baby.mkv")
    (folder / "videos/d04_baby.mp4").write_text("not a video")
    for name, end in (("d01_AB", 3000), ("d01_CD", 4000), ("second family", 4000)):
        (folder / f"{name}.eaf").write_text(eaf({"gaze": [(name, "mum", 2000, end)]}, [("v.mkv", 1000)]))
    (folder / "d01_mum.csv").write_text("onset_ms,offset_ms,code\n100,900,at\n")
    sent = []
    page.on("request", lambda request: request.method == "PATCH" and sent.append(request.url))
    new_study(page)
    page.get_by_role("link", name="Import", exact=True).click()

    page.get_by_label("Or choose the folder").set_input_files(folder)
    expect(page.get_by_text("The same as videos/d02_baby.mkv")).to_be_visible()
    page.get_by_label("Dyad of second family.eaf").fill("d02")
    page.get_by_label("Role of second family.eaf").select_option("primary")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("8 of the rows cannot be taken")).to_be_visible()
    page.get_by_label("Consent, for the rows").select_option("analysis")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("7 of 8 files have arrived.")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("d04_baby.mp4: this is not a video")).to_be_visible()

    page.reload()
    page.get_by_label("Or choose the folder").set_input_files(folder)
    expect(page.get_by_text("Uploaded already, so it is not sent again.")).to_have_count(3)
    expect(page.get_by_label("Dyad of second family.eaf")).to_have_value("d02")
    page.get_by_label("Upload of videos/d04_baby.mp4").uncheck()
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("7 of 7 files have arrived.")).to_be_visible(timeout=60_000)
    assert len(sent) == 4

    expect(page.locator("#waiting li")).to_have_count(3, timeout=60_000)
    page.locator("#waiting").get_by_role("link", name="d01_AB.eaf").click()
    page.get_by_label("mum", exact=True).select_option("at")
    lane = page.locator(".lane.human")
    lane.click(position={"x": 3.5 / 12 * lane.bounding_box()["width"], "y": 5})
    expect(page.locator(".timeline .now").last).to_have_text("at")
    page.get_by_label("Read the 2 other waiting files").check()
    page.get_by_role("button", name="Import 1 interval").click()
    expect(page.locator("#waiting li")).to_have_count(0)

    codings = "SELECT person, role, coder_name, CAST(rows AS text) "
    codings += "FROM coding_coding c JOIN coding_codingversion v ON c.id = coding_id"
    assert sorted(installation.query(codings)) == [
        ("infant", "primary", "AB", '[[3000, 4000, "at"]]'),
        ("infant", "primary", "Coder 1", '[[3000, 5000, "at"]]'),
        ("infant", "reliability", "CD", '[[3000, 5000, "at"]]'),
        ("parent", "primary", "", '[[2100, 2900, "at"]]'),
    ]

    [(second,)] = installation.query("SELECT id FROM catalog_recording WHERE person = 'parent'")
    page.goto(f"{installation.url}/recordings/{second}/line-up/")
    lane = page.locator(".lane.thin").first
    lane.click(position={"x": 0.5 * lane.bounding_box()["width"], "y": 5})
    page.get_by_role("button", name="+1 frame").click()
    expect(page.get_by_label("Offset in ms")).to_have_value("1960")
    first, other = page.locator("video").evaluate_all("videos => videos.map(video => video.currentTime)")
    assert round(first - other, 3) == 1.96
