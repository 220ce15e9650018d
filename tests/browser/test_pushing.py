"""Two users in one sequence."""

from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage, sign_in, watched_context
from tests.browser.server import PASSWORD
from tests.browser.test_saving import type_x


def test_a_colleague_and_their_edits_show_unasked_and_a_page_catches_up_after_a_break(
    browser, server, editor, sequence
):
    number = sequence.add_person({0: (0, 0), 8: (0, 0)})
    server.command("add_member", "grace", "--role", "annotator", stdin=PASSWORD)
    editor.open(sequence).find(number)
    with watched_context(browser, server) as context:
        grace = EditorPage(context.new_page())
        grace.page.goto("/")
        sign_in(grace.page, "grace")
        expect(grace.page.get_by_role("heading", name="Sequences")).to_be_visible()
        grace.open(sequence, frame=8)
        expect(editor.page.get_by_role("group", name="Timeline")).to_contain_text("grace")
        editor.page.get_by_label("Also here").select_option(label="grace, frame 8")
        editor.expect_frame(8)

        asked = []
        editor.page.on("request", lambda request: asked.append(request.url))
        type_x(grace, number, 1.5)
        expect(editor.field("x")).to_have_value("1.50")
        assert [url for url in asked if "/operations/" in url or "/tracks/" in url] == []

        editor.page.context.set_offline(True)
        expect(editor.save_state).to_have_text("Offline, nothing unsaved")
        type_x(grace, number, 2.5)
        grace.expect_saved()
        editor.page.context.set_offline(False)
        expect(editor.field("x")).to_have_value("2.50")
        expect(editor.page.get_by_label("Also here")).to_be_visible()
    expect(editor.page.get_by_label("Also here")).to_have_count(0)
