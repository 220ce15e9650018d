"""From files on the curator's own disk to a sequence, through the real server."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.readers import cameras_json
from tests.browser.editor_page import CAMERAS
from tests.browser.server import PASSWORD, SequenceApi
from tests.formats.filming import film_one_event, numbered
from tests.scenes import corner_cameras, drawn_boxes, walkers, write_cvat, write_video


def choose(page, *paths):
    page.get_by_label("Files", exact=True).set_input_files(paths)


def begin(page, *paths):
    page.goto("/")
    page.get_by_role("link", name="Import", exact=True).first.click()
    choose(page, *paths)


def view(page, name):
    return page.get_by_role("figure", name=name, exact=True)


def test_from_an_upload_to_the_first_placed_cuboid(page, editor, scene, tmp_path):
    shutil.make_archive(tmp_path / "pictures", "zip", scene / "frames")
    names = ["north", "east", "south", "west"]
    cameras = [
        replace(each.resized(640, 480), name=name, t=each.t * 100)
        for each, name in zip(corner_cameras(), names, strict=True)
    ]
    cameras_json.write(tmp_path / "rig.json", cameras)
    begin(page, tmp_path / "pictures.zip", tmp_path / "rig.json")
    question = page.get_by_role("region", name="Question")
    expect(question).to_contain_text("Which camera is which?")
    expect(view(page, "C4").locator("image")).to_be_visible()
    for recording, name in zip(CAMERAS, names, strict=True):
        page.get_by_label(f"Camera of {recording}").select_option(name)
    editor.button("centimetres").click()
    expect(editor.button("Import")).to_be_disabled()
    page.get_by_label("Answer").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("4 cameras · 16 frames")).to_be_visible()

    # A click on the floor in one view puts the pole's foot on that spot in another.
    spot, box = [1.5, -1, 0], view(page, "C1").locator("image").bounding_box()
    page.mouse.click(*(CAMERAS["C1"].project(spot)[0] + 0.5) * box["width"] / 320 + [box["x"], box["y"]])
    foot = re.match(r"M(\S+) ([^L]+)L", view(page, "C3").locator(".pole").get_attribute("d")).groups()
    assert np.array(foot, float) == pytest.approx(CAMERAS["C3"].project(spot)[0], abs=2)
    expect(page.locator("path.grid")).to_have_count(4)

    page.get_by_label("Sequence name").fill("uploaded")
    editor.button("Import").click()
    page.get_by_role("link", name="Open the editor").click()
    editor.expect_frame(0)
    editor.press("n")
    editor.click("C2", spot)
    editor.expect_drawn("C4", np.add(spot, [0, 0, 1.75]))
    editor.expect_saved()
    assert SequenceApi(page.context, "uploaded").position(1, 0) == pytest.approx(spot[:2], abs=0.06)


def test_an_upload_that_was_cut_off_sends_only_what_is_missing(page, editor, tmp_path):
    piece = 4 * 2**20
    (tmp_path / "notes.bin").write_bytes(bytes(3 * piece + 1))
    page.route(f"**/files/?*offset={2 * piece}", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    begin(page, tmp_path / "notes.bin")
    expect(page.get_by_text("The upload goes on by itself")).to_be_visible()
    page.reload()
    page.unroute_all()
    expect(page.get_by_text("The upload stopped before its end")).to_be_visible()
    offsets = []
    page.on("request", lambda request: offsets.extend(map(int, re.findall(r"offset=(\d+)", request.url))))
    choose(page, tmp_path / "notes.bin")
    expect(page.get_by_role("alert")).to_contain_text("neither a recording nor a calibrated camera")
    assert offsets == [0, 2 * piece, 3 * piece]
    editor.button("Discard").click()
    expect(page.get_by_role("heading", name="Sequences")).to_be_visible()


def test_videos_are_synchronised_stored_uncalibrated_adjusted_and_then_calibrated(page, editor, tmp_path):
    film_one_event(tmp_path, [2, 0], 6, 5, np.random.default_rng(0), noise_db=-5)
    begin(page, tmp_path / "C1.mp4", tmp_path / "C2.mp4")
    editor.button("Sync by sound").click()
    expect(view(page, "C2")).to_contain_text("frame 10")
    expect(page.get_by_text("2 cameras · 40 frames")).to_be_visible()
    page.get_by_label("Sequence name").fill("by hand")
    editor.button("Import uncalibrated").click()

    expect(page.get_by_role("region", name="Next step").get_by_role("link")).to_have_text("Calibrate")
    expect(view(page, "C2")).to_contain_text("no pose")
    page.get_by_role("link", name="Setup").click()
    expect(page.get_by_text("not calibrated yet")).to_be_visible()
    editor.button("Sync by one moment").click()
    for frame in (11, 12):
        editor.button("On in C2").click()
        expect(view(page, "C2")).to_contain_text(f"frame {frame}")
    editor.button("These are one moment").click()
    editor.button("Save the offsets").click()
    expect(page.get_by_text("The offsets are saved")).to_be_visible()

    cameras_json.write(tmp_path / "cameras.json", corner_cameras())
    page.get_by_role("link", name="Add a calibration").click()
    choose(page, tmp_path / "cameras.json")
    editor.button("Add").click()
    editor.expect_frame(0)
    cameras = SequenceApi(page.context, "by hand").get()["calibration"]["cameras"]
    assert [camera["time_offset"] for camera in cameras] == pytest.approx([2.4, 0])


def offset_field(page, name):
    return view(page, name).get_by_label("seconds late")


def type_offset(page, name, seconds):
    offset_field(page, name).fill(str(seconds))
    page.keyboard.press("Enter")


def stored_offsets(sequence):
    return [each["camera"]["time_offset"] for each in sequence.get("setup/")["preview"]["views"]]


@pytest.fixture
def two_videos(page, tmp_path):
    """An import of them. Gives the name that is typed for it."""
    for name in ("C1", "C2"):
        write_video(tmp_path / f"{name}.mp4", numbered(12), 4)
    begin(page, tmp_path / "C1.mp4", tmp_path / "C2.mp4")
    page.get_by_label("Sequence name").fill(tmp_path.name)
    return tmp_path.name


def test_an_import_keeps_what_was_entered_through_a_new_file_and_a_reload(page, editor, two_videos, tmp_path):
    type_offset(page, "C2", 0.5)
    (tmp_path / "one.csv").write_text("frame,id,x,y\n0,1,0,0\n0,2,1,1\n")
    cameras_json.write(tmp_path / "cameras.json", [each.resized(64, 48) for each in corner_cameras()[:2]])
    choose(page, tmp_path / "cameras.json", tmp_path / "one.csv")
    expect(page.get_by_text("2 cuboids of 2 people")).to_be_visible()
    expect(offset_field(page, "C2")).to_have_value("0.500")
    page.get_by_label("Is every object labelled").select_option(label="Yes: mark those frames done")
    page.reload()
    expect(page.get_by_text("1 frame marked done")).to_be_visible()
    expect(offset_field(page, "C2")).to_have_value("0.500")
    expect(page.get_by_label("Sequence name")).to_have_value(two_videos)


def test_an_import_keeps_the_folders_name_when_a_file_is_added_beside_it(page, scene, tmp_path):
    begin(page, shutil.make_archive(tmp_path / "hall", "zip", scene))
    expect(page.get_by_label("Sequence name")).to_have_value("hall")
    (tmp_path / "more.csv").write_text("frame,id,x,y\n0,1,0,0\n")
    choose(page, tmp_path / "more.csv")
    expect(page.get_by_text("more.csv")).to_be_visible()
    expect(page.get_by_label("Sequence name")).to_have_value("hall")


def test_import_waits_for_a_sync_by_one_moment(page, editor, two_videos):
    editor.button("Sync by one moment").click()
    editor.button("On in C2").click(click_count=2)
    expect(editor.button("Import uncalibrated")).to_be_disabled()
    expect(view(page, "C2")).to_contain_text("frame 2")
    page.reload()
    editor.button("These are one moment").click()
    expect(offset_field(page, "C1")).to_have_value("0.500")


def test_the_click_that_ends_the_typing_of_an_offset_imports_with_it(page, editor, two_videos):
    expect(editor.button("Import uncalibrated")).to_be_enabled()
    offset_field(page, "C2").fill("0.25")
    editor.button("Import uncalibrated").click(delay=5)
    expect(page.get_by_text("0 of 2 cameras with a pose")).to_be_visible()
    assert stored_offsets(SequenceApi(page.context, two_videos)) == [0, 0.25]


def test_a_late_first_camera_is_the_one_that_moves_and_a_double_click_saves_once(page, editor, sequence):
    page.goto(f"/sequences/{sequence.id}/setup/")
    editor.button("Sync by one moment").click()
    for name in ("C2", "C3", "C4"):
        page.get_by_label(f"Time in {name}").fill("2")
        expect(view(page, name)).to_contain_text("frame 8")
    editor.button("These are one moment").click()
    editor.button("Save the offsets").dblclick()
    expect(page.get_by_text("The offsets are saved")).to_be_visible()
    assert (stored_offsets(sequence), len(sequence.get("calibrations/"))) == ([2, 0, 0, 0], 2)
    type_offset(page, "C2", 1)
    page.get_by_label("Labels stay with").select_option("C2")
    expect(page.get_by_text("The pictures of C1, C3, C4 move to other frames")).to_be_visible()
    expect(offset_field(page, "C4")).to_have_value("-1.000")


def test_unsaved_offsets_outlast_the_editor_and_a_colleagues_save(page, editor, sequence):
    page.goto(f"/sequences/{sequence.id}/setup/")
    offset_field(page, "C2").fill("0.5")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Open the editor").click()
    editor.expect_frame(0)
    page.goto(f"/sequences/{sequence.id}/setup/")
    expect(offset_field(page, "C2")).to_have_value("0.500")
    assert sequence.post("offsets/", {"offsets": {"C3": 1}}).ok
    editor.button("Save the offsets").click()
    expect(page.get_by_role("alert")).to_contain_text("C2 0.000 s, C3 1.000 s")
    assert stored_offsets(sequence) == [0, 0, 1, 0]
    editor.button("Save mine over them").click()
    expect(page.get_by_text("The offsets are saved")).to_be_visible()
    assert stored_offsets(sequence) == [0, 0.5, 1, 0]


def test_a_calibration_from_files_reports_the_slide_and_refits_the_labels(page, editor, sequence, tmp_path):
    number = sequence.add_person({0: (1, 0)})
    moved = [replace(each, t=each.t - each.R @ [2, 0, 0]) for each in corner_cameras()]
    cameras_json.write(tmp_path / "cameras.json", moved)
    page.goto(f"/sequences/{sequence.id}/setup/")
    page.get_by_role("link", name="Add ").click()
    choose(page, tmp_path / "cameras.json")
    editor.button("Add").click()
    expect(page.get_by_role("dialog")).to_contain_text("would move by 200 cm")
    page.get_by_label("Refit the labels").check()
    editor.button("Save as version 2").click()
    editor.expect_frame(0)
    assert sequence.position(number, 0) == pytest.approx((3, 0), abs=0.01)


def test_an_admin_adds_promotes_and_removes_a_member(page, editor, server):
    server.command("add_member", "grace", "--project", "Elsewhere", stdin=PASSWORD)
    page.goto("/")
    page.get_by_role("link", name="Classes, guidelines and members").first.click()
    members = page.get_by_role("region", name="Members")

    def roles():
        return {
            each["username"]: each["role"]
            for each in page.request.get(page.url.replace("/projects", "/api/projects") + "members/").json()
        }

    members.get_by_label("User name").fill("nobody")
    editor.button("Add as annotator").click()
    expect(members.get_by_role("alert")).to_have_text("There is no user named nobody.")
    members.get_by_label("User name").fill(" grace ")
    editor.button("Add as annotator").click()
    expect(members.get_by_label("Role of grace")).to_have_value("annotator")
    with page.expect_response("**/members/"):
        members.get_by_label("Role of grace").select_option("curator")
    assert roles()["grace"] == "curator"
    page.once("dialog", lambda dialog: dialog.accept())
    editor.button("Remove grace").click()
    expect(members.get_by_label("Role of grace")).to_have_count(0)
    assert "grace" not in roles()


def test_cvat_tracks_become_cuboids_and_a_stray_box_is_a_place_to_fix(page, editor, sequence, tmp_path):
    rows = drawn_boxes(walkers(16))
    next(row for row in rows if (row["camera"], row["frame"], row["id"]) == ("C2", 9, 2))["left"] += 60
    page.goto(f"/sequences/{sequence.id}/setup/")
    page.get_by_role("link", name="Add or replace files").click()
    choose(page, *write_cvat(tmp_path, rows))
    page.get_by_label("Use the boxes as").select_option("id")
    expect(page.get_by_text("The views disagree in 1 place")).to_be_visible()
    editor.button("Add").click()
    editor.expect_frame(0)
    assert sequence.position(1, 0) == pytest.approx([-2, -1.5], abs=0.1)
    page.goto(f"/sequences/{sequence.id}/review/")
    page.get_by_role("region", name="Places to fix").get_by_role("link").click()
    editor.expect_frame(9)
