"""One invented rig, written in each format by that format's own conventions. OpenCV says where its points land."""

import json
import struct

import cv2
import numpy as np

SIZE = (1280, 720)
K = np.array([[900.0, 0, 650], [0, 905, 352], [0, 0, 1]])
DIST = np.array([-0.2, 0.05, 0.001, -1e-05, 0])
RVECS = np.array([[1.9, 0.3, -0.2], [1.7, -0.9, 0.7]])
TVECS = np.array([[0.5, 1.0, 9.0], [-0.4, 1.5, 8.0]])
ROTATIONS = [cv2.Rodrigues(rvec)[0] for rvec in RVECS]
POINTS = np.array([[0, 0, 0], [2.5, -1, 0], [-2, 1.5, 1.8], [3, 2, 0.5]], float)


def opencv_pixels(index, dist=DIST, points=POINTS):
    return cv2.projectPoints(points, RVECS[index], TVECS[index], K, np.array(dist, float))[0][:, 0]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text, indent=1, default=np.ndarray.tolist))
    return path


def storage(path, flags=0, **values):
    path.parent.mkdir(parents=True, exist_ok=True)
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE | flags)
    for key, value in values.items():
        file.write(key, value)
    file.release()
    return path


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def colmap(folder, binary=False):
    parameters = [900, 905, 650.5, 352.5, *DIST[:4]]
    poses = []
    for rvec, tvec in zip(RVECS, TVECS, strict=True):
        angle = np.linalg.norm(rvec)
        poses.append([np.cos(angle / 2), *(np.sin(angle / 2) * rvec / angle), *tvec])
    if binary:
        folder.mkdir(exist_ok=True)
        (folder / "cameras.bin").write_bytes(struct.pack("<QIiQQ8d", 1, 7, 4, *SIZE, *parameters))
        images = [
            struct.pack("<I7dI", 9 - i, *poses[i], 7) + f"cam{i}/0.jpg\0".encode() + struct.pack("<Q2dQ", 1, 3, 4, 5)
            for i in (1, 0)
        ]
        (folder / "images.bin").write_bytes(struct.pack("<Q", 2) + b"".join(images))
    else:
        put(folder / "cameras.txt", f"# Camera list\n7 OPENCV 1280 720 {words(parameters)}\n")
        lines = [f"8 {words(poses[1])} 7 cam1/0.jpg", "", f"9 {words(poses[0])} 7 cam0/0.jpg", "3 4 -1"]
        put(folder / "images.txt", "# Number of images: 2\n" + "\n".join(lines) + "\n")


def opensfm(folder):
    lens = {"projection_type": "brown", "width": 1280, "height": 720, "focal_x": 900 / 1280, "focal_y": 905 / 1280}
    lens |= {"c_x": 10.5 / 1280, "c_y": -7.5 / 1280} | dict(zip(["k1", "k2", "p1", "p2", "k3"], DIST, strict=True))
    shots = {f"cam{i}.jpg": {"camera": "a", "rotation": RVECS[i], "translation": TVECS[i]} for i in (0, 1)}
    apart = {"cameras": {"a": lens}, "shots": {"lost.jpg": shots["cam0.jpg"]}}
    put(folder / "reconstruction.json", [apart, {"cameras": {"a": lens}, "shots": shots}])


def invision(folder):
    lens = {"fConstantHoriz": 900, "fConstantVert": 905, "camCenterWidth": 650, "camCenterHeight": 352}
    lens |= {"imageWidth": 1280.0, "imageHeight": 720.0, "k1": -0.2, "k2": 0.05}
    for i, (x, y, z) in enumerate(rotation.T for rotation in ROTATIONS):
        pose = {"coordinatesOrigin": TVECS[i], "gridXVec": x, "gridZVec": y, "upVec": z}
        put(folder / f"cam{i}_calib.json", {"extrinsics": pose, "intrinsics": lens})


def scout(folder):
    for i in (0, 1):
        put(folder / f"cam{i}.json", {"K": K, "R": ROTATIONS[i], "T": TVECS[i][:, None], "dist": DIST[None]})


def multicam_gt(folder):
    put(folder / "all.json", {f"cam{i}": {"K": K, "dist": DIST, "R": ROTATIONS[i], "t": TVECS[i]} for i in (0, 1)})


