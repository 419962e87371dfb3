from playwright.sync_api import expect

from tests.browser.conftest import confirm_password
from tests.browser.test_own_study import add_visit, new_study
from tests.support import PASSWORD, phone_code, rows_of


def link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def accept(inviter, guest, name, lab=None):
    guest.goto(inviter.get_by_label("Invitation link").input_value())
    link(inviter, "Done")
    guest.get_by_label("Your name").fill(name)
    guest.get_by_label("Password").fill(PASSWORD)
    if lab:
        guest.get_by_label("Your lab's name").fill(lab)
    guest.get_by_role("button", name="Create account and join").click()


def test_two_labs_from_invitation_to_a_pooled_run(page, new_page, films):
    north, south, coder = page, new_page(), new_page()
    new_study(north)
    link(north, "Labs")
    north.get_by_label("Email of someone").fill("admin@south.example")
    north.get_by_role("button", name="Invite").click()
    accept(north, south, "South admin", lab="South")
    link(north, "Overview")
    for number, (lab, consent) in enumerate(
        [(north, "shared"), (north, "pending"), (south, "analysis"), (south, "shared")]
    ):
        add_visit(lab, f"d{number}", films[number].video, films[number].coding, consent)
    for lab in (north, south):
        expect(lab.locator("#uploads li")).to_have_count(0)

    south.get_by_role("button", name="Start a run").click()
    expect(south.locator("#subjects-infant tbody th")).to_have_text(["d0", "d2", "d3"], timeout=120_000)
    run, mean_kappa = south.url, south.locator(".lead dd").first.inner_text()
    expect(south.get_by_text("d1")).to_have_count(0)
    north.goto(run)
    expect(north.locator(".lead dd").first).to_have_text(mean_kappa)
    link(north, "d2")
    expect(north.get_by_text("Only South may watch this visit.")).to_be_visible()
    expect(north.locator("video, main img")).to_have_count(0)

    link(north, "Your lab")
    north.get_by_label("Email").fill("coder@north.example")
    north.get_by_label("Role", exact=True).select_option("coder")
    north.get_by_role("button", name="Invite").click()
    accept(north, coder, "North coder")
    south.goto(run)
    link(south, "d3")
    south.get_by_label("Ask someone to code it").select_option(label="North coder, North")
    south.get_by_role("button", name="Assign").click()
    coder.reload()
    link(coder, "d3, visit 1")
    expect(coder.locator("video")).to_have_js_property("readyState", 4)

    link(south, "Change or withdraw consent")
    link(south, "Withdraw…")
    south.get_by_role("button", name="Withdraw consent").click()
    assert coder.reload().status == 404
    north.goto(run)
    expect(north.locator("#outdated")).to_contain_text("Run again without them")
    expect(north.locator("#subjects-infant tbody th")).to_have_text(["d0", "d2"])
    expect(north.locator(".lead dd").first).to_have_text(mean_kappa)

    link(south, "Audit trail")
    south.get_by_label("Who").fill("North")
    south.get_by_label("What").select_option("watch")
    with south.expect_download() as download:
        south.get_by_role("button", name="Export as CSV").click()
    assert [(row["name"], row["subject"]) for row in rows_of(download.value.path())] == [("North coder", "d3")]

    link(north, "Your lab")
    link(north, "Set up your own first")
    confirm_password(north)
    north.get_by_label("Code", exact=True).fill(phone_code(north.locator("#key").inner_text()))
    north.get_by_role("button", name="Turn it on").click()
    link(north, "Your lab")
    north.get_by_role("button", name="Require it").click()
    coder.goto(run)
    expect(coder.get_by_text("North requires two-factor sign-in.")).to_be_visible()
