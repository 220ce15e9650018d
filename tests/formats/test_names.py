"""Cameras, frames and times from the names of files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator.apps.sequences import selectors
from annotator.apps.sequences.models import Sequence
from annotator.formats.answers import Answers
from annotator.formats.assembly import read_scene
from annotator.formats.footage import Playback
from annotator.formats.inventory import take_inventory
from annotator.formats.name_choice import Choice
from annotator.formats.name_patterns import Pattern
from annotator.formats.named_pictures import pictures_named
from annotator.formats.recording_files import Media
from annotator.formats.scene import instants_of
from annotator.formats.target import Target
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from tests.calibration import samples
from tests.editing import command
from tests.formats.filming import number_on, numbered
from tests.formats.naming import invented
from tests.scenes import corner_cameras, write_video

ROOT = Path("/scene")
HASH = "_png.rf.eee79b00ea46b4cec14642e05f7d5ac9"


def read(files, cameras=(), **answers):
    media = Media(ROOT, {ROOT / folder: sorted(names) for folder, names in files.items()})
    return media.recordings(Choice(Answers(**answers), cameras, has_rate="fps" in answers))


def seconds(series):
    return [(time - series.times[0]) / 1e9 for time in series.times]


def is_right(scheme, recordings):
    found = {each.file_names: each.series for each in recordings}
    for files in scheme.cameras:
        names, values = zip(*files, strict=True)
        if names not in found:
            return False
        if not scheme.has_times and (found[names].times or found[names].numbers != values):
            return False
        if scheme.has_times and not (
            found[names].times and np.allclose(seconds(found[names]), np.subtract(values, values[0]))
        ):
            return False
    return True


def test_invented_names_are_read_right_or_asked_about():
    asked = 0
    for seed in range(200):
        scheme = invented(seed)
        try:
            assert is_right(scheme, read(scheme.files)), seed
        except OpenQuestion:
            asked += 1
    assert asked < 35


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("1714557600.600000 1714557600.800000 1714557601.000000", [0, 0.2, 0.4]),
        ("1714557600600000000 1714557600800000000 1714557601000000000", [0, 0.2, 0.4]),
        ("1714557600_5000000 1714557600_405000000 1714557601_5000000", [0, 0.4, 1]),
        ("1714557600.9 1714557600.95 1714557601.0", [0, 0.05, 0.1]),
        ("31-12-2024_23-59-59 01-01-2025_00-00-01", [0, 2]),
        ("23-59-59 00-00-01", [0, 2]),
        ("a_100058 a_100059 a_100100", [0, 1, 2]),
        ("2024-5-1_9-59-59 2024-5-1_10-0-0", [0, 1]),
        ("2024-05-01_at_11.59.59_AM 2024-05-01_at_12.00.00_PM 2024-05-01_at_1.00.00_PM", [0, 1, 3601]),
        ("30-05-2024 01-06-2024", [0, 172800]),
        ("01-03-2025_23.59.59 02-03-2025_00.00.01", [0, 2]),
        ("030125_235959 030225_000001", [0, 2]),
        ("13.03.25_23-59-59 14.03.25_00-00-01", [0, 2]),
        ("250301235959 250302000001", [0, 2]),
        ("23-59-59_01-03-2025 00-00-01_02-03-2025", [0, 2]),
        ("1714557600.5 1714557601 1714557601.25", [0, 0.5, 0.75]),
        ("door#t=0 door#t=0.25 door#t=0.5 door#t=0.75 door#t=1", [0, 0.25, 0.5, 0.75, 1]),
        ("235958 235959 000000", [0, 1, 2]),
        ("2025-03-01_12.59.59_p.m. 2025-03-01_01.00.01_p.m.", [0, 2]),
        ("2025-03-01T10:00:00 2025-03-01T10:00:00.500000 2025-03-01T10:00:01", [0, 0.5, 1]),
        ("2025-10-26T02-59-59+0200 2025-10-26T02-00-01+0100", [0, 2]),
        ("2025-11-02T01:59:59.500-04:00 2025-11-02T01:00:01.000-05:00", [0, 1.5]),
        ("20251026_025959_CEST 20251026_020001_CET", [0, 2]),
        ("20251026_025958 20251026_025959 20251026_030000", [0, 1, 2]),
        ("20250323_015959 20250323_030001", [0, 3602]),
        ("20251019_020001 20251019_025959", [0, 3598]),
        ("frame8_1714557600100 frame9_1714557600150 frame10_1714557600200", [0, 0.05, 0.1]),
    ],
)
def test_times_in_names_give_the_order_and_the_timing(names, expected):
    names = tuple(f"{name}.png" for name in names.split())
    (found,) = read({"C1": names})
    assert (found.file_names, seconds(found.series)) == (names, pytest.approx(expected))


@pytest.mark.parametrize(
    ("names", "answers", "expected"),
    [
        (f"C1_mp4-9{HASH} C1_mp4-10{HASH[:-1]}1", {}, (9, 10)),
        ("20240501_100000_0001 20240501_100000_0002", {}, (1, 2)),
        ("0001_640x480 0002_640x480", {}, (1, 2)),
        ("0001_00040 0002_00080", {}, (40, 80)),
        ("day_1 day_2 night_3 night_4", {}, (1, 2, 3, 4)),
        ("1_0001 1_0002 2_0003 2_0004", {}, (1, 2, 3, 4)),
        ("cam_1 cam_2 cam_3", {}, (1, 2, 3)),
        ("000020 000040 000100", {}, (20, 40, 100)),
        ("20240501_000001 20240501_000002", {"fps": 5}, (1, 2)),
        ("1714557600 1714557602", {"fps": 1}, (1714557600, 1714557602)),
    ],
)
def test_counters_keep_their_numbers(names, answers, expected):
    (found,) = read({"C1": [f"{name}.jpg" for name in names.split()]}, **answers)
    assert (found.name, found.series.numbers, found.series.times) == ("C1", expected, None)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("20251026_025958 20251026_025959 20251026_020000", [0, 1, 2]),
        ("2025-11-02_01.59.59_AM 2025-11-02_01.00.01_AM", [0, 2]),
        ("2025-03-01_11-59-59 2025-03-01_12-59-59 2025-03-01_01-00-01", [0, 3600, 3602]),
        ("2025-03-01_11-59-59 2025-03-02_12-00-01", [0, 2]),
        ("20250330_015959 20250330_030001", [0, 2]),
        ("2025-03-09_01.59.59_AM 2025-03-09_03.00.01_AM", [0, 2]),
        ("01-59-59 03-00-01", [0, 2]),
        ("20-00-00 01-00-00 06-00-00", [0, 18000, 36000]),
    ],
)
def test_a_clock_that_may_have_jumped_is_asked_about(names, expected):
    names = tuple(f"{name}.png" for name in names.split())
    with pytest.raises(OpenQuestion) as asked:
        read({"C1": names})
    (found,) = read({"C1": names}, pattern=next(each for each in asked.value.choices if "rolling_hour" in each))
    assert (found.file_names, seconds(found.series)) == (names, expected)


@pytest.mark.parametrize(
    "names",
    [
        "20251026_015000 20251026_021500 20251026_024000 20251026_020500 20251026_023000 20251026_025500",
        "Thu_Mar_13_10-00-00 Thu_Mar_13_10-00-01 Fri_Mar_14_09-00-00 Fri_Mar_14_09-00-01",
        "01-50-00 02-15-00 02-40-00 02-05-00 02-30-00 02-55-00",
        "0313_100000 0313_100001 0314_090000 0314_090001",
    ],
)
def test_names_whose_clock_times_do_not_give_the_order_are_asked_about(names):
    with pytest.raises(OpenQuestion, match="--pattern"):
        read({"C1": [f"{name}.png" for name in names.split()]}, fps=1)


@pytest.mark.parametrize("names", ["10.05.10-10.05.12 10.05.16-10.05.28", "23.00.10-23.01.12 23.00.16-23.02.28"])
def test_a_clip_named_by_its_start_and_end_begins_at_its_start(names):
    (found,) = read({"C1": [f"{name}[M][0@0][0].mp4" for name in names.split()]})
    assert seconds(found.series) == [0, 6]


GRID = {"images": [f"{first}_{second}.jpg" for first in (1, 2) for second in (1, 2, 3)]}


def test_two_readings_are_asked_about_with_the_first_files_under_each():
    with pytest.raises(
        OpenQuestion, match=r"--pattern '\{frame\}_\{camera\}'\n    Camera 1: 1_1.jpg, 2_1.jpg"
    ) as asked:
        read(GRID)
    question = asked.value.to_json()
    assert dict(zip(question["choices"], question["examples"], strict=True))["{camera}_{frame}"] == (
        "Camera 1: 1_1.jpg, 1_2.jpg, 1_3.jpg\nCamera 2: 2_1.jpg, 2_2.jpg, 2_3.jpg"
    )
    assert sorted(len(read(GRID, pattern=choice)) for choice in question["choices"]) == [1, 2, 3]


def test_the_calibration_settles_which_number_is_the_camera():
    assert [each.file_names for each in read(GRID, ["C1", "C2", "C3"])][2] == ("1_3.jpg", "2_3.jpg")


def test_published_projects_need_no_pattern():
    files = {"train": [f"out{camera}_frame_000{frame}{HASH}.jpg" for camera in (2, 4, 13) for frame in (1, 2, 3)]}
    found = read(files, ["cam_2", "cam_4", "cam_13"])
    assert [(each.name, each.series.numbers) for each in found] == [(f"out{at}", (1, 2, 3)) for at in (2, 4, 13)]
    cameras = [f"s110_camera_basler_{side}_8mm" for side in ("south1", "south2", "east")]
    files = {"test_1": [f"1646667310_044372291_{cameras[0]}.jpg", f"1646667310_055996268_{cameras[1]}.jpg"]}
    assert [each.name for each in read(files, cameras)] == cameras[:2]
    files["test_2"] = [f"1646667315_563367657_{cameras[1]}.jpg"]
    assert [seconds(each.series) for each in read(files, cameras)] == [[0], [0, 5.507371389]]


def test_one_answer_serves_folders_whose_names_are_built_alike():
    files = {name: [f"{name}-take{take}-{frame}.jpg" for take in (1, 2) for frame in (1, 2)] for name in "AB"}
    first, second = read(files, pattern="A-take{frame}-{frame}")
    assert (first.series.numbers, second.file_names) == ((0, 1, 2, 3), tuple(files["B"]))


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{frames}", "has no field {frames}"),
        ("x{frame}", "does not fit the names"),
        (r"(\d+)+$", "says where the frame"),
        ("{frame}_*", "1_1.jpg is also frame 1"),
        ("*" * 2000, "at most 1,000"),
    ],
)
def test_a_bad_pattern_is_refused(pattern, message):
    with pytest.raises(InputError, match=message):
        read({"C1": ["1_1.jpg", "1_2.jpg"]}, pattern=pattern)


def test_a_pattern_that_fits_nothing_is_refused_before_the_question_comes_again():
    with pytest.raises(InputError, match="does not fit"):
        read(GRID, pattern="x{frame}")


def test_a_pattern_of_many_wildcards_comes_to_an_end():
    assert Pattern("*a" * 100 + "{camera}{hash}" * 40 + "{frame}b").read("a" * 250) is None


def pictures(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8)).save(folder / name)


def playback_of(scene):
    return Playback(scene.cameras, scene.recordings, instants_of(scene), scene.fps)


def test_cameras_named_by_time_need_no_rate_and_keep_their_gaps(tmp_path):
    times = {"door": (0, 203, 398, 1001), "hall": (410, 610, 810, 1010, 1210)}
    pictures(tmp_path, [f"{1714557600000 + ms}_{camera}.png" for camera in times for ms in times[camera]])
    playback = playback_of(read_scene(tmp_path, uncalibrated=True))
    assert playback.instants.time == pytest.approx(np.arange(7) * 0.2, abs=0.01)
    shown = [playback.pictures_at(camera, playback.instants.frame).tolist() for camera in (0, 1)]
    assert shown == [[0, 1, 2, -1, -1, 5, -1], [-1, -1, 0, 1, 2, 3, 4]]
    lidar = ["1714557600_620000000_lidar.json", "1714557609_000000000_lidar.json"]
    assert pictures_named(Target(playback), lidar, tmp_path, by_camera=False) == [(None, 3, True), (None, None, False)]
    assert pictures_named(Target(playback), ["1714557600600_door.txt"], tmp_path) == [(0, 3, False)]


def test_a_label_file_may_name_pictures_in_its_own_way(tmp_path):
    pictures(tmp_path, [f"cam{camera}_frame_000{frame}{HASH}.jpg" for camera in (2, 13) for frame in (1, 2)])
    target = Target(playback_of(read_scene(tmp_path, uncalibrated=True, fps=5)))
    names = [f"cam13_frame_0002{HASH}.txt", r"D:\data\cam2_frame_0001.png", f"cam13_frame_0017{HASH}.jpg", "cam2/2.jpg"]
    assert pictures_named(target, names, tmp_path / "a.json") == [
        (1, 2, True),
        (0, 1, True),
        (1, 17, False),
        (0, 2, True),
    ]
    with pytest.raises(OpenQuestion, match="which camera"):
        pictures_named(target, ["2.jpg"], tmp_path / "a.json")


def test_splits_are_joined_and_every_file_that_is_passed_over_is_named(db, tmp_path):
    cafe = "cafe\u0301"
    names = [f"{('train', 'valid')[frame % 2]}/{camera}_{frame}.png" for camera in (cafe, "hall") for frame in range(4)]
    pictures(tmp_path, [*names, "plan.png"])
    (tmp_path / "clip.xyz").touch()
    said = command("import_sequence", tmp_path, "--name", "s", "--uncalibrated", "--fps", 5, "--offset", f"{cafe}=0")
    assert "2 cameras, 4 frames" in said
    assert "Passed over 2 files: clip.xyz, plan.png" in said
    playback = selectors.playback_of(Sequence.objects.get())
    assert (playback.cameras[0].name, playback.recordings[0].file_of(1)) == ("caf\u00e9", tmp_path / names[1])


def test_a_stray_among_numbered_pictures_is_passed_over():
    (found,) = read({"C1": [*(f"{frame}.jpg" for frame in range(6)), "3 (1).jpg", "thumb.jpg"]})
    assert found.series.numbers == (0, 1, 2, 3, 4, 5)


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ("IMG_9998 IMG_9999 IMG_0001", "IMG_{rolling}"),
        ("5958 5959 0000 0001", "{minute}{second}"),
        ("a_9 a_10 b_1 b_2", None),
        ("100000-0 100000-1 100001-0 100001-1", "{hour}{minute}{second}-{frame}"),
        ("1714557600-00 1714557600-01 1714557601-00 1714557601-01", "{seconds}-{frame}"),
    ],
)
def test_a_counter_that_starts_again_is_asked_about(names, pattern):
    files = {"C1": tuple(f"{name}.jpg" for name in names.split())}
    with pytest.raises(OpenQuestion):
        read(files)
    if pattern:
        assert [each.file_names for each in read(files, pattern=pattern)] == [files["C1"]]


@pytest.mark.parametrize(
    "names",
    [
        "door/ch1_20250301100000_20250301100002 door/ch1_20250301100006_20250301100008 hall/ch2_20250301100001_x",
        "1740823200-door 1740823206-door 1740823201-hall",
        "2025-03-01/10/door/59.58 2025-03-01/11/door/00.04 2025-03-01/10/hall/59.59 2025-03-01/11/hall/00.03",
    ],
)
def test_a_recorders_clips_start_when_their_names_say(tmp_path, names):
    hall = [name for name in names.split() if "hall" in name]
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_video(tmp_path / f"{name}.mp4", numbered(16 // len(hall) if name in hall else 4), 2)
    playback = playback_of(read_scene(tmp_path, uncalibrated=True))
    assert [(each.name, each.time_offset) for each in playback.cameras] == [("door", 0), ("hall", 1)]
    assert playback.instants.time == pytest.approx(playback.instants.frame / 2)
    shown = playback.pictures_at(0, np.arange(18)).tolist()
    assert shown == [0, 1, 2, 3, *[-1] * 8, 12, 13, 14, 15, -1, -1]
    assert number_on(playback.read(0, 13)) == 1


def test_videos_that_differ_only_in_their_times_are_cameras_if_they_run_at_once(tmp_path):
    for name in ("VID_20250301_100000", "VID_20250301_100001"):
        write_video(tmp_path / f"{name}.mp4", numbered(8), 2)
    assert [each.time_offset for each in read_scene(tmp_path, uncalibrated=True).cameras] == [0, 1]
    (tmp_path / "VID_20250301_100001.mp4").rename(tmp_path / "VID_20250301_100004.mp4")
    with pytest.raises(OpenQuestion, match="several ways") as asked:
        read_scene(tmp_path, uncalibrated=True)
    (joined,) = read_scene(tmp_path, uncalibrated=True, pattern=asked.value.choices[1]).recordings
    assert joined.times == pytest.approx(np.arange(16) / 2)


def test_of_overlapping_clips_the_later_one_is_kept(tmp_path):
    (tmp_path / "C1").mkdir()
    for start in (0, 6):
        write_video(tmp_path / f"C1/174082320{start}.mp4", numbered(16), 2)
    playback = playback_of(read_scene(tmp_path, uncalibrated=True))
    assert playback.instants.time == pytest.approx(np.arange(28) / 2)
    assert [number_on(playback.read(0, frame)) for frame in (11, 12)] == [11, 0]


def test_pose2sims_videos_are_its_recordings_and_not_its_checkerboards(tmp_path):
    cameras = [replace(each, name=f"int_cam0{at + 1}_img") for at, each in enumerate(corner_cameras()[:2])]
    cameras_json.write(tmp_path / "cameras.json", cameras)
    pictures(tmp_path / "calibration/intrinsics", [f"{each.name}/{at}.jpg" for each in cameras for at in (1, 2)])
    (tmp_path / "videos").mkdir()
    for name in ("cam01", "cam02"):
        write_video(tmp_path / f"videos/{name}.mp4", [np.zeros((240, 320, 3), np.uint8)], 2)
    scene = read_scene(tmp_path)
    assert list(scene.recorded) == ["cam01", "cam02"]
    assert np.allclose(scene.cameras[1].t, cameras[1].t)


def test_a_fixed_cameras_many_pictures_in_a_reconstruction_give_one_pose(tmp_path):
    def put_model(moved):
        rows = [(camera, at, 5 * camera + moved * at) for camera in (1, 2) for at in range(3)]
        lines = [f"{camera}{at} 1 0 0 0 {x} 0 9 1 cam{camera}/{at}.png\n\n" for camera, at, x in rows]
        samples.put(tmp_path / "sparse/0/images.txt", "".join(lines))

    samples.put(tmp_path / "sparse/0/cameras.txt", "1 SIMPLE_PINHOLE 8 8 8 4 4")
    pictures(tmp_path / "images", ["cam1/0.png", "cam2/0.png"])
    put_model(moved=0.01)
    cameras = read_scene(tmp_path, fps=1, units="m").cameras
    assert [(each.name, each.t[0]) for each in cameras] == [("cam1", 5.01), ("cam2", 10.01)]
    samples.put(tmp_path / "sparse/0/points3D.txt", "1 0.5 0.5 0.5 0 0 0 0.1")
    assert not take_inventory(tmp_path).detections
    put_model(moved=1)
    with pytest.raises(OpenQuestion, match="--pair"):
        read_scene(tmp_path, fps=1, units="m")


def test_the_shared_inputs_give_their_right_results(shared):
    inputs = shared / "inputs"
    for folder in ("seconds", "nanoseconds"):
        assert instants_of(read_scene(inputs / "timestamp-names" / folder)).time == pytest.approx(np.arange(5) / 5)
    assert instants_of(read_scene(inputs / "roboflow-names/scene", fps=5)).frame.tolist() == [0, 1, 2, 3, 4, 5]
    assert read_scene(inputs / "nvr-clip-gap/dahua").recorded["door"].times[20] == 6
    assert list(read_scene(inputs / "colmap-many-per-camera/scene", fps=1, units="m").recorded) == ["cam1", "cam2"]
