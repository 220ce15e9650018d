"""Finding people without tracking them, and a project's site detectors."""

from playwright.sync_api import expect

from tests.browser.editor_page import sign_in, watched_context
from tests.browser.server import PASSWORD, SequenceApi
from tests.scenes import write_scene

DETECTORS = """
from annotator.apps.sequences.models import Sequence
from tests.apps.registry.stand_ins import stand_in_detector
stand_in_detector(Sequence.objects.get(name="site"))
stand_in_detector(Sequence.objects.get(name="site"), passed=False, confirmed=60)"""


def test_the_dialog_starts_a_search_or_a_training_once(editor, server, tmp_path):
    write_scene(tmp_path, frames=20)
    server.command("import_sequence", tmp_path, "--name", "searching")
    page, sequence = editor.page, SequenceApi(editor.page.context, "searching")
    dialog = page.get_by_role("dialog")
    editor.open(sequence).press("p")
    dialog.get_by_label("Last frame").fill("3")
    editor.button("Train a site detector on these frames").click()
    expect(dialog.get_by_role("alert")).to_contain_text("needs 20 frames at this rate, not 4")

    dialog.get_by_label("Search whole pictures").check()
    expect(dialog.get_by_label("Use a site detector")).to_be_disabled()
    dialog.get_by_label("Only find objects").check()
    expect(dialog.get_by_label("Tracker")).to_have_count(0)
    expect(dialog.get_by_role("status")).to_contain_text("4 frames, with 16 pictures")
    with page.expect_request("**/searches/") as sent:
        editor.button("Find objects").dblclick()
    assert sent.value.post_data_json.items() >= {"first": 0, "last": 3, "whole_pictures": True}.items()
    expect(page.get_by_role("region", name="Finding objects")).to_be_visible()

    editor.press("p")
    editor.button("Train a site detector on these frames").dblclick()
    expect(page.get_by_role("region", name="Detector training")).to_be_visible()
    assert [each["kind"] for each in sequence.get("jobs/")] == ["train_detector", "detect"]


def test_site_detectors_are_listed_for_all_and_deleted_by_those_who_propose(editor, browser, server, scene):
    # In a project of its own, since runs with the same cameras would use them.
    server.commands(
        ["import_sequence", str(scene), "--name", "site", "--project", "Site"],
        ["add_member", "ada", "--role", "admin", "--project", "Site"],
        ["shell", "--command", DETECTORS],
    )
    server.command("add_member", "sam", "--role", "annotator", "--project", "Site", stdin=PASSWORD)
    page, sequence = editor.page, SequenceApi(editor.page.context, "site")
    editor.open(sequence).press("p")
    estimate = page.get_by_role("dialog").get_by_role("status")
    expect(estimate).to_contain_text("Site detector 1 is used.")
    page.get_by_role("link", name="site detector").click()
    cards = page.get_by_role("region", name="Site detectors").get_by_role("article")
    expect(cards).to_contain_text(["too few boxes, so runs do not use it", "on 114 of 120 boxes"])

    with watched_context(browser, server) as context:
        (theirs := context.new_page()).goto(page.url)
        sign_in(theirs, "sam")
        listed = theirs.get_by_role("region", name="Site detectors")
        expect(listed.get_by_role("article")).to_have_count(2)
        # All that they can press is the word that explains itself.
        expect(listed.get_by_role("button").or_(listed.get_by_role("link"))).to_have_text(["verified"] * 2)

    cards.last.get_by_role("button", name="Delete").dblclick()
    cards.last.get_by_role("button", name="Delete for good").dblclick()
    expect(cards).to_have_count(1)
    expect(page.get_by_role("alert")).to_have_count(0)
    editor.open(sequence).press("p")
    expect(estimate).to_contain_text("to detect objects in.")
    expect(estimate).not_to_contain_text("Site detector")
