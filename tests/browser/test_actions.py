"""How many actions the everyday jobs take. The browser counts them: a click, a drag or a key is one."""

import math

import pytest
from playwright.sync_api import expect


def test_placing_takes_one_action_turning_one_and_carrying_over_ten_frames_two(editor, sequence):
    editor.open(sequence)
    with editor.actions(1):
        editor.click("C1", (1, -2, 0))
    [number] = sequence.tracks()
    placed = sequence.cuboid(number, 0)
    x, y = placed["x"], placed["y"]
    assert (x, y) == pytest.approx((1, -2), abs=0.05)

    with editor.actions(1):
        editor.drag("C1", (x + 0.75, y, 0), (x, y - 1.5, 0))
    assert sequence.cuboid(number, 0) == {**placed, "yaw": pytest.approx(-math.pi / 2, abs=0.08)}

    with editor.actions(2):
        editor.press("v")
        editor.expect_frame(10)
        editor.click("C1", (-2, 1, 0))
    assert sequence.spans(number) == [(0, 10)]
    assert sequence.position(number, 10) == pytest.approx((-2, 1), abs=0.08)


def test_fixing_a_swap_takes_three_actions_and_one_undoes_it(editor, sequence):
    one = sequence.add_person({0: (-2, -2), 7: (-1, -2), 8: (1, 2), 15: (2, 2)})
    other = sequence.add_person({0: (2, 2), 7: (1, 2), 8: (-1, -2), 15: (0, -2)})
    start = sequence.tracks()
    editor.open(sequence, frame=8)
    with editor.actions(3):
        editor.click("C2", (1, 2, 0.9))
        editor.click("C2", (-1, -2, 0.9), modifiers=["Shift"])
        editor.press("x")
    assert [sequence.position(one, frame)[1] for frame in (0, 7, 8, 15)] == [-2] * 4
    assert [sequence.position(other, frame)[1] for frame in (0, 7, 8, 15)] == [2] * 4
    with editor.actions(1):
        editor.press("Control+z")
    assert sequence.tracks() == start


def test_tracing_takes_one_click_a_keyframe(editor, sequence):
    editor.open(sequence).page.get_by_label("Step", exact=True).fill("5")
    editor.press("Enter", "t")
    with editor.actions(3):
        for frame, x in ((0, -2), (5, -1), (10, 0)):
            editor.expect_frame(frame)
            editor.click("C1", (x, -1.5, 0))
    [number] = sequence.tracks()
    assert [sequence.position(number, frame)[0] for frame in (0, 5, 10)] == pytest.approx([-2, -1, 0], abs=0.06)


def test_a_person_is_placed_by_the_head_in_two_views_and_snapped_to_the_boxes(editor, sequence, server, scene):
    server.command("import_detections", sequence.get()["name"], scene / "detections.csv")
    editor.open(sequence).press("Shift+N")
    editor.click("C1", (-1.6, -1.7, 1.6))
    editor.click("C2", (2, 2, 0))
    expect(editor.notice).to_contain_text("so nothing was placed")
    editor.click("C2", (-1.6, -1.7, 1.6))
    editor.expect_saved()
    [number] = sequence.tracks()
    assert [sequence.cuboid(number, 0)[name] for name in ("x", "y", "z", "height")] == pytest.approx(
        [-1.6, -1.7, 0, 1.6], abs=0.06
    )

    with editor.actions(1):
        editor.press("s")
        expect(editor.notice).to_contain_text("Snap")
    # Where the scene's first walker is.
    assert sequence.position(number, 0) == pytest.approx((-2, -1.5), abs=0.15)
