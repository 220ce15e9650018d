"""A sequence's page. test_main_job.py goes from it to a run."""

from playwright.sync_api import expect


def test_the_button_leads_from_tracks_drawn_by_hand_to_a_release(page, editor, sequence, sequence_name):
    sequence.add_person({0: (0, 0), 15: (1, 0)})
    sequence.operate({"kind": "mark_done", "first": 0, "last": 3, "done": True})
    page.goto("/")
    page.get_by_role("link", name=sequence_name).click()
    expect(page.get_by_role("region", name="Cameras").get_by_role("img")).to_have_count(4)
    expect(page.get_by_role("listitem", name="Frames done")).to_contain_text("4 of 16 frames")
    button = page.get_by_role("region", name="Next step").get_by_role("link")
    button.click()
    editor.expect_frame(4)
    editor.press("b", "End")
    editor.expect_frame(15)
    editor.press("Shift+D")
    editor.expect_saved()

    page.get_by_role("link", name=sequence_name).click()
    expect(button).to_have_text("Make a release")
    button.click()
    expect(page.get_by_label(sequence_name, exact=True)).to_be_checked()


def test_a_state_is_explained_by_pointer_and_keyboard_and_the_editor_keeps_its_keys(page, editor, sequence):
    number = sequence.add_person({0: (0, 0), 15: (1, 0)})
    editor.open(sequence).find(number)
    word, meaning = editor.inspector.get_by_role("button", name="verified", exact=True), page.get_by_role("definition")
    word.dblclick()
    expect(meaning).to_contain_text("Someone drew, checked or imported")
    editor.press("f")
    editor.expect_frame(1)
    expect(meaning).to_have_count(0)
    word.press("Enter")
    expect(meaning).to_be_visible()
    editor.press("Escape")
    expect(meaning).to_have_count(0)
    # That Escape closed the meaning, and left the selection alone.
    expect(word).to_be_focused()
