"""Exports, read as the field's own tools read them."""

import configparser
import csv
import json
import re
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
import trackeval
import yaml
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotator.data.attributes import AttributeSpan
from annotator.data.tables import Tracks
from annotator.formats.assembly import read_scene
from annotator.formats.registry import read_detections
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.lens import OpenCVLens
from tests.formats.releasing import (
    contents,
    dataset_of,
    export,
    rows_of,
    source_of,
    target_of,
    tracks_of,
    with_pictures,
)
from tests.scenes import corner_cameras, walkers

SPLITS = {"train": range(8), "test": range(8, 16)}


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def scored_against_itself(folder, benchmark, split):
    """TrackEval's scores of each sequence. The result is the ground truth's pedestrians."""
    results = folder / f"trackers/{benchmark}-{split}/self/data"
    results.mkdir(parents=True)
    for path in (folder / f"{benchmark}-{split}").glob("*/gt/gt.txt"):
        rows = [line.split(",") for line in path.read_text().splitlines()]
        text = "".join(",".join([*row[:6], "1,-1,-1,-1\n"]) for row in rows if row[7] == "1")
        (results / f"{path.parents[1].name}.txt").write_text(text)
    config = {"GT_FOLDER": str(folder), "TRACKERS_FOLDER": str(folder / "trackers"), "PRINT_CONFIG": False}
    dataset = trackeval.datasets.MotChallenge2DBox(config | {"BENCHMARK": benchmark, "SPLIT_TO_EVAL": split})
    quiet, scores = {"PRINT_CONFIG": False}, {}
    for name in dataset.seq_list:
        data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("self", name), "pedestrian")
        metrics = (trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(quiet), trackeval.metrics.Identity(quiet))
        found = {key: value for metric in metrics for key, value in metric.eval_sequence(data).items()}
        scores[name] = (found["HOTA"].min(), found["MOTA"], found["IDF1"], data["num_gt_dets"])
    return scores


def test_trackeval_scores_two_sequences_against_themselves_at_100(tmp_path):
    sources = source_of(name="hall"), source_of(walkers(16, people=4), name="yard", classes={4: "pram"})
    export("mot", tmp_path, dataset_of(*sources, splits=SPLITS))
    expected = {f"{name}-C{number}": (1, 1, 1, 24) for name in ("hall", "yard") for number in range(1, 5)}
    assert scored_against_itself(tmp_path, "bench", "test") == expected


def test_wildtracks_last_frames_become_mots_1_to_40_and_no_coordinate_is_read_as_a_class(tmp_path):
    frames = range(1800, 2000, 5)
    camera = Camera.looking_at("C1", centre=(7, -5, 3), target=(7, 2, 1), size=(64, 48), focal=60, lens=OpenCVLens())
    source = with_pictures(source_of(tracks_of(*((frame, 0, 7.3, 2) for frame in frames)), cameras=[camera]))
    export("mot", tmp_path, dataset_of(source, splits={"test": frames}))
    info = configparser.ConfigParser()
    info.read(tmp_path / "walk-test/C1/seqinfo.ini")
    assert (info.getint("Sequence", "seqLength"), info.getint("Sequence", "frameRate")) == (40, 2)
    rows = np.loadtxt(tmp_path / "walk-test/C1/gt/gt.txt", delimiter=",")
    assert rows[:, [0, 1, 6, 7, 8]].tolist() == [[frame, 1, 1, 1, 1] for frame in range(1, 41)]
    assert rows[0, 2:4] == pytest.approx(
        source.rows(dataset_of(source, splits={"a": frames}).parts[0].instants).tracks.cuboids.boxes_in(camera)[0][
            0, :2
        ]
        + 1,
        abs=0.01,
    )
    assert sorted(path.name for path in (tmp_path / "walk-test/C1/img1").iterdir()) == [
        f"{n:06d}.jpg" for n in range(1, 41)
    ]
    assert table(tmp_path / "walk-test/frames.csv")[0] == {
        "mot_frame": "1",
        "frame": "1800",
        "time": "180.000000",
        "done": "1",
    }
    assert scored_against_itself(tmp_path, "walk", "test") == {"C1": (1, 1, 1, 40)}


def average_precision(truth, extra=()):
    found = [each | {"score": 0.5} for each in truth.dataset["annotations"] if not each["iscrowd"]]
    results = [{key: each[key] for key in ("image_id", "category_id", "bbox", "score")} for each in (*extra, *found)]
    scoring = COCOeval(truth, truth.loadRes(results), "bbox")
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    return scoring.stats[0]


