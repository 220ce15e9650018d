import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from annotator.data.tables import Detections
from annotator.formats.assembly import read_scene
from annotator.formats.footage import Footage
from annotator.formats.scene import instants_of
from calibration.errors import InputError
from calibration.readers import cameras_json
from tests.formats.filming import number_on, numbered
from tests.scenes import corner_cameras, write_video


def footage_in(folder, offsets, fps=None):
    cameras = [
        replace(each, time_offset=offset) for each, offset in zip(corner_cameras((64, 48)), offsets, strict=False)
    ]
    cameras_json.write(folder / "cameras.json", cameras)
    scene = read_scene(folder, fps=fps)
    return Footage(scene.cameras, scene.recordings, instants_of(scene), scene.fps)


def test_cameras_pair_by_time_not_by_index(tmp_path):
    write_video(tmp_path / "C1.mp4", numbered(100), 30)
    write_video(tmp_path / "C2.mp4", numbered(100), 25)
    footage = footage_in(tmp_path, [0, 0.4])
    assert [number_on(footage.read(1, frame)) for frame in (0, 11, 12, 90)] == [None, None, 0, 65]
    assert number_on(footage.read(0, 90)) == 90
    last = int(footage.instants.frame[-1])
    assert (number_on(footage.read(0, last)), number_on(footage.read(1, last))) == (None, 99)
    boxes = Detections(np.array([65, 90]), np.array([1, 0]), np.ones((2, 4)), np.ones(2))
    assert footage.at_frames(boxes, np.array([0, 90])).frame.tolist() == [90, 90]
    assert footage.picture_ranges(np.array([0])) == [(0, 0)]
    assert footage.picture_ranges(np.array([90, 96])) == [(65, 70), (90, 96)]
    assert footage.picture_ranges(np.array([0, 42, 90])) == [(0, 90)]


def test_a_stated_rate_overrules_a_videos_header(tmp_path):
    write_video(tmp_path / "C1.mp4", numbered(8), 10)
    (tmp_path / "case.json").write_text('{"fps": 7}')
    assert footage_in(tmp_path, [0]).instants.time[7] == 1


def test_a_gap_in_a_folder_is_a_missing_picture_not_its_neighbour(tmp_path):
    for camera, numbers in (("C1", [0, 5, 15]), ("C2", [0, 10, 15])):
        (tmp_path / "frames" / camera).mkdir(parents=True)
        for number in numbers:
            Image.fromarray(numbered(16)[number]).save(tmp_path / "frames" / camera / f"cam2_{number}.PNG")
    footage = footage_in(tmp_path, [0, 0], fps=10)
    assert footage.instants.time.tolist() == [0, 0.5, 1, 1.5]
    assert [number_on(footage.read(0, frame)) for frame in (0, 5, 10, 15)] == [0, 5, None, 15]


def test_a_picture_is_turned_as_its_exif_says(tmp_path):
    (tmp_path / "frames/C1").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(numbered(8)[7])).save(tmp_path / "frames/C1/0.jpg", exif=exif)
    assert number_on(footage_in(tmp_path, [0], fps=1).read(0, 0)) == 7


@pytest.fixture
def folder(scene_folder, tmp_path):
    return shutil.copytree(scene_folder, tmp_path / "scene")


def edit_cameras(folder, **fields):
    document = json.loads((folder / "cameras.json").read_text())
    document["cameras"][1] |= fields
    (folder / "cameras.json").write_text(json.dumps(document, indent=1))


def cut(path):
    path.write_bytes(path.read_bytes()[:-300])


def test_a_calibration_made_at_another_resolution_is_scaled(folder):
    cameras_json.write(folder / "cameras.json", [camera.resized(640, 480) for camera in corner_cameras()])
    scene = read_scene(folder)
    np.testing.assert_allclose(scene.cameras[0].K, [[320, 0, 159.5], [0, 320, 119.5], [0, 0, 1]])
    assert "calibrated at 640x480 and recorded at 320x240" in scene.notes[0]


def test_units_are_asked_about_and_then_converted(folder):
    cameras_json.write(folder / "cameras.json", [replace(each, t=each.t * 100) for each in corner_cameras()])
    with pytest.raises(InputError, match=r"height of 400 m.*--units"):
        read_scene(folder)
    assert read_scene(folder, units="cm").cameras[0].centre == pytest.approx([-6, -7, 4])


def test_a_nan_in_the_calibration_is_told_with_its_line(folder):
    edit_cameras(folder, t=[0, float("nan"), 1])
    line = [text.strip() for text in (folder / "cameras.json").read_text().splitlines()].index("NaN,") + 1
    with pytest.raises(InputError, match=rf"cameras\.json, line {line}: cameras\[1\]\.t\[1\]: .* finite number"):
        read_scene(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "scene: no such folder"),
        (lambda folder: (folder / "cameras.json").unlink(), r"cameras\.json: no such file"),
        (lambda folder: cut(folder / "cameras.json"), r"cameras\.json, line \d+: .* cut off"),
        (lambda folder: cut(folder / "frames/C3/7.jpg"), r"C3/7\.jpg: the picture is cut off"),
        (lambda folder: (folder / "frames/C3/7.jpg").write_bytes(b""), r"C3/7\.jpg: the picture is cut off"),
        (lambda folder: (folder / "frames/C3").rename(folder / "frames/C9"), "C9: unknown camera; .* C1, C2, C3, C4"),
        (lambda folder: (folder / "case.json").unlink(), "give --fps"),
        (lambda folder: shutil.copy(folder / "frames/C1/7.jpg", folder / "frames/C1/07.jpg"), "is also frame 7"),
        (lambda folder: Image.new("RGB", (8, 8)).save(folder / "frames/C1/7.jpg"), r"7\.jpg: it is 8x8, but 0\.jpg"),
        (lambda folder: edit_cameras(folder, height=180), "calibrated at 320x180 .* the shapes differ"),
        (lambda folder: edit_cameras(folder, name="c1"), "two cameras are named"),
        (lambda folder: edit_cameras(folder, name="../C2"), "cannot be a dot or hold a slash"),
        (lambda folder: edit_cameras(folder, dist=[1, 2, 3]), r"line \d+: cameras\[1\]: .* coefficients, not 3"),
        (lambda folder: edit_cameras(folder, R=np.diag([1, 1, -1]).tolist()), "a mirror, not a rotation"),
        (lambda folder: edit_cameras(folder, R=np.diag([1, 1, 2]).tolist()), "not a rotation"),
        (lambda folder: edit_cameras(folder, K=[[1, 0, 0], [0, 1, 0], [5, 5, 1]]), "transposed"),
    ],
)
def test_a_bad_scene_is_refused_with_its_file_and_cause(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        read_scene(folder)
