"""Cameras, frames and times from the names of files."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator.apps.sequences import selectors
from annotator.apps.sequences.models import Sequence
from annotator.formats.answers import Answers
from annotator.formats.assembly import read_scene
from annotator.formats.footage import Playback
from annotator.formats.name_choice import Choice
from annotator.formats.name_patterns import Pattern
from annotator.formats.named_pictures import pictures_named
from annotator.formats.recording_files import Media
from annotator.formats.scene import instants_of
from annotator.formats.target import Target
from calibration.errors import InputError, OpenQuestion
from tests.editing import command
from tests.formats.naming import invented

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
    assert asked < 40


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


GRID = {"images": [f"{first}_{second}.jpg" for first in (1, 2) for second in (1, 2, 3)]}


def test_two_readings_are_asked_about_with_the_first_files_under_each():
    with pytest.raises(OpenQuestion, match=r"--pattern '\{frame\}_\{camera\}'\n    1: 1_1.jpg, 2_1.jpg") as asked:
        read(GRID)
    question = asked.value.to_json()
    assert dict(zip(question["choices"], question["examples"], strict=True))["{camera}_{frame}"] == (
        "1: 1_1.jpg, 1_2.jpg, 1_3.jpg\n2: 2_1.jpg, 2_2.jpg, 2_3.jpg"
    )
    assert sorted(len(read(GRID, pattern=choice)) for choice in question["choices"]) == [1, 2, 3]


def test_the_calibration_settles_which_number_is_the_camera():
    assert [each.file_names for each in read(GRID, ["C1", "C2", "C3"])][2] == ("1_3.jpg", "2_3.jpg")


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
