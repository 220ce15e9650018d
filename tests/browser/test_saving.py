import math
import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage, sign_in, stop_pushes


def type_in(editor, field, value):
    editor.field(field).fill(str(value))
    editor.press("Enter")


def type_x(editor, number, x):
    editor.row(number).click()
    type_in(editor, "x", x)


def test_an_edit_made_while_the_server_is_dead_is_saved_once_after_a_reload(editor, sequence, server):
    editor.open(sequence)
    editor.click("C1", (-2, 0, 0))
    editor.click("C1", (0, -3, 0))
    editor.expect_saved()
    server.stop()
    editor.click("C1", (3, -2, 0))
    expect(editor.save_state).to_have_text("1 change not saved")
    expect(editor.page.get_by_role("alert")).to_contain_text("The server cannot be reached")

    editor.page.goto("about:blank")
    server.start()
    editor.page.goto("/")
    expect(editor.page.get_by_text("1 change not saved yet")).to_be_visible()
    editor.page.get_by_role("link", name=sequence.get()["name"]).click()
    editor.page.get_by_role("link", name="Save my changes").click()
    editor.expect_frame(0)
    editor.expect_saved()
    assert [round(track["keyframes"][0]["cuboid"]["x"]) for track in sequence.tracks().values()] == [-2, 0, 3]
    assert len(sequence.edits()) == 3


def test_quick_nudges_on_a_link_that_loses_answers_all_count_once(editor, sequence):
    number = sequence.add_person({0: (0, 0), 5: (0, 0)})
    posts = []

    def lose_some_answers(route):
        posts.append(route.request.post_data)
        response = route.fetch()
        route.abort() if len(posts) % 7 == 1 else route.fulfill(response=response)

    editor.page.route("**/operations/", lose_some_answers)
    editor.open(sequence).row(number).click()
    editor.canvas("Map").hover()
    editor.press(*["ArrowRight"] * 20, "f")
    editor.expect_saved()
    assert sequence.cuboid(number, 0)["x"] == pytest.approx(0.4)
    assert len(sequence.edits()) == 2 + 20


def test_an_edit_survives_an_expired_sign_in(editor, sequence):
    number = sequence.add_person({0: (0, 0), 5: (0, 0)})
    editor.open(sequence, frame=3).page.context.clear_cookies(name="annotator_session")
    type_x(editor, number, 2)
    expect(editor.save_state).to_have_text("1 change not saved")
    editor.page.get_by_role("link", name="Sign in again").click()
    sign_in(editor.page, "ada")
    editor.expect_frame(3)
    editor.expect_saved()
    assert sequence.cuboid(number, 3)["x"] == 2


