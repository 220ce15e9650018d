from playwright.sync_api import expect

from tests.apps.releases.staging import files_of


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_release_is_split_checked_frozen_exported_scored_deleted_and_restored(page, sequence):
    sequence.add_person({0: (-2, 0), 15: (2, 0)})
    assert sequence.operate({"kind": "mark_done", "first": 0, "last": 11, "done": True}, base=2).ok
    page.goto(f"/projects/{sequence.get()['project']}/releases/new/?sequence={sequence.id}")
    expect(page.get_by_role("region", name="Check")).to_contain_text("Ranges that are not marked done: 1")
    for split, share in (("train", "75"), ("test", "25")):
        page.get_by_label(f"Share of {split}").fill(share)
    page.get_by_label("Withhold the labels of test").check()
    expect(page.get_by_role("region", name="Splits")).to_contain_text("1 person appears in more than one split")
    page.get_by_label("Name of the release").fill("<b>1.0")
    press(page, "Freeze")
    expect(page.get_by_role("heading", name="<b>1.0")).to_be_visible()
    expect(page.get_by_role("row", name="withheld")).to_contain_text("9\u201311")

    page.get_by_label("Format").select_option("csv")
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="-withheld.zip").click()
    answers = files_of(download.value.path().read_bytes())["test/tracks.csv"]
    assert len(answers.splitlines()) == 4
    press(page, "Make the video")
    expect(page.locator("video")).to_have_js_property("videoWidth", 960)

    page.get_by_role("link", name="Statistics").click()
    expect(page.locator("img.release-chart").first).to_have_js_property("naturalWidth", 800)
    page.get_by_role("link", name="Leaderboard").click()
    page.get_by_label("Result", exact=True).set_input_files({"name": "ours.csv", "mimeType": "", "buffer": answers})
    press(page, "Score")
    expect(page.get_by_role("row", name="ours")).to_contain_text("100.0")
    press(page, "Size and yaw")
    expect(page.get_by_role("row", name="ours")).to_contain_text("not given")

    page.on("dialog", lambda dialog: dialog.accept())
    address = page.url
    press(page, "Delete this release")
    expect(page.get_by_role("heading", name="Trash")).to_be_visible()
    assert page.request.get(address).status == 404
    press(page.get_by_role("article", name="<b>1.0"), "Restore")
    expect(page.get_by_role("status")).to_have_text("The release is back, as <b>1.0.")
    assert page.request.get(address).ok


def test_a_new_release_keeps_its_form_and_freezes_once_only_what_its_check_showed(page, sequence):
    sequence.add_person({0: (-2, 0), 15: (2, 0)})
    assert sequence.operate({"kind": "mark_done", "first": 0, "last": 11, "done": True}, base=2).ok
    address = f"/projects/{sequence.get()['project']}/releases/new/?sequence={sequence.id}"
    page.goto(address)
    press(page, "One split")
    page.get_by_label("Name of the release").fill(name := f"Kept {sequence.id}")
    page.get_by_label("Description").fill("A hall.")
    page.get_by_role("link", name="Releases of").click()
    expect(page.get_by_role("link", name="New release")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Name of the release")).to_have_value(name)
    expect(page.get_by_label("Description")).to_have_value("A hall.")
    expect(page.get_by_label("Share of all")).to_have_value("100")

    freeze = page.get_by_role("button", name="Freeze")
    expect(freeze).to_be_enabled()
    assert sequence.operate({"kind": "mark_done", "first": 12, "last": 15, "done": True}, base=3).ok
    freeze.click()
    expect(page.get_by_role("alert")).to_contain_text("has changed the labels")
    expect(page.get_by_role("region", name="Check")).to_contain_text("not marked done: none")
    freeze.dblclick()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    assert [job["kind"] for job in sequence.get("jobs/")] == ["freeze"]
    page.goto(address)
    expect(page.get_by_label("Name of the release")).to_have_value("")
