"""Frames in which somebody may lack a label."""

import csv
import json
import shutil

import numpy as np
import pytest
import trackeval

from annotator.apps.sequences.selectors import done_frames
from calibration.errors import InputError
from tests.apps.releases.staging import files_of
from tests.editing import command, xs

DONE = [0, 1, 2, 3, 12, 13, 14, 15]


@pytest.fixture
def one_of_three(labelled):
    """One person is verified, two are only proposed, and no frame is done."""
    labelled.segments.exclude(identity__number=1).update(state=0)
    labelled.frames.update(done=False)
    return labelled


@pytest.fixture
def half_done(labelled):
    labelled.frames.exclude(number__in=DONE).update(done=False)
    return labelled


def export(out, name, *options):
    return command("export", "walk", "--format", name, "--out", out, *options)


def truth_of(out):
    return np.loadtxt(out / "walk-all/C1/gt/gt.txt", delimiter=",")


@pytest.mark.parametrize("name", ["mot", "wildtrack", "aicity2024", "aicity2025", "cvat", "nuscenes", "yolo", "kitti"])
def test_with_no_frame_done_a_format_that_cannot_say_so_is_refused(one_of_three, curator, tmp_path, name):
    with pytest.raises(InputError, match=r"cannot mark .*--include-undone.*--include-proposed.* csv"):
        export(tmp_path / "out", name)
    refused = curator.post("exports/", {"format": name})
    assert (refused.status_code, "--include-undone" in refused.json()["detail"]) == (400, True)
    assert not any(each.exists() for each in (tmp_path / "out", one_of_three.releases, one_of_three.jobs))


def test_a_done_mark_over_proposals_that_are_left_out_makes_no_ground_truth(one_of_three, tmp_path):
    one_of_three.frames.update(done=True)
    with pytest.raises(InputError, match="--include-proposed"):
        export(tmp_path / "out", "mot")
    assert "no ground truth" not in export(tmp_path / "out", "mot", "--include-proposed")


def test_either_option_keeps_the_frames_and_the_export_says_what_it_is(one_of_three, tmp_path):
    for option, people in (("--include-undone", 1), ("--include-proposed", 3)):
        assert "16 of the 16 frames are not done" in export(tmp_path / option, "mot", option)
        assert len(truth_of(tmp_path / option)) == 16 * people
    with pytest.raises(InputError, match="give one of them"):
        export(tmp_path / "both", "mot", "--include-undone", "--only-done")


def test_a_split_with_included_proposals_keeps_its_empty_and_its_verified_frames(sequence, curator, tmp_path):
    curator.draw({4: 0, 5: 1})
    sequence.segments.update(state=0)
    curator.draw({0: 0, 1: 1}), curator.draw({8: 0, 15: 1})
    curator.do("mark_done", first=8, last=9, done=True)
    export(tmp_path, "mot", "--include-proposed", "--split", "train=0-7", "test=8-15")
    for split, frames in (("train", range(8)), ("test", (8, 9))):
        key = csv.DictReader((tmp_path / f"walk-{split}/frames.csv").read_text().splitlines())
        assert [int(row["frame"]) for row in key] == list(frames)


@pytest.mark.parametrize("name", ["native", "csv", "coco", "openlabel", "multicam-gt"])
def test_a_format_that_marks_done_frames_keeps_a_partly_labelled_sequence(one_of_three, tmp_path, name):
    assert "16 cuboids of 1 person in 16 frames (0 marked done)" in export(tmp_path, name)


def test_trackeval_blames_a_perfect_tracker_for_nobody_whom_an_unfinished_frame_lacks(half_done, member, tmp_path):
    export(tmp_path / "complete", "mot")
    editor = member()
    for number in (2, 3):
        editor.do("delete", identity=editor.refresh()[number], first=4, last=11)
    said = export(out := tmp_path / "gt", "mot", "--pictures")
    pictures = sorted(path.name for path in (out / "walk-all/C1/img1").iterdir())
    assert pictures == [f"{number:06d}.jpg" for number in range(1, 9)]
    (results := tmp_path / "trackers/walk-all/perfect/data").mkdir(parents=True)
    for camera in ("C1", "C2", "C3", "C4"):
        shutil.copy(tmp_path / f"complete/walk-all/{camera}/gt/gt.txt", results / f"{camera}.txt")
    config = {"GT_FOLDER": str(out), "TRACKERS_FOLDER": str(tmp_path / "trackers"), "PRINT_CONFIG": False}
    dataset = trackeval.datasets.MotChallenge2DBox(config | {"BENCHMARK": "walk", "SPLIT_TO_EVAL": "all"})
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("perfect", "C1"), "pedestrian")
    assert (data["num_timesteps"], data["num_gt_dets"]) == (8, 24)
    assert trackeval.metrics.HOTA().eval_sequence(data)["HOTA"].min() == 1
    assert "frameRate=4\n" in (out / "walk-all/C1/seqinfo.ini").read_text(), "the gap does not slow the rate"
    assert "Left out: 8 frames that are not done" in said
    assert "--include-undone keeps them" in said


@pytest.mark.parametrize(
    ("name", "where"),
    [("wildtrack", "all"), ("aicity2024", "all/scene_001"), ("aicity2025", "all/walk"), ("nuscenes", "v1.0-all")],
)
def test_what_is_left_of_a_format_imports_as_the_same_done_frames(half_done, scene_folder, tmp_path, name, where):
    export(tmp_path, name)
    command("import_sequence", scene_folder, "--name", "again", "--project", "Lab")
    assert "24 cuboids" in command("import_labels", "again", tmp_path / where)
    again = half_done.project.sequences.get(name="again")
    assert done_frames(again).tolist() == DONE
    assert [list(track) for track in xs(again).values()] == [DONE] * 3


def test_a_release_with_unfinished_frames_leaves_them_out_of_mot_and_its_card_counts_the_rest(half_done, curator):
    release = curator.freeze(include_undone=True)
    for options, frames in (({}, 8), ({"include_undone": True}, 16), ({}, 8)):
        files = files_of(curator.export(release, format="mot", **options)[0])
        assert f"seqLength={frames}\n".encode() in files["walk-all/C1/seqinfo.ini"]
        assert json.loads(files["statistics/statistics.json"])["cuboids"] == 3 * frames
        assert json.loads(files["release.json"])["splits"][0]["frames"] == frames
    assert curator.read(release, "statistics/")["frames"] == 16


def test_a_release_with_a_split_that_has_no_done_frame_is_refused_as_mot(half_done, curator, tmp_path):
    command("make_release", "v1", "walk", "--split", "train=0-3", "test=4-11", "--include-undone")
    refused = curator.start(half_done.releases.get(), format="mot")
    assert (refused.status_code, "in the split test" in refused.json().get("detail", "")) == (400, True)
    command("export_release", "v1", "--format", "mot", "--include-undone", "--out", tmp_path)
    assert len((tmp_path / "walk-test/C1/gt/gt.txt").read_text().splitlines()) == 24
