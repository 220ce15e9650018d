"""The editor's export dialog, and a release's."""

import pytest
from playwright.sync_api import expect

from tests.browser.server import wait_until


def exports(sequence):
    return [job for job in sequence.get("jobs/") if job["kind"] == "export"]


def finished(sequence, count):
    return wait_until(lambda: [job["download"] for job in exports(sequence) if job["download"]][count - 1 :], "a zip")


@pytest.fixture
def release_page(page, sequence):
    """The address of a release of one person in frames that are not done, which an export has just made."""
    sequence.add_person({0: (-2, 0), 15: (2, 0)})
    assert sequence.post("exports/", {"format": "csv"}).ok
    finished(sequence, 1)
    newest = page.request.get(f"/api/projects/{sequence.get()['project']}/releases/").json()[0]
    return f"/releases/{newest['id']}/"


def test_a_double_click_on_export_starts_one_job(page, sequence, release_page):
    page.goto(release_page)
    page.get_by_label("Format").select_option("coco")
    page.get_by_role("button", name="Export", exact=True).dblclick()
    expect(page.get_by_role("link", name="-coco.zip")).to_be_visible()
    assert len(exports(sequence)) == 2


def test_the_last_export_in_the_editor_is_its_own_and_no_releases(page, editor, sequence, release_page):
    (own,) = finished(sequence, 1)
    page.goto(release_page)
    editor.button("Export").click()
    finished(sequence, 2)
    editor.open(sequence).button("Export").click()
    expect(page.get_by_role("link", name="Download the last export")).to_have_attribute("href", own)


def test_a_releases_choices_outlive_a_reload_and_mot_asks_about_unfinished_frames(page, editor, release_page):
    page.goto(release_page)
    page.get_by_label("Format").select_option("mot")
    page.reload()
    expect(page.get_by_label("Format")).to_have_value("mot")
    editor.button("Export").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot mark a frame as unfinished")
    page.get_by_label("Include frames that are not done").check()
    editor.button("Export").click()
    expect(page.get_by_role("article", name="MOTChallenge")).to_contain_text("16 of the 16 frames are not done")


def test_tight_boxes_are_offered_for_2d_formats_and_need_detections(
    page, editor, server, scene, sequence, release_page
):
    tight = page.get_by_label("Tight 2D boxes")
    page.goto(release_page)
    expect(tight).to_be_disabled()
    server.command("import_detections", sequence.get()["name"], scene / "detections.csv")
    editor.open(sequence).button("Export").click()
    expect(page.get_by_label("Format")).to_have_value("csv")
    expect(tight).to_be_hidden()
    page.get_by_label("Format").select_option("coco")
    tight.check()
    page.get_by_role("dialog").get_by_role("button", name="Export", exact=True).click()
    finished(sequence, 2)
    assert "COCO, with tight boxes" in str(exports(sequence))


def test_the_editors_dialog_keeps_what_was_entered_until_the_export_starts(page, editor, sequence):
    sequence.add_person({0: (-2, 0), 15: (2, 0)})
    dialog = page.get_by_role("dialog")
    editor.open(sequence).button("Export").click()
    dialog.get_by_label("Format").select_option("mot")
    editor.button("Train 90% / test 10%").click()
    dialog.get_by_label("Last frame").first.fill("9")
    page.reload()
    editor.button("Export").click()
    expect(dialog.get_by_label("Last frame").first).to_have_value("9")
    dialog.get_by_role("button", name="Export").click()
    expect(dialog.get_by_role("alert")).to_contain_text("split train (")
    dialog.get_by_label("Include frames that are not done").check()
    dialog.get_by_role("button", name="Export").dblclick()
    expect(page.get_by_role("link", name="Download")).to_be_visible()
    (job,) = exports(sequence)
    assert "train: 10 cuboids" in job["message"]
    editor.button("Export").click()
    expect(dialog.get_by_label("Format")).to_have_value("csv")
