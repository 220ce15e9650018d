"""OpenLABEL as roadside data sets write it: a file for each frame, with cuboids in a lidar's coordinate system."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from annotator.formats.assembly import read_scene
from annotator.formats.registry import read_labels
from calibration.errors import InputError
from tests.formats.releasing import target_of
from tests.scenes import corner_cameras

CAMERAS, START = corner_cameras()[:2], 1_700_000_000


def pose(turn, shift):
    return np.vstack([np.c_[turn, shift], [0, 0, 0, 1]])


SITE_FROM_LIDAR = pose(Rotation.from_euler("zy", [70, 4], degrees=True).as_matrix(), [-3, 1, 7])


def system(kind, parent, matrix):
    return {"type": kind, "parent": parent, "pose_wrt_parent": {"matrix4x4": matrix.ravel().tolist()}}


def frame_file(key, x, class_name="CAR", **properties):
    """A car at (x, 1) that heads along y."""
    lidar_from_site = np.linalg.inv(SITE_FROM_LIDAR)
    car = lidar_from_site @ pose(Rotation.from_euler("z", 90, degrees=True).as_matrix(), [x, 1, 0.75])
    values = [*car[:3, 3], *Rotation.from_matrix(car[:3, :3]).as_quat(), 4.2, 1.8, 1.5]
    attributes = {"text": [{"name": "colour", "val": "red"}], "num": [{"name": "points", "val": 9}]}
    data = {"type": class_name, "cuboid": {"val": values, "attributes": attributes}}
    systems = {
        "map": {"type": "scene_cs", "parent": ""},
        "site": system("local_cs", "map", pose(np.eye(3), [400, -170, 5])),
        "lidar": system("sensor_cs", "site", SITE_FROM_LIDAR),
    } | {each.name: system("sensor_cs", "lidar", lidar_from_site @ pose(each.R.T, each.centre)) for each in CAMERAS}
    lens = {"width_px": 320, "height_px": 240, "camera_matrix_3x4": np.c_[CAMERAS[0].K, np.zeros(3)].tolist()}
    streams = {each.name: {"type": "camera", "stream_properties": {"intrinsics_pinhole": lens}} for each in CAMERAS}
    fixed = {"src": "lidar", "dst": "site", "transform_src_to_dst": {"matrix4x4": lidar_from_site.ravel().tolist()}}
    frame = {"frame_properties": {"transforms": {"a": fixed}} | properties, "objects": {"9f-3c": {"object_data": data}}}
    return json.dumps({"openlabel": {"coordinate_systems": systems, "streams": streams, "frames": {key: frame}}})


@pytest.mark.parametrize("names_pictures", [True, False])
def test_a_file_for_each_frame_is_imported_with_its_cameras(tmp_path, names_pictures):
    (tmp_path / "labels").mkdir()
    for step in range(4):
        names = [f"{START + step}_050000000_{each.name}.jpg" for each in CAMERAS]
        for name in names if step < 3 else ():
            Image.new("RGB", (320, 240)).save(tmp_path / name)
        text = frame_file(50 + step, step, "VAN" if step == 0 else "CAR", image_file_names=names * names_pictures)
        (tmp_path / f"labels/{START + step}_060000000_lidar.json").write_text(text)
    scene = read_scene(tmp_path)
    tracks = scene.labels.tracks
    assert (tracks.frame.tolist(), tracks.classes) == ([0, 1, 2], {1: "CAR"})
    assert tracks.cuboids.position == pytest.approx(np.array([[0, 1, 0], [1, 1, 0], [2, 1, 0]]), abs=1e-6)
    assert tracks.cuboids.yaw == pytest.approx(np.pi / 2)
    assert [span.attributes for span in scene.labels.attribute_spans[1]] == [{"colour": "red"}]
    assert any("1 frame whose pictures the sequence lacks" in note for note in scene.notes)


def test_files_whose_frames_all_have_one_key_go_by_their_names_and_none_is_labelled_twice(tmp_path):
    for number in (3, 10):
        (tmp_path / f"{number:06d}.json").write_text(frame_file(0, number))
    assert read_labels(tmp_path, target_of()).tracks.frame.tolist() == [3, 10]
    (tmp_path / "again").mkdir()
    (tmp_path / "again/000010.json").write_text(frame_file(0, 1))
    with pytest.raises(InputError, match="frame 10 is labelled twice"):
        read_labels(tmp_path, target_of())


def test_tumtrafs_cuboids_are_on_its_vehicles_in_both_cameras(shared):
    scene = read_scene(shared / "data/tumtraf")
    tracks = scene.labels.tracks
    assert (np.bincount(tracks.frame).tolist(), len(tracks.classes)) == ([15, 17], 18)
    # Model-labelled: the middle of the nearest car in each camera's first picture.
    for camera, (number, pixel) in zip(scene.cameras, [(1, (1556, 410)), (11, (312, 530))], strict=True):
        (box,), _ = tracks[(tracks.id == number) & (tracks.frame == 0)].cuboids.boxes_in(camera)
        assert (box[:2] + box[2:]) / 2 == pytest.approx(pixel, abs=20)
