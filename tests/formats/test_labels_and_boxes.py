"""MultiviewX's and PETS's labels, MOT's det.txt and COCO results, through the commands."""

import json

import numpy as np
import pytest
from PIL import Image

from annotator.apps.labels import selectors
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of, done_frames, footage_of, instants_of
from annotator.formats import tracks_csv
from annotator.formats.assembly import read_scene
from annotator.formats.scene_folder import read_cameras
from calibration.errors import InputError
from tests.calibration import samples
from tests.calibration.samples import put
from tests.editing import command, xs
from tests.scenes import corner_cameras


def labelled(name):
    sequence = Sequence.objects.get(name=name)
    return selectors.tracks_at(selectors.segments_of(sequence), *[instants_of(sequence)] * 2).in_frame_order()


def boxes_of(sequence):
    found = detection_sets_of(sequence).first().store.read()
    return np.column_stack([found.frame, found.camera, found.box, found.score]).tolist()


def test_multiviewx_has_its_own_grid_and_gets_its_mirrored_world_back(db, tmp_path):
    samples.multiviewx(tmp_path / "in")
    people = [{"personID": 0, "positionID": 345800}, {"personID": 4, "positionID": 400040}]
    put(tmp_path / "in/annotations_positions/00001.json", people)
    (tmp_path / "in/Image_subsets/C1").mkdir(parents=True)
    Image.new("RGB", (192, 108)).save(tmp_path / "in/Image_subsets/C1/0000.png")
    assert "label N + 1 goes with picture N" in command("import_sequence", tmp_path / "in", "--name", "x")
    tracks = labelled("x")
    assert (tracks.frame.tolist(), tracks.cuboids.position.tolist()) == ([0, 0], [[20, -8.625, 0], [1, -10, 0]])
    assert Sequence.objects.get().region.contains(tracks.cuboids.position).all()

    command("export", "x", "--format", "wildtrack", "--out", tmp_path / "out")
    exported = json.loads((tmp_path / "out/all/annotations_positions/00000000.json").read_text())
    assert [{key: each[key] for key in people[0]} for each in exported] == people
    pose = (tmp_path / "out/all/calibrations/extrinsic/extr_Camera1.xml").read_text()
    assert "<data>0.0 -2.5 0.0</data>" in pose
    command("import_sequence", tmp_path / "out/all", "--name", "again")
    assert labelled("again").cuboids.position.tolist() == tracks.cuboids.position.tolist()


def test_the_same_position_id_is_elsewhere_in_wildtrack(member, tmp_path):
    member().draw({0: 0})
    command("export", "walk", "--format", "wildtrack", "--out", tmp_path, "--include-undone")
    (tmp_path / "all/grid.json").unlink()
    put(tmp_path / "all/annotations_positions/00000000.json", [{"personID": 9, "positionID": 345800}])
    command("import_labels", "walk", tmp_path / "all/annotations_positions")
    assert labelled("walk").cuboids.position.tolist() == [[0, 0, 0], [2, 9, 0]]
    (tmp_path / "all/calibrations").rename(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="tells Wildtrack's grid from MultiviewX's"):
        command("import_labels", "walk", tmp_path / "all/annotations_positions")


def cvml(path, frames):
    feet, head = corner_cameras()[1].project([[0, 0, 0], [0, 0, 1.8]])[0]
    box = f'<box h="{feet[1] - head[1]}" w="20" xc="{feet[0]}" yc="{(feet[1] + head[1]) / 2}"/>'
    lines = [
        f'<frame number="{frame}"><objectlist><object id="7">{box}</object></objectlist></frame>' for frame in frames
    ]
    return put(path, "\n".join(["<dataset>", *lines, "</dataset>"]))


