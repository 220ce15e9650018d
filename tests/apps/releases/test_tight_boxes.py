"""Tight 2D boxes: which detection a cuboid takes, what it gets without one, and what the exports say of it."""

import json

import numpy as np
import pytest

from annotator.apps.releases.frozen import snapshot, tight_boxes
from annotator.apps.releases.selectors import snapshot_of
from annotator.data.classes import PRESETS
from annotator.data.tables import Detections
from annotator.formats.dataset import Corrections
from annotator.formats.datasets.loading import LoadedRelease
from annotator.formats.registry import FORMATS
from annotator.formats.views import view_of
from annotator.vision.detection.boxes import boxes_of, corners_of, iou
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.lens import OpenCVLens
from tests.apps.releases.staging import files_of, halves
from tests.editing import command
from tests.formats.releasing import contents, dataset_of, export, instants, source_of, tracks_of, with_pictures
from tests.scenes import corner_cameras

CAMERA = Camera.looking_at("C1", centre=(0, -10, 3), target=(0, 0, 1), size=(1000, 600), focal=1000, lens=OpenCVLens())


def body(x, y=0, top=0.0, bottom=1.0):
    """The box of somebody there: a fifth narrower than their cuboid's. `top` and `bottom` are shares of its height."""
    left, high, right, low = tracks_of((0, 1, x, y)).cuboids.boxes_in(CAMERA)[0][0]
    margin, height = (right - left) / 10, low - high
    return [left + margin, high + top * height, right - margin, high + bottom * height]


def tightened(cuboids, boxes, classes=None, hidden=()):
    """`boxes` are frames, corners and labels. Gives each cuboid's box and its source."""
    frames = instants(range(100))
    rows = source_of(tracks_of(*cuboids), cameras=[CAMERA], classes=classes).rows(frames)
    rows.occluded[np.isin(rows.tracks.id, hidden)] = True
    frame, corners, label = zip(*((*each, "person")[:3] for each in boxes), strict=True)
    columns = (np.array(frame), np.zeros(len(frame), int), boxes_of(np.array(corners)), np.ones(len(frame)))
    detections = Detections(*columns, np.array(label, object))
    found = tight_boxes.corrections_of(rows, frames, detections, [CAMERA], list(PRESETS.values()))
    return view_of(rows, 0, CAMERA, corrections=found)


def test_frames_between_detections_and_an_undetected_neighbour_get_corrected_projections():
    cuboids = [(frame, number, x + frame / 10, 0) for frame in range(3) for number, x in ((1, 0), (2, 2))]
    view = tightened(cuboids, [(0, body(0, top=0.1)), (2, body(0.2, top=0.2))])
    assert view.sources == ["detected", "corrected", "corrected", "corrected", "detected", "corrected"]
    assert view.clipped[[0, 4]] == pytest.approx(np.array([body(0, top=0.1), body(0.2, top=0.2)]))
    assert view.clipped[[2, 3]] == pytest.approx(np.array([body(0.1, top=0.15), body(2.1, top=0.15)]))


def test_a_tracks_own_shape_counts_for_more_than_its_neighbours_and_fades_with_time():
    others = [(frame, 2, 2, 0) for frame in range(5)]
    boxes = [(frame, body(2)) for frame in range(5)] + [(0, body(0, top=0.2))]
    view = tightened([*others, *((frame, 1, 0, 0) for frame in (0, 10, 90))], boxes)
    assert view.clipped[-2:] == pytest.approx(np.array([body(0, top=0.1), body(0)]))


def test_a_box_goes_only_to_a_class_that_takes_its_label():
    cuboids, classes = [(0, 1, -2, 0), (0, 2, 0, 0), (0, 3, 2, 0)], {2: "robot", 3: "van"}
    view = tightened(cuboids, [(0, body(-2), "car"), (0, body(0), "person"), (0, body(2), "truck")], classes)
    assert view.sources == ["projected", "projected", "detected"]


def test_of_two_in_line_the_nearer_one_has_the_box_and_its_double_goes_to_nobody():
    cuboids = [(0, 1, 0, 0), (0, 2, 0.1, 0.6)]
    assert tightened(cuboids, [(0, body(0.06, 0.35))]).sources == ["detected", "corrected"]
    assert tightened(cuboids, [(0, body(0)), (0, body(-0.01))]).sources == ["detected", "corrected"]
    assert tightened(cuboids, [(0, body(0)), (0, body(0.1, 0.6))]).sources == ["detected", "detected"]
    assert tightened(cuboids, [(0, body(0))], hidden=[1]).sources[0] != "detected"


def test_half_a_body_is_no_box_of_the_whole_but_a_crouch_is():
    cuboids, whole = [(frame, 1, 0, 0) for frame in range(5)], [(frame, body(0)) for frame in range(4)]
    behind_a_counter = tightened(cuboids, [*whole, (4, body(0, bottom=0.6))])
    assert (behind_a_counter.sources[4], behind_a_counter.clipped[4]) == ("corrected", pytest.approx(body(0)))
    crouching = [*whole, (4, body(0, top=0.4))]
    assert tightened(cuboids, crouching).sources[4] == "detected"
    without_its_rider = tightened(cuboids, [(*each, "bicycle") for each in crouching], {1: "cyclist"})
    assert without_its_rider.sources[3:] == ["detected", "corrected"]


