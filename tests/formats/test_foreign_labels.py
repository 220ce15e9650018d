"""3D labels as other tools write them."""

import json

import numpy as np
import pytest

from annotator.formats.inventory import take_inventory
from annotator.formats.registry import read_labels
from calibration.camera import on_ground
from calibration.errors import InputError
from calibration.ground import Ground
from calibration.readers import invision
from tests.formats.releasing import dataset_of, export, source_of, target_of
from tests.scenes import corner_cameras


def read(folder, name, content, target=None):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return read_labels(folder / name, target or target_of())


def listed(labels):
    """Frame, id, position, length, width, height, and yaw in degrees."""
    tracks = labels.tracks.in_frame_order()
    cuboids = tracks.cuboids
    return np.c_[tracks.frame, tracks.id, cuboids.position, cuboids.size, np.degrees(cuboids.yaw)].round(3).tolist()


def test_the_thesis_tools_cuboid_projects_onto_the_corners_that_it_saved(shared, tmp_path):
    (record,) = json.loads((shared / "data/invision-label-excerpt.json").read_text())
    (tmp_path / "labels").mkdir()
    for frame, records in ((3, []), (10, [record, record | {"cameraID": 1, "cuboid": []}])):
        (tmp_path / f"labels/SYNC17APR0908_{frame:08d}.json").write_text(json.dumps(records, indent=4))
    labels = read_labels(tmp_path / "labels", target_of())
    assert (labels.tracks.frame.tolist(), labels.tracks.id.tolist(), labels.unstated_frames.tolist()) == (
        [10],
        [33],
        [3, 10],
    )
    camera = invision.read(shared / "data/calibrations/invision/cam_1_1_calib.json").cameras[0].camera()
    # Its corners run front right, front left, rear right, rear left, on top and then below.
    pixels, _ = camera.project(labels.tracks.cuboids.corners_in_world[0, [7, 4, 6, 5, 3, 0, 2, 1]])
    assert pixels == pytest.approx(np.array(record["cuboid"][:8]), abs=0.001)
    assert take_inventory(tmp_path).labels == {tmp_path / "labels": "Invision labels"}


def test_a_tools_file_says_nothing_of_done_frames(tmp_path):
    cuboid = {"Xw": 0, "Yw": 0, "Zw": 0, "rotation_theta": 0}
    person = {"track_id": 1, "cuboid_3d": cuboid | {"width": 1.7, "length": 0.5, "height": 0.5}}
    observation = {"1": {"object_data": {"cuboid": [{"val": [0, 0, 1, 0, 0, 0, 0.5, 0.5, 2]}]}}}
    files = {
        "multicam.json": {"frames": [{"frame_id": 3, "annotations": [person]}]},
        "open.json": {"openlabel": {"objects": {"1": {"type": "person"}}, "frames": {"3": {"objects": observation}}}},
        "ANNA_00000003.json": [cuboid | {"personID": 1, "object_size": [1.7, 0.5, 0.4]}],
    }
    for name, content in files.items():
        labels = read(tmp_path, name, content)
        assert (labels.tracks.frame.tolist(), labels.done_frames.tolist()) == ([3], [])


def test_two_workers_files_of_one_frame_are_refused(tmp_path):
    record = {"personID": 1, "Xw": 0, "Yw": 0, "Zw": 0, "object_size": [1.7, 0.5, 0.4], "rotation_theta": 0}
    for name in ("A_00000003.json", "B_00000003.json"):
        (tmp_path / name).write_text(json.dumps([record]))
    with pytest.raises(InputError, match=r"A_00000003\.json is frame 3 too"):
        read_labels(tmp_path, target_of())


def city(**changes):
    person = {
        "object_type": "Forklift",
        "object_id": 4,
        "3d_location": [1, 2, 1],
        "3d_bounding_box_scale": [1.2, 2.4, 2],
    }
    return {"0": [], "2": [person | {"3d_bounding_box_rotation": [0, 0, 0]} | changes]}


def test_ai_citys_frames_count_the_sequences_and_its_length_lies_along_y(tmp_path):
    target, expected = target_of([1800, 1805, 1810]), [[1810, 4, 1, 2, 0, 2.4, 1.2, 2, 90]]
    labels = read(tmp_path, "ground_truth.json", city(), target)
    assert (listed(labels), labels.tracks.classes, labels.done_frames.tolist()) == (
        expected,
        {4: "Forklift"},
        [1800, 1810],
    )
    assert listed(read(tmp_path, "track1.txt", "17 1 4 2 1 2 1 1.2 2.4 2 0\r\n\r\n", target)) == expected