def test_pycocotools_scores_1_and_blames_no_detection_where_labels_may_be_missing(tmp_path):
    cameras = corner_cameras()[:2]
    cameras[1] = replace(cameras[1], ignored=(((0, 0), (40, 0), (40, 50), (0, 50)),))
    sources = [with_pictures(source_of(name=name, cameras=cameras, classes={3: "pram"})) for name in ("hall", "yard")]
    export("coco", tmp_path, dataset_of(*sources, splits={"train": range(2), "test": range(8, 11)}, unfinished=[9]))
    truth = COCO(tmp_path / "annotations/instances_test.json")
    images = {each["file_name"]: each["id"] for each in truth.imgs.values()}
    assert sorted(images) == sorted(contents(tmp_path / "images/test"))
    assert (len(images), len(truth.getAnnIds(iscrowd=False)), average_precision(truth)) == (12, 36, pytest.approx(1))

    def with_a_stranger(image):
        stranger = {"image_id": images[image], "category_id": 1, "bbox": [5, 5, 20, 40], "score": 0.9}
        return average_precision(truth, [stranger])

    assert with_a_stranger("hall/C1/00000008.jpg") < 0.99
    assert with_a_stranger("hall/C1/00000009.jpg") == with_a_stranger("hall/C2/00000008.jpg") == pytest.approx(1)


def test_cocos_answers_have_the_public_archives_ids_and_results_on_them_import(tmp_path):
    dataset = dataset_of(source_of(classes={3: "pram"}), splits=SPLITS, withheld={"test"})
    export("coco", tmp_path, dataset)
    export("coco", tmp_path / "answers", replace(dataset, answers=True))
    public, answers = (
        COCO(tmp_path / "annotations/image_info_test.json"),
        COCO(tmp_path / "answers/annotations/instances_test.json"),
    )
    assert (public.imgs, public.cats, len(public.anns), len(answers.anns)) == (answers.imgs, answers.cats, 0, 96)
    results = [
        {key: each[key] for key in ("image_id", "category_id", "bbox")} | {"score": 1} for each in answers.anns.values()
    ]
    (path := tmp_path / "answers/annotations/results.json").write_text(json.dumps(results))
    boxes = read_detections([path], target_of())
    assert (len(boxes), set(boxes.frame), set(boxes.camera)) == (96, set(range(8, 16)), {0, 1, 2, 3})
    assert boxes.class_name.tolist().count("pram") == 32


def test_openlabel_validates_against_the_schema(shared, tmp_path):
    changing = {1: [AttributeSpan(8, 12, {"action": "run", "speed": 1.5, "hat": False})]}
    attributes = {1: {"hat": True, "role": "staff"}}
    source = source_of(walkers(16)[np.arange(48) != 25], attributes=attributes, attribute_spans=changing)
    export("openlabel", tmp_path, dataset_of(source, splits={"train": range(7, 11), "test": [12]}, withheld={"test"}))
    schema = json.loads((shared / "data/openlabel_json_schema-v1.0.0.json").read_text())
    validator = jsonschema.validators.validator_for(schema)(schema)
    labelled, withheld = (
        json.loads((tmp_path / name).read_text()) for name in ("train/openlabel.json", "test/unlabelled.json")
    )
    validator.validate(labelled)
    validator.validate(withheld)
    assert not validator.is_valid({"openlabel": labelled["openlabel"] | {"splits": []}})
    spans = labelled["openlabel"]["objects"]["2"]["frame_intervals"]
    assert spans == [{"frame_start": 0, "frame_end": 0}, {"frame_start": 2, "frame_end": 3}]


def test_cvat_shows_a_person_only_where_they_are_labelled(tmp_path):
    frames = {5: [0, 1, 49, 50, 52, 58], 2: [59]}
    tracks = tracks_of(*((frame, number, 0, 0) for number, own in frames.items() for frame in own))
    export("cvat", tmp_path, dataset_of(source_of(tracks), splits={"all": range(60)}))
    root, shown = ElementTree.parse(tmp_path / "all/C2/annotations.xml").getroot(), {}
    for track in root.iter("track"):
        # A box holds until the next, and the last one to the end.
        boxes = {int(box.get("frame")): box for box in track if box.get("keyframe") == "1"}
        holding = [boxes.get(max((key for key in boxes if key <= frame), default=None)) for frame in range(60)]
        identity = int(track.findtext("box/attribute[@name='identity']"))
        shown[identity] = [frame for frame, box in enumerate(holding) if box is not None and box.get("outside") == "0"]
        assert max(boxes) < int(root.findtext("meta/task/size"))
    assert shown == frames
    assert {name.text for name in root.iterfind("meta/task/labels/label/attributes/attribute/name")} == {
        "identity",
        "origin",
    }