def test_a_detection_at_the_pictures_border_is_still_truncated():
    cut = np.minimum(body(5.1), 999)
    view = tightened([(0, 1, 0, 0), (0, 2, 5.1, 0)], [(0, body(0)), (0, cut)])
    assert (view.sources[1], view.clipped[1]) == ("detected", pytest.approx(cut))
    assert view.whole[1] == pytest.approx(body(5.1))


@pytest.mark.parametrize("name", [name for name, each in FORMATS.items() if each.holds_boxes])
def test_every_format_with_2d_boxes_writes_the_tight_ones_and_says_what_each_is(name, tmp_path):
    def written(folder, inset):
        def corrections(part, rows):
            offset = np.tile([inset, 0, -inset, 0], (len(rows), 1, 1))
            return Corrections(offset, np.where(rows.tracks.id == 1, 2, 1)[:, None])

        source = source_of(cameras=corner_cameras()[:1], corrections=None if inset is None else corrections)
        source = with_pictures(source) if FORMATS[name].needs_pictures else source
        export(name, tmp_path / folder, dataset_of(source, splits={"all": [0]}))
        return contents(tmp_path / folder)

    plain, loose, tight = written("plain", None), written("loose", 0.0), written("tight", 0.2)
    assert tight != loose
    assert not any(b"detected" in content for content in plain.values())
    if name == "native":
        assert LoadedRelease(tmp_path / "tight").splits["all"][0].boxes(0).source == ["detected", *["corrected"] * 2]
    else:
        text = b"".join(tight.values())
        assert text.count(b"corrected") - text.count(b"detected") == 1


def boxes_in(archive, split):
    records = json.loads(files_of(archive)[f"annotations/instances_{split}.json"])["annotations"]
    return [(each["bbox"], each["box_source"]) for each in records]


def test_a_release_matches_its_frozen_detections_across_windows_and_within_each_split(
    labelled, curator, scene_folder, tmp_path, monkeypatch
):
    for module in (snapshot, tight_boxes):
        monkeypatch.setattr(module, "WINDOW", 3)
    header, *rows = (scene_folder / "detections.csv").read_text().splitlines(keepends=True)
    (tmp_path / "some.csv").write_text(header + "".join(row for row in rows if row.split(",")[0] in ("8", "15")))
    command("import_detections", "walk", tmp_path / "some.csv")
    release = curator.freeze(splits=halves(labelled, withheld=True))
    command("import_detections", "walk", scene_folder / "detections.csv")

    public, withheld = curator.export(release, format="coco", tight_boxes=True)
    assert {source for _, source in boxes_in(public, "train")} == {"projected"}, "the withheld labels teach nothing"
    boxes, sources = zip(*boxes_in(withheld, "test"), strict=True)
    assert (sources.count("detected"), sources.count("corrected")) == (2 * 12, 6 * 12)
    true = np.array([row.split(",")[2:6] for row in rows if int(row.split(",")[0]) >= 8], float)
    assert np.median(iou(corners_of(np.array(boxes)), corners_of(true)).max(axis=1)) > 0.9

    assert "tight, from the set of boxes “detections”" in command(
        "export", "walk", "--format", "mot", "--tight-boxes", "--out", tmp_path / "now"
    )
    assert (tmp_path / "now/walk-all/C1/gt/box_sources.txt").read_text() == "detected\n" * 48


def test_a_release_with_its_boxes_in_one_file_and_no_classes_gives_the_same(labelled, curator, scene_folder):
    command("import_detections", "walk", scene_folder / "detections.csv")
    release = curator.freeze()
    before = boxes_in(curator.export(release, format="coco", tight_boxes=True)[0], "all")
    old = json.loads(snapshot_of(release).contents.model_dump_json(exclude={"classes"}).replace("ions-0.", "ions."))
    (release.folder / "0/detections-0.npz").rename(release.folder / "0/detections.npz")
    (release.folder / "snapshot.json").write_text(json.dumps(old))
    labelled.releases.update(sha256=snapshot.sha256(release.folder / "snapshot.json"))
    assert boxes_in(curator.export(release, format="coco", tight_boxes=True)[0], "all") == before


def test_tight_boxes_are_refused_without_detections_or_without_2d_boxes(labelled, curator, tmp_path):
    for name, reason in (("coco", "have none; detect or import"), ("csv", "holds no 2D boxes")):
        with pytest.raises(InputError, match=reason):
            command("export", "walk", "--format", name, "--tight-boxes", "--out", tmp_path / "out")
    assert not labelled.releases.exists()
    refused = curator.start(curator.freeze(), format="coco", tight_boxes=True)
    assert (refused.status_code, "freeze a new release" in refused.json()["detail"]) == (400, True)
