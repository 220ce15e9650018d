"""A class that is not of people, through the real server and workers."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.data.tables import Detections
from annotator.formats import detections_csv
from calibration.cuboid import Cuboids
from tests.browser.editor_page import CAMERAS
from tests.browser.server import PATIENCE_S
from tests.scenes import corner_cameras

# Smaller than the preset's car.
SIZE, YAW = (3.7, 1.65, 1.45), 0.5


def write_boxes(path):
    frames = np.arange(16)
    position = np.outer(frames / 4 - 2, [np.cos(YAW), np.sin(YAW), 0])
    car, parts = Cuboids(position, np.tile(SIZE, (16, 1)), np.full(16, YAW)), []
    for index, camera in enumerate(corner_cameras()):
        corners, _ = car.boxes_in(camera)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        parts.append(Detections(frames, np.full(16, index), boxes, np.full(16, 0.9), np.array("car", object)))
    detections_csv.write(path, Detections.concatenate(parts), CAMERAS)
    return path


# `attributes` puts the project's classes back.
@pytest.mark.usefixtures("backbone", "attributes")
def test_a_vehicle_goes_from_proposal_to_export_with_an_attribute_that_changes(page, editor, sequence, tmp_path):
    page.goto(f"/sequences/{sequence.id}/setup/")
    page.get_by_role("link", name="Add or replace files").click()
    page.get_by_label("Files", exact=True).set_input_files(write_boxes(tmp_path / "cars.csv"))
    expect(page.get_by_role("region", name="Unknown classes")).to_contain_text("car 64 boxes")
    expect(add := page.get_by_role("button", name="Add", exact=True)).to_be_disabled()
    page.get_by_label("Class car").select_option("add")
    add.click()
    editor.expect_frame(0)

    page.goto(f"/projects/{sequence.get()['project']}/")
    expect(page.get_by_label("Length, m").last).to_have_value("4.3")
    page.get_by_role("button", name="Add an attribute").last.click()
    page.get_by_label("Attribute", exact=True).last.fill("braking")
    page.get_by_label("Changes over time").last.check()
    editor.button("Save").click()
    expect(page.get_by_role("status").first).to_have_text("Saved")

    editor.open(sequence).press("p")
    editor.button("Start").click()
    expect(page.get_by_role("region", name="Proposals")).to_contain_text("finished", timeout=PATIENCE_S * 1000)
    (number,) = sequence.tracks()
    editor.row(number).click()
    editor.press("y", "f", "f", "b", "f", "f", "f")
    editor.expect_frame(5)
    editor.field("braking").check()
    editor.expect_saved()

    editor.button("Export").click()
    page.get_by_label("Format").select_option("csv")
    page.get_by_role("dialog").get_by_role("button", name="Export").click()
    with page.expect_download(timeout=PATIENCE_S * 1000) as download:
        page.get_by_role("link", name="Download").click(timeout=PATIENCE_S * 1000)
    with zipfile.ZipFile(download.value.path()) as archive:
        files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    rows = list(csv.DictReader(io.StringIO(files["tracks.csv"].decode())))
    assert [row["class"] for row in rows] == ["car"] * 16
    assert [float(rows[8][key]) for key in ("length", "width", "height", "yaw")] == pytest.approx(
        [*SIZE, YAW], rel=0.08
    )
    spans = json.loads(files["attribute-spans.json"])
    assert spans == {str(number): [{"first": 2, "last": 5, "attributes": {"braking": True}}]}