def test_cvats_labels_file_defines_every_attribute_of_every_task_and_tells_nothing_withheld(tmp_path):
    source = source_of(
        tracks_of((0, 1, 0, 0), (0, 2, 1, 0), (8, 3, 0, 0), (8, 4, 1, 0), (15, 5, 0, 0)),
        classes={4: 'a "pram"\x01', 5: "secret"},
        attributes={1: {"hat": "red", "bag": True, "identity": "x"}, 2: {"hat": True}},
        attribute_spans={3: [AttributeSpan(8, 8, {"bag": False})]},
    )
    dataset = dataset_of(source, splits={"train": [0], "val": [8], "test": [15]}, withheld={"test"})
    assert "paste labels.json" in export("cvat", tmp_path, dataset)
    labels = json.loads((tmp_path / "labels.json").read_text())
    defined = {(label["name"], each["name"]): each for label in labels for each in label["attributes"]}
    tracks = [track for path in tmp_path.rglob("annotations.xml") for track in ElementTree.parse(path).iter("track")]
    assert {(track.get("label"), each.get("name")) for track in tracks for each in track.iter("attribute")} == {
        *defined
    }
    assert [label["name"] for label in labels] == ['a "pram" ', "person"]
    assert {
        name: (each["input_type"], each["mutable"]) for (kind, name), each in defined.items() if kind == "person"
    } == {
        "identity": ("text", False),
        "identity (own)": ("text", False),
        "origin": ("select", True),
        "hat": ("text", False),
        "bag": ("checkbox", True),
    }
    # As CVAT's editor of labels checks them.
    for each in defined.values():
        assert each["default_value"] in each["values"]
        assert {type(value) for value in each["values"]} == {str}


def test_ai_city_2025_names_the_scene_of_each_row_and_warns_of_frames_that_are_not_scored(tmp_path):
    dataset = dataset_of(source_of(name="hall"), source_of(name="../yard"), splits=SPLITS)
    assert "--num_frames_to_eval" not in export("aicity2025", tmp_path, dataset)
    for split in SPLITS:
        truths = (tmp_path / split).glob("*/ground_truth.txt")
        scenes = {line.split()[0]: path.parent.name for path in truths for line in path.read_text().splitlines()}
        assert json.loads((tmp_path / split / "scene_id_to_name.json").read_text()) == scenes
        assert sorted(scenes.values()) == ["hall", "yard"]
    long = dataset_of(source_of(cameras=corner_cameras()[:1]), splits={"all": range(9001)})
    assert "--num_frames_to_eval is 9001" in export("aicity2025", tmp_path / "long", long)


def test_nuscenes_chains_run_through_every_record_in_order(tmp_path):
    sources = (
        source_of(walkers(60, people=2), name="hall"),
        source_of(tracks_of((0, 1, 0, 0), (55, 1, 0, 0)), name="yard"),
    )
    export("nuscenes", tmp_path, dataset_of(*sources, splits={"all": range(60)}))
    tables = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "v1.0-all").iterdir()}
    rows = {row["token"]: row for table in tables.values() for row in table}
    assert (len(tables), len(rows)) == (13, sum(map(len, tables.values())))
    assert all(
        not value or value in rows for row in rows.values() for key, value in row.items() if key.endswith("_token")
    )

    def chain(token, before=""):
        assert not token or rows[token]["prev"] == before
        return [rows[token], *chain(rows[token]["next"], token)] if token else []

    assert [[each["frame"] for each in chain(scene["first_sample_token"])] for scene in tables["scene"]] == [
        list(range(60))
    ] * 2
    people = [
        [rows[each["sample_token"]]["frame"] for each in chain(one["first_annotation_token"])]
        for one in tables["instance"]
    ]
    assert people == [list(range(60)), list(range(60)), [0, 55]]
    assert (tmp_path / tables["map"][0]["filename"]).exists()


def test_an_ai_city_scene_imports_as_a_new_sequence_whose_frames_are_its_videos(tmp_path):
    source = with_pictures(source_of(cameras=corner_cameras()[:2]))
    export("aicity2025", tmp_path, dataset_of(source, splits={"test": [4, 6, 8]}))
    scene = read_scene(tmp_path / "test/walk", labels=tmp_path / "test/walk/ground_truth.json")
    assert (scene.fps, scene.labels.done_frames.tolist()) == (pytest.approx(5), [0, 1, 2])
    assert scene.labels.tracks[3:6].cuboids.position == pytest.approx(walkers(16)[18:21].cuboids.position)


