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
from tests.formats.filming import film_one_event
from tests.scenes import corner_cameras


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
