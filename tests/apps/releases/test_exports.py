import csv
import hashlib
import io
import json
import shutil
import zipfile

import cv2
import numpy as np
import pytest
import trackeval
from PIL import Image

from annotator.apps.jobs.runner import run_job
from annotator.apps.releases.selectors import snapshot_of
from annotator.apps.releases.services import ExportRequest, export_to_folder
from annotator.apps.sequences.models import Sequence
from calibration.errors import InputError
from tests.editing import command, cuboid, xs


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def people_in(folder):
    return {path.name: json.loads(path.read_text()) for path in (folder / "annotations_positions").iterdir()}


def test_a_split_opens_with_an_interpolated_cuboid(member, tmp_path):
    editor = member()
    person = editor.draw({0: 0}, yaw=np.radians(170))
    editor.do("set_keyframe", identity=person, frame=8, cuboid=cuboid(4, yaw=np.radians(-170)))
    command("export", "walk", "--format", "csv", "--out", tmp_path, "--split", "train=0-5", "--split", "test=6-15")
    train, test = rows(tmp_path / "train/tracks.csv"), rows(tmp_path / "test/tracks.csv")
    assert [(row["frame"], row["id"]) for row in train + test] == [(str(frame), "1") for frame in range(9)]
    assert (float(test[0]["x"]), float(test[0]["yaw"])) == pytest.approx((3, np.radians(-175)))


def test_proposals_are_left_out_unless_asked_for_and_the_export_says_so(sequence, member, tmp_path):
    editor = member()
    editor.draw({0: 0, 3: 3})
    sequence.segments.update(state=0)
    with pytest.raises(InputError, match="nothing in those frames is accepted or verified"):
        command("export", "walk", "--format", "csv", "--out", tmp_path / "none")
    assert not (tmp_path / "none").exists()
    assert (editor.post("exports/", {"format": "csv"}).status_code, sequence.jobs.count()) == (400, 0)
    editor.draw({0: 9})
    assert "Left out: 4 proposed" in command("export", "walk", "--format", "csv", "--out", tmp_path / "a")
    command("export", "walk", "--format", "csv", "--out", tmp_path / "b", "--include-proposed")
    assert [len(rows(tmp_path / name / "all/tracks.csv")) for name in "ab"] == [1, 5]
    assert (tmp_path / "b/all/frames.txt").read_text() == "", "no frame is passed off as completely labelled"


def test_an_export_of_a_sequence_says_when_a_release_withholds_its_labels(labelled, tmp_path):
    command("make_release", "v1", "walk", "--split", "train=0-5", "test=6-9", "--withhold", "test")
    export = ("export", "walk", "--format", "csv", "--out")
    assert "withheld by the release v1" in command(*export, tmp_path / "all")
    assert "withheld" not in command(*export, tmp_path / "rest", "--split", "a=0-5", "b=10-15")


def test_a_csv_export_imports_again_with_its_gaps(sequence, member, tmp_path):
    editor = member()
    editor.do("delete", identity=editor.draw({0: 0, 9: 9}), first=3, last=5)
    command("export", "walk", "--format", "csv", "--out", tmp_path, "--pictures")
    command("import_sequence", tmp_path / "all", "--name", "again")
    command("import_labels", "again", tmp_path / "all/tracks.csv")
    assert xs(Sequence.objects.get(name="again")) == xs(sequence)


