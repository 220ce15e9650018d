"""Finding the recordings and the calibration in a folder, pairing them, and unpacking an archive."""

import shutil
import stat
import zipfile

import pytest
from PIL import Image

from annotator.apps.sequences.models import Sequence
from annotator.formats import archives
from annotator.formats.assembly import read_scene
from annotator.formats.inventory import take_inventory
from annotator.formats.pairing import pair
from annotator.formats.scene import instants_of
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.readers import cameras_json
from tests.calibration import samples
from tests.editing import command
from tests.scenes import corner_cameras


@pytest.mark.parametrize(
    ("recordings", "cameras", "expected"),
    [
        ("view1 VIEW-2", "View_002 View_001", "View_001 View_002"),
        ("C1 C2 C3", "camera0 camera1 camera2", "camera0 camera1 camera2"),
        ("cam3 cam1", "View_001 View_002 View_003", "View_003 View_001"),
        ("GX010042", "left", "left"),
        ("terrace1-c0 terrace1-c1", "terrace-tsai-c1 terrace-tsai-c0", "terrace-tsai-c0 terrace-tsai-c1"),
        ("terrace1-c1", "terrace-tsai-c0 terrace-tsai-c1", "-"),
        ("out13 out2", "cam_2 cam_13", "cam_13 cam_2"),
        ("2024_door 2024_hall", "hall door", "door hall"),
        ("cafe\u0301 x", "y caf\u00e9", "caf\u00e9 -"),
        ("left x", "left right", "left -"),
        ("cam1 cam2 cam3", "cam0 cam1 cam2", "- - -"),
        ("C1 C2", "camera0 camera1 camera2", "- -"),
        ("GX010042 GX010043", "left right", "- -"),
    ],
)
def test_names_pair_only_where_they_leave_no_doubt(recordings, cameras, expected):
    found, _ = pair(recordings.split(), cameras.split(), subset_by_number=True)
    assert " ".join(found.get(name, "-") for name in recordings.split()) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("videos/cam1.mp4 videos/cam10.mp4 videos/cam2.mp4 videos/plan1.png", {"cam1": 1, "cam2": 1, "cam10": 1}),
        ("cam_1_1.mp4 cam_1_2.mp4", {"cam_1_1": 1, "cam_1_2": 1}),
        ("GX010042.MP4 GX020042.MP4 GX010007.MP4 GL010042.LRV ._GX010007.MP4", {"GX010007": 1, "GX010042": 2}),
        ("door/a.mp4 door/b.mp4 stairs/video.mp4", {"door": 2, "stairs": 1}),
        ("day1/cam1.mp4 day2/cam1.mp4", {"day1-cam1": 1, "day2-cam1": 1}),
        ("s/A/img1/1.jpg s/A/img1/2.jpg s/B/img1/1.jpg s/map1.png", {"A": 2, "B": 1}),
        ("cafe\u0301.mp4", {"caf\u00e9": 1}),
        ("frames/rgb/0.jpg frames/thermal/0.jpg", {"rgb": 1, "thermal": 1}),
        ("A/preview.mp4 " + " ".join(f"A/{frame}.jpg" for frame in range(10)), {"A": 10}),
        ("frames/C1/0.jpg masks/C1/0.png", {"C1": 1, "masks-C1": 1}),
    ],
)
def test_recordings_are_found_however_they_are_arranged(tmp_path, files, expected):
    for name in files.split():
        samples.put(tmp_path / name, "")
    assert [(each.name, len(each.file_names)) for each in take_inventory(tmp_path).recordings] == list(expected.items())


def pictures(folder, *names, size=(640, 360)):
    for name in names:
        (folder / name).mkdir(parents=True)
        Image.new("RGB", size).save(folder / name / "0.png")


def test_links_are_followed_but_not_in_circles(tmp_path):
    pictures(tmp_path, "a")
    (tmp_path / "b").symlink_to(tmp_path / "a")
    (tmp_path / "a/up").symlink_to(tmp_path)
    assert [each.name for each in take_inventory(tmp_path).recordings] == ["a", "b"]
    (tmp_path / "a/1.png").symlink_to(tmp_path / "gone.png")
    with pytest.raises(InputError, match=r"1\.png: this link leads nowhere"):
        take_inventory(tmp_path)


def test_recordings_are_paired_by_hand_and_take_their_own_names(tmp_path):
    samples.invision(tmp_path / "calibration")
    pictures(tmp_path, "door", "stairs")
    with pytest.raises(InputError, match="door is none of cam0, cam1; give --pair door=CAMERA"):
        read_scene(tmp_path, fps=1)
    with pytest.raises(InputError, match="cannot both be camera cam1"):
        read_scene(tmp_path, fps=1, pair={"door": "cam1", "stairs": "cam1"})
    scene = read_scene(tmp_path, fps=1, pair={"door": "cam1", "stairs": "cam0"})
    assert [(each.name, each.t[2], each.width) for each in scene.cameras] == [("stairs", 9, 640), ("door", 8, 640)]