def test_boxes_of_one_view_become_people_on_the_ground_at_that_views_frames(db, scene_folder, tmp_path):
    command("import_sequence", scene_folder, "--name", "late", "--offset", "C2=0.5")
    path = cvml(tmp_path / "labels.xml", [0, 1])
    with pytest.raises(InputError, match="give --camera C1, C2, C3 or C4"):
        command("import_labels", "late", path)
    command("import_labels", "late", path, "--camera", "c2")
    tracks = labelled("late")
    assert tracks.frame.tolist() == done_frames(Sequence.objects.get()).tolist() == [2, 3]
    assert [*tracks.cuboids.position[0], tracks.cuboids.size[0, 2]] == pytest.approx([0, 0, 0, 1.8], abs=0.001)
    for frames, message in (([0, 99], "line 3: camera C2 has no frame 99"), ([5, 5], "line 3: each person must")):
        with pytest.raises(InputError, match=message):
            command("import_labels", "late", cvml(tmp_path / "C2.xml", frames))


def test_labels_of_frames_that_a_stride_skips_are_left_out_and_counted(db, scene_folder, tmp_path):
    command("import_sequence", scene_folder, "--name", "thin", "--stride", 6)
    assert "labels of 2 pictures" in command("import_labels", "thin", cvml(tmp_path / "C2.xml", [5, 6, 7]))
    assert "Left out the labels of 13 frames" in command("import_labels", "thin", scene_folder / "truth.csv")
    assert list(xs(Sequence.objects.get())[1]) == [0, 6, 12]


def test_a_class_in_another_case_is_the_projects_own(sequence, tmp_path):
    command("import_labels", "walk", put(tmp_path / "t.csv", "frame,id,x,y,class\n0,1,0,0,Person\n1,1,0,0,PERSON\n"))
    assert sequence.identities.get().label == "person"


DET = "1,-1,11,21.5,30,40,0.9,-1,-1,-1\n16,-1,1,1,5,6,-0.25,-1,-1,-1\n"


