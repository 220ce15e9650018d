"""What a run withheld, as the editor shows it."""

import re

from playwright.sync_api import expect

from annotator.apps.sequences.selectors import sequence_named
from tests.apps.review.staging import stage_run, walk
from tests.browser.editor_page import EditorPage

PLUS = (1, 2, 1.75 / 2)
POLL = re.compile(r"/operations/\?")


def stage(name):
    """Called in the server's own home."""
    sure = walk(1, 0, 15, (-3, -2), (0, -2))
    stage_run(sequence_named(name), [sure], [sure, walk(2, 2, 13, PLUS[:2], score=0.4)])


def test_a_candidate_is_accepted_once_by_a_double_click_and_a_second_tab_and_undo_brings_it_back(
    page, editor, server, sequence, sequence_name
):
    server.command("shell", "--command", f"from {__name__} import stage; stage({sequence_name!r})")
    # This tab hears of no edit, so it goes on offering the candidate.
    stale = EditorPage(page.context.new_page())
    stale.page.route_web_socket("**/api/events/", lambda socket: None)
    with stale.page.expect_response(POLL) as poll:
        stale.open(sequence, 5).expect_drawn("C1", PLUS)
    nothing_new = poll.value.json()
    stale.page.route(POLL, lambda route: route.fulfill(json=nothing_new))

    editor.open(sequence, 5).expect_drawn("C1", PLUS)
    page.mouse.move(*editor.on_screen("C1", PLUS))
    expect(page.get_by_text("Click to accept frames 2\N{EN DASH}13 as a new person")).to_be_visible()
    page.mouse.dblclick(*editor.on_screen("C1", PLUS), delay=30)
    expect(editor.row(2)).to_be_visible()
    editor.expect_saved()
    assert sequence.tracks()[2]["segments"] == [{"first": 2, "last": 13, "state": "accepted"}]

    stale.click("C1", PLUS)
    expect(stale.page.get_by_text("already been labelled, as track 2").first).to_be_visible()
    stale.page.unroute(POLL)
    expect(stale.row(2)).to_be_visible()
    assert list(sequence.tracks()) == [1, 2]

    editor.press("Control+z")
    expect(editor.row(2)).to_have_count(0)
    editor.expect_drawn("C2", PLUS)
    assert list(sequence.tracks()) == [1]
    editor.press("3")
    editor.expect_drawn("C2", PLUS, drawn=False)
