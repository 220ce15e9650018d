"""Every calibration format on invented files."""

import struct
from functools import partial

import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from calibration.errors import InputError
from tests.calibration import samples
from tests.calibration.oracles import lens_miss, miss, tsai_rays
from tests.calibration.samples import DIST, POINTS, K, opencv_pixels, put, storage

SIZE, METRES = ["--image-size", "1280x720"], ["--units", "m"]
IN_CAMERA = np.array([[1, 0.7, 2], [-1, 0.2, 3]])
# The writer, the options that the format needs, and the coefficients that it can hold.
RIGS = {
    "colmap-text": (samples.colmap, METRES, DIST),
    "colmap-binary": (partial(samples.colmap, binary=True), METRES, DIST),
    "opensfm": (samples.opensfm, METRES, DIST),
    "invision": (samples.invision, [], [-0.2, 0.05, 0, 0]),
    "scout": (samples.scout, SIZE, DIST),
    "multicam-gt": (samples.multicam_gt, SIZE, DIST),
    "ai-city-2025": (samples.ai_city_2025, [], [0] * 4),
    "ai-city-2024": (samples.ai_city_2024, SIZE, [0] * 4),
    "opencv-yaml": (samples.opencv, ["--units", "cm"], DIST),
    "opencv-json": (partial(samples.opencv, suffix="json"), ["--units", "cm"], DIST),
    "opencv-base64": (partial(samples.opencv, suffix="xml", flags=cv2.FILE_STORAGE_BASE64), ["--units", "cm"], DIST),
    "anipose": (samples.anipose, ["--units", "mm"], DIST),
    "pose2sim": (partial(samples.anipose, scale=1, ending="fisheye = false\n"), [], DIST),
    "easymocap": (samples.easymocap, METRES + SIZE, DIST),
}
EVERY_FORMAT = {name: rig[:2] for name, rig in RIGS.items()} | {
    each.__name__: (each, []) for each in (samples.kalibr, samples.ros, samples.tsai, samples.multiviewx)
}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", RIGS)
def test_a_rig_projects_as_opencv_does(convert, tmp_path, name):
    write, options, dist = RIGS[name]
    write(tmp_path / "in")
    cameras = convert(tmp_path / "in", *options)
    assert {name: (each.width, each.height) for name, each in cameras.items()} == dict.fromkeys(
        ["cam0", "cam1"], (1280, 720)
    )
    for index, camera in enumerate(cameras.values()):
        assert miss(camera, POINTS, opencv_pixels(index, dist)) < 1e-6
    assert "Check" not in convert.said


@pytest.mark.parametrize("name", [name for name in RIGS if RIGS[name][1]])
def test_a_unit_or_size_that_the_file_lacks_is_asked_for(convert, tmp_path, name):
    write, options, _ = RIGS[name]
    write(tmp_path / "in")
    with pytest.raises(InputError, match=f"give {options[0]}"):
        convert(tmp_path / "in", *options[2:])
    assert not convert.out.parent.exists()


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_file_saved_on_windows_reads_the_same(convert, tmp_path, name):
    write, options = EVERY_FORMAT[name]
    write(tmp_path / "in")
    convert(tmp_path / "in", *options)
    clean = convert.out.read_text()
    for path in files_in(tmp_path / "in"):
        if path.suffix != ".bin":
            path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    convert(tmp_path / "in", *options)
    assert convert.out.read_text() == clean


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_cut_off_file_is_refused(convert, tmp_path, name):
    write, options = EVERY_FORMAT[name]
    write(tmp_path / "in")
    for path in files_in(tmp_path / "in"):
        whole = path.read_bytes()
        # With next to nothing left, only the files beside it can tell what a file was.
        for share in (0.55, 0.9) if len(files_in(tmp_path / "in")) == 1 else (0, 0.03, 0.55, 0.9):
            path.write_bytes(whole[: int(len(whole) * share)])
            with pytest.raises(InputError, match=path.name):
                convert(tmp_path / "in", *options)
        path.write_bytes(whole)
    assert not convert.out.exists()


