"""What surrounds the cuboids: dialogs, panels, the timeline, the address and the other pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage


def test_a_number_that_is_taken_offers_a_merge_and_the_overlap_goes_as_chosen(editor, sequence):
    first, second = sequence.add_person({0: (0, 0), 8: (0, 0)}), sequence.add_person({6: (2, 0), 12: (2, 0)})
    editor.open(sequence).find(second)
    editor.type_number(40)
    editor.expect_saved()
    assert list(sequence.tracks()) == [first, 40]
    editor.type_number(first)
    expect(editor.page.get_by_role("dialog")).to_contain_text("Both are in 3 frames, up to 2.0 m apart")
    editor.page.get_by_label("Keep the cuboids of person 40").check()
    editor.button("Merge").click()
    editor.expect_saved()
    assert (list(sequence.tracks()), sequence.position(first, 5), sequence.position(first, 6)) == (
        [first],
        (0, 0),
        (2, 0),
    )


def test_a_stretch_marked_on_the_timeline_is_removed_and_marked_done_and_undo_outlives_a_reload(editor, sequence):
    number = sequence.add_person({0: (0, 0), 15: (3, 0)})
    page = editor.open(sequence).page
    page.get_by_role("group", name=f"Row {number}").locator(".segment").click(position={"x": 5, "y": 5})

    def mark(first, last):
        box = page.locator(".ruler").bounding_box()
        page.keyboard.down("Shift")
        for frame, then in ((first, page.mouse.down), (last, page.mouse.up)):
            page.mouse.move(box["x"] + (frame + 0.5) / 16 * box["width"], box["y"] + 10)
            then()
        page.keyboard.up("Shift")

    mark(4, 6)
    editor.press("o")
    mark(0, 9)
    editor.press("Shift+D")
    editor.expect_saved()
    assert (sequence.spans(number), sequence.get("notes/")["done"]) == ([(0, 3), (7, 15)], [[0, 9]])

    editor.press("f")
    expect(page).to_have_url(re.compile(rf"\?frame=1&select={number}$"))
    page.reload()
    editor.expect_frame(1)
    expect(editor.field("Number")).to_have_value(str(number))
    editor.press("Control+z", "Control+z")
    editor.expect_saved()
    assert (sequence.spans(number), sequence.get("notes/")["done"]) == ([(0, 15)], [])


def test_a_comment_reaches_a_colleague_who_resolves_it_and_restores_the_track(editor, sequence):
    number = sequence.add_person({0: (0, 0), 9: (1, 0)})
    start = sequence.tracks()
    colleague = EditorPage(editor.page.context.new_page()).open(sequence)
    editor.open(sequence, frame=9).find(number)
    editor.canvas("C2").hover()
    editor.press("q", "Shift+ArrowUp", "Shift+C")
    expect(editor.page.get_by_label("New comment")).to_be_focused()
    editor.page.keyboard.type("<b>Is this right?</b>")
    editor.press("Enter")
    editor.expect_saved()
    assert sequence.tracks()[number]["keyframes"][-1]["occluded"] == [1]

    colleague.page.get_by_role("tab", name="Comments").click()
    comments = colleague.page.get_by_role("region", name="Comments")
    expect(comments).to_contain_text("<b>Is this right?</b>")
    comments.get_by_role("button", name="frame 9").click()
    colleague.expect_frame(9)
    expect(colleague.inspector).to_contain_text("Occluded in")
    colleague.button("Resolve").click()
    expect(editor.page.get_by_text("No open comments")).to_be_visible()

    colleague.press("Shift+H")
    expect(colleague.button("Restore")).to_have_count(3)
    colleague.button("Restore").nth(1).click()
    colleague.button("Restore this version").click()
    colleague.expect_saved()
    assert sequence.tracks() == start
    expect(editor.inspector).not_to_contain_text("Occluded in")


def test_the_palette_runs_commands_and_a_key_of_ones_own_is_kept(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    page = editor.open(sequence).page
    editor.canvas("C1").hover()
    editor.press("Tab", "Control+k")
    page.get_by_role("combobox", name="Command").fill("lock")
    editor.press("Enter")
    expect(editor.notice).to_have_text(f"Lock person {number}")
    editor.press("Delete")
    expect(editor.notice).to_contain_text("is locked")
    editor.expect_saved()
    assert sequence.tracks()[number]["locked"]

    editor.press("?")
    editor.button("Change the key for: Next frame").click()
    editor.press("g")
    expect(page.get_by_role("dialog")).to_contain_text("no longer “Maximise")
    page.reload()
    editor.expect_frame(0)
    editor.press("f", "g", "g")
    editor.expect_frame(2)


def test_crops_lead_through_time_and_views_can_be_hidden(editor, sequence):
    number = sequence.add_person({0: (-2, -1.5), 12: (1, -1.5)})
    page = editor.open(sequence).page
    editor.find(number)
    editor.press("u")
    crop = page.get_by_role("group", name="Through time").get_by_role("button").last
    expect(crop.locator("img")).to_have_js_property("naturalWidth", 64)
    crop.click()
    editor.expect_frame(12)

    editor.canvas("C3").hover()
    editor.press("Shift+G")
    expect(editor.canvas("C3")).to_have_count(0)
    page.get_by_label("Show a hidden view").select_option(label="Show C3")
    editor.press("Home")
    editor.expect_frame(0)
    editor.expect_drawn("C3", (-2, -1.5, 1.75))


def test_a_new_calibration_is_taken_in_without_a_reload(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    editor.open(sequence).find(number)
    editor.press("b", "b")
    cameras = sequence.get()["calibration"]["cameras"]
    assert sequence.post(
        "calibrations/", {"cameras": [each | {"t": [each["t"][0] + 1, *each["t"][1:]]} for each in cameras]}
    ).ok
    expect(editor.notice).to_contain_text("The calibration, the ground or the region has changed")
    editor.expect_frame(0)
    expect(editor.button("Verify 0\N{EN DASH}0")).to_be_visible()
    # Each camera has moved a metre to its left, so the person is where one a metre to their right was.
    editor.expect_drawn("C1", editor.cameras["C1"].R[0] + [0, 0, 1.75])
    with editor.page.expect_request("**/operations/") as request:
        editor.press("ArrowUp")
    assert request.value.post_data_json["calibration"] == 2


def test_the_tour_starts_once_on_a_synthetic_scene(editor, sequence):
    page = editor.page
    page.route(
        f"**/api/sequences/{sequence.id}/", lambda route: route.fulfill(json=route.fetch().json() | {"synthetic": True})
    )
    tour = editor.open(sequence).page.get_by_role("region", name="Tour")
    for _ in range(4):
        editor.button("Next").click()
    expect(tour).to_contain_text("Ctrl+Z undoes")
    editor.button("Finish").click()
    editor.open(sequence)
    expect(tour).to_have_count(0)


def test_classes_and_guidelines_set_on_the_projects_page_reach_the_editor(editor, sequence, sequence_name):
    page = editor.page
    page.goto("/")
    page.get_by_role("link", name="Classes, guidelines and members").first.click()
    page.get_by_label("Guidelines").fill("Label <i>prams</i> too.")
    editor.button("Add a class").click()
    page.get_by_label("Class", exact=True).last.fill("pram")
    page.get_by_label("Height, m").last.fill("1.1")
    editor.button("Add an attribute").last.click()
    page.get_by_label("Attribute", exact=True).fill("folded")
    editor.button("Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved")

    editor.open(sequence).press("Shift+L")
    expect(page.get_by_role("region", name="Guidelines")).to_contain_text("Label <i>prams</i> too.")
    page.get_by_label("Class of new cuboids").select_option("pram")
    editor.click("C1", (1, -2, 0))
    editor.field("folded").check()
    editor.press("b", "f", "f", "f")
    editor.expect_frame(3)
    editor.press("Shift+D")
    editor.expect_saved()
    [track] = sequence.tracks().values()
    assert (track["label"], track["attributes"]) == ("pram", {"folded": True})
    assert track["keyframes"][0]["cuboid"]["height"] == pytest.approx(1.1)
    page.goto("/")
    expect(page.get_by_role("article", name=sequence_name)).to_contain_text("25% of frames done")


def test_an_open_editor_goes_on_working_after_a_class_is_renamed(editor, sequence):
    number = sequence.add_person({0: (0, 0), 8: (0, 0)})
    editor.open(sequence).find(number)
    settings = editor.page.context.new_page()
    settings.goto(f"/projects/{sequence.get()['project']}/")
    # Back again, since other tests share the project.
    for name in ("walker", "person"):
        settings.get_by_label("Class", exact=True).first.fill(name)
        settings.get_by_role("button", name="Save", exact=True).click()
        expect(editor.field("Class").locator("option").first).to_have_text(name)
    editor.expect_drawn("C1", (0, 0, 0))
    editor.drag("C1", (0, 0, 0), (1, 0, 0))
    editor.expect_saved()
    assert sequence.position(number, 0) == pytest.approx((1, 0), abs=0.1)
