"""An audit, from its form to the release's check."""

from playwright.sync_api import expect

from tests.browser.review_page import expect_painted

ORANGE = (255, 179, 71)


def fill(audit, but):
    """Called in the server's own home, since a person would take minutes."""
    from django.contrib.auth.models import User

    from tests.apps.audits.staging import answer_clean

    answer_clean(audit, User.objects.get(username="ada"), but)


def test_an_audit_is_answered_by_keys_and_its_pass_finishes_the_frames(page, sequence, server):
    for y in (-1.5, 1.5):
        sequence.add_person({0: (-2, y), 15: (1.75, y)})
    check, progress = page.get_by_role("article", name="Check"), page.get_by_role("complementary", name="Progress")

    def answer(key, shown):
        expect(check).to_have_attribute("data-check", shown)
        expect(check.get_by_role("button", name="Cannot tell")).to_be_enabled()
        page.keyboard.press(key)

    page.goto(f"/sequences/{sequence.id}/audit/?first=2")
    page.get_by_role("button", name="Start the audit").dblclick()
    answer("y", "stretch 0")
    expect(progress).to_contain_text("119 more checks")
    with page.expect_response("**/answers/"):
        answer("c", "stretch 1")
    assert len(sequence.get("notes/")["comments"]) == 1
    page.keyboard.press("Control+z")
    expect(check).to_have_attribute("data-check", "stretch 1")
    assert sequence.get("notes/")["comments"] == []

    (audit,) = sequence.get("audits/")
    server.command("shell", "--command", f"from {__name__} import fill; fill({audit['id']}, 1)")
    page.reload()
    expect_painted(check.locator("canvas").first, ORANGE)
    answer("y", "patch 59")
    page.get_by_role("button", name="Mark frames").dblclick()
    page.get_by_role("link", name="Make a release").click()
    expect(page.get_by_role("region", name="Check")).to_contain_text("The audit of frames 2 to 15 passed")
    assert sequence.get("notes/")["done"] == [[2, 15]]
