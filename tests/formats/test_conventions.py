"""Each 3D format's labels, projected by its own rules with its own calibration, fall on the spots in its own pictures.

Frame k shows one spot, where we project the cuboid's corner k; frame 8 shows the middle of its bottom face. Nothing
below `exported` uses the product.
"""

import csv
import json
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from calibration.camera import Camera
from calibration.lens import FisheyeLens, OpenCVLens
from tests.formats.releasing import dataset_of, export, source_of, tracks_of

# Forwards, leftwards and upwards from the cuboid's centre, in its own extents.
POINTS = np.array([*((f, s, u) for u in (-1, 1) for f, s in ((1, 1), (-1, 1), (-1, -1), (1, -1))), (0, 0, -1)]) / 2
FOOT = 8
LENSES = [OpenCVLens(), OpenCVLens([-0.3, 0.08, 0.002, -0.001]), FisheyeLens([0.05, -0.01, 0, 0]), OpenCVLens()]
WORLDS = {"room": (0, 0), "map": (612_345, 5_211_106), "mirrored": (10, -8)}


def exported(name, folder, world):
    origin, cameras = np.array([*WORLDS[world], 0.0]), []
    for index, (lens, place) in enumerate(zip(LENSES, [(-4, -4), (5, -3), (4, 4), (-3, 5)], strict=True)):
        pose = {"centre": origin + np.array([*place, 3.5]), "target": origin + np.array([-0.6, 0.8, 0.5])}
        cameras.append(Camera.looking_at(f"C{index + 1}", **pose, size=(256, 192), focal=170, lens=lens))
    # The last has skew, and a rotation that was saved with too few digits.
    typed = cameras[3].R.round(9)
    skewed = cameras[3].K + np.array([[0, 20, 0], [0, 0, 0], [0, 0, 0]])
    cameras[3] = replace(cameras[3], K=skewed, R=typed, t=-typed @ cameras[3].centre)
    height = 0 if name in ("wildtrack", "aicity2024") else 0.3
    tracks = tracks_of(
        *((frame, 7, origin[0] + 0.8, origin[1] - 0.5, height, 0.9, 0.5, 1.7, 2.2) for frame in range(9))
    )
    points = [*tracks.cuboids.corners_in_world[0], tracks.cuboids.position[0]]

    def picture(camera, frame):
        (x, y), _ = cameras[camera].project(points[frame])
        spot = np.outer(np.exp(-((np.arange(192) - y) ** 2) / 8), np.exp(-((np.arange(256) - x) ** 2) / 8))
        return np.repeat(255 * spot[..., None], 3, axis=2).astype(np.uint8)

    source = source_of(tracks, cameras=cameras, pictures=picture, mirrored=world == "mirrored")
    return export(name, folder, dataset_of(source, splits={"all": range(9)}))


def load(path):
    return json.loads(path.read_text())


def about_z(angle):
    return Rotation.from_euler("z", angle).as_matrix()


def facing_y(along_x, along_y, height):
    """For a cuboid that heads along its y, whose left is its -x."""
    return POINTS[:, [1, 0, 2]] * [-along_x, along_y, height]


def by_opencv(point, rotation, translation, matrix, coefficients):
    rvec = cv2.Rodrigues(np.array(rotation, float))[0] if np.size(rotation) == 9 else np.array(rotation, float)
    arrays = (np.array(each, float) for each in (translation, matrix, coefficients))
    return cv2.projectPoints(np.array([point], float), rvec, *arrays)[0].ravel()


def by_matrix(matrix, point):
    pixel = np.array(matrix) @ [*point, 1]
    return pixel[:2] / pixel[2]


def filmed(path):
    with av.open(str(path)) as container:
        return [frame.to_image() for frame in container.decode(video=0)]


def by_cameras_json(folder, points):
    for camera in load(folder / "cameras.json")["cameras"]:
        for frame, point in enumerate(points):
            seen = np.array(camera["R"]) @ point + camera["t"]
            project = cv2.fisheye.projectPoints if camera["model"] == "fisheye" else cv2.projectPoints
            bent = project(
                seen.reshape(1, 1, 3), np.zeros(3), np.zeros(3), np.eye(3), np.array(camera["dist"] or [0.0] * 4)
            )[0]
            yield by_matrix(camera["K"], bent.ravel()), Image.open(folder / f"frames/{camera['name']}/{frame:08d}.jpg")


def from_foot(foot, size, yaw):
    return ((POINTS + np.array([0, 0, 0.5])) * size) @ about_z(yaw).T + foot


def native(folder):
    with np.load(folder / "sequences/walk/splits/all/labels/000000.npz") as rows:
        return by_cameras_json(
            folder / "sequences/walk", from_foot(rows["position"][0], rows["size"][0], rows["yaw"][0])
        )