@pytest.mark.parametrize(
    "text",
    [
        DET,
        "\ufeffBoxes of day 2\n\n" + DET.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + ";;;\r\n",
        "frame, id, left, top, w, h, conf, x, y, z\n" + DET.replace(",", ", "),
        DET.replace(",-1,-1,-1", "").replace(",", " "),
    ],
)
def test_mots_frames_and_pixels_count_from_one(sequence, tmp_path, text):
    command("import_detections", "walk", put(tmp_path / "C3/det/det.txt", text), put(tmp_path / "c1_det.txt", DET))
    rows = [[0, 10, 20.5, 30, 40, 0.9], [15, 0, 0, 5, 6, -0.25]]
    assert boxes_of(sequence) == [[row[0], camera, *row[1:]] for row in rows for camera in (2, 0)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("det.txt", DET, "give --camera"),
        ("C1.txt", DET.replace("16,", "17,"), "line 2: camera C1 has no frame 17, counting from 1"),
        ("C1.txt", DET.replace("16,", "0,"), "line 2: there is a frame 0"),
        ("C1.txt", DET[:-12], "line 2: 7 values where a row has 10; is the file cut off"),
        ("C1.txt", DET.replace(".", ","), "is a comma a decimal mark"),
        ("C1.json", '[{"image_id": 16, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 1}]', "C1 has no frame 16"),
        ("C1.json", '[{"image_id": 1, "category_id": 1, "bbox": [1, 2, -3, 4], "score": 1}]', r"line 1: \[0\]\.bbox"),
        (
            "C1.json",
            '[{"image_id": 1, "category_id": 3, "bbox": [1, 2, 3, 4], "score": 1}]',
            "the project has no class car",
        ),
        ("C1.json", '[{"image_id": 1, "cate', "cut off"),
    ],
)
def test_a_bad_file_of_boxes_imports_nothing(sequence, tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        command("import_detections", "walk", put(tmp_path / name, text))
    assert not sequence.detection_sets.exists()


def test_two_files_with_boxes_of_one_picture_do_not_double_them(sequence, tmp_path):
    with pytest.raises(InputError, match=r"a\.txt also has boxes of C1 at frame 0"):
        command(
            "import_detections", "walk", put(tmp_path / "a.txt", DET), put(tmp_path / "b.txt", DET), "--camera", "C1"
        )


def test_coco_results_find_their_pictures_through_the_data_set_beside_them(sequence, tmp_path):
    results = [
        {"image_id": image, "category_id": category, "bbox": [1, 2, 3, 4], "score": 0.5}
        for image, category in ((7, 1), (8, 1), (8, 2))
    ]
    path = put(tmp_path / "results.json", results)
    others = ("--classes", "leave-out")
    assert "Left out bicycle: 1 box" in command(
        "import_detections", "walk", path, "--camera", "C4", "--name", "alone", *others
    )
    assert [row[:2] for row in boxes_of(sequence)] == [[7, 3], [8, 3]]
    images = [{"id": 7, "file_name": "C1/0003.jpg"}, {"id": 8, "file_name": "frames\\C2_0011.jpg"}]
    put(tmp_path / "images.json", {"images": images, "categories": [{"id": 2, "name": "Person"}]})
    assert "Left out category 1: 2 boxes" in command("import_detections", "walk", path, *others)
    assert boxes_of(sequence) == [[11, 1, 1, 2, 3, 4, 0.5]]


def test_real_multiviewx_labels_stand_in_their_own_boxes_and_export_again(db, shared, tmp_path):
    folder = shared / "data/multiviewx"
    command("import_sequence", folder, "--name", "x")
    tracks, cameras = labelled("x"), footage_of(Sequence.objects.get()).cameras
    command("export", "x", "--format", "wildtrack", "--out", tmp_path)
    misses = []
    for frame in range(10):
        theirs = json.loads((folder / f"annotations_positions/{frame + 1:05d}.json").read_text())
        ours = json.loads((tmp_path / f"all/annotations_positions/{frame:08d}.json").read_text())
        assert {each["personID"]: each["positionID"] for each in ours} == {
            each["personID"]: each["positionID"] for each in theirs
        }
        for person in theirs:
            (feet,) = tracks[(tracks.frame == frame) & (tracks.id == person["personID"])].cuboids.position
            for camera, view in zip(cameras, person["views"], strict=True):
                if view["ymax"] != -1:
                    pixel, visible = camera.project(feet)
                    misses.append(pixel[1] - view["ymax"] if visible else np.inf)
    # A box's bottom is the projected position, cut to a whole pixel.
    assert len(misses) > 1000
    assert np.abs(np.array(misses) - 0.5).max() < 0.6


def test_real_pets_labels_and_boxes_agree_with_the_case_made_from_them(db, shared):
    folder = shared / "data/pets2009"
    assert "8 cameras, 795 frames" in command("import_sequence", folder, "--name", "pets", "--fps", 7)
    command("import_labels", "pets", folder / "PETS2009-S2L1.xml")
    command("import_detections", "pets", folder / "View_001_det.txt")
    ours, theirs = labelled("pets"), tracks_csv.read(shared / "cases/pets/truth.csv").tracks.in_frame_order()
    ours = ours[np.isin(ours.frame * 100 + ours.id, theirs.frame * 100 + theirs.id)]
    assert np.abs(ours.cuboids.position - theirs.cuboids.position).max() < 0.005
    assert 1.5 < np.median(ours.cuboids.size[:, 2]) < 2
    assert boxes_of(Sequence.objects.get())[0] == pytest.approx([0, 0, 648.441, 230.502, 44.417, 86.13, 0.995474])


def test_real_terrace_pictures_take_their_tsai_files_at_twice_the_size(shared):
    case = shared / "cases/terrace"
    found = read_scene(case, calibration=shared / "data/calibrations/terrace").cameras
    points = tracks_csv.read(case / "truth.csv").tracks.cuboids.position
    for ours, theirs in zip(found, read_cameras(case / "cameras.json"), strict=True):
        pixels, exists = theirs.project(points)
        seen = exists & theirs.in_picture(pixels)
        assert ours.name == theirs.name
        assert np.abs(ours.project(points)[0] - pixels)[seen].max() < 0.5


def test_a_track_without_sizes_has_its_presets(tmp_path):
    (path := tmp_path / "tracks.csv").write_text("frame,id,x,y,class\n0,5,0,0,car\n0,2,1,1,\n1,5,0,0,\n")
    tracks = tracks_csv.read(path).tracks
    assert sorted(zip(tracks.id.tolist(), tracks.cuboids.size[:, 0].tolist(), strict=True)) == [
        (2, 0.5),
        (5, 4.3),
        (5, 4.3),
    ]
