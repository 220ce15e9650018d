from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage, watched_context
from tests.browser.server import PASSWORD, SequenceApi


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_a_newcomer_is_invited_labels_a_range_and_has_it_reviewed(browser, server, page, sequence, sequence_name):
    sequence.add_person({0: (-2, -1.5), 15: (2, -1.5)})
    sequence.add_person({0: (-2, 0), 7: (0, 0)})
    sequence.add_person({8: (0.2, 0), 15: (2, 0)})
    sequence.add_person({0: (-2, 1.5), 7: (0, 1.5)})
    page.goto(f"/projects/{sequence.get()['project']}/")
    press(page, "Make a link")
    link = page.get_by_label("Invitation link").input_value()

    with watched_context(browser, server) as context:
        own = context.new_page()
        own.goto(link)
        for label, text in {"User name": "newcomer", "Password": PASSWORD, "The same again": PASSWORD}.items():
            own.get_by_label(label).fill(text)
        press(own, "Join")
        expect(own.get_by_role("heading", name="Sequences")).to_be_visible()

        page.goto(f"/sequences/{sequence.id}/ranges/")
        for name in ("local", "newcomer", "Divide among 2 members"):
            press(page, name)
        expect(page.get_by_label("Assignee of Frames 8\u201315")).to_have_value("newcomer")

        own.get_by_role("link", name="My work", exact=True).click()
        assert own.get_by_role("link", name="Questions").get_attribute("href").endswith("/review/?first=8&last=15")
        own.get_by_role("link", name="Editor").click()
        editor, card = EditorPage(own), own.get_by_role("region", name="Assigned range")
        editor.expect_frame(8)
        expect(card.get_by_role("group", name="At its start")).to_have_text(
            "At its start from localCrossing 1To carry on 4One person? 2 3Join"
        )
        press(card, "Join 2 and 3")
        press(card, "Show 4")
        editor.expect_frame(7)
        expect(card).to_contain_text("This frame is outside it.")
        editor.press("v")
        editor.expect_frame(15)
        editor.click("C1", (1.5, 1.5, 0))
        expect(card.get_by_role("group", name="At its start")).to_have_text("At its start from localCrossing 124")
        editor.find(1)
        editor.press("Delete")
        card.get_by_label("Note").fill("<b>1</b> is nobody")
        press(card, "Send to review")
        expect(card).to_contain_text("in review")
        stored = SequenceApi(context, sequence_name)
        assert [stored.spans(number) for number in stored.tracks()] == [[(0, 7)], [(0, 15)], [(0, 15)]]

    page.goto("/work/")
    expect(page.get_by_role("region", name="Waiting for your review")).to_contain_text("newcomer: <b>1</b> is nobody")
    press(page, "Approve")
    expect(page.get_by_text("Nothing is waiting for you.")).to_be_visible()
    page.goto(f"/projects/{sequence.get()['project']}/team/")
    row = page.get_by_role("region", name="By person").get_by_role("row", name="newcomer")
    expect(row.get_by_role("img")).to_have_accessible_name("8 frames approved")


def test_a_token_is_made_and_revoked_and_the_api_can_be_tried_in_the_browser(page):
    page.goto("/account/")
    page.get_by_label("What it is for").fill("trying")
    press(page, "Make a token")
    headers = {"Authorization": f"Bearer {page.get_by_label('New token').input_value()}"}
    assert page.request.get("/api/me/", headers=headers).ok
    with page.expect_response("**/tokens/*/"):
        press(page, "Revoke trying")
    assert page.request.get("/api/me/", headers=headers).status == 401

    page.get_by_role("link", name="the API").click()
    page.get_by_text("Say who is asking").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "ada"')
