import numpy as np
import pytest
from playwright.sync_api import expect

from tests import stairs
from tests.browser.calibration_page import CalibrationPage
from tests.browser.editor_page import CAMERAS

REGION = np.array([[-3, -3, 0], [2, -3, 0], [-1.5, 2, 0]], float)
MIRROR = [(20, 20), (90, 20), (90, 80), (20, 80)]


def test_a_site_is_drawn_and_a_click_lands_on_the_step(page, sequence, editor):
    site = CalibrationPage(page, sequence.id, "Ground and region", "Labelled region")
    mesh = {"name": "stairs.obj", "mimeType": "", "buffer": stairs.as_obj(*stairs.quads())}
    page.get_by_label("Choose a mesh").set_input_files(mesh)
    expect(page.get_by_role("region", name="Ground")).to_contain_text("from z = 0.17 to 1.02")
    for tool, view, pixels in (
        ("Labelled region", "C1", CAMERAS["C1"].project(REGION)[0]),
        ("Ignored area", "C2", MIRROR),
    ):
        site.button(tool).click()
        for pixel in pixels:
            site.click(view, pixel)
        page.keyboard.press("Enter")
    site.button("Save as version 2").click()
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    stored = sequence.get("calibrating/site/")
    assert np.array(stored["region"]) == pytest.approx(REGION[:, :2], abs=0.15)
    assert np.array(stored["ignored"]["C2"]) == pytest.approx(np.array([MIRROR]), abs=1.5)

    editor.open(sequence)
    editor.press("n")
    editor.click("C1", stairs.middle_of(2))
    editor.press("v")
    editor.expect_frame(10)
    editor.click("C1", stairs.middle_of(6))
    editor.expect_saved()
    for frame, step in ((0, 2), (10, 6)):
        cuboid = sequence.cuboid(1, frame)
        assert [cuboid["x"], cuboid["y"]] == pytest.approx(stairs.middle_of(step)[:2], abs=0.1)
        assert cuboid["z"] == pytest.approx(step * stairs.RISE_M)
    editor.press(*"ddddd")
    editor.expect_frame(5)
    expect(editor.field("z")).to_have_value("0.68")


def test_a_half_drawn_site_outlives_a_reload_and_a_save_by_somebody_else(page, sequence):
    site = CalibrationPage(page, sequence.id, "Ground and region", "Labelled region")
    site.type("The plane's z", 0.3)
    expect(page.get_by_role("region", name="Ground")).to_contain_text("z = 0.3")
    site.button("Labelled region").click()
    pixels = CAMERAS["C1"].project(REGION + np.array([0, 0, 0.3]))[0]
    for pixel in pixels[:2]:
        site.click("C1", pixel)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.get_by_role("region", name="Ground")).to_contain_text("z = 0.3")
    site.click("C1", pixels[2])
    page.keyboard.press("Enter")

    theirs = {"calibration": 1, "ground": "", "region": None, "ignored": {"C2": [MIRROR]}}
    assert sequence.post("calibrating/site/", theirs, method="PUT").ok
    site.button("Save as version 2").click()
    expect(page.get_by_role("alert")).to_contain_text("version 2 was saved since you began")
    site.button("Save as version 3").dblclick()
    expect(page.get_by_text("Saved as version 3")).to_be_visible()
    stored = sequence.get("calibrating/site/")
    assert np.array(stored["region"]) == pytest.approx(REGION[:, :2], abs=0.15)
    assert (stored["calibration"], stored["ground"]["level"], len(stored["ignored"]["C2"])) == (3, 0.3, 1)


def test_going_back_restores_the_whole_site_and_the_labels(page, sequence):
    person = sequence.add_person({0: (1.1, 0.7)})
    before = sequence.cuboid(person, 0), sequence.get("calibrating/site/")
    ground = sequence.post("calibrating/site/ground/", {"level": 0.3}).json()["ground"]["key"]
    site = {"calibration": 1, "ground": ground, "region": REGION[:, :2].tolist(), "ignored": {"C2": [MIRROR]}}
    assert sequence.post("calibrating/site/", site, method="PUT").ok
    calibrating = CalibrationPage(page, sequence.id)
    calibrating.button("Versions").click()
    calibrating.button("Refit the labels").click()
    expect(calibrating.button("Undo the refit")).to_be_visible()
    assert sequence.cuboid(person, 0)["z"] == 0.3
    calibrating.button("Go back to version 1").click()
    calibrating.button("Save as version 3").click()
    expect(page.get_by_text("Version 3 is now in use.")).to_be_visible()
    assert sequence.cuboid(person, 0) == before[0]
    now = sequence.get("calibrating/site/")
    assert all(now[part] == before[1][part] for part in ("ground", "region", "ignored"))
