"""A slip of the hand, or a look elsewhere, neither changes a label nor loses what was typed."""

from playwright.sync_api import expect

SIZE = {"length": 0.5, "width": 0.5, "height": 1.75}
CLASSES = [
    {"name": name, "size": SIZE, "attributes": [{"name": "coat", "kind": "text"}]} for name in ("person", "suitcase")
]


def amend(page, address, **fields):
    """What the page reads there has these fields, so that the project that all tests share stays as it is."""
    page.route(address, lambda route: route.fulfill(json=route.fetch().json() | fields))


def test_a_half_typed_comment_is_kept_and_stays_about_the_person_and_frame_it_was_begun_on(editor, sequence):
    number, other = sequence.add_person({0: (0, 0), 9: (1, 0)}), sequence.add_person({0: (2, 2), 9: (2, 2)})
    page = editor.open(sequence, frame=3).page
    comment = page.get_by_label("New comment")
    editor.find(number)
    editor.press("Shift+C")
    page.keyboard.type("Is this")
    page.get_by_role("tab", name="Tracks").click()
    editor.row(other).click()
    editor.press("f")
    editor.expect_frame(4)
    page.get_by_role("tab", name="Comments").click()
    expect(comment).to_have_value("Is this")

    editor.open(sequence, frame=5).page.get_by_role("tab", name="Comments").click()
    comment.press("End")
    page.keyboard.type(" right?\n")
    expect(comment).to_have_value("")
    editor.expect_saved()
    [sent] = sequence.get("notes/")["comments"]
    assert (sent["text"], sent["identity"], sent["frame"]) == ("Is this right?", sequence.tracks()[number]["id"], 3)