def tables(folder):
    row = next(csv.DictReader((folder / "all/tracks.csv").read_text().splitlines()))
    foot, size = ([float(row[key]) for key in keys] for keys in ("xyz", ("length", "width", "height")))
    return by_cameras_json(folder / "all", from_foot(foot, size, float(row["yaw"])))


def wildtrack(folder):
    grid, (person,) = load(folder / "all/grid.json"), load(folder / f"all/annotations_positions/{FOOT:08d}.json")
    row, column = divmod(person["positionID"], grid["columns"])
    multiviewx = (folder / "all/calibrations/intrinsic").exists()
    point = np.array([grid["x0"] + column / 40, grid["y0"] + row / 40, 0]) * (1 if multiviewx else 100)
    for number in range(1, 5):
        lens, pose = (
            cv2.FileStorage(str(folder / f"all/calibrations/{name}_Camera{number}.xml"), cv2.FILE_STORAGE_READ)
            for name in ("intrinsic/intr" if multiviewx else "intrinsic_zero/intr", "extrinsic/extr")
        )
        nodes = [pose.getNode("rvec"), pose.getNode("tvec")]
        vectors = [node.mat() if multiviewx else [node.at(index).real() for index in range(3)] for node in nodes]
        pixel = by_opencv(
            point, *vectors, lens.getNode("camera_matrix").mat(), lens.getNode("distortion_coefficients").mat()
        )
        yield pixel, Image.open(folder / f"all/Image_subsets/C{number}/{FOOT:08d}.png")


def ai_city_2024(folder):
    for camera, _, frame, left, top, width, height, x, y in np.loadtxt(folder / "all/scene_001/ground_truth.txt"):
        if frame == FOOT:
            home = folder / f"all/scene_001/camera_{int(camera):04d}"
            matrices = load(home / "calibration.json")
            pixel = by_matrix(matrices["camera projection matrix"], (x, y, 0))
            assert by_matrix(matrices["homography matrix"], (x, y)) == pytest.approx(pixel)
            assert left < pixel[0] < left + width
            assert top + height / 2 < pixel[1] < top + height
            yield pixel, filmed(home / "video.mp4")[FOOT]


def ai_city_2025(folder):
    (person,) = load(folder / "all/walk/ground_truth.json")["0"]
    centre, scale, turn = (person[f"3d {key}"] for key in ("location", "bounding box scale", "bounding box rotation"))
    assert np.loadtxt(folder / "all/walk/ground_truth.txt")[0].tolist() == [0, 0, 7, 0, *centre, *scale, turn[2]]
    points = facing_y(*scale) @ about_z(turn[2]).T + centre
    for sensor in load(folder / "all/walk/calibration.json")["sensors"]:
        pixels = [by_matrix(np.array(sensor["intrinsicMatrix"]) @ sensor["extrinsicMatrix"], point) for point in points]
        assert by_matrix(sensor["cameraMatrix"], points[0]) == pytest.approx(pixels[0])
        bounds = [*np.min(pixels, axis=0), *np.max(pixels, axis=0)]
        assert person["2d bounding box visible"][sensor["id"]] == pytest.approx(bounds, abs=0.51)
        yield from zip(pixels, filmed(folder / f"all/walk/videos/{sensor['id']}.mp4"), strict=True)


def openlabel(folder):
    file = load(folder / "all/openlabel.json")["openlabel"]
    data = file["frames"]["0"]["objects"]["7"]["object_data"]
    values = data["cuboid"][0]["val"]
    points = Rotation.from_quat(values[3:7]).apply(POINTS * values[7:]) + values[:3]
    for (name, stream), box in zip(file["streams"].items(), data["bbox"], strict=True):
        pose = np.linalg.inv(np.reshape(file["coordinate_systems"][name]["pose_wrt_parent"]["matrix4x4"], (4, 4)))
        lens = stream["stream_properties"]["intrinsics_pinhole"]
        matrix = np.reshape(lens["camera_matrix"], (3, 4))[:, :3]
        pixels = [by_opencv(point, pose[:3, :3], pose[:3, 3], matrix, lens["distortion_coeffs"]) for point in points]
        middle = (np.min(pixels, axis=0) + np.max(pixels, axis=0)) / 2
        assert box["val"] == pytest.approx([*middle, *np.ptp(pixels, axis=0)], abs=0.5)
        uris = [frame["frame_properties"]["streams"][name]["uri"] for frame in file["frames"].values()]
        yield from zip(pixels, (Image.open(folder / "all" / uri) for uri in uris), strict=True)


