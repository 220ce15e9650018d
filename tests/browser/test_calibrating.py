import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from calibration.camera import degrees_between
from calibration.readers import cameras_json
from calibration.solving.marks import Point
from tests.browser.calibration_page import CalibrationPage
from tests.browser.server import SequenceApi
from tests.calibration.marking import clicks
from tests.scenes import corner_cameras

CAMERAS = corner_cameras()
SPOTS = np.array([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0], [0, 1, 0]], float)


def seen(spot, cameras=CAMERAS):
    return clicks(np.random.default_rng(0), cameras, spot, noise_px=0)


def cameras_in_use(sequence):
    return cameras_json.from_records(sequence.get()["calibration"]["cameras"])


def test_one_camera_is_calibrated_from_typed_points_and_its_labels_follow(page, sequence):
    bumped = [CAMERAS[0].moved(np.radians([0, 0, 4]), np.zeros(3)), *CAMERAS[1:]]
    sequence.post("calibrations/", {"cameras": cameras_json.to_records(bumped)})
    person = sequence.add_person({0: (1, 1)})
    calibrating = CalibrationPage(page, sequence.id)
    for spot in SPOTS:
        calibrating.add_point(Point(0, pixels=seen(spot, CAMERAS[:1]), world=tuple(spot)))
    calibrating.add_point(Point(0, pixels={"C1": (40, 200)}, world=(3, 3, 0)))
    expect(page.get_by_text("1 mark in red")).to_be_visible()
    page.keyboard.press("Delete")
    calibrating.button("Review and save").click()
    expect(page.get_by_role("dialog")).to_contain_text("It changes C1.")
    expect(page.get_by_role("dialog")).to_contain_text("1 keyframe would move by")
    page.get_by_label("Refit the labels").check()
    sequence.post("offsets/", {"offsets": {"C2": 0.25}})
    calibrating.button("Save as version 3").click()
    expect(page.get_by_role("dialog")).to_contain_text("Version 3 was saved meanwhile, and changed the clock of C2.")
    calibrating.button("Save as version 4").click()
    expect(page.get_by_text("Version 4 is now in use.")).to_be_visible()
    assert cameras_in_use(sequence)[1].time_offset == 0.25
    assert degrees_between(cameras_in_use(sequence)[0], CAMERAS[0]) < 0.3
    assert sequence.position(person, 0) != pytest.approx((1, 1), abs=0.05)

    calibrating.button("Versions").click()
    calibrating.button("Undo the refit").click()
    expect(calibrating.button("Refit the labels")).to_be_visible()
    assert sequence.position(person, 0) == (1, 1)
    calibrating.button("Go back to version 2").click()
    calibrating.button("Save as version 5").click()
    expect(page.get_by_text("Version 5 is now in use.")).to_be_visible()
    assert degrees_between(cameras_in_use(sequence)[0], bumped[0]) < 1e-6


def test_a_rig_is_calibrated_from_nothing_and_no_click_is_lost(page, server, scene, tmp_path):
    shutil.copytree(scene / "frames", tmp_path / "frames")
    server.command("import_sequence", tmp_path, "--name", "bare", "--fps", 4, "--uncalibrated")
    sequence = SequenceApi(page.context, "bare")
    calibrating = CalibrationPage(page, sequence.id)
    page.route("**/calibrating/marks/", lambda route: route.abort())
    for spot in SPOTS[:3]:
        calibrating.add_point(Point(0, pixels=seen(spot)))
    expect(page.get_by_role("group", name="Camera C2")).to_contain_text("3 of the 4 points")
    expect(page.get_by_text("Marks not saved yet")).to_be_visible()
    page.goto("/")
    page.unroute("**/calibrating/marks/")
    page.go_back()
    expect(calibrating.button("Floor point 3")).to_be_visible()
    for spot in SPOTS[3:]:
        calibrating.add_point(Point(0, "person", seen(spot), seen(spot + np.array([0, 0, 1.7]))))
    expect(page.get_by_text("The scale is unknown")).to_be_visible()
    calibrating.button("Floor point 2").click()
    calibrating.type("Measured metres", 4)
    calibrating.save()
    for found, true in zip(cameras_in_use(sequence), CAMERAS, strict=True):
        assert np.abs(found.project(SPOTS / 2 - SPOTS[0])[0] - true.project(SPOTS / 2)[0]).max() < 2
    assert len(sequence.get("calibrating/marks/")["marks"]["points"]) == 5


def test_marks_that_version_0_2_0_could_not_send_are_sent(page, sequence):
    point = {"id": 1, "kind": "floor", "pixels": {"C1": [100, 150]}, "heads": {}} | dict.fromkeys(
        ["world", "plan", "cloud", "height", "time"]
    )
    unsent = {"revision": 0, "marks": sequence.get("calibrating/marks/")["marks"] | {"points": [point]}}
    page.goto("/")
    page.evaluate(
        "([key, value]) => localStorage.setItem(key, JSON.stringify(value))", [f"marks {sequence.id} ada", unsent]
    )
    with page.expect_response(lambda response: response.request.method == "PUT"):
        CalibrationPage(page, sequence.id)
    assert sequence.get("calibrating/marks/")["marks"]["points"][0]["pixels"] == point["pixels"]
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.includes('marks'))")


def test_points_are_picked_on_a_plan_and_in_a_cloud_and_dragged(page, sequence):
    calibrating = CalibrationPage(page, sequence.id)
    Image.new("RGB", (400, 300), "white").save(plan := io.BytesIO(), "PNG")
    cloud = "\n".join(f"{x} {x} {y} 0 9 9 9 1" for x in range(-2, 3) for y in range(-1, 2)).encode()
    for label, name, content in (("floor plan", "a.png", plan.getvalue()), ("point cloud", "points3D.txt", cloud)):
        page.get_by_label(f"Add a {label}").set_input_files({"name": name, "mimeType": "", "buffer": content})
    expect(calibrating.pane("Point cloud")).to_be_visible()
    calibrating.click("Floor plan", (100, 100))
    page.mouse.down()
    page.mouse.move(*calibrating.on_screen("Floor plan", (200, 150)))
    page.mouse.up()
    calibrating.button("Floor point").click()
    calibrating.click("Point cloud", (2050, 2050))
    expect(page.get_by_text("each have a world of their own")).to_be_visible()
    expect(page.get_by_text("Marks saved")).to_be_visible()
    on_plan, in_cloud = sequence.get("calibrating/marks/")["marks"]["points"]
    assert on_plan["plan"] == pytest.approx([200, 150], abs=2)
    assert in_cloud["cloud"] == pytest.approx([0, 0, 0], abs=1e-4)
