"""Every real calibration file, against its source's own projection. Each is read through convert_calibration."""

import json
import re
import tomllib

import cv2
import numpy as np
import pytest

from calibration.errors import InputError
from tests.calibration.oracles import lens_miss, miss, tsai_rays

TOLERANCE_PX = 0.5
IN_CAMERA = np.array([[x, y, 1.0] for x in (-0.35, 0, 0.35) for y in (-0.25, 0, 0.25)])
NOWHERE = np.zeros(3)


@pytest.fixture
def data(shared):
    return shared / "data"


@pytest.fixture
def within_tolerance(record_property):
    def check(misses):
        record_property("worst_px", worst := float(max(misses)))
        assert worst < TOLERANCE_PX

    return check


def opencv_miss(camera, rvec, tvec, matrix, dist, scale=1.0, mirror=(1, 1, 1)):
    """At points 5 m in front of the camera. `scale` is metres per unit of the file."""
    points = (5 * IN_CAMERA - camera.t) @ camera.R
    rvec, tvec, matrix, dist = (np.array(each, float) for each in (rvec, tvec, matrix, dist))
    return miss(camera, points, cv2.projectPoints(points * mirror / scale, rvec, tvec, matrix, dist)[0][:, 0])


def values(path, *keys):
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    nodes = [file.getNode(key) for key in keys]
    return [node.mat() if node.isMap() else [node.at(i).real() for i in range(node.size())] for node in nodes]


def layout_misses(cameras, lenses, **world):
    files = zip(sorted(lenses.glob("*.xml")), sorted(lenses.parent.glob("extrinsic/*.xml")), strict=True)
    return [
        opencv_miss(
            camera, *values(pose, "rvec", "tvec"), *values(lens, "camera_matrix", "distortion_coefficients"), **world
        )
        for camera, (lens, pose) in zip(cameras.values(), files, strict=True)
    ]


def test_wildtrack(data, convert, within_tolerance):
    folder = data / "wildtrack/calibrations"
    within_tolerance(
        layout_misses(convert(folder), folder / "intrinsic_zero", scale=0.01)
        + layout_misses(convert(folder / "intrinsic_original"), folder / "intrinsic_original", scale=0.01)
    )


def test_multiviewx(data, convert, within_tolerance):
    cameras = convert(data / "multiviewx")
    assert cameras["C1"].camera_from_world([11.025, -6.075, 0])[2] == pytest.approx(9.895, abs=0.001)
    misses = layout_misses(cameras, data / "multiviewx/calibrations/intrinsic", mirror=(1, -1, 1))
    within_tolerance([*misses, miss(cameras["C1"], [[11.025, -6.075, 0]], [[1355.97, 609.96]])])


def test_tsai(data, convert, within_tolerance):
    pets, terrace = data / "pets2009/calibration", data / "calibrations/terrace"
    cameras = convert(pets) | convert(terrace)
    assert cameras["View_001"].centre[2] == pytest.approx(7.0657, abs=0.0001)
    files = [*sorted(pets.iterdir()), *sorted(terrace.iterdir())]
    misses = [miss(camera, *tsai_rays(path)) for camera, path in zip(cameras.values(), files, strict=True)]
    within_tolerance([*misses, miss(cameras["View_001"], [[-4.1554, -7.3591, 0]], [[513, 232]])])


@pytest.mark.parametrize("kind", ["text", "binary"])
def test_colmap(data, convert, within_tolerance, kind):
    """COLMAP stores each point's mean distance from where it was seen, which a right reader arrives at too."""
    cameras, folder = convert(data / f"calibrations/colmap-{kind}", "--units", "m"), data / "calibrations/colmap-text"
    lines, points = (
        [line.split() for line in (folder / name).read_text().splitlines() if not line.startswith("#")]
        for name in ("images.txt", "points3D.txt")
    )
    seen = {head[0]: (cameras[head[9][:-4]], spots) for head, spots in zip(lines[::2], lines[1::2], strict=True)}
    misses = []
    for point in points[::10]:
        position, track = np.array(point[1:4], float), zip(point[8::2], map(int, point[9::2]), strict=True)
        spots = [(seen[image][0], np.array(seen[image][1][3 * spot : 3 * spot + 2], float)) for image, spot in track]
        misses.append(abs(np.mean([miss(camera, position, spot - 0.5) for camera, spot in spots]) - float(point[7])))
    assert len(cameras) == 111
    within_tolerance(misses)