# The pixels are pycolmap 4.2.1's, for the point (1, 0.7, 2).
@pytest.mark.parametrize(
    ("number", "model", "parameters", "pixel"),
    [
        (0, "SIMPLE_PINHOLE", "500 330 250", (580.0, 425.0)),
        (1, "PINHOLE", "500 510 330 250", (580.0, 428.5)),
        (2, "SIMPLE_RADIAL", "500 330 250 -0.1", (570.688, 418.481)),
        (3, "RADIAL", "500 330 250 -0.1 0.02", (571.381, 418.967)),
        (4, "OPENCV", "500 510 330 250 -0.1 0.02 0.003 -0.004", (570.161, 422.577)),
        (5, "OPENCV_FISHEYE", "500 510 330 250 -0.1 0.02 0.03 -0.04", (548.235, 405.82)),
        (6, "FULL_OPENCV", "500 510 330 250 -0.1 0.02 0.003 -0.004 0.01 0.2 0.03 0.04", (552.25, 409.788)),
        (8, "SIMPLE_RADIAL_FISHEYE", "500 330 250 -0.1", (547.721, 402.405)),
        (9, "RADIAL_FISHEYE", "500 330 250 -0.1 0.02", (548.126, 402.688)),
        (14, "SIMPLE_FISHEYE", "500 330 250", (554.461, 407.123)),
        (15, "FISHEYE", "500 510 330 250", (554.461, 410.265)),
    ],
)
def test_each_colmap_model_projects_as_colmap_does(convert, tmp_path, number, model, parameters, pixel):
    values = [*map(float, parameters.split())]
    samples.colmap(tmp_path / "text")
    samples.colmap(tmp_path / "binary", binary=True)
    put(tmp_path / "text/cameras.txt", f"7 {model} 640 480 {parameters}\n")
    (tmp_path / "binary/cameras.bin").write_bytes(struct.pack(f"<QIiQQ{len(values)}d", 1, 7, number, 640, 480, *values))
    for path in ("text/images.txt", "binary"):
        camera = convert(tmp_path / path, "--units", "unknown")["cam0"]
        assert not isinstance(camera, Camera)
        assert lens_miss(camera, IN_CAMERA[:1], np.array(pixel) - 0.5) < 0.001


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        ("colmap-text", "cameras.txt", b"OPENCV", b"EUCM", "line 2: the lens model EUCM cannot be used"),
        ("colmap-binary", "cameras.bin", b"\7\0\0\0\4", b"\7\0\0\0\x0a", "the lens model 10 cannot be used"),
        ("colmap-text", "images.txt", b".jpg\n\n", b".jpg\n", "line 3: the line of points"),
        ("colmap-text", "images.txt", b" 7 cam0", b" 6 cam0", "line 4: cam0/0.jpg uses camera 6"),
        ("opensfm", "reconstruction.json", b"brown", b"spherical", r"line \d+: the lens model spherical cannot"),
        ("kalibr", "camchain.yaml", b"pinhole", b"omni", "line 8: the lens model omni cannot be used"),
        ("kalibr", "camchain.yaml", b"radtan", b"fov", "line 10: the lens model fov cannot be used"),
        ("ros", "front.yaml", b"plumb_bob", b"thin_prism", "line 8: the lens model thin_prism cannot be used"),
        ("ros", "front.yaml", b"[900.0", b"[0", "line 4: camera_matrix: a focal length is 0"),
        ("tsai", "view.xml", b'"5.5"', b'"5,5"', "line 4: Intrinsic.focal: .* the file holds 5,5"),
        ("tsai", "view.xml", b'"0.02"', b'"-2"', "line 4: this kappa1 bends the picture more than any lens"),
        ("pose2sim", "calibration.toml", b"[[900.0", b"[[-900.0", "line 7: cam_0.matrix: a focal length is -900"),
        ("pose2sim", "calibration.toml", b'"cam1"', b'"../x"', "cannot be a dot or hold a slash"),
        ("pose2sim", "calibration.toml", b"[1.9,", b"[109,", "line 9: cam_0.rotation: .* in radians"),
        ("pose2sim", "calibration.toml", b'"cam1"', b'"CAM0"', "two cameras are named CAM0"),
        ("multicam-gt", "all.json", b"9.0\n", b"900.0\n", "would stand at a height of .* give --units"),
    ],
)
def test_a_fault_is_told_with_its_file_and_line(convert, tmp_path, name, file, old, new, message):
    write, options = EVERY_FORMAT[name]
    write(tmp_path / "in")
    path = tmp_path / "in" / file
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        convert(path, *options)


def test_tsais_lens_is_fitted_over_the_whole_picture(convert, tmp_path):
    path = samples.tsai(tmp_path)
    assert miss(convert(path)["V1"], *tsai_rays(path)) < 0.1


def test_a_mirrored_world_is_repaired_and_its_people_are_in_front(convert, tmp_path):
    samples.multiviewx(tmp_path / "in")
    camera = convert(tmp_path / "in")["C1"]
    assert camera.camera_from_world([1, 10, 0]) == pytest.approx([1, 2.5, 10])
    assert miss(camera, [[1, 10, 0]], [[1060, 790]]) < 1e-6


def test_files_without_a_pose_give_lenses(convert, tmp_path):
    lenses = convert(samples.kalibr(tmp_path)) | convert(samples.ros(tmp_path))
    assert list(lenses) == ["cam2", "cam10", "010"]
    assert "lenses alone, to be placed later" in convert.said
    assert not any(isinstance(camera, Camera) for camera in lenses.values())
    ordinary = cv2.projectPoints(IN_CAMERA, np.zeros(3), np.zeros(3), K, DIST)[0][:, 0]
    fisheye = cv2.fisheye.projectPoints(IN_CAMERA[None], np.zeros(3), np.zeros(3), K, DIST[:4])[0][0]
    for camera, pixels in zip(lenses.values(), (ordinary, fisheye, ordinary), strict=True):
        assert lens_miss(camera, IN_CAMERA, pixels) < 1e-6


