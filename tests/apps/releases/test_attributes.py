"""Attributes that change over time, in the release's check, its differences and its exports."""

import json
from xml.etree import ElementTree

import pytest

from annotator import load_release
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.formats.registry import read_labels
from calibration.errors import InputError
from tests.apps.labels.test_attributes import ACTION, SHIRT, act, actions, configure
from tests.apps.releases.staging import Curator
from tests.editing import command
from tests.formats.releasing import dataset_of, export, source_of, target_of

NOTE = '=1+1 <a b="c">&'
SPEED = {"name": "speed", "kind": "number", "mutable": True}


@pytest.fixture
def people(labelled, curator):
    configure(curator, labelled, ACTION, SHIRT, SPEED, {"name": "note", "kind": "text"})
    people = curator.refresh()
    act(curator, people[1], "walk", 2)
    act(curator, people[1], "run", 6, 9)
    act(curator, people[1], None, 12, 12)
    curator.do("set_attribute", identity=people[2], name="speed", value=1.5, first=3, last=3)
    curator.do("describe", identity=people[1], attributes={"shirt": 7, "note": NOTE})
    return people


EXPECTED = "..wwwwrrrrww.www"


def test_the_check_lists_missing_shared_and_impossible_values(people, labelled, curator):
    def findings():
        (group,) = (each for each in curator.plan("release-checks/").json() if each["kind"] == "attribute")
        return [(each["frame"], each["person"], each["text"].lower()) for each in group["findings"]]

    act(curator, people[2], "run", 0, 7)
    act(curator, people[2], "sit", 8)
    act(curator, people[3], "run", 10)
    curator.do("describe", identity=people[3], attributes={"shirt": 7})
    assert findings() == []
    rules = {"required": True, "unique": True}
    configure(curator, labelled, ACTION | rules, SHIRT | rules, SPEED | {"maximum": 1})
    assert findings() == [
        (0, 1, "person 1 has no action in frames 0-1"),
        (0, 2, "person 2 has no shirt"),
        (0, 3, "person 3 has no action in frames 0-9"),
        (0, 3, "person 3 shares shirt 7 with person 1"),
        (3, 2, "person 2 has speed 1.5 in frame 3, but it must be at most 1"),
        (6, 1, "person 1 shares action run with person 2 in frames 6-7"),
        (12, 1, "person 1 has no action in frame 12"),
    ]


def test_a_release_keeps_its_values_and_a_difference_finds_the_first_changed_frame(people, curator, tmp_path):
    first = curator.freeze()
    act(curator, people[1], "sit", 8, 9)
    (walk,) = curator.read(curator.freeze("v2"), f"difference/{first.pk}/")["sequences"]
    assert [(each["id"], each["frame"], each["note"]) for each in walk["people"]] == [
        (1, 8, "other attributes: action")
    ]
    for name in ("native", "coco", "cvat"):
        command("export_release", "v1", "--format", name, "--out", tmp_path / name)

    def letters(values):
        return "".join((each.get("action") or ".")[0] for each in values)

    assert letters(frame.attributes[0] for frame in load_release(tmp_path / "native").splits["all"]) == EXPECTED
    coco = json.loads((tmp_path / "coco/annotations/instances_all.json").read_text())
    own = [each["attributes"] for each in coco["annotations"] if each["instance_id"] == 1 and each["image_id"] <= 16]
    assert (letters(own), own[6]) == (EXPECTED, {"action": "run", "note": NOTE, "shirt": 7})
    root = ElementTree.parse(tmp_path / "cvat/all/C1/annotations.xml")
    boxes = [{each.get("name"): each.text for each in box} for box in root.find("track")]
    assert (letters(boxes), boxes[12]["action"], boxes[0]["note"]) == (EXPECTED, None, NOTE)
    mutable = {
        each.findtext("name"): each.findtext("mutable") for each in root.iterfind(".//label/attributes/attribute")
    }
    assert (mutable["action"], mutable["shirt"]) == ("True", "False")


def test_the_formats_that_we_import_bring_every_frames_values_back(people, labelled, curator, scene_folder, tmp_path):
    curator.freeze()
    for name, where in {"native": ".", "csv": "all", "openlabel": "all", "nuscenes": "v1.0-all"}.items():
        command("export_release", "v1", "--format", name, "--out", tmp_path / name)
        copy = create_sequence(labelled.project, name, read_scene(scene_folder))
        command("import_labels", name, tmp_path / name / where)
        one, two, _ = (reader := Curator(copy)).tracks()
        assert actions(reader)[1] == EXPECTED, name
        assert one["attributes"] == {"shirt": 7, "note": NOTE}, name
        assert two["attribute_spans"] == [{"first": 3, "last": 3, "attributes": {"speed": 1.5}}], name


def test_spans_that_overlap_in_a_file_are_refused(tmp_path):
    export("csv", tmp_path, dataset_of(source_of()))
    spans = [{"first": first, "last": 5, "attributes": {"hat": True}} for first in (0, 5)]
    (tmp_path / "all/attribute-spans.json").write_text(json.dumps({1: spans}))
    with pytest.raises(InputError, match=r"from frame 0 .* overlaps"):
        read_labels(tmp_path / "all", target_of())