def test_opensfm(data, convert, within_tolerance):
    path = data / "calibrations/opensfm/reconstruction.json"
    cameras, (reconstruction,), misses = convert(path), json.loads(path.read_text()), []
    points = np.array([point["coordinates"] for point in reconstruction["points"].values()])
    for name, shot in reconstruction["shots"].items():
        lens = reconstruction["cameras"][shot["camera"]]
        local = points @ cv2.Rodrigues(np.array(shot["rotation"]))[0].T + shot["translation"]
        ideal = local[:, :2] / local[:, 2:]
        r2, size = (ideal**2).sum(axis=1, keepdims=True), np.array([lens["width"], lens["height"]])
        pixels = lens["focal"] * (1 + lens["k1"] * r2 + lens["k2"] * r2**2) * ideal * size.max() + (size - 1) / 2
        misses.append(miss(cameras[name[:-4]], points[r2[:, 0] < 0.5], pixels[r2[:, 0] < 0.5]))
    within_tolerance(misses)


def test_invision(data, convert, within_tolerance):
    cameras = convert(data / "calibrations/invision")
    (label,) = json.loads((data / "invision-label-excerpt.json").read_text())
    misses = [miss(cameras["cam_1_1"], [label["Xw"], label["Yw"], label["Zw"]], label["cuboid"][8])]
    for name, camera in cameras.items():
        pose, lens = json.loads((data / f"calibrations/invision/{name}_calib.json").read_text()).values()
        points = (5 * IN_CAMERA - camera.t) @ camera.R
        local = points @ [pose["gridXVec"], pose["gridZVec"], pose["upVec"]] + pose["coordinatesOrigin"]
        fx, fy, cx, cy = (lens[key] for key in ("fConstantHoriz", "fConstantVert", "camCenterWidth", "camCenterHeight"))
        optics = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array([lens["k1"], lens["k2"], 0, 0])
        misses.append(miss(camera, points, cv2.projectPoints(local, NOWHERE, NOWHERE, *optics)[0][:, 0]))
    assert len(cameras) == 8
    within_tolerance(misses)


def test_multicam_gt_whose_unit_is_not_its_formats(data, convert, within_tolerance):
    path, size = data / "calibrations/multicam-gt/full_calibration.json", ["--image-size", "1280x720"]
    with pytest.raises(InputError, match=r"height of 246 m; give --units"):
        convert(path, *size)
    cameras = convert(path, *size, "--units", "cm")
    within_tolerance(
        opencv_miss(cameras[name], cv2.Rodrigues(np.array(each["R"]))[0], each["t"], each["K"], each["dist"], 0.01)
        for name, each in json.loads(path.read_text()).items()
    )


def test_ai_city(data, convert, within_tolerance):
    path = data / "calibrations/nvidia-mtmc/calibration.json"
    (sensor,), (camera,) = json.loads(path.read_text())["sensors"], convert(path, "--image-size", "1920x1080").values()
    points = np.array([[*each.values()] for each in sensor["globalCoordinates"]])
    projected = (
        np.column_stack([points, np.ones(6)]) @ (np.array(sensor["intrinsicMatrix"]) @ sensor["extrinsicMatrix"]).T
    )
    # The file's own pixels for these points are cut to whole numbers.
    assert np.floor(camera.project(points)[0]).tolist() == [[*each.values()] for each in sensor["imageCoordinates"]]
    within_tolerance([miss(camera, points, projected[:, :2] / projected[:, 2:])])


def test_anipose(data, convert, within_tolerance):
    path = data / "calibrations/anipose/calibration.toml"
    cameras, tables = (
        convert(path, "--units", "mm"),
        [each for each in tomllib.loads(path.read_text()).values() if each],
    )
    keys = ("rotation", "translation", "matrix", "distortions")
    within_tolerance(opencv_miss(cameras[each["name"]], *map(each.get, keys), 0.001) for each in tables)


