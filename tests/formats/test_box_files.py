"""2D boxes as other programs write them. The corner cameras C1 to C4 have 16 frames."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator.formats import registry
from annotator.formats.answers import Answers
from annotator.formats.assembly import read_scene
from annotator.formats.box_files import read_boxes
from annotator.formats.footage import Playback
from annotator.formats.inventory import OTHER_TABLE, take_inventory
from annotator.formats.recordings import Recording
from annotator.formats.target import Target
from calibration.errors import InputError, OpenQuestion
from tests.calibration import samples
from tests.calibration.samples import put
from tests.formats.releasing import FPS, dataset_of, export, instants, source_of, target_of
from tests.scenes import corner_cameras

W, H = corner_cameras()[0].width, corner_cameras()[0].height
BOX = [20, 10, 40, 60]


def read(*paths, target=None, **answers):
    """The rows as frame, camera, box, score, class and identity, and the notes."""
    target = replace(target or target_of(), answers=Answers(**answers), camera=answers.get("camera"), notes=[])
    boxes = read_boxes(paths, target)
    found = boxes.detections
    columns = (found.frame, found.camera, found.box.round(2), found.score, found.class_name, boxes.identity)
    return list(zip(*(each.tolist() for each in columns), strict=True)), " ".join(target.notes)


def recorded(numbers, frames=range(16), video=False):
    """Only C1 has pictures."""
    numbers = np.array(numbers)
    names = ["C1.mp4"] if video else [f"{number:04d}.png" for number in numbers]
    recording = Recording(Path("C1"), (W, H), numbers, numbers / FPS, names, [numbers] if video else [])
    return Target(Playback(corner_cameras(), [recording, None, None, None], instants(frames), FPS))


@pytest.mark.parametrize(
    "text",
    [
        "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name,frame_index\n20,10,60,70,2,0.9,7,car,3",
        "frame,camera,left,top,width,height,confidence,class_name,track_id\n3,C2,20,10,40,60,0.9,car,7",
        "Frame No;Cam;X1;Y1;X2;Y2;Conf;Label;TrackID\n3;2;20,0;10;60;70;0,9;car;7",
        "frameId\txCenter\tyCenter\tw\th\tScore (%)\tcategory\tid\n3\t40\t40\t40\t60\t90%\tcar\t7.0",
        ",frame,xmin,ymin,xmax,ymax,confidence,class,name,id\n0,3,20,10,60,70,0.9,2,car,7",
        "frame,camera,left,top,width,height,score,class,id,x2,y2\n3,C2,20,10,40,60,0.9,car,7,1.5,2.5",
        "frame,x1,y1,x2,y2,certainty,split,what,id\n3,20,10,60,70,0.9,train,car,7",
        "frame,x1,y1,x2,y2,score,class,id\n2,,,,,,,\n3,20,10,60,70,0.9,car,7",
        "frame x0 y0 x1 y1 prob label id\n3 20 10 60 70 0.9 car 7",
        "frame,bbox_left,bbox_top,bbox_w,bbox_h,conf,cls,id\n3,20,10,40,60,0.9,1,7",
        f"frame,cx,cy,w,h,score,class,id\n3,{40 / W},{40 / H},{40 / W},{60 / H},0.9,car,7",
        f"filename,width,height,class,xmin,ymin,xmax,ymax,score,id\n03.jpg,{2 * W},{2 * H},car,40,20,120,140,0.9,7",
        "path,frame_number,x1,y1,x2,y2,score,class,id\n/videos/C2.mp4,3,20,10,60,70,0.9,car,7",
    ],
)
def test_columns_are_known_by_their_common_names(tmp_path, text):
    put(tmp_path / "classes.txt", "person\ncar\n")
    path = put(tmp_path / ("boxes.csv" if "path" in text else "C2.csv"), text)
    assert read(path)[0] == [(3, 1, BOX, 0.9, "car", "7")]
    assert list(take_inventory(tmp_path).detections.values()) == ["detections CSV"]


@pytest.mark.parametrize("layout", ["C1/{0}/{0}.txt", "C1/{0}.txt"])
def test_of_mots_two_files_det_holds_the_boxes_and_gt_the_labels(tmp_path, layout):
    put(tmp_path / layout.format("gt"), "1,7,31,11,40,60,1,1,1")
    put(tmp_path / layout.format("det"), "1,-1,21,11,40,60,0.9,-1,-1,-1")
    rows, notes = read(tmp_path)
    assert rows == [(0, 0, BOX, 0.9, "person", "")]
    assert "passed over the same camera's gt.txt" in notes
    assert read_boxes([tmp_path], target_of(), as_labels=True).detections.box.tolist() == [[30, 10, 40, 60]]


def test_mots_seqinfo_gives_the_rate_if_every_camera_has_the_same(tmp_path):
    for camera in ("C1", "C2"):
        put(tmp_path / camera / "seqinfo.ini", "[Sequence]\nframeRate=7.5\n")
        (tmp_path / camera / "img1").mkdir()
        for number in (1, 2):
            Image.new("RGB", (W, H)).save(tmp_path / camera / f"img1/{number:06d}.jpg")
    assert [read_scene(tmp_path, uncalibrated=True, fps=fps).fps for fps in (None, 3)] == [7.5, 3]
    put(tmp_path / "C2/seqinfo.ini", "[Sequence]\nframeRate=25\n")
    with pytest.raises(OpenQuestion, match="--fps"):
        read_scene(tmp_path, uncalibrated=True)


def test_a_trackers_class_is_read_from_ten_values_that_hold_no_position(tmp_path):
    rows, _ = read(put(tmp_path / "C1.txt", "Day 2,,,,,,,,,\n1,1,21,11,40,60,0.9,2,-1,-1\n1,2,21,11,40,60,0.8,2,3,0"))
    assert [row[4] for row in rows] == ["2", "person"]


def test_a_class_before_visdrones_grades_is_read_without_mots_names(tmp_path):
    rows, _ = read(put(tmp_path / "C1.txt", "1,1,21,11,40,60,1,4,0,0\n1,2,21,11,40,60,1,1,1,2"))
    assert [row[4] for row in rows] == ["4", "1"]


def test_a_column_of_classes_is_known_by_any_of_its_first_values(tmp_path):
    rows, _ = read(put(tmp_path / "C1.csv", "frame,x1,y1,x2,y2,kind\n0,1,1,9,9,forklift\n0,1,1,9,9,Pedestrian"))
    assert [row[4] for row in rows] == ["forklift", "Pedestrian"]


def test_confidence_and_class_name_are_not_ignored_and_unused_columns_are_named(tmp_path):
    text = "frame,camera,left,top,width,height,confidence,class_name,mood\n0,C1,1,5,4,12,0.91,person,\n"
    rows, notes = read(put(tmp_path / "a.csv", text + "0,C1,3,2,13,7,0.88,car,\n0,C1,5,2,1,3,0.02,person,\n"))
    assert [row[3:5] for row in rows] == [(0.91, "person"), (0.88, "car"), (0.02, "person")]
    assert "confidence as score" in notes
    assert "did not use the column mood" in notes


def test_x_and_y_are_asked_about_and_are_never_taken_for_metres(tmp_path):
    path = put(tmp_path / "C1.csv", "frame,id,x,y,w,h,score\n0,1,40,40,40,60,0.9\n")
    with pytest.raises(OpenQuestion, match="top left corner, or its centre") as asked:
        read(path)
    assert [read(path, columns=each)[0][0][2] for each in asked.value.choices] == [[40, 40, 40, 60], BOX]
    with pytest.raises(InputError, match="pixels"):
        registry.read_labels(path, target_of())
    with pytest.raises(InputError, match=r"\(200, 150\) is 2\d\d m from the nearest.*are they pixels"):
        registry.read_labels(put(tmp_path / "feet.csv", "frame,id,x,y\n0,1,200,150\n0,2,400,150\n"), target_of())
    metres = put(tmp_path / "tracks.csv", "frame,id,x,y,width,height\n0,1,2,3,0.5,1.8\n")
    assert len(registry.read_labels(metres, target_of()).tracks) == 1
    assert list(take_inventory(tmp_path).detections) == [path]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Bild,links,oben,rechts,unten\n3,20,10,60,70\n", "frame=Bild,left=links,top=oben,right=rechts,bottom=unten"),
        ("20,10,60,70,3\n", "frame=5,left=1,top=2,right=3,bottom=4"),
    ],
)
def test_the_user_maps_other_columns(tmp_path, text, columns):
    path = put(tmp_path / "C1.csv", text)
    assert take_inventory(tmp_path).detections == {path: OTHER_TABLE}
    with pytest.raises(OpenQuestion, match="give --columns ROLE=COLUMN") as asked:
        read(path)
    assert sorted(each["first"] for each in asked.value.to_json()["columns"]) == ["10", "20", "3", "60", "70"]
    assert read(path, columns=columns)[0] == [(3, 0, BOX, 1, "person", "")]
    rows, notes = read(
        path, put(tmp_path / "C2.csv", "frame,x,y,w,h\n3,20,10,40,60"), columns=f"{columns},left=x,top=y"
    )
    assert [row[:3] for row in rows] == [(3, 0, BOX), (3, 1, BOX)]
    assert "C1.csv: it has no column x, y." in notes


def test_frames_that_only_fit_when_counted_from_one_are_asked_about(tmp_path):
    path = put(tmp_path / "C1.csv", "frame,x1,y1,x2,y2\n1,20,10,60,70\n16,20,10,60,70\n")
    with pytest.raises(OpenQuestion, match=r"give --first-frame 1$"):
        read(path)
    assert [row[0] for row in read(path, first_frame=1)[0]] == [0, 15]


def test_boxes_of_larger_pictures_are_asked_about_and_another_shape_is_never_stretched_unasked(tmp_path):
    path = put(tmp_path / "C1.csv", f"frame,x1,y1,x2,y2\n0,40,20,120,140\n0,{W + 20},20,{W + 60},140\n")
    with pytest.raises(OpenQuestion, match=r"1 of 2 boxes lie outside.*--box-size"):
        read(path)
    assert read(path, box_size=(2 * W, 2 * H))[0][0][2] == BOX
    path = put(tmp_path / "C1.json", data_set([{"bbox": [40, 10, 80, 60]}], width=2 * W, height=H))
    with pytest.raises(OpenQuestion, match="stretched, and not cropped or padded"):
        read(path)
    assert read(path, box_size=(2 * W, H))[0][0][2] == BOX


@pytest.mark.parametrize(("name", "end"), [("C1.txt", " -1 -1 -1 -1 "), ("C1/gt.txt", ",1,1,1.0"), ("c1.csv", "")])
def test_mots_rows_keep_their_ids(tmp_path, name, end):
    rows = [f"{frame},{number},21,11,40,60" for frame in (1, 2, 3) for number in (1, 2)]
    text = "".join(row.replace(",", end[:1] or ",") + end + "\n" for row in rows)
    expected = [(frame, 0, BOX, 1, "person", number) for frame in (0, 1, 2) for number in "12"]
    assert read(put(tmp_path / name, text))[0] == expected
    assert list(take_inventory(tmp_path).detections.values()) == ["MOT rows"]


def test_corners_in_the_place_of_sizes_are_refused_until_the_columns_are_mapped(tmp_path):
    path = put(tmp_path / "C1.txt", "".join(f"{n},1,{W - 60},{H - 80},{W - 20},{H - 20},0\n" for n in (1, 2, 3)))
    with pytest.raises(InputError, match="right and bottom"):
        read(path)
    rows = read(path, columns="frame=1,id=2,left=3,top=4,right=5,bottom=6", first_frame=1)[0]
    assert rows[0] == (0, 0, [W - 60, H - 80, 40, 60], 1, "person", "1")


def test_corners_are_told_from_sizes_also_where_they_would_fit_into_the_picture(tmp_path):
    walking = "".join(f"{n},1,{2 * n},10,{2 * n + 20},60,0\n" for n in range(1, 13))
    with pytest.raises(InputError, match="right and bottom"):
        read(put(tmp_path / "C1.txt", walking))
    approaching = "".join(f"{n},1,{20 - n},10,{40 + 2 * n},60,0\n" for n in range(1, 13))
    assert len(read(put(tmp_path / "C1.txt", approaching))[0]) == 12


def test_mots_truth_has_flags_and_classes_where_a_tracker_has_scores(tmp_path):
    truth = put(tmp_path / "C1/gt/gt.txt", "1,1,41,21,80,120,1,3,1\n1,2,41,21,80,120,0,1,1\n")
    put(tmp_path / "C1/seqinfo.ini", f"[Sequence]\nimWidth={2 * W}\nimHeight={2 * H}\n")
    rows, notes = read(truth)
    assert rows == [(0, 0, BOX, 1, "car", "1")]
    assert "left out 1 box (marked to be ignored)" in notes
    put(truth.with_name("labels.txt"), "a\nb\npram\n")
    assert read(truth)[0][0][4] == "pram"
    tracked = put(tmp_path / "C2.txt", "0,4,21,11,40,60,0.8,2,-1\n")
    with pytest.raises(OpenQuestion, match="line 1: there is a frame 0"):
        read(tracked)
    assert read(tracked, first_frame=0)[0] == [(0, 1, BOX, 0.8, "2", "4")]


def data_set(annotations, **size):
    return {
        "images": [{"id": 9, "file_name": "0003.png", **size}],
        "annotations": [{"image_id": 9, "category_id": 1, "bbox": BOX, **each} for each in annotations],
        "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "bicycle", "supercategory": "vehicle"}],
    }


def test_a_coco_data_set_keeps_identities_and_leaves_out_crowds(tmp_path):
    annotations = [{"attributes": {"track_id": 0, "identity": "Ann"}}, {"track_id": 5, "category_id": 2}]
    path = put(tmp_path / "C3/a.json", data_set([*annotations, {"attributes": {"track_id": 1}}, {"iscrowd": 1}]))
    rows, notes = read(path)
    assert rows == [(3, 2, BOX, 1, *each) for each in (("person", "Ann"), ("bicycle", "5"), ("person", "1"))]
    assert "crowd" in notes
    assert read_boxes([path], target := target_of()).local.tolist() == [False, False, True]
    assert target.supercategories == {"bicycle": "vehicle"}


@pytest.mark.parametrize(
    "said", [{"bbox": [20, 10, 60, 70], "bbox_mode": 0}, {"bbox": [20, 10, 60, 70], "area": 2400}, {"area": 2400}]
)
def test_what_a_coco_annotation_says_of_itself_is_used(tmp_path, said):
    path = put(tmp_path / "C1.json", data_set([said | {"category_name": "ve\u0301lo"}, {"ignore": 1}]))
    assert read(path)[0] == [(3, 0, BOX, 1, "v\u00e9lo", "")]


def test_a_tracks_csv_under_other_names_keeps_its_sizes_and_says_what_it_did_not_use(tmp_path):
    path = put(tmp_path / "t.csv", "frame,track_id,x,y,z,l,w,h,heading,type,speed\n0,1,1,2,0.7,4.5,1.8,1.5,1.25,car,3")
    assert list(take_inventory(tmp_path).labels) == [path]
    tracks = registry.read_labels(path, target := target_of()).tracks
    assert [*tracks.cuboids.size[0], *tracks.cuboids.yaw, *tracks.class_name] == [4.5, 1.8, 1.5, 1.25, "car"]
    for said in ("heading as yaw", "did not use the column speed.", "z must be the bottom"):
        assert said in " ".join(target.notes)


def test_results_that_count_categories_from_zero_get_the_data_sets_names_in_order(tmp_path):
    put(tmp_path / "C1/instances.json", data_set([{}]))
    results = [{"image_id": 9, "category_id": each, "bbox": BOX, "score": 0.5} for each in (0, 0, 0, 1)]
    rows, notes = read(put(tmp_path / "C1/predictions.json", results))
    assert [row[4] for row in rows] == ["person"] * 3 + ["bicycle"]
    assert "0 was read as person" in notes
    assert list(take_inventory(tmp_path).detections.values()) == ["COCO results"]


YOLO = f"{40 / W} {40 / H} {40 / W} {60 / H}"


@pytest.mark.parametrize(
    ("row", "score", "identity"),
    [
        (YOLO, 1, ""),
        (f"{YOLO} 0.5", 0.5, ""),
        (f"{YOLO} 1", 1, "1"),
        (f"{YOLO} 0.5 12", 0.5, "12"),
        (f"1.0 {YOLO}", 1, ""),
        (YOLO + f" {30 / W} {50 / H} 2 0 0 0" * 8 + " 0 0 0", 1, ""),
        (YOLO + f" {30 / W} {50 / H} 0.9" * 17 + " 0.5 12", 0.5, "12"),
        (YOLO + f" {30 / W} {50 / H}" * 17, 1, ""),
        (f"{20 / W} {10 / H} {60 / W} {10 / H} {30 / W} {70 / H}", 1, ""),
    ],
)
@pytest.mark.parametrize("listing", ["data.yaml", "labels/C2/classes.txt"])
def test_yolos_rows_are_fractions_and_its_classes_are_in_a_list(tmp_path, row, score, identity, listing):
    put(tmp_path / listing, "names:\n  0: person\n  1: car\n" if "yaml" in listing else "person\ncar\n")
    put(tmp_path / "labels/C2/0003.txt", f"1 {row}\n")
    put(tmp_path / "labels/C2/0004.txt", "")
    for paths in ([tmp_path], sorted(tmp_path.rglob("*.txt")), [tmp_path / "labels/C2"]):
        assert read(*paths)[0] == [(3, 1, BOX, score, "car", identity)]
    found = take_inventory(tmp_path)
    assert (found.detections, found.unrecognised) == ({tmp_path / "labels/C2": "YOLO text files"}, [])


def test_yolos_keypoints_are_as_many_as_stated_and_label_studios_notes_are_no_data_set(tmp_path):
    put(tmp_path / "data.yaml", "kpt_shape: [2, 2]\nnames: [person]")
    put(tmp_path / "notes.json", {"categories": [{"id": 0, "name": "person"}], "info": {}})
    put(tmp_path / "labels/9f3ab2c1-C2_0003.txt", f"0 {YOLO} 0.1 0.2 0.3 0.4")
    assert read(tmp_path)[0] == [(3, 1, BOX, 1, "person", "")]


def test_yolos_files_of_a_video_count_from_one_and_unlisted_classes_stay_numbers(tmp_path):
    path = put(tmp_path / "a/b/c/labels/C1_16.txt", f"0 {YOLO}\n")
    assert read(path, target=recorded(range(16), video=True))[0] == [(15, 0, BOX, 1, "0", "")]


def cvat(body, task="<name>C2.mp4</name><start_frame>0</start_frame><stop_frame>7</stop_frame>"):
    return f"<annotations><version>1.1</version><meta><task>{task}</task></meta>{body}</annotations>"


def cvat_box(left=20, inner="", **more):
    more = " ".join(f'{name}="{value}"' for name, value in more.items())
    return f'<box xtl="{left}" ytl="10" xbr="{left + 40}" ybr="70" {more}>{inner}</box>'


def test_cvats_tracks_are_interpolated_until_they_are_outside_or_the_task_ends(tmp_path):
    named = cvat_box(frame=0, inner='<attribute name="Identity">Ann</attribute>') + cvat_box(50, frame=3, outside=1)
    tracks = f'<track id="0" label="person">{named}{cvat_box(frame=6)}</track>'
    path = put(tmp_path / "a.xml", cvat(f'{tracks}<track id="1" label="car">{cvat_box(frame=7, rotation=90)}</track>'))
    rows = read(path)[0]
    assert [(row[0], row[2][0]) for row in rows[:5]] == [(0, 20), (1, 30), (2, 40), (6, 20), (7, 20)]
    assert {(row[1], *row[4:]) for row in rows[:5]} == {(1, "person", "Ann")}
    assert rows[5:] == [(7, 1, [10, 20, 60, 40], 1, "car", "1")]
    assert read_boxes([path], target_of()).local.tolist() == [False] * 5 + [True]
    with pytest.raises(OpenQuestion, match="named after C2, but its path after C1"):
        read(path.rename(tmp_path / "C1.xml"))


def test_cvats_images_and_projects_name_their_cameras(tmp_path):
    shapes = cvat_box(label="car") + '<polygon label="person" points="20,10;60,10;30,70"/><points points="1,2"/>'
    rows, notes = read(put(tmp_path / "a.xml", cvat(f'<image id="0" name="C3/0005.png">{shapes}</image>')))
    assert rows == [(5, 2, BOX, 1, name, "") for name in ("car", "person")]
    assert "points" in notes
    tasks = "".join(f"<task><id>{n}</id><name>C{n}</name><size>8</size><stop_frame>7</stop_frame></task>" for n in "41")
    tracks = "".join(f'<track task_id="{n}" id="0">{cvat_box(frame=at)}</track>' for n, at in ((4, 7), (1, 15)))
    text = f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{tracks}</annotations>"
    assert [row[:2] for row in read(put(tmp_path / "a.xml", text))[0]] == [(7, 3), (7, 0)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("C1/1.txt", f"0 {YOLO}\n0 40 40 40 60\n", "1.txt, line 2: a row must be"),
        ("C1/1.txt", f"0 {YOLO}\n0 0.1 0.1 nan 0.1\n", "1.txt, line 2: a row must be"),
        ("C1/99.txt", f"0 {YOLO}\n", "C1 has no frame 99"),
        ("a.xml", cvat("<track>")[:-9], "cut off"),
        ("a.xml", cvat(f"<track>{cvat_box(frame='x')}</track>"), "a frame is 'x'"),
        ("a.xml", cvat('<track><box frame="0"/></track>'), "lacks a coordinate"),
        ("a.xml", cvat(f"<track>{cvat_box(float('nan'), frame=0)}</track>"), "pixels away"),
        ("a.xml", cvat(f"<track>{cvat_box(frame=0)}{cvat_box(frame=10**9)}</track>"), "more than 10,000,000 boxes"),
        ("C1.json", json.dumps(data_set([{"image_id": 1}])), "the data set has no image 1"),
        ("C1.csv", "frame,x1,y1,x2,y2\n0,60,10,20,70\n", "line 2: the box has a negative width"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(put(tmp_path / name, text))


@pytest.mark.parametrize("name", ["mot", "cvat", "yolo"])
def test_our_own_exports_read_back_with_their_frames_and_identities(tmp_path, name):
    dataset = dataset_of(source_of(), splits={"train": range(3, 6), "val": [9, 11]})
    for each in ("coco", name):
        export(each, tmp_path / each, dataset)
    expected, rows = (sorted(read(tmp_path / each)[0]) for each in ("coco", name))
    assert {row[0] for row in rows} == {3, 4, 5, 9, 11}
    assert {row[5] for row in expected} == {str(each) for each in dataset.sources[0].classes}
    kept = 5 if name == "yolo" else 6
    assert [row[:2] + row[3:kept] for row in rows] == [row[:2] + row[3:kept] for row in expected]
    assert np.abs(np.array([row[2] for row in rows]) - [row[2] for row in expected]).max() < 0.02


@pytest.mark.parametrize("pictures", [[0], [0, 10], [4, 5]])
def test_a_camera_with_few_pictures_takes_boxes_for_the_other_frames(tmp_path, pictures):
    text = "frame,camera,left,top,width,height\n" + "".join(f"{each},C1,{each},1,2,3\n" for each in range(16))
    target = recorded(pictures)
    boxes, playback = registry.read_detections([put(tmp_path / "a.csv", text)], target), target.playback
    shown = playback.at_frames(boxes, playback.instants.frame)
    assert shown.frame.tolist() == shown.box[:, 0].tolist() == list(range(16))
    assert playback.own_times(boxes) == pytest.approx(np.arange(16) / FPS)
    assert playback.picture_ranges(np.array([15]))[-1][1] == 15
    rows, notes = read(tmp_path / "a.csv", target=recorded(pictures, frames=pictures))
    assert [row[0] for row in rows] == pictures
    assert f"left out {16 - len(pictures)} boxes" in notes


def test_gmvds_grid_is_used_and_labels_that_miss_their_own_boxes_are_noticed(tmp_path):
    samples.multiviewx(tmp_path)
    put(tmp_path / "annotations_positions/00000.json", [{"personID": 1, "positionID": 481400}])
    put(tmp_path / "config.json", {"grid_shape": [800, 1200], "grid_cell": 0.025, "origin": [0, -20]})
    scene = read_scene(tmp_path, image_size=(1920, 1080))
    assert (scene.labels.tracks.cuboids.position.tolist(), scene.region.bounds) == ([[5, 9.975, 0]], (0, 0, 30, 20))
    (x, y), _ = scene.cameras[0].project(np.array([5, 9.975, 0]))
    views = [{"viewNum": 0, "xmin": x - 10, "ymin": y - 40, "xmax": x + 10, "ymax": y}]
    put(tmp_path / "annotations_positions/00000.json", [{"personID": 1, "positionID": 481400, "views": views}])
    assert "own boxes" not in " ".join(read_scene(tmp_path, image_size=(1920, 1080)).notes)
    (tmp_path / "config.json").unlink()
    assert "do not stand in their own boxes" in " ".join(read_scene(tmp_path, image_size=(1920, 1080)).notes)


def test_the_shared_inputs_give_their_right_results(shared):
    def classes(folder, file):
        scene = read_scene(shared / "inputs" / folder / "scene", detections=[shared / "inputs" / folder / file])
        return scene.detections.class_name.tolist(), scene.detections.score.tolist(), scene.detections.frame.tolist()

    assert classes("ultralytics-category", "C1/predictions.json")[0] == ["person"] * 3 + ["bicycle"]
    assert classes("confidence-class-columns", "renamed.csv")[:2] == (["person", "car", "person"], [0.91, 0.88, 0.02])
    assert classes("confidence-class-columns", "C1.csv")[:2] == (["person", "car"], [0.91, 0.88])
    for file in ("C1.txt", "C1/gt.txt"):
        assert classes("mot-with-ids", file) == (["person"] * 6, [1] * 6, [0, 0, 1, 1, 2, 2])
    with pytest.raises(InputError, match="pixels"):
        read_scene(shared / "inputs/pixel-tracks-csv/scene", labels=shared / "inputs/pixel-tracks-csv/tracks.csv")
    scene = read_scene(shared / "inputs/gmvd-grid/scene")
    assert np.abs(scene.labels.tracks.cuboids.position[:2, :2]).tolist() == [[5, 10.025], [12, 8]]
    assert np.ptp(np.reshape(scene.region.bounds, (2, 2)), axis=0).tolist() == [30, 20]
    assert "own boxes" not in " ".join(scene.notes)