def test_a_release_is_not_changed_by_later_edits_and_its_checksums_hold(labelled, member, tmp_path):
    command("export", "walk", "--format", "csv", "--out", tmp_path)
    editor = member()
    editor.do("delete", identity=editor.refresh()[1])
    (part,) = snapshot_of(labelled.releases.get()).parts
    assert len(part.sequence.rows(part.instants)) == 48
    sums = json.loads((tmp_path / "release.json").read_text())["sha256"]
    assert sums["all/tracks.csv"] == hashlib.sha256((tmp_path / "all/tracks.csv").read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        (["a=0-8", "b=8-15"], "a and b overlap from frame 8"),
        (["a=20-30"], "has no frames; the sequence runs from 0 to 15"),
        (["a=9-3"], "has no frames"),
        (["a=0-3", "A=4-5"], "two splits are named"),
        (["../a=0-3"], "must be up to 50 letters"),
    ],
)
def test_bad_splits_are_refused_with_the_reason(labelled, tmp_path, splits, cause):
    with pytest.raises(InputError, match=cause):
        command("export", "walk", "--format", "csv", "--out", tmp_path / "out", "--split", *splits)
    assert not labelled.releases.exists()


def test_an_export_overwrites_nothing_and_leaves_nothing_when_it_stops(labelled, member, tmp_path):
    def stop(stage, progress):
        if progress > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export_to_folder(labelled, member().user, ExportRequest("mot"), tmp_path, stop)
    assert not any(tmp_path.iterdir())
    assert not labelled.releases.exists()
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="already there"):
        command("export", "walk", "--format", "csv", "--out", tmp_path)


def test_trackeval_reads_the_mot_export_and_scores_it_against_itself_at_100(labelled, tmp_path):
    (tmp_path / "zero.csv").write_text("frame,id,x,y\n8,0,0,0\n")
    command("import_labels", "walk", tmp_path / "zero.csv")
    out = tmp_path / "gt"
    command("export", "walk", "--format", "mot", "--out", out, "--split", "train=0-7", "test=8-15", "--pictures")
    results = tmp_path / "trackers/walk-test/self/data"
    results.mkdir(parents=True)
    shutil.copy(out / "walk-test/C2/gt/gt.txt", results / "C2.txt")
    for other in ("C1", "C3", "C4"):
        (results / f"{other}.txt").touch()
    config = {"GT_FOLDER": str(out), "TRACKERS_FOLDER": str(tmp_path / "trackers"), "PRINT_CONFIG": False}
    dataset = trackeval.datasets.MotChallenge2DBox(config | {"BENCHMARK": "walk", "SPLIT_TO_EVAL": "test"})
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("self", "C2"), "pedestrian")
    assert (data["num_timesteps"], data["num_gt_ids"], data["num_gt_dets"]) == (8, 4, 25)
    assert trackeval.metrics.HOTA().eval_sequence(data)["HOTA"].min() == 1
    assert "frameRate=4\n" in (out / "walk-test/C2/seqinfo.ini").read_text()
    assert rows(out / "ids.csv")[0] == {"mot_id": "1", "id": "0"}
    assert rows(out / "walk-test/frames.csv")[0]["frame"] == "8"
    # Person 1, who is MOT's 2, is painted red.
    _, _, left, top, width, height, *_ = next(
        row for row in np.loadtxt(results / "C2.txt", delimiter=",") if row[1] == 2
    )
    picture = Image.open(out / "walk-test/C2/img1/000001.jpg")
    assert picture.getpixel((left + width / 2, top + height / 4)) == pytest.approx((200, 40, 40), abs=30)


def test_opencv_projects_a_wildtrack_position_into_its_exported_box(member, tmp_path):
    member().draw({0: 0.3})
    command("export", "walk", "--format", "wildtrack", "--out", tmp_path, "--include-undone")
    frames = people_in(tmp_path / "all")
    (person,) = frames["00000000.json"]
    assert (person["positionID"], len(frames), frames["00000001.json"]) == (360 * 480 + 132, 16, [])
    lens = cv2.FileStorage(str(tmp_path / "all/calibrations/intrinsic_zero/intr_Camera2.xml"), cv2.FILE_STORAGE_READ)
    pose = cv2.FileStorage(str(tmp_path / "all/calibrations/extrinsic/extr_Camera2.xml"), cv2.FILE_STORAGE_READ)
    rvec, tvec = (np.array([pose.getNode(name).at(i).real() for i in range(3)]) for name in ("rvec", "tvec"))
    corners_cm = np.array([[x, y, z] for x in (5.0, 55) for y in (-25, 25) for z in (0, 175)])
    matrix, distortion = lens.getNode("camera_matrix").mat(), lens.getNode("distortion_coefficients").mat()
    pixels = cv2.projectPoints(corners_cm, rvec, tvec, matrix, distortion)[0][:, 0]
    assert list(person["views"][1].values()) == pytest.approx([1, *pixels.min(axis=0), *pixels.max(axis=0)], abs=0.51)