def crops(folder):
    """Person and camera, as torchreid reads them from the names."""
    return [
        tuple(map(int, re.match(r"([-\d]+)_c(\d)s\d_\d{6,}_00\.jpg", path.name).groups()))
        for path in sorted(folder.iterdir())
    ]


def passers(first, ids):
    return tracks_of(
        *((frame, number, 2 * (number % 3) - 2, 0) for frame in range(first, first + 25) for number in ids)
    )


MARKET_SPLITS = {"train": range(25), "test": range(25, 50)}


def market_source():
    return with_pictures(source_of(Tracks.concatenate([passers(0, [0, 1]), passers(25, [1, 2, 3])])))


def test_market_keeps_people_to_one_side_and_every_query_has_a_match_in_another_camera(tmp_path):
    notes = export("market1501", tmp_path, dataset_of(market_source(), splits=MARKET_SPLITS))
    train, query, gallery = (crops(tmp_path / name) for name in ("bounding_box_train", "query", "bounding_box_test"))
    ours = {int(row["market_id"]): int(row["id"]) for row in table(tmp_path / "ids.csv")}
    assert [{ours[person] for person, _ in side} for side in (train, query, gallery)] == [{0, 1}, {2, 3}, {2, 3}]
    assert 0 not in ours
    assert (len(train), len(query), len(set(query))) == (2 * 4 * 3, 8, 8), "a crop a second; a query a camera"
    assert all(any(who == person and where != camera for who, where in gallery) for person, camera in query)
    assert "1 person is in splits on both sides" in notes


def test_market_deals_a_lone_splits_people_to_both_sides_and_needs_pictures(tmp_path):
    source = market_source()
    export("market1501", tmp_path, dataset_of(source, splits={"all": range(50)}))
    assert [{person for person, _ in crops(tmp_path / name)} for name in ("bounding_box_train", "query")] == [
        {1, 2},
        {3, 4},
    ]
    with pytest.raises(InputError, match="needs the pictures"):
        export("market1501", tmp_path / "bare", dataset_of(replace(source, pictures=None)))


def test_markets_withheld_crops_are_nameless_and_the_answers_name_them(tmp_path):
    source = market_source()
    export("market1501", tmp_path / "public", dataset_of(source, splits=MARKET_SPLITS, withheld={"test"}))
    answers = dataset_of(replace(source, pictures=None), splits=MARKET_SPLITS, withheld={"test"}, answers=True)
    export("market1501", tmp_path / "answers", answers)
    key = {row["file"]: row["market_id"] for row in table(tmp_path / "answers/answers.csv")}
    assert key.keys() == {
        path for path in contents(tmp_path / "public") if path.startswith(("query", "bounding_box_test"))
    }
    assert {person for person, _ in crops(tmp_path / "public/bounding_box_test")} == {0}
    assert (set(key.values()), [row["id"] for row in table(tmp_path / "public/ids.csv")]) == ({"3", "4"}, ["0", "1"])


def test_a_crop_is_clipped_to_the_picture_and_a_person_out_of_view_gives_none(tmp_path):
    # From 100 m, a flat cuboid's box is its own width and height at 100 pixels a metre: (-20, 100) to (60, 400).
    camera = Camera.looking_at(
        "C1", centre=(0, -100, 0), target=(0, 0, 0), size=(641, 481), focal=1e4, lens=OpenCVLens()
    )
    tracks = tracks_of((0, 1, -3, 0, -1.6, 0.8, 0.01, 3, 0), (0, 2, 50, 0))
    export(
        "market1501", tmp_path, dataset_of(with_pictures(source_of(tracks, cameras=[camera])), splits={"train": [0]})
    )
    assert [Image.open(path).size for path in tmp_path.rglob("*.jpg")] == [(60, 300)]