def test_one_lens_may_serve_several_cameras(tmp_path):
    samples.ros(tmp_path)
    pictures(tmp_path, "a", "b", "c")
    cameras = read_scene(tmp_path, fps=1, pair={"a": "010", "b": "010", "c": ""}).cameras
    assert [(each.name, each.lens and each.K[0, 0]) for each in cameras] == [("a", 450), ("b", 450), ("c", None)]


def test_of_a_reconstruction_only_the_recorded_cameras_are_kept(tmp_path):
    samples.colmap(tmp_path / "sparse/0")
    pictures(tmp_path, "cam1")
    with pytest.raises(InputError, match="no unit or ground of its own"):
        read_scene(tmp_path, fps=1)
    for units, placed in (("m", True), ("unknown", False)):
        (camera,) = read_scene(tmp_path, fps=1, units=units).cameras
        assert (camera.name, isinstance(camera, Camera)) == ("cam1", placed)


def test_a_calibration_without_a_size_is_not_taken_to_have_the_recordings(tmp_path):
    samples.scout(tmp_path / "calibrations")
    pictures(tmp_path, "cam0", "cam1")
    with pytest.raises(InputError, match="give --image-size"):
        read_scene(tmp_path, fps=1)
    assert read_scene(tmp_path, fps=1, image_size=(1280, 720)).cameras[0].K[0, 0] == 450
    assert read_scene(tmp_path, fps=1, image_size="recorded").cameras[0].K[0, 0] == 900


def test_a_stride_keeps_the_source_numbers_and_times(scene_folder):
    instants = instants_of(read_scene(scene_folder, stride=6))
    assert (instants.frame.tolist(), instants.time.tolist()) == ([0, 6, 12], [0, 1.5, 3])


def test_a_camera_that_looks_away_from_the_region_is_pointed_out(db, tmp_path):
    first, second, *_ = corner_cameras()
    away = Camera.looking_at(
        "C2", centre=second.centre, target=(20, -20, 0), size=(320, 240), focal=320, lens=first.lens
    )
    cameras_json.write(tmp_path / "cameras.json", [first, away])
    said = command("import_sequence", tmp_path, "--name", "x", "--fps", 1, "--region=-4,-4,4,4")
    assert "Check C2: it sees none of the labelled region" in said


def test_a_zip_imports_and_a_refused_one_leaves_nothing(db, scene_folder, tmp_path, settings):
    settings.HOME = tmp_path / "home"
    archive = shutil.make_archive(tmp_path / "scene", "zip", scene_folder.parent, scene_folder.name)
    with pytest.raises(InputError, match="there is no camera C9"):
        command("import_sequence", archive, "--name", "zipped", "--offset", "C9=1")
    assert not list(settings.HOME.glob("*/*"))
    assert "4 cameras, 16 frames" in command("import_sequence", archive, "--name", "zipped")
    assert Sequence.objects.get().recordings.first().path.startswith("sequences/")


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("member", "size", "message"),
    [
        ("../outside.txt", 1, "points outside"),
        ("a/../../outside.txt", 1, "points outside"),
        ("..\\outside.txt", 1, "points outside"),
        ("/outside.txt", 1, "points outside"),
        ("C:/outside.txt", 1, "points outside"),
        (link("up"), 2, "up is a link"),
        ("./first.txt", 1, "holds first.txt twice"),
        ("first.txt/second.txt", 1, "a file and a folder of one name"),
        ("x" * 300, 1, "too long"),
        ("large.txt", 60_000, "more than ANNOTATOR_UPLOAD_GB"),
        ("zeros.txt", 2**21, "over 200 times its own size"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(tmp_path, monkeypatch, member, size, message):
    monkeypatch.setattr(archives, "_FREE_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.txt", "1")
        archive.writestr(member, "." * size)
    with pytest.raises(InputError, match=rf"a\.zip: .*{message}"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out", limit=50_000)
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


@pytest.mark.parametrize("damage", [lambda whole: whole[:-30], lambda whole: whole.replace(b"second", b"sekond")])
def test_a_damaged_archive_is_refused_and_leaves_nothing(tmp_path, damage):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("1.txt", "first")
        archive.writestr("2.txt", "second")
    (tmp_path / "a.zip").write_bytes(damage((tmp_path / "a.zip").read_bytes()))
    with pytest.raises(InputError, match="cut off or damaged"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out", limit=50_000)
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