def test_a_site_off_wildtracks_grid_gets_its_own_and_imports_again(sequence, member, tmp_path):
    member().draw({0: -20, 1: 178.35, 2: 9})
    sequence.frames.update(done=True)
    assert "do not fit Wildtrack's own grid" in command("export", "walk", "--format", "wildtrack", "--out", tmp_path)
    command("import_sequence", tmp_path / "all", "--name", "again")
    assert xs(Sequence.objects.get(name="again")) == xs(sequence)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("annotations_positions/00000003.json", "}]}]", "}]", r"00000003\.json, line \d: .*cut off"),
        ("annotations_positions/00000003.json", '"positionID": ', '"positionID": 9', r"line 1: \[0\]\.positionID"),
        (
            "annotations_positions/00000003.json",
            '"personID": 2',
            '"personID": 1',
            r"\.json, line 1: personID 1 appears twice",
        ),
        ("calibrations/extrinsic/extr_Camera1.xml", "</opencv_storage>", "", r"Camera1\.xml, line \d: .*cut off"),
        (
            "calibrations/intrinsic_zero/intr_Camera1.xml",
            "<data>0.0",
            "<data>nan",
            r"Camera1\.xml, line 5: .* holds nan",
        ),
        ("calibrations/intrinsic_zero/intr_Camera1.xml", "<data>320", "<data>-320", r"line 3: .*focal length is -320"),
    ],
)
def test_a_damaged_wildtrack_folder_imports_nothing(labelled, tmp_path, file, old, new, message):
    command("export", "walk", "--format", "wildtrack", "--out", tmp_path)
    path = tmp_path / "all" / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        command("import_sequence", tmp_path / "all", "--name", "again")
    assert Sequence.objects.count() == 1


def test_wildtrack_comes_back_with_every_person_and_position_id(db, shared, tmp_path):
    command("import_sequence", shared / "data/wildtrack", "--name", "wildtrack")
    command("export", "wildtrack", "--format", "wildtrack", "--out", tmp_path)
    theirs, ours = (
        {
            (name, each["personID"], each["positionID"]): each["views"]
            for name, people in found.items()
            for each in people
        }
        for found in (people_in(shared / "data/wildtrack"), people_in(tmp_path / "all"))
    )
    assert len(theirs) == 9518
    assert ours.keys() == theirs.keys()
    sides = ("xmin", "xmax", "ymin")
    a, b = (np.array([[view[side] for side in sides] for key in ours for view in each[key]]) for each in (ours, theirs))
    assert ((a == -1).all(axis=1) == (b == -1).all(axis=1)).mean() > 0.995
    assert np.median(np.abs(a - b)[(b != -1).any(axis=1)], axis=0).max() <= 1


@pytest.mark.django_db(transaction=True)
def test_an_export_from_the_page_is_a_zip_to_download(labelled, member):
    curator = member("curator")
    job = curator.post("exports/", {"format": "csv", "splits": [{"name": "test", "first": 8, "last": 15}]}).json()
    run_job(job["id"])
    (done,) = curator.get("jobs/")
    assert (done["state"], done["message"]) == (
        "done",
        "test: 24 cuboids of 3 people in 8 frames (8 marked done).",
    )
    archive = zipfile.ZipFile(io.BytesIO(b"".join(curator.http.get(done["download"]).streaming_content)))
    assert len(archive.read("test/tracks.csv").splitlines()) == 25