def test_trackeval_reads_kitti_with_its_types_its_hidden_objects_and_its_ignored_areas(tmp_path):
    cameras = corner_cameras()[:2]
    cameras[0] = replace(cameras[0], lens=OpenCVLens(), ignored=(((0, 0), (40, 0), (40, 30)),))
    rows = rows_of(walkers(16, people=4), cameras=2)
    rows.occluded[(rows.tracks.id == 1) & (rows.tracks.frame == 8), 0] = True
    source = source_of(rows, cameras=cameras, classes={3: "car", 4: "pram"}, absent={1: np.array([9])})
    notes = export("kitti", tmp_path, dataset_of(source, splits=SPLITS))
    assert "no type for pram" in notes
    assert "the tilt is in P2" in notes
    assert json.loads((tmp_path / "test/sequences.json").read_text())["0001"]["classes"]["4"] == "pram"
    shutil.copytree(tmp_path / "test/label_02", tmp_path / "trackers/self/data")
    folders = {"GT_FOLDER": str(tmp_path / "test"), "TRACKERS_FOLDER": str(tmp_path / "trackers")}
    dataset = trackeval.datasets.Kitti2DBox(folders | {"SPLIT_TO_EVAL": "test", "PRINT_CONFIG": False})
    assert dataset.seq_lengths == {"0000": 8, "0001": 7}
    found = {}
    for name, kind in product(dataset.seq_list, ("pedestrian", "car")):
        data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("self", name), kind)
        found[name, kind] = (trackeval.metrics.HOTA().eval_sequence(data)["HOTA"].min(), data["num_gt_dets"])
    assert list(found.values()) == [(1, 15), (1, 8), (1, 14), (1, 7)]
    assert (
        np.array(dataset.get_raw_seq_data("self", "0000")["gt_crowd_ignore_regions"]).tolist() == [[[0, 0, 40, 30]]] * 8
    )


def test_a_level_camera_gives_kittis_own_numbers_and_one_that_looks_down_still_works(tmp_path):
    pose = {"centre": (0, 0, 1.65), "target": (9, 0, 1.65), "size": (1200, 400), "focal": 700, "lens": OpenCVLens()}
    level = Camera.looking_at("C1", **pose)
    # A car that drives away, one behind it, and one that the picture's right side cuts off.
    cars = tracks_of(*((0, number, x, y, 0, 4, 1.8, 1.5, 0) for number, x, y in [(1, 10, 0), (2, 20, 0), (3, 9, -7)]))
    source = source_of(cars, cameras=[level], classes=dict.fromkeys((1, 2, 3), "car"))
    assert "tilt" not in export("kitti", tmp_path, dataset_of(source, splits={"all": [0]}))
    rows = np.loadtxt(tmp_path / "all/label_02/0000.txt", usecols=[3, 4, 5, *range(10, 17)])
    assert rows[0] == pytest.approx([0, 0, -np.pi / 2, 1.5, 1.8, 4, 0, 1.65, 10, -np.pi / 2], abs=1e-5)
    assert rows[1:, :2].tolist() == [[0, 2], [1, 0]]
    calibration = (tmp_path / "all/calib/0000.txt").read_text().splitlines()[2].split()
    assert np.array(calibration[1:], float).reshape(3, 4)[:, :3] == pytest.approx(level.K)

    down = replace(level, R=np.diag([1.0, -1, -1]), t=np.array([-10.0, 0, 30]))
    export("kitti", tmp_path / "down", dataset_of(replace(source, cameras=[down]), splits={"all": [0]}))
    first = np.loadtxt(tmp_path / "down/all/label_02/0000.txt", usecols=range(13, 17))[0]
    assert first == pytest.approx([0, 30, 0, 0])


def test_yolo_has_cocos_boxes_beside_each_picture_and_never_trains_on_a_withheld_split(tmp_path):
    rows = rows_of(walkers(16), cameras=1)
    rows.occluded[rows.tracks.id == 2] = True
    source = with_pictures(source_of(rows, cameras=corner_cameras()[:1], classes={1: "no: car"}))
    dataset = dataset_of(source, splits={"images": [0, 1], "test": [8], "exam": [12]}, withheld={"exam"})
    assert "lacks 3 hidden boxes" in export("yolo", tmp_path, dataset)
    roles = {"train": ["images/images_"], "val": ["images/test"], "test": ["images/test", "images/exam"]}
    assert yaml.safe_load((tmp_path / "data.yaml").read_text()) == roles | {"names": {0: "person", 1: "no: car"}}
    # As Ultralytics' img2label_paths.
    pictures = sorted(map(str, tmp_path.glob("images/*/*.jpg")))
    labels = [Path("/labels/".join(each.rsplit("/images/", 1))).with_suffix(".txt") for each in pictures]
    assert [each.exists() for each in labels] == [False, True, True, True]
    export("coco", tmp_path / "coco", dataset)
    boxes = [each["bbox"] for each in COCO(tmp_path / "coco/annotations/instances_test.json").anns.values()]
    kinds, x, y, width, height = np.loadtxt(labels[-1]).T
    assert kinds.tolist() == [1, 0]
    ours = np.column_stack([x - width / 2, y - height / 2, width, height]) * [320, 240, 320, 240]
    assert ours == pytest.approx(np.array(boxes)[[0, 2]], abs=0.01)
