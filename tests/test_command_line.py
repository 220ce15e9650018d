"""The installed command, in a process of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from annotator.cli import overview
from annotator.formats import loose_files, tracks_csv
from tests.editing import command


def run(home, *arguments):
    environment = os.environ | {"ANNOTATOR_HOME": str(home)}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)


def test_a_new_home_is_made_and_bad_input_gets_one_line_and_a_failing_status(tmp_path, scene_folder):
    home = tmp_path / "new/home"
    assert run(home, "-m", "annotator", "import_sequence", scene_folder, "--name", "walk").returncode == 0
    (tmp_path / "d.csv").write_text("frame,camera,left,top,width,height\n0,C1,1,2,3,4\n1,C1,nan,2,3,4\n")
    result = run(home, "-m", "annotator", "import_detections", "walk", tmp_path / "d.csv")
    assert result.returncode == 1
    assert result.stderr == f"annotator: {tmp_path / 'd.csv'}, line 3: left is nan, which is not a finite number\n"
    assert not list(home.rglob("*.npz"))


def test_the_help_and_the_manual_list_the_same_commands():
    manual = (Path(__file__).parents[1] / "docs/reference/commands.md").read_text()
    table = manual.partition("## All commands")[2].partition("##")[0]
    documented = {name for row in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)[ `]", row)}
    assert set(re.findall(r"^  (\w+) +[A-Z]", overview(), re.M)) == documented


def track(folder, out, *more):
    files = ("--cameras", folder / "cameras.json", "--detections", folder / "detections.csv")
    return command("track", *files, "--fps", 4, "--out", out, *more)


@pytest.mark.parametrize("mode", [(), ("--online",)])
def test_track_and_evaluate_work_on_files_alone(scene_folder, tmp_path, mode):
    track(scene_folder, tmp_path / "tracks.csv", *mode)
    report = json.loads(command("evaluate", scene_folder / "truth.csv", tmp_path / "tracks.csv", "--json"))
    assert report["IDF1"] > 95


def test_the_region_limits_what_track_writes(scene_folder, tmp_path):
    track(scene_folder, tmp_path / "tracks.csv", "--region=-4,-0.7,4,0.7")
    tracks = tracks_csv.read(tmp_path / "tracks.csv").tracks
    assert (len(set(tracks.id)), np.abs(tracks.cuboids.position[:, 1]).max() < 0.7) == (1, True)


def test_no_boxes_give_an_empty_table(scene_folder, tmp_path):
    (tmp_path / "cameras.json").write_bytes((scene_folder / "cameras.json").read_bytes())
    (tmp_path / "detections.csv").write_text("frame,camera,left,top,width,height,score\n")
    assert "Found 0 people" in track(tmp_path, tmp_path / "tracks.csv")
    assert len(tracks_csv.read(tmp_path / "tracks.csv").tracks) == 0


def test_a_frame_without_boxes_is_still_a_frame(scene_folder, tmp_path):
    rows = "".join(f"{frame},C1,1,2,3,4\n" for frame in (0, 5, 10, 25, 30, 9000))
    (tmp_path / "d.csv").write_text("frame,camera,left,top,width,height\n" + rows)
    footage, _ = loose_files.read(scene_folder / "cameras.json", tmp_path / "d.csv", 10, None)
    assert footage.instants.frame.tolist() == [0, 5, 10, 15, 20, 25, 30, 9000]
