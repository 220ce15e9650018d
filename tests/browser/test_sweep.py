"""The sweep in the editor."""

from playwright.sync_api import expect

from annotator.apps.sequences.selectors import sequence_named
from tests.apps.review.staging import stage_run, walk


def stage(name):
    """Called in the server's own home."""
    people = [walk(1, 0, 15, (-3, -2), (0, -2)), walk(2, 0, 15, (3, 2), (0, 2))]
    stage_run(sequence_named(name), people, weak_links={(1, 5): 0.85, (2, 10): 0.85})


def test_the_sweep_plays_on_by_itself_and_leaves_out_what_was_corrected_meanwhile(
    page, editor, server, sequence, sequence_name
):
    server.command("shell", "--command", f"from {__name__} import stage; stage({sequence_name!r})")
    card = page.get_by_role("region", name="Sweep")
    editor.open(sequence)
    editor.press(".")
    expect(card).to_contain_text("clip 1 of")
    expect(card).to_contain_text("clip 2 of")
    editor.press("Space", "Control+a", "y")
    editor.expect_saved()
    expect(card).to_contain_text("clip 2 of")
    editor.press(".")
    expect(page.get_by_text("The sweep is finished.")).to_be_visible()
    expect(card).to_have_count(0)
