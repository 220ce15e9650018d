from playwright.sync_api import expect


def test_an_action_is_set_on_the_marked_stretch_and_a_shirt_number_on_the_track(editor, sequence, attributes):
    attributes(
        {"name": "action", "kind": "choice", "choices": ["walk", "run"], "mutable": True, "required": True},
        {"name": "shirt", "kind": "number", "maximum": 99, "unique": True, "in_tag": True},
    )
    number, other = sequence.add_person({0: (0, 0), 12: (1, 0)}), sequence.add_person({0: (0, 1), 12: (1, 2)})
    assert sequence.operate(
        {"kind": "describe", "identity": sequence.tracks()[other]["id"], "attributes": {"shirt": 7}}
    ).ok
    page = editor.page
    editor.open(sequence).find(number)
    editor.press("f", "f", "b", "f", "f", "f")
    editor.expect_frame(5)
    expect(editor.field("shirt")).to_be_disabled()
    editor.field("action").select_option("run")
    expect(editor.button("Required in frames 0\N{EN DASH}1")).to_be_visible()
    editor.press("Escape", "f")
    editor.expect_frame(6)
    editor.field("action").select_option("walk")
    expect(page.get_by_role("group", name="Timeline of action").locator(".band")).to_have_text(["run", "walk"])
    for typed, answer in (("100", "shirt must be at most 99"), ("7", f"{other} has the same")):
        editor.field("shirt").fill(typed)
        editor.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    editor.expect_saved()
    track = sequence.tracks()[number]
    spans = [(each["first"], min(each["last"], 12), each["attributes"]) for each in track["attribute_spans"]]
    assert (track["attributes"], spans) == ({"shirt": 7}, [(2, 5, {"action": "run"}), (6, 12, {"action": "walk"})])