def test_a_ros_message_with_a_window_has_that_windows_pixels(convert, tmp_path):
    text = f"height: 720\nwidth: 1280\ndistortion_model: plumb_bob\nd: {DIST.tolist()}\nk: {K.ravel().tolist()}\n"
    text += "roi:\n  x_offset: 300\n  y_offset: 100\n  height: 480\n  width: 640\n---\n"
    camera = convert(put(tmp_path / "left/camera_info.yaml", text))["left"]
    assert (camera.width, camera.height, *camera.K[:2, 2]) == (640, 480, 350, 252)


def test_four_coefficients_could_be_either_lens_so_that_is_asked(convert, tmp_path):
    path = storage(tmp_path / "a.yml", K=K, D=DIST[None, :4])
    with pytest.raises(InputError, match="give --lens opencv or fisheye"):
        convert(path, *SIZE)
    assert convert(path, *SIZE, "--lens", "fisheye")["a"].lens.model == "fisheye"
    assert convert(storage(path, K=K, D=DIST[None, :4], fisheye_model=1), *SIZE)["a"].lens.model == "fisheye"


def test_a_stereo_pairs_r_and_t_are_not_taken_for_a_world(convert, tmp_path):
    path = storage(tmp_path / "pair.yml", M1=K, D1=DIST[None], M2=K, D2=DIST[None], R=np.eye(3), T=np.ones((3, 1)))
    assert {name: type(each).__name__ for name, each in convert(path, *SIZE).items()} == dict.fromkeys(
        ["pair_1", "pair_2"], "UnplacedCamera"
    )


def camera_file(path, **fields):
    lens = {"model": "opencv", "K": [[1000, 0, 959.5], [0, 1000, 539.5], [0, 0, 1]], "dist": []}
    camera = {"name": "A", "width": 1920, "height": 1080, "R": np.eye(3), "t": [0, 0, 0]} | lens | fields
    return put(path, {"cameras": [camera]})


def test_another_size_is_scaled_and_another_shape_is_asked_about(convert, tmp_path):
    path, point = camera_file(tmp_path / "cameras.json"), [[1, 0.5, 5]]
    assert miss(convert(path, *SIZE)["A"], point, [[772.83, 426.17]]) < 0.01
    with pytest.raises(InputError, match=r"1920x1080 and recorded at 1280x960.* give --fit stretched or cropped"):
        convert(path, "--image-size", "1280x960")
    # From the middle, the point is 200 and 100 pixels away at first.
    for fit, away in (("stretched", [200 * 2 / 3, 100 * 8 / 9]), ("cropped", [200 * 8 / 9, 100 * 8 / 9])):
        camera = convert(path, "--image-size", "1280x960", "--fit", fit)["A"]
        assert miss(camera, point, np.add([639.5, 479.5], away)) < 1e-6


def test_a_turned_picture_keeps_every_point_on_its_pixel(convert, tmp_path):
    dist = [-0.2, 0.05, 0.01, -0.02, 0.01, 0.1, 0.02, 0.01, 0.003, 0.004, -0.005, 0.006]
    fields = {"width": 1280, "height": 720, "K": K, "dist": dist, "R": samples.ROTATIONS[0], "t": samples.TVECS[0]}
    path, (u, v) = camera_file(tmp_path / "cameras.json", **fields), opencv_pixels(0, dist).T
    for fit, pixels in (("turned-left", [v, 1279 - u]), ("turned-right", [719 - v, u])):
        assert miss(convert(path, "--image-size", "720x1280", "--fit", fit)["A"], POINTS, np.transpose(pixels)) < 1e-6


def test_a_pose_given_the_other_way_round_is_pointed_out(convert, tmp_path):
    world_from_camera, position = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]), np.array([2, -4, 3])
    right = camera_file(tmp_path / "cameras.json", R=world_from_camera.T, t=-world_from_camera.T @ position)
    camera = convert(right)["A"]
    assert (camera.centre.tolist(), camera.camera_from_world([3, 6, 0]).tolist()) == ([2, -4, 3], [1, 3, 10])
    assert "Check" not in convert.said
    convert(camera_file(right, R=world_from_camera, t=position * [1, -1, 1]))
    assert "Check A: it stands on or below the ground" in convert.said
    convert(camera_file(right, t=[0, 0, -3]))
    assert "Check A: it sees none of the ground" in convert.said


def test_a_rotation_typed_to_four_decimals_leaves_a_far_camera_where_it_stands(convert, tmp_path):
    typed, position = samples.ROTATIONS[0].round(4), np.array([178350, 211106, 5])
    camera = convert(camera_file(tmp_path / "cameras.json", R=typed, t=-typed @ position))["A"]
    assert camera.centre == pytest.approx(position, abs=1e-6)


def test_the_source_is_never_written_over(convert, tmp_path):
    convert.out = camera_file(tmp_path / "cameras.json")
    with pytest.raises(InputError, match="--out must name a file of its own"):
        convert(tmp_path, "--units", "mm")