def test_of_two_tabs_that_move_one_person_the_later_keeps_a_draft(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    first, second = editor.open(sequence), EditorPage(editor.page.context.new_page()).open(sequence)
    stop_pushes(second.page)
    second.page.route("**/operations/**", lambda route: route.abort())
    expect(second.save_state).to_contain_text("Offline")
    for tab, x, feet in [(first, 1, (-2, 0, 0)), (second, 2, (0, -3, 0))]:
        type_x(tab, number, x)
        tab.click("C1", feet)
        first.expect_saved()
    expect(second.save_state).to_have_text("2 changes not saved")

    second.page.unroute("**/operations/**")
    expect(second.page.get_by_text(f"has meanwhile changed person {number}")).to_be_visible()
    expect(second.save_state).to_have_text("1 change not saved")
    assert sequence.cuboid(number, 0)["x"] == 1
    assert len(sequence.tracks()) == 3

    second.page.reload()
    second.expect_frame(0)
    second.row(number).click()
    expect(second.field("x")).to_have_value("1.00")
    expect(second.page.get_by_role("row", name=f"Place of person {number}")).to_have_text(
        re.compile(r"2\.00, 0\.00.*1\.00, 0\.00")
    )
    second.expect_drawn("C1", (2.25, 0.25, 1.75))
    second.button("Apply again").click()
    second.expect_saved()
    first.row(number).click()
    expect(first.field("x")).to_have_value("2.00")

    # The first tab undoes its own new person, but not its move, which the second tab has since built on.
    first.press("Control+z", "Control+z")
    first.button("Discard").click()
    first.expect_saved()
    assert (sequence.cuboid(number, 0)["x"], len(sequence.tracks())) == (2, 2)


@contextmanager
def offline(editor, noticed=True):
    stop_pushes(editor.page)
    editor.page.route("**/api/**", lambda route: route.abort())
    if noticed:
        expect(editor.save_state).to_contain_text("Offline")
    yield
    editor.page.unroute("**/api/**")


def test_what_the_screen_shows_after_an_offline_undo_is_what_is_saved(editor, sequence):
    number = sequence.add_person({0: (0, 0), 5: (0, 0)})
    type_x(editor.open(sequence), number, 1)
    type_in(editor, "Height", 1.5)
    type_in(editor, "Yaw °", 90)
    editor.expect_saved()
    editor.page.reload()
    editor.row(number).click()
    editor.expect_saved()
    editor.canvas("Map").hover()
    with offline(editor, noticed=False):
        editor.press(*["Control+z"] * 3)
        expect(editor.page.get_by_role("alert")).to_contain_text("The server cannot be reached")
        expect(editor.save_state).to_have_text("Offline, nothing unsaved")
        editor.press("ArrowRight")
        expect(editor.field("x")).to_have_value(re.compile(r"\.02$"))
        shown = [float(editor.field(each).input_value()) for each in ("x", "Height", "Yaw °")]
        announced = editor.notice.inner_text()
    editor.expect_saved()
    last = sequence.cuboid(number, 5)
    stored = sequence.cuboid(number, 0)
    assert shown == pytest.approx([stored["x"], last["height"], math.degrees(stored["yaw"])])
    assert "Nothing changed" in announced

    editor.press(*["Control+z"] * 4)
    expect(editor.field("x")).to_have_value("0.00")
    editor.expect_saved()
    assert sequence.cuboid(number, 0) == last | {"height": 1.75}


def test_a_held_undo_key_does_not_run_ahead_of_the_screen_and_a_typed_value_follows_it(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    editor.open(sequence)
    for x in (1, 2, 3):
        type_x(editor, number, x)
    editor.expect_saved()
    editor.page.reload()
    editor.row(number).click()
    editor.expect_saved()
    held = []
    editor.page.route("**/operations/", lambda route: route.continue_() if held else held.append(route))
    for key in ("Control", "z", "z", "z"):
        editor.page.keyboard.down(key)
    for key in ("z", "Control"):
        editor.page.keyboard.up(key)
    type_in(editor, "Height", 1.5)
    expect(editor.notice).to_contain_text("Undo: Move")
    while not held:
        editor.page.wait_for_timeout(10)
    held[0].continue_()
    editor.expect_saved()
    assert (sequence.cuboid(number, 0)["x"], sequence.cuboid(number, 0)["height"]) == (2, 1.5)


def test_the_offline_undo_of_a_comment_shows(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    editor.open(sequence).row(number).click()
    editor.page.get_by_role("tab", name="Comments").click()
    editor.page.get_by_label("New comment").fill("Who is this?")
    editor.press("Enter")
    editor.expect_saved()
    with offline(editor):
        editor.press("Control+z")
        expect(editor.save_state).to_have_text("1 change not saved")
        assert editor.page.get_by_text("No open comments").is_visible()
    editor.expect_saved()
    assert sequence.get("notes/")["comments"] == []


def colleague(sequence, number, **change):
    base = sequence.get("outline/")["revision"]
    assert sequence.operate({"identity": sequence.tracks()[number]["id"], **change}, base).ok


def test_applying_a_drag_again_keeps_the_height_that_a_colleague_typed(editor, sequence):
    number = sequence.add_person({0: (0, 0), 5: (0, 0)})
    editor.open(sequence).row(number).click()
    editor.grab("C1", (0, 0, 0), (1, 1, 0))
    colleague(sequence, number, kind="resize", length=0.5, width=0.5, height=1.2)
    editor.page.mouse.up()
    editor.button("Apply again").click()
    editor.expect_saved()
    assert sequence.position(number, 0) == pytest.approx((1, 1), abs=0.1)
    assert [sequence.cuboid(number, frame)["height"] for frame in (0, 5)] == [1.2, 1.2]


def test_ten_refused_edits_share_one_card_that_leaves_out_the_undone(editor, sequence):
    number = sequence.add_person({0: (0, 0), 15: (0, 0)})
    editor.open(sequence).row(number).click()
    editor.page.route("**/operations/**", lambda route: route.abort())
    for frame in range(10):
        editor.expect_frame(frame)
        type_in(editor, "x", frame + 1)
        editor.press("f")
    editor.press("Control+z")
    colleague(sequence, number, kind="resize", length=0.5, width=0.5, height=1.2)
    editor.page.unroute("**/operations/**")
    expect(editor.page.get_by_text("cannot be reached")).to_have_count(0)
    expect(editor.save_state).to_contain_text("changes not saved")
    assert editor.page.get_by_role("alert").count() == 1
    expect(editor.page.get_by_role("alert")).to_contain_text("Not saved: 9 changes")
    expect(editor.button("Discard all")).to_be_in_viewport(ratio=1)
    editor.button("Apply all").dblclick()
    editor.expect_saved()
    keyframes = sequence.tracks()[number]["keyframes"]
    assert [(key["cuboid"]["x"], key["cuboid"]["height"]) for key in keyframes] == [
        (x, 1.2) for x in [*range(1, 10), 0]
    ]


def test_a_draft_for_a_deleted_person_offers_to_restore_them(editor, sequence):
    number = sequence.add_person({0: (0, 0), 5: (0, 0)})
    editor.open(sequence).row(number).click()
    with offline(editor):
        type_in(editor, "x", 1)
        colleague(sequence, number, kind="delete")
    card = editor.page.get_by_role("alert").filter(has_text="Not saved: ")
    expect(editor.row(number)).to_have_count(0)
    assert "deleted" in card.inner_text()
    expect(editor.button("Apply again")).to_have_count(0)
    editor.button(f"Restore person {number}").click()
    editor.button("Apply again").click()
    editor.expect_saved()
    assert (sequence.spans(number), sequence.position(number, 0)) == ([(0, 5)], (1, 0))


def test_a_track_that_a_colleague_deleted_is_listed_found_and_restored(editor, sequence):
    number = sequence.add_person({3: (0, 0), 5: (0, 0)})
    colleague(sequence, number, kind="delete")
    editor.open(sequence).page.get_by_role("tab", name="History").click()
    deleted = editor.page.get_by_role("region", name="Deleted tracks")
    expect(deleted).to_contain_text(f"person {number}, frames 3\N{EN DASH}5")
    editor.press("/")
    editor.page.keyboard.type(str(number))
    editor.page.get_by_role("region", name="Tracks", exact=True).get_by_role(
        "button", name=f"Restore person {number}"
    ).click()
    editor.expect_frame(3)
    expect(editor.field("Number")).to_have_value(str(number))
    assert sequence.spans(number) == [(3, 5)]
