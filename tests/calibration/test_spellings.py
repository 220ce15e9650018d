"""The general reader on one rig in many spellings. OpenCV says where its points land."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from annotator.formats.assembly import read_scene
from calibration.camera import Camera
from calibration.doubts import seem_inverted
from calibration.errors import InputError
from calibration.lens import OpenCVLens
from calibration.readers import openlabel
from calibration.readers.files import open_json
from calibration.readers.stated import inverse
from tests.calibration.oracles import miss
from tests.calibration.samples import DIST, POINTS, ROTATIONS, RVECS, TVECS, K, opencv_pixels, put, words

OPTIONS = ["--units", "m", "--image-size", "1280x720"]
POSES = [np.vstack([np.column_stack([ROTATIONS[i], TVECS[i]]), [0, 0, 0, 1]]) for i in (0, 1)]
TO_WORLD = np.linalg.inv(POSES)
XYZW, TO_WORLD_XYZW = (Rotation.from_matrix(np.array(each)[:, :3, :3]).as_quat() for each in (POSES, TO_WORLD))
LENS = {"camera_matrix": K, "distCoeffs": DIST}
SCALARS = {"fx": 900, "fy": 905, "cx": 650, "cy": 352} | dict(zip(["k1", "k2", "p1", "p2", "k3"], DIST, strict=True))


def named(letters, values):
    return dict(zip(letters, values, strict=True))


def pose(i):
    return {"rvec": RVECS[i], "tvec": TVECS[i]}


def keyed(camera):
    return {f"cam{i}": camera(i) for i in (0, 1)}


def each(files):
    return files(0) | files(1)


def xml(i):
    values = {"Intrinsics": K, "Distortion": DIST, "Rotation": ROTATIONS[i], "Translation": TVECS[i]}
    return (
        f'<Camera id="cam{i}">' + "".join(f"<{key}>{words(own)}</{key}>" for key, own in values.items()) + "</Camera>"
    )


SPELLINGS = {
    "a list, named like ours": {
        "cameras.json": {"cameras": [{"name": f"cam{i}", "K": K, "distCoef": DIST, **pose(i)} for i in (0, 1)]}
    },
    "a folder for each, with the size beside": each(
        lambda i: {
            f"camera_data/cam{i}/calib/camera_calib.json": {
                "mtx": K,
                "dist": [DIST],
                "rvecs": RVECS[i][:, None],
                "tvecs": TVECS[i],
            },
            f"camera_data/cam{i}/calib/img_points.json": {"real_corners": POINTS},
            f"camera_data/cam{i}/metadata.json": {"imsize": [1280, 720]},
        }
    ),
    "lenses and poses in two folders": each(
        lambda i: {f"intrinsics/cam{i}.yaml": LENS, f"extrinsics/cam{i}.json": {"matrix": POSES[i]}}
    ),
    "two files for each": each(lambda i: {f"cam{i}_intrinsics.json": SCALARS, f"cam{i}_extrinsics.json": pose(i)}),
    "two files for all": {
        "intrinsics.json": keyed(lambda _: LENS),
        "extrinsics.json": {f"camera_{i}": pose(i) for i in (0, 1)},
    },
    "one lens for all": {"rig.yaml": LENS | {"image_shape": [720, 1280], "views": keyed(pose)}},
    "one lens's file for all": {"intrinsics.json": LENS} | each(lambda i: {f"extrinsics/cam{i}.json": pose(i)}),
    "by role": {
        "rig.json": {
            "intrinsics": keyed(lambda _: K),
            "distortion": keyed(lambda _: DIST),
            "w2c": keyed(lambda i: POSES[i][:3]),
        }
    },
    "a transform's parts": {"rig.json": keyed(lambda i: LENS | {"transform": pose(i)})},
    "BOP's keys": {
        "rig.json": keyed(lambda i: {"cam_K": K.ravel(), "D": DIST, "cam_R_w2c": ROTATIONS[i], "cam_t_w2c": TVECS[i]})
    },
    "camera to world": {"rig.json": keyed(lambda i: LENS | {"cam2world": TO_WORLD[i].ravel()})},
    "a pose of no stated direction": {"rig.json": keyed(lambda i: LENS | {"pose": POSES[i]})},
    "column by column": {
        "rig.json": keyed(
            lambda i: {
                "IntrinsicMatrix": K.T,
                "RadialDistortion": DIST[:2],
                "TangentialDistortion": DIST[2:4],
                "extrinsic": POSES[i].T,
            }
        )
    },
    "a centre": {"rig.json": keyed(lambda i: LENS | {"R": ROTATIONS[i], "center": TO_WORLD[i][:3, 3]})},
    "position and orientation": {
        "rig.yaml": {
            "sensors": [
                {
                    "id": f"cam{i}",
                    "intrinsics": SCALARS,
                    "pose": {
                        "position": named("xyz", TO_WORLD[i][:3, 3]),
                        "orientation": named("xyzw", TO_WORLD_XYZW[i]),
                    },
                }
                for i in (0, 1)
            ]
            + [{"id": "roof", "type": "lidar", "pose": {"position": [0, 0, 3]}}]
        }
    },
    "qvec": {"rig.json": keyed(lambda i: LENS | {"qvec": np.roll(XYZW[i], 1), "tvec": TVECS[i]})},
    "a projection": each(lambda i: {f"cam{i}.json": {"P": -3 * K @ POSES[i][:3], "D": DIST}}),
    "xml": {"rig.xml": f"<Rig>{xml(0)}{xml(1)}</Rig>"},
    "an npz for each": each(lambda i: {f"calib_cam{i}.npz": {"mtx": K, "dist": DIST[None], **pose(i)}}),
    "keys that end in the camera": {
        "rig.npz": each(lambda i: {f"{key}_cam{i}": own for key, own in (LENS | pose(i)).items()})
    },
    "stacked": {
        "rig.npz": {"names": ["cam0", "cam1"], "Ks": [K, K], "dists": [DIST, DIST], "Rs": ROTATIONS, "ts": TVECS}
    },
    "an npy for each matrix": each(
        lambda i: {
            f"cam{i}/K.npy": K,
            f"cam{i}/dist.npy": DIST,
            f"cam{i}/R.npy": ROTATIONS[i],
            f"cam{i}/t.npy": TVECS[i],
        }
    ),
}


def write(folder, files):
    for name, data in files.items():
        put(path := folder / name, data if name.endswith((".json", ".xml", ".toml")) else "")
        if path.suffix == ".yaml":
            path.write_text(yaml.safe_dump(json.loads(json.dumps(data, default=np.ndarray.tolist))))
        elif path.suffix == ".npz":
            np.savez(path, **data)
        elif path.suffix == ".npy":
            np.save(path, data)
    return folder


def assert_is_the_rig(cameras):
    assert list(cameras) == ["cam0", "cam1"]
    assert max(miss(camera, POINTS, opencv_pixels(i)) for i, camera in enumerate(cameras.values())) < 1e-6


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_rig(convert, tmp_path, name):
    assert_is_the_rig(convert(write(tmp_path / "in", SPELLINGS[name]), *OPTIONS))
    assert "Check" not in convert.said


def test_under_a_roles_key_c0_is_a_camera_and_not_a_centre(convert, tmp_path):
    by_role = {"K": [K, K], "D": [DIST, DIST], "R": ROTATIONS, "T": TVECS}
    rig = {key: {"C0": own[0], "C1": own[1]} for key, own in by_role.items()}
    cameras = convert(write(tmp_path / "in", {"rig.json": rig}), *OPTIONS)
    assert_is_the_rig({name.replace("C", "cam"): camera for name, camera in cameras.items()})


def test_unknown_keys_are_asked_for_one_by_one(convert, tmp_path):
    folder = write(
        tmp_path / "in", {"rig.json": keyed(lambda i: {"kamera": K, "verz": DIST, "dreh": XYZW[i], "ort": TVECS[i]})}
    )
    options = list(OPTIONS)
    for question, answer in (
        ("not used: kamera, verz, dreh, ort; give --keys K=KEY", ["--keys", "K=kamera"]),
        ("the pose of camera cam0", ["--keys", "R=dreh", "t=ort"]),
        ("give --quaternion wxyz or xyzw", ["--quaternion", "xyzw"]),
        ("the distortion of camera cam0", ["--keys", "dist=verz"]),
    ):
        with pytest.raises(InputError, match=question):
            convert(folder, *options)
        options += answer
    assert_is_the_rig(convert(folder, *options))


def test_a_boards_poses_are_not_taken_for_cameras(convert, tmp_path):
    views = {"mtx": K, "dist": DIST, "rvecs": np.ones((3, 3, 1)), "tvecs": np.ones((3, 3, 1))}
    (camera,) = convert(write(tmp_path / "in", {"door.npz": views}), *OPTIONS).values()
    assert (camera.name, isinstance(camera, Camera)) == ("door", False)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_loaded_and_aliases_are_bounded(convert, tmp_path):
    write(tmp_path, {"a.npz": {"K": K, "dist": np.array(Trap(tmp_path / "ran"))}})
    with pytest.raises(InputError, match="holds a pickle"):
        convert(tmp_path / "a.npz", *OPTIONS)
    assert not (tmp_path / "ran").exists()
    text = "a0: &a0 [1, 2]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 50}]\n" for i in range(9))
    with pytest.raises(InputError, match="may have 50,000 keys and lists"):
        convert(put(tmp_path / "b.yaml", text), *OPTIONS)


def test_caliscopes_tables(convert, tmp_path):
    table = "[cameras.{0}]\ncam_id = {0}\nfisheye = false\nsize = [1280, 720]\n"
    table += "matrix = [[900.0, 0, 640], [0, 900, 360], [0, 0, 1]]\n"
    table += (
        "distortions = [0.05, -0.1, 0.001, 0.002, -0.03]\ntranslation = [0, 0, 9.0]\nrotation = [1.798199, {1}, {2}]\n"
    )
    text = table.format(0, -0.744839, 0.52668) + table.format(1, 0.744839, -0.52668)
    cameras = convert(put(tmp_path / "camera_array.toml", text))
    assert {name: (each.K[0, 0], *each.centre.round(3)) for name, each in cameras.items()} == {
        "0": (900, -6, -6, 3),
        "1": (900, 6, -6, 3),
    }


def test_inverted_poses_are_noticed_and_inverted(convert, tmp_path):
    lens = {"width": 1280, "height": 720, "model": "opencv", "K": K, "dist": DIST}
    cameras = [{"name": f"cam{i}", **lens, "R": TO_WORLD[i][:3, :3], "t": TO_WORLD[i][:3, 3]} for i in (0, 1)]
    convert(path := put(tmp_path / "cameras.json", {"cameras": cameras}))
    assert "give --invert-poses" in convert.said
    assert_is_the_rig(convert(path, "--invert-poses"))
    assert "Check" not in convert.said


def test_no_right_rig_is_accused_and_most_inverted_ones_are():
    random, noticed = np.random.default_rng(0), 0
    for _ in range(300):
        middle, poses = [*random.uniform(-10, 10, 2), 0], []
        for _ in range(random.integers(2, 7)):
            centre = middle + random.uniform([-15, -15, 1], [15, 15, 8])
            camera = Camera.looking_at("", centre=centre, target=middle, size=(4, 3), focal=3, lens=OpenCVLens())
            poses.append((camera.R, camera.t))
        rolled = Rotation.from_euler("z", random.choice([0, 90, 180]) + random.normal(0, 3), degrees=True).as_matrix()
        for right in (
            poses,
            [(rolled @ turn, rolled @ shift) for turn, shift in poses],
            [(turn * [1, -1, -1], shift) for turn, shift in poses],
        ):
            assert not seem_inverted(right, list(map(inverse, right)), True)
        noticed += seem_inverted(list(map(inverse, poses)), poses, True)
    assert noticed >= 285


@pytest.mark.parametrize("standard", [True, False])
def test_openlabels_chain_leads_to_the_site_and_its_objects_give_the_ground(tmp_path, standard):
    lidar, site = np.eye(4), np.eye(4)
    lidar[:3], site[:3, 3] = (
        np.column_stack([Rotation.from_euler("zx", [1, 0.03]).as_matrix(), [2, 1, 7]]),
        [400, 170, 5],
    )

    def system(kind, parent, matrix):
        return {"type": kind, "parent": parent, "pose_wrt_parent": {"matrix4x4": matrix.ravel()}}

    links = [np.linalg.inv(each @ lidar) if standard else each @ lidar for each in POSES]
    systems = {
        "map": {"type": "scene_cs", "parent": ""},
        "site": system("local_cs", "map", site),
        "lidar": system("sensor_cs", "site", lidar),
    }
    lens = {
        "width_px": 1280,
        "height_px": 720,
        "camera_matrix_3x4": (K @ np.eye(3, 4)).ravel(),
        "distortion_coeffs_1xN": DIST,
    }
    centres = [np.linalg.solve(lidar, [x, y, 0.02 * x - 1 + 0.75, 1])[:3] for x in (-20, 0, 20) for y in (-9, 9)]
    objects = {
        str(i): {"object_data": {"type": "CAR", "cuboid": {"val": [*at, 0, 0, 0, 1, 4, 2, 1.5]}}}
        for i, at in enumerate(centres)
    }
    file = {
        "coordinate_systems": systems | keyed(lambda i: system("sensor_cs", "lidar", links[i])),
        "streams": keyed(lambda _: {"type": "camera", "stream_properties": {"intrinsics_pinhole": lens}}),
    }
    files = {f"{frame}.json": {"openlabel": file | {"frames": {frame: {"objects": objects}}}} for frame in "01"}
    scene = read_scene(write(tmp_path, files), fps=10)
    assert_is_the_rig({camera.name: camera for camera in scene.cameras})
    assert scene.cameras[0].ground.heights(np.array([[30.0, 5], [-10, 0]])) == pytest.approx([-0.4, -1.2], abs=0.01)
    document = open_json(tmp_path / "0.json")
    assert openlabel.world_from(document, None, scene.cameras) == pytest.approx(lidar)
    on_the_map = [camera.moved(np.zeros(3), site[:3, 3]) for camera in scene.cameras]
    assert openlabel.world_from(document, "lidar", on_the_map) == pytest.approx(site @ lidar)


@pytest.mark.parametrize("dist", [None, []])
def test_an_empty_distortion_is_none(convert, tmp_path, dist):
    camera = convert(put(tmp_path / "door.json", {"K": K, "dist": dist, **pose(0)}), *OPTIONS)["door"]
    assert miss(camera, POINTS, opencv_pixels(0, [0] * 4)) < 1e-6