def ai_city_2025(folder):
    size = [{"name": "frameWidth", "value": "1280"}, {"name": "frameHeight", "value": 720}]
    first, second = (np.column_stack([ROTATIONS[i], TVECS[i]]) for i in (0, 1))
    sensors = [
        {"type": "camera", "id": "cam0", "intrinsicMatrix": K, "extrinsicMatrix": first, "attributes": size},
        {"type": "lidar", "id": "roof"},
        {"type": "camera", "id": "cam1", "cameraMatrix": 0.01 * K @ second, "attributes": size},
    ]
    put(folder / "calibration.json", {"version": "1.0", "sensors": sensors})


def ai_city_2024(folder):
    for i, scale in enumerate((0.3, -0.002)):
        projection = scale * K @ np.column_stack([ROTATIONS[i], TVECS[i]])
        put(folder / f"cam{i}" / "calibration.json", {"camera projection matrix": projection})


def opencv(folder, suffix="yml", flags=0):
    for i in (0, 1):
        lens = {"image_width": 1280, "image_height": 720, "camera_matrix": K, "distortion_coefficients": DIST[None]}
        storage(folder / f"cam{i}.{suffix}", flags, **lens, rvec=RVECS[i][None], tvec=TVECS[i][None] * 100)


def anipose(folder, scale=1000, ending=""):
    tables = [
        f'[cam_{i}]\nname = "cam{i}"\nsize = [1280.0, 720.0]\nmatrix = {K.tolist()}\ndistortions = {DIST.tolist()}\n'
        f"rotation = {RVECS[i].tolist()}\n{ending}translation = {(TVECS[i] * scale).tolist()}\n"
        for i in (0, 1)
    ]
    put(folder / "calibration.toml", "\n".join(["[metadata]\nerror = 0.4\n", *tables]))


def easymocap(folder):
    lenses = {f"{key}_cam{i}": value for i in (2, 0, 1) for key, value in (("K", K), ("dist", DIST[None]))}
    poses = {f"{key}_cam{i}": value[i][:, None] for i in (0, 1) for key, value in (("R", RVECS), ("T", TVECS))}
    storage(folder / "intri.yml", names=["cam0", "cam1", "cam2"], **lenses)
    storage(folder / "extri.yml", names=["cam0", "cam1", "none"], **poses)


def kalibr(folder):
    cameras = [
        f"cam{i}:\n  camera_model: pinhole\n  intrinsics: [900, 905, 650, 352]\n  distortion_model: {model}\n"
        f"  distortion_coeffs: [-0.2, 0.05, 0.001, -1e-05]\n  resolution: [1280, 720]\n"
        for i, model in ((10, "equidistant"), (2, "radtan"))
    ]
    return put(folder / "camchain.yaml", "".join(cameras))


def ros(folder):
    return put(
        folder / "front.yaml",
        "image_width: 1280\nimage_height: 720\ncamera_name: 010\n"
        f"camera_matrix:\n  rows: 3\n  cols: 3\n  data: {K.ravel().tolist()}\ndistortion_model: plumb_bob\n"
        f"distortion_coefficients:\n  rows: 1\n  cols: 5\n  data: {DIST.tolist()}\n",
    )


def tsai(folder):

    return put(
        folder / "view.xml",
        '<?xml version="1.0"?>\n<Camera name="V1">\n<Geometry width="768" height="576" dpx="0.005" dpy="0.0046"/>\n'
        '<Intrinsic focal="5.5" kappa1="0.02" cx="330" cy="280" sx="1.09"/>\n'
        '<Extrinsic tx="800" ty="-3000" tz="35000" rx="2.04" ry="-0.89" rz="-0.43"/>\n</Camera>\n',
    )


def multiviewx(folder):
    """One level camera, 2.5 m up, in a left-handed world."""
    matrix = np.array([[1000.0, 0, 960], [0, 1000, 540], [0, 0, 1]])
    rvec = cv2.Rodrigues(np.array([[-1.0, 0, 0], [0, 0, 1], [0, 1, 0]]))[0]
    storage(folder / "calibrations/intrinsic/intr_Camera1.xml", camera_matrix=matrix, distortion_coefficients=0 * DIST)
    pose = {"rvec": rvec, "tvec": np.array([[0], [-2.5], [0]])}
    storage(folder / "calibrations/extrinsic/extr_Camera1.xml", cv2.FILE_STORAGE_BASE64, **pose)