def test_a_half_typed_number_waits_while_another_window_has_the_focus_and_outlives_a_reload(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    page = editor.open(sequence).page
    editor.find(number)
    editor.field("Height").fill("1")
    # Playwright's pages never lose the focus. This is what a field gets when its window does.
    editor.field("Height").evaluate("""field => {
        for (const type of ["blur", "focusout", "focus", "focusin"]) field.dispatchEvent(new FocusEvent(type));
    }""")
    expect(editor.field("Height")).to_have_value("1")
    page.keyboard.type(".6")
    editor.open(sequence).expect_saved()
    assert sequence.cuboid(number, 0)["height"] == 1.6


def test_the_propose_dialog_keeps_what_was_entered_until_a_stretch_is_marked(editor, sequence):
    page = editor.open(sequence).page
    last, rate = page.get_by_label("Last frame"), page.get_by_label("Frames a second")
    with page.expect_request("**/run-estimates/") as estimate:
        editor.press("p")
    assert "rate" not in estimate.value.post_data_json
    last.fill("7")
    rate.fill("3")
    editor.press("Escape", "p")
    expect(last).to_have_value("7")
    editor.press("Escape", "b", "f")
    editor.expect_frame(1)
    editor.press("p")
    expect(last).to_have_value("1")
    expect(rate).to_have_value("3")


def test_a_double_click_on_merge_spares_the_person_who_slides_under_the_pointer(editor, sequence):
    # Enough to fill the list, so that the dialog keeps its size and place.
    numbers = [sequence.add_person({frame: (0, 0)}) for frame in range(10)]
    ids = {number: track["id"] for number, track in sequence.tracks().items()}
    crops = [{"camera": 0, "frame": 0, "x": 0, "y": 0, "z": 0, "height": 1.75}]
    matches = [{"identity": ids[number], "similarity": 0.9, "conflict": None, "crops": crops} for number in numbers[1:]]
    found = {"model": {"id": 1, "name": "any"}, "crops": crops, "matches": matches, "not_compared": 0}
    page = editor.page
    page.route("**/lookalikes/*", lambda route: route.fulfill(json=found))
    editor.open(sequence).find(1)
    editor.press("Shift+F")
    options = page.get_by_role("dialog").get_by_role("option")
    options.first.get_by_role("button", name="Merge").dblclick(delay=30)
    editor.expect_saved()
    assert list(sequence.tracks()) == [1, *numbers[2:]]


def test_a_double_click_places_nobody_behind_a_dialog_but_every_quick_step_counts(editor, sequence):
    page = editor.open(sequence).page
    editor.press("Control+k")
    page.get_by_role("combobox", name="Command").fill("view")
    page.get_by_role("option", name="Fit every view").dblclick(delay=30)
    editor.button("Next frame").click(click_count=3)
    editor.expect_frame(3)
    editor.expect_saved()
    assert sequence.tracks() == {}


def test_a_form_keeps_its_fields_and_is_sent_once_however_it_is_pressed(page, sequence):
    held = []
    page.route("**/appearance-trainings/", lambda route: held.append(route))
    page.goto(f"/projects/{sequence.get()['project']}/appearance/")
    steps, train = page.get_by_label("Steps"), page.get_by_role("button", name="Train", exact=True)
    steps.fill("12")
    page.reload()
    expect(steps).to_have_value("12")

    def refuse_the_one_request(reason):
        steps.evaluate("() => fetch('/api/projects/').then(() => undefined)")
        [route] = held
        held.pop()
        route.fulfill(status=400, json={"detail": reason})
        expect(page.get_by_role("alert")).to_have_text(reason)

    train.dblclick()
    train.click()
    steps.press("Enter")
    refuse_the_one_request("Once.")
    page.keyboard.down("Enter")
    refuse_the_one_request("Once more.")
    page.keyboard.down("Enter")
    steps.evaluate("() => fetch('/api/projects/').then(() => undefined)")
    assert held == []


def test_tab_selects_on_a_fresh_editor_and_shift_tab_reaches_the_buttons(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    page = editor.open(sequence).page
    expect(editor.row(number)).to_be_visible()
    editor.press("Tab")
    expect(editor.row(number)).to_have_attribute("aria-pressed", "true")
    editor.press("Escape", "Shift+Tab")
    expect(page.locator(".editor :focus")).to_have_count(1)
    editor.press("Escape", "Tab")
    expect(editor.row(number)).to_have_attribute("aria-pressed", "true")


def test_the_tour_shows_everyone_again_before_it_asks_for_a_click(editor, sequence):
    number = sequence.add_person({0: (0, 0)})
    amend(editor.page, f"**/api/sequences/{sequence.id}/", synthetic=True)
    editor.open(sequence).find(number)
    editor.button("Next").click(click_count=2)
    editor.press("h")
    expect(editor.button("Hide others")).to_have_attribute("aria-pressed", "true")
    editor.button("Next").click()
    expect(editor.button("Hide others")).to_have_attribute("aria-pressed", "false")


def test_every_button_of_the_top_bar_stays_in_a_small_window(editor, sequence):
    page = editor.page
    amend(page, f"**/api/sequences/{sequence.id}/", synthetic=True, name="The west underpass, morning peak " * 3)
    amend(page, "**/labelling/", classes=CLASSES)
    editor.open(sequence).canvas("C1").hover()
    editor.press("Shift+G")
    expect(page.get_by_label("Show a hidden view")).to_be_visible()
    for width in (1366, 1024):
        page.set_viewport_size({"width": width, "height": 768})
        expect(editor.button("Help and keys")).to_be_in_viewport(ratio=1)


def test_a_suitcase_shows_its_class_and_is_swapped_with_a_person_only_after_a_question(editor, sequence):
    person, case = sequence.add_person({0: (-2, 0), 9: (-2, 0)}), sequence.add_person({0: (2, 0), 9: (2, 0)})
    page = editor.page

    def with_a_suitcase(route):
        body = route.fetch().json()
        tracks = [each | {"label": "suitcase"} if each["number"] == case else each for each in body["tracks"]]
        route.fulfill(json=body | {"tracks": tracks})

    for address in ("**/outline/", "**/tracks/?*"):
        page.route(address, with_a_suitcase)
    page.add_init_script("""{
        const { fillText } = CanvasRenderingContext2D.prototype;
        window.written = new Set();
        CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
            written.add(text);
            return fillText.call(this, text, ...rest);
        };
    }""")
    editor.open(sequence)
    expect(editor.row(case)).to_contain_text("suitcase")
    expect(page.get_by_role("group", name=f"Row {case}")).to_contain_text("suitcase")
    page.wait_for_function("text => written.has(text)", arg=f"{case} suitcase")

    editor.press("Control+a", "m")
    expect(page.get_by_role("dialog")).to_contain_text("After the merge, all of it is “person”")
    editor.press("Escape", "x")
    editor.button("Swap").click()
    editor.expect_saved()
    assert sequence.position(person, 0) == (2, 0)
    page.unroute_all(behavior="ignoreErrors")