def multicam_gt(folder):
    (person,) = load(folder / "all/annotations.json")["frames"][0]["annotations"]
    cuboid = person["cuboid_3d"]
    corners = facing_y(cuboid["length"], cuboid["height"], cuboid["width"]) + np.array([0, 0, cuboid["width"] / 2])
    points = corners @ about_z(cuboid["rotation_theta"]).T + [cuboid["Xw"], cuboid["Yw"], cuboid["Zw"]]
    for name, box in person["projections_2d"].items():
        camera = load(folder / f"all/calibrations/{name}.json")
        pixels = [by_opencv(point, camera["R"], camera["T"], camera["K"], camera["dist"]) for point in points]
        assert np.abs(np.array([np.min(pixels, axis=0), np.max(pixels, axis=0)]) - box).max() < 0.5
        for frame, pixel in enumerate(pixels):
            yield pixel, Image.open(folder / f"all/frames/{name}/image_{frame}.jpg")


def nuscenes(folder):
    rows = {row["token"]: row for path in (folder / "v1.0-all").iterdir() for row in load(path)}
    for shot in load(folder / "v1.0-all/sample_data.json"):
        (box,) = (row for row in rows.values() if "size" in row and row["sample_token"] == shot["sample_token"])
        width, length, height = box["size"]
        point = POINTS[rows[shot["sample_token"]]["frame"]] * [length, width, height]
        point = Rotation.from_quat(box["rotation"], scalar_first=True).apply(point) + box["translation"]
        for pose in (rows[shot["ego_pose_token"]], sensor := rows[shot["calibrated_sensor_token"]]):
            point = Rotation.from_quat(pose["rotation"], scalar_first=True).inv().apply(point - pose["translation"])
        yield by_matrix(sensor["camera_intrinsic"], point[:2] / point[2]), Image.open(folder / shot["filename"])


def kitti(folder):
    for labels in sorted((folder / "all/label_02").iterdir()):
        lines = (line.split(":") for line in (folder / "all/calib" / labels.name).read_text().splitlines())
        matrices = {name: np.array(values.split(), float).reshape(3, -1) for name, values in lines}
        alpha, *box, height, width, length, x, y, z, turn = map(float, labels.read_text().split()[5:17])
        # As the devkit's computeBox3D: x is forwards, y is down from the bottom face, and so z is leftwards.
        corners = (POINTS + np.array([0, 0, 0.5]))[:, [0, 2, 1]] * [length, -height, width]
        points = Rotation.from_euler("y", turn).apply(corners) + np.array([x, y, z])
        pixels = [by_matrix(matrices["P2"], matrices["R0_rect"] @ point) for point in points]
        assert box == pytest.approx([*np.min(pixels, axis=0), *np.max(pixels, axis=0)], abs=0.02)
        assert np.exp(1j * alpha) == pytest.approx(np.exp(1j * (turn - np.arctan2(x, z))), abs=1e-5)
        foot = np.add([*WORLDS["map"], 0], [0.8, -0.5, 0.3])
        assert matrices["Tr_velo_to_cam"] @ [*foot, 1] == pytest.approx([x, y, z], abs=1e-4)
        yield from zip(pixels, map(Image.open, sorted((folder / "all/image_02" / labels.stem).iterdir())), strict=True)


READERS = {
    "native": (native, 36),
    "csv": (tables, 36),
    "wildtrack": (wildtrack, 4),
    "aicity2024": (ai_city_2024, 4),
    "aicity2025": (ai_city_2025, 36),
    "openlabel": (openlabel, 36),
    "multicam-gt": (multicam_gt, 36),
    "nuscenes": (nuscenes, 36),
    "kitti": (kitti, 36),
}


def spot_in(picture):
    weights = np.maximum(np.array(picture.convert("L"), float) - 40, 0)
    return np.array([(weights * axis).sum() for axis in np.indices(weights.shape)[::-1]]) / weights.sum()


@pytest.mark.parametrize(
    ("name", "world"),
    [*((name, "map") for name in READERS), ("wildtrack", "room"), ("wildtrack", "mirrored"), ("nuscenes", "mirrored")],
)
def test_corners_land_within_half_a_pixel_through_any_lens(tmp_path, name, world):
    notes = exported(name, tmp_path, world)
    read, count = READERS[name]
    errors = [np.linalg.norm(pixel - spot_in(picture)) for pixel, picture in read(tmp_path)]
    assert len(errors) == count
    assert max(errors) < 0.5
    assert ("cannot hold the lens of" in notes) == bool(list(tmp_path.rglob("true_lenses.json")))
    assert ("cannot hold the lens of" in notes) == (name not in ("native", "csv"))