def test_who_has_no_height_stands_on_the_ground_and_ai_city_2024s_first_row_counts(tmp_path):
    target, expected = (
        target_of(cameras=on_ground(corner_cameras(), Ground(2.5))),
        [[3, 9, 1.5, -2, 2.5, 0.5, 0.5, 1.75, 0]],
    )
    assert listed(read(tmp_path, "track1.txt", "535 9 3 1 1 20 40 1.5 -2\n536 9 3 1 1 20 40 7 7\n", target)) == expected
    assert listed(read(tmp_path, "tracks.csv", "frame,id,x,y\n3,9,1.5,-2\n", target)) == expected


def label(values=(1, 0, 0.9, 0, 0, 0, 0.4, 0.6, 1.8), key="5", pose=None, **properties):
    """Its cuboid is in the system of a sensor at (10, 0, 0) that is turned by 90 degrees."""
    pose = pose or {"quaternion": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [10, 0, 0]}
    systems = {"site": {"parent": ""}, "lidar": {"parent": "site", "pose_wrt_parent": pose}}
    data = {
        "cuboid": [{"name": "none", "val": None}, {"name": "box", "coordinate_system": "lidar", "val": list(values)}]
    }
    frames = {"7": {"objects": {key: {"object_data": data}}, "frame_properties": properties}}
    return {"openlabel": {"coordinate_systems": systems, "objects": {key: {"type": "Pedestrian"}}, "frames": frames}}


@pytest.mark.parametrize(
    "pose",
    [
        None,
        {"euler_angles": [np.pi / 2, 0, 0], "translation": [10, 0, 0]},
        {"matrix4x4": [0, -1, 0, 10, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]},
    ],
)
def test_an_openlabel_cuboid_in_a_sensors_system_is_brought_into_the_world(tmp_path, pose):
    target = target_of()
    file = label((1, 0, 0.9, 0, 0, np.pi / 4, 0.4, 0.6, 1.8), "c44c1fc2-ee48-4b17-a20e-829de9be1141", pose)
    labels = read(tmp_path, "a.json", file, target)
    assert (listed(labels), labels.tracks.classes) == ([[7, 1, 10, 1, 0, 0.4, 0.6, 1.8, 135]], {1: "person"})
    assert "numbered from 1" in target.notes[0]


def test_nuscenes_without_our_fields_goes_by_the_order_of_its_samples(tmp_path):
    export("nuscenes", tmp_path, dataset_of(source_of(), splits={"all": [4, 6]}))
    for name, key in (("sample", "frame"), ("instance", "id")):
        rows = json.loads((tmp_path / f"v1.0-all/{name}.json").read_text())
        (tmp_path / f"v1.0-all/{name}.json").write_text(json.dumps([row | {key: None} for row in rows[::-1]]))
    labels = read_labels(tmp_path, target_of([20, 30]))
    assert [row[:3] for row in listed(labels) if row[1] == 1] == [[20, 1, -1], [30, 1, -0.5]]
    with pytest.raises(InputError, match="its 2 samples must be the sequence's frames, of which there are 16"):
        read_labels(tmp_path, target_of())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", json.dumps(city())[:-20], "the file is cut off"),
        ("a.json", city(**{"3d_location": [1, 2, "NaN"]}), r"line 1: .*3d_location\[2\]: input should be a finite"),
        ("a.json", city(**{"3d_bounding_box_scale": [500, 400, 1750]}), "id 4 in frame 2 has a side .* in metres"),
        ("a.json", city(object_type="=SUM(A1)"), "class '=SUM.A1.' must be"),
        ("a.json", {"2": city()["2"] * 2}, "id 4 in frame 2 appears twice"),
        ("a.json", {"16": city()["2"]}, "a frame 16, counting from 0, but the sequence has 16"),
        ("a.txt", "1 0 4 2 1 2 1 1 1 2 0\n2 0 5 2 1 2 1 1 1 2 0\n", "line 2: it has the scenes 1 and 2"),
        ("a.txt", "1 0 4 2 1 2 1 1 1 2 0\n1 1 4 3 1 2 1 1 1 2 0\n", "id 4 is a 'Forklift' in frame 3 but a 'Person'"),
        ("a.txt", "1 0 4 2 1 2 1 1 1 2 0\n1 0 4 3 1 2", "line 2: 6 values .* cut off"),
        (
            "a.txt",
            "".join(f"{camera} 9 3 1 1 20 40 1 2\n" for camera in range(5)),
            "more cameras than the sequence's 4",
        ),
        ("a.json", label((0, 0, 0, np.pi / 2, 0, 0, 1, 1, 1)), "leans by over 15 degrees"),
        ("a.json", label((0, 0, 0, 0, 0, 0, 0, 1, 1, 1)), "no unit quaternion"),
        ("a.json", label(transforms={"a": {"src": "lidar", "dst": "site"}}), "lidar, which moves"),
        ("a.json", {"total_frames": 1, "frames": [{"frame_id": -1, "annotations": []}]}, r"frames\[0\].frame_id"),
        ("a.zip", "PK", "unpack the zip"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_right_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)
