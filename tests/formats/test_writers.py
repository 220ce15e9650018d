"""What holds for every format."""

import csv
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from annotator.data.tables import Tracks
from annotator.formats.dataset import FRAMES_AT_ONCE
from annotator.formats.datasets.layout import plain_names
from annotator.formats.registry import FORMATS
from tests.formats.releasing import contents, dataset_of, export, source_of, tracks_of, with_pictures
from tests.scenes import corner_cameras, walkers

SPLITS = {"train": range(2), "test": range(12, 14)}
every_format = pytest.mark.parametrize("name", FORMATS)


def two(labels=None, **more):
    return source_of(labels, cameras=corner_cameras()[:2], **more)


def ready(name, source):
    return with_pictures(source) if FORMATS[name].needs_pictures else source


@every_format
@pytest.mark.generated
def test_two_sequences_give_the_same_bytes_again_and_count_every_frame(name, tmp_path):
    counts = []
    for folder, attributes in (("a", {"hat": True, "role": "staff"}), ("b", {"role": "staff", "hat": True})):
        sources = [with_pictures(two(name=each, attributes={1: attributes})) for each in ("hall", "yard")]
        dataset = dataset_of(*sources, splits=SPLITS, advance=counts.append)
        export(name, tmp_path / folder, dataset)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != {}
    assert sum(counts) == 2 * dataset.frame_count == 16
    assert not {"release.json", "README.md", "statistics"} & {path.name for path in (tmp_path / "a").iterdir()}
    assert not list(tmp_path.rglob("tmp*")), "no scratch is left"


@every_format
def test_labels_are_asked_for_a_few_frames_at_a_time_and_a_cancel_stops_that(name, tmp_path):
    source, asked = two(walkers(130, people=1)), []

    def rows(instants):
        asked.append(len(instants))
        return source.rows(instants)

    def cancel(frames):
        if len(asked) == 2:
            raise KeyboardInterrupt

    dataset = dataset_of(ready(name, replace(source, rows=rows)), splits={"all": range(130)}, advance=cancel)
    with pytest.raises(KeyboardInterrupt):
        export(name, tmp_path, dataset)
    assert asked == [FRAMES_AT_ONCE] * 2


@pytest.mark.parametrize("name", [name for name in FORMATS if not FORMATS[name].needs_pictures])
def test_a_public_archive_tells_nothing_of_the_withheld_labels(name, tmp_path):
    strangers = tracks_of((12, 0, 1, 1), (13, 9, 400, 0))
    for folder, test in (("a", walkers(16)[36:]), ("b", strangers)):
        source = two(Tracks.concatenate([walkers(2), test]), classes={9: "bus"}, attributes={0: {"hat": True}})
        dataset = dataset_of(source, splits=SPLITS, withheld={"test"})
        notes = export(name, tmp_path / folder, dataset)
        (tmp_path / folder / "notes").write_text(notes)
        export(name, tmp_path / f"{folder}-answers", replace(dataset, answers=True))
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a-answers") != contents(tmp_path / "b-answers")
    assert not any("train" in path for path in contents(tmp_path / "a-answers"))


@every_format
def test_typed_names_stay_text(name, tmp_path):
    typed = '=cmd|"/C x"!A0 <b>&../..\\é\n[Sequence]%d\x01'
    cameras = [
        replace(camera, name=text) for camera, text in zip(corner_cameras(), ["=1+1 <&>%s", "world"], strict=False)
    ]
    attributes = {1: {'<a b="c">': "]]></x>&amp;", "identity": True}}
    sources = [
        ready(name, source_of(name=each, cameras=cameras, classes={2: "e-bike / 2.0"}, attributes=attributes))
        for each in (typed, "CON")
    ]
    export(name, tmp_path / "out", replace(dataset_of(*sources, splits=SPLITS), name=typed))
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    for path, content in contents(tmp_path / "out").items():
        assert re.fullmatch(r"[\w./-]+", path, re.ASCII)
        assert "con" not in path.lower().split("/")
        if path.endswith((".csv", ".txt", ".ini")):
            cells = [cell for row in csv.reader(content.decode().splitlines()) for cell in row]
            assert not [cell for cell in cells if re.match(r"[=@+]|-\D", cell) or "cmd|" in cell]
        elif path.endswith(".json"):
            json.loads(content)
        elif path.endswith("annotations.xml"):
            found = {each.get("name"): each.text for each in ElementTree.fromstring(content).find("track/box")}
            assert found == {"identity": "1", '<a b="c">': "]]></x>&amp;", "identity (own)": "true", "origin": "person"}


def test_names_that_become_alike_are_numbered():
    assert plain_names(["Gare nord", "x" * 300, "nul"], "C") == ["Gare_nord", "x" * 60, "nul_"]
    assert plain_names(["a b", "A/B"], "C") == plain_names(["北", "south"], "C") == ["C1", "C2"]


def keyed(path):
    return [row["done"] == "1" for row in csv.DictReader(path.read_text().splitlines())]


def listed(path):
    return [str(frame) in path.read_text().split() for frame in range(3)]


def flags(path, records=lambda document: document):
    return [each["done"] for each in records(json.loads(path.read_text()))]


DONE = {
    "native": lambda out: np.load(out / "sequences/walk/splits/all/instants.npz")["done"].tolist(),
    "csv": lambda out: listed(out / "all/frames.txt"),
    "wildtrack": lambda out: listed(out / "all/frames.txt"),
    "mot": lambda out: keyed(out / "walk-all/frames.csv"),
    "aicity2024": lambda out: keyed(out / "all/scene_001/frames.csv"),
    "aicity2025": lambda out: keyed(out / "all/walk/frames.csv"),
    "cvat": lambda out: keyed(out / "all/frames.csv"),
    "yolo": lambda out: listed(out / "done/all/frames.txt"),
    "kitti": lambda out: keyed(out / "all/frames/0000.csv"),
    "coco": lambda out: flags(out / "annotations/instances_all.json", lambda file: file["images"][:3]),
    "openlabel": lambda out: flags(
        out / "all/openlabel.json",
        lambda file: [each["frame_properties"] for each in file["openlabel"]["frames"].values()],
    ),
    "multicam-gt": lambda out: flags(out / "all/annotations.json", lambda file: file["frames"]),
    "nuscenes": lambda out: flags(out / "v1.0-all/sample.json"),
}


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "market1501"])
def test_a_frame_that_is_not_done_says_so(name, tmp_path):
    export(name, tmp_path, dataset_of(two(), splits={"all": range(3)}, unfinished=[1]))
    assert DONE[name](tmp_path) == [True, False, True]


@every_format
def test_a_split_with_nobody_in_it_and_a_camera_without_pictures_are_written(name, tmp_path):
    source = with_pictures(two(walkers(2)))
    source = replace(source, pictures=lambda camera, frame, read=source.pictures: None if camera else read(0, frame))
    counts = []
    export(name, tmp_path, dataset_of(source, splits=SPLITS, advance=counts.append))
    assert sum(counts) == 4
    assert any(path.endswith((".jpg", ".png", ".mp4")) for path in contents(tmp_path))
