import pytest
from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage, watched_context
from tests.browser.server import PASSWORD, SequenceApi


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def join(page, link, name):
    page.goto(link)
    for label, text in {"User name": name, "Password": PASSWORD, "The same again": PASSWORD}.items():
        page.get_by_label(label).fill(text)
    press(page, "Join")
    expect(page.get_by_role("heading", name="Sequences")).to_be_visible()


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
        join(own, link, "newcomer")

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
            "At its start from localCrossing 1To carry on 4One track? 2 3Join"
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
    # Until the page has said this, Approve asks first.
    expect(page.get_by_text("8 frames not marked done")).to_be_visible()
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
    # Of so long a list, Swagger UI draws only what is in sight.
    page.get_by_placeholder("Filter by tag").fill("accounts")
    page.get_by_text("Say who is asking").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "ada"')


def answer_between_the_clicks(page, button, done):
    """A double click on a fast server: the page has changed before the second click comes."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        done()
    # Nothing is to happen, so there is nothing to wait for but time.
    page.wait_for_timeout(300)


def test_a_double_click_revokes_one_token(page):
    def names():
        return {each["name"] for each in page.request.get("/api/me/tokens/").json()}

    before = names()
    page.goto("/account/")
    for name in ("first", "second"):
        page.get_by_label("What it is for").fill(name)
        press(page, "Make a token")
        expect(page.get_by_role("button", name=f"Revoke {name}")).to_be_visible()
    revoke = page.get_by_role("button", name="Revoke first")
    answer_between_the_clicks(page, revoke, lambda: expect(revoke).to_have_count(0))
    assert names() == {*before, "second"}


@pytest.fixture(scope="module")
def annies_cookies():
    """Filled by the first test that needs her, since hashing a password is slow by design."""
    return []


@pytest.fixture
def annie(browser, server, page, sequence, annies_cookies):
    """The page of an annotator who has two ranges. They are removed afterwards."""
    with watched_context(browser, server) as context:
        context.add_cookies(annies_cookies)
        own = context.new_page()
        if not annies_cookies:
            invitation = send(page, "post", f"projects/{sequence.get()['project']}/invitations/", role="annotator")
            join(own, invitation["link"], "annie")
            annies_cookies += context.cookies()
        sequence.post("assignments/", {"assignees": ["annie"], "ranges_each": 2})
        yield own
    for each in sequence.get("assignments/"):
        send(page, "delete", f"assignments/{each['id']}/")


def send(page, method, route, **body):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    response = getattr(page.request, method)(f"/api/{route}", data=body, headers={"X-CSRFToken": token})
    assert response.ok, response.text()
    return response.body() and response.json()


def stages(sequence):
    return [each["state"] for each in sequence.get("assignments/")]


def test_a_double_click_sends_one_range_to_review(annie, sequence):
    annie.goto("/work/")
    button, sent = annie.get_by_role("button", name="Send to review"), annie.get_by_role("button", name="Take back")
    answer_between_the_clicks(annie, button, lambda: expect(sent.first).to_be_visible())
    assert stages(sequence) == ["in_review", "assigned"]


def test_a_double_click_on_the_editors_card_does_not_take_the_range_back(annie, sequence):
    EditorPage(annie).open(sequence)
    card = annie.get_by_role("region", name="Assigned range")
    expect(card).to_contain_text("no tracks yet")
    states = card.get_by_role("button", name="Take back").or_(card.get_by_text("Taken back"))
    answer_between_the_clicks(annie, card.get_by_role("button", name="Send to review"), states.first.wait_for)
    assert stages(sequence) == ["in_review", "assigned"]


@pytest.fixture
def submitted(page, annie, sequence):
    """Her two ranges wait for a review."""
    for each in sequence.get("assignments/"):
        send(annie, "post", f"assignments/{each['id']}/submission/", note="")
    return page.get_by_role("article")


def test_a_double_click_approves_one_range(page, sequence, submitted):
    sequence.add_person({0: (0, 0), 15: (1, 0)})
    page.goto("/work/")
    expect(submitted.first).to_contain_text("1 of 1 track verified")
    approve = submitted.first.get_by_role("button", name="Approve")
    answer_between_the_clicks(page, approve, lambda: expect(submitted.filter(has_text="0\u20137")).to_have_count(0))
    assert stages(sequence) == ["approved", "in_review"]


def test_approving_an_untouched_range_says_so_first(page, sequence, submitted):
    page.goto("/work/")
    press(submitted.first, "Approve")
    expect(submitted.first).to_contain_text("Nobody has marked 8 of 8 frames done.")
    assert stages(sequence) == ["in_review", "in_review"]
    press(page, "Approve anyway")
    expect(submitted).to_have_count(1)
    assert stages(sequence) == ["approved", "in_review"]


def test_what_is_entered_for_a_range_outlives_a_reload(page, sequence):
    page.goto(f"/sequences/{sequence.id}/ranges/")
    press(page, "ada")
    page.get_by_label("Last frame").fill("9")
    page.get_by_label("Note").fill("Mind the door")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("Mind the door")
    press(page, "Assign")
    expect(page.get_by_label("Assignee of Frames 0\u20139")).to_have_value("ada")
    expect(page.get_by_label("Note")).to_have_value("")
    page.goto("/work/")
    page.get_by_label("Note").fill("Half a tho")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("Half a tho")
    send(page, "delete", f"assignments/{sequence.get('assignments/')[0]['id']}/")


@pytest.fixture
def labelling(page, sequence):
    """The route of the project's settings, which are put back afterwards."""
    route = f"projects/{sequence.get()['project']}/labelling/"
    before = page.request.get(f"/api/{route}").json()
    yield route
    send(page, "put", route, **before)


def test_unsaved_settings_outlive_a_reload_and_join_a_colleagues(page, sequence, labelling, editor):
    person = page.request.get(f"/api/{labelling}").json()["classes"][0]
    load = {"name": "load", "kind": "choice", "choices": ["empty", "ful"]}
    cart = {"name": "cart", "size": person["size"], "attributes": [load]}
    send(page, "put", labelling, classes=[person, cart], guidelines="Label everyone.")
    sequence.add_person({0: (0, 0)})
    identity = sequence.tracks()[1]["id"]
    sequence.operate({"kind": "describe", "identity": identity, "label": "cart", "attributes": {"load": "ful"}})
    editor.open(sequence).find(1)

    (tab := page.context.new_page()).goto(f"/projects/{sequence.get()['project']}/")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_label("Guidelines").fill("Label everyone.\nTrolleys too.")
    tab.get_by_label("Class", exact=True).last.fill("trolley")
    tab.get_by_label("Choices").fill("empty, full")
    tab.reload()
    expect(tab.get_by_label("Guidelines")).to_have_value("Label everyone.\nTrolleys too.")
    dog = {"name": "dog", "size": person["size"], "attributes": []}
    send(page, "put", labelling, classes=[person, cart, dog], guidelines="Dogs too.\nLabel everyone.")
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("1 track with the choice ful of load")
    for name in ("Save these changes", "Add mine to theirs", "Save", "Save these changes"):
        press(tab, name)
    expect(tab.get_by_role("status")).to_have_text("Saved")
    saved = page.request.get(f"/api/{labelling}").json()
    assert [each["name"] for each in saved["classes"]] == ["person", "trolley", "dog"]
    assert saved["guidelines"] == "Dogs too.\nLabel everyone.\nTrolleys too."

    page.bring_to_front()
    expect(page.get_by_label("Class", exact=True)).to_have_value("trolley")
    expect(page.get_by_role("combobox", name="load")).to_have_value("full")