def test_easymocap(data, convert, within_tolerance):
    folder = data / "calibrations/easymocap"
    cameras = convert(folder, "--units", "m", "--image-size", "1920x1080")
    assert list(cameras) == ["7", "9", "11", "12", "13", "15", "17", "19", "25", "27", "31"]
    within_tolerance(
        opencv_miss(
            camera,
            *values(folder / "extri.yml", f"R_{name}", f"T_{name}"),
            *values(folder / "intri.yml", f"K_{name}", f"dist_{name}"),
        )
        for name, camera in cameras.items()
    )


def test_lenses_of_kalibr_ros_and_opencv(data, convert, within_tolerance):
    folder, cases = data / "calibrations", []

    def lists(path, key):
        return [np.array(json.loads(text)) for text in re.findall(rf"{key}: (\[.*?\])", path.read_text())]

    for name, project in (("euroc_mav", cv2.projectPoints), ("tum_vi", cv2.fisheye.projectPoints)):
        path = folder / f"kalibr/{name}.yaml"
        listed = zip(convert(path).values(), lists(path, "intrinsics"), lists(path, "distortion_coeffs"), strict=True)
        for camera, (fx, fy, cx, cy), dist in listed:
            cases.append((camera, project, np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), dist))
    matrix, dist, *_ = lists(folder / "ros/camera_info.yaml", "data")
    cases.append((convert(folder / "ros")["test_camera"], cv2.projectPoints, matrix.reshape(3, 3), dist))
    for name, camera in convert(folder / "opencv", "--image-size", "640x480").items():
        stereo = name[-1].isdigit()
        keys = (f"M{name[-1]}", f"D{name[-1]}") if stereo else ("camera_matrix", "distortion_coefficients")
        cases.append(
            (camera, cv2.projectPoints, *values(folder / f"opencv/{'intrinsics' if stereo else name}.yml", *keys))
        )
    assert len(cases) == 9
    within_tolerance(
        lens_miss(camera, IN_CAMERA, project(IN_CAMERA[None], NOWHERE, NOWHERE, *optics)[0].reshape(-1, 2))
        for camera, project, *optics in cases
    )


def test_a_failed_calibration_is_refused_with_its_reason(data, convert):
    with pytest.raises(InputError, match=r"Calib\.toml, line 22: int_cam3_img\.matrix: a focal length is -2507\.4"):
        convert(data / "calibrations/pose2sim-failed")
    assert not convert.out.exists()


def test_basketball_as_published(data, convert, within_tolerance):
    folder = data / "basketball-as-published"
    cameras = convert(folder, "--units", "mm")
    assert {name: each.width for name, each in cameras.items()} == {"cam_2": 3840, "cam_4": 3840, "cam_13": 3840}
    files = (json.loads((folder / f"camera_data/{name}/calib/camera_calib.json").read_text()) for name in cameras)
    within_tolerance(
        opencv_miss(camera, *map(file.get, ("rvecs", "tvecs", "mtx", "dist")), 0.001)
        for camera, file in zip(cameras.values(), files, strict=True)
    )


def test_tumtrafs_openlabel_agrees_with_its_own_projection_from_the_lidar(data, convert, within_tolerance):
    lidar = json.loads((data / "tumtraf/calib/s110_lidar_ouster_south.json").read_text())
    camera = convert(data / "tumtraf")["s110_camera_basler_south1_8mm"]
    points = (20 * IN_CAMERA - camera.t) @ camera.R
    in_lidar = np.linalg.solve(lidar["transformation_matrix_into_s110_base"], np.vstack([points.T, np.ones(9)]))
    projected = (lidar[f"projection_matrix_into_{camera.name}"] @ in_lidar).T
    within_tolerance([miss(camera, points, projected[:, :2] / projected[:, 2:])])


def test_the_invented_inverted_poses(shared, convert):
    convert(shared / "inputs/inverted-pose")
    assert "give --invert-poses" in convert.said
    cameras = convert(shared / "inputs/inverted-pose", "--invert-poses")
    assert [each.centre.round(3).tolist() for each in cameras.values()] == [[-6, -6, 3], [6, -6, 3], [0, 8, 3]]
