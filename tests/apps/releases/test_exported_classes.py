"""A project says which of its classes are people."""

import json

import numpy as np
import pytest

from annotator.apps.releases.frozen.snapshot import sha256
from tests.editing import command


@pytest.fixture(params=["pedestrian", "shopper"])
def people_class(request, labelled):
    """Tracks 1 and 2 are of this class, and 3 is a suitcase."""
    classes = ({"name": request.param, "person": True}, {"name": "suitcase", "person": False})
    labelled.project.classes = [labelled.project.classes[0] | each for each in classes]
    labelled.project.save()
    labelled.identities.update(label=request.param)
    labelled.identities.filter(number=3).update(label="suitcase")
    return request.param


shoppers = pytest.mark.parametrize("people_class", ["shopper"], indirect=True)


def export(out, name):
    return command("export", "walk", "--format", name, "--out", out)


def document(path):
    return json.loads(path.read_text())


def test_mot_scores_the_projects_people_and_a_release_keeps_who_they_were(people_class, labelled, tmp_path):
    command("make_release", "v1", "walk")
    labelled.project.classes = [{"name": "suitcase", "person": True, "attributes": []}]
    labelled.project.save()
    said = command("export_release", "v1", "--format", "mot", "--out", tmp_path)
    rows = np.loadtxt(tmp_path / "walk-all/C1/gt/gt.txt", delimiter=",")
    assert {(row[1], row[7]) for row in rows} == {(1, 1), (2, 1), (3, 8)}
    assert "(suitcase) are distractors" in said


@shoppers
def test_a_release_that_did_not_record_its_people_follows_the_project(
    people_class, labelled, curator, scene_folder, tmp_path
):
    release = curator.freeze()
    path = release.folder / "snapshot.json"
    del (contents := document(path))["person_classes"], contents["parts"][0]["objects"]
    contents["parts"][0]["people"] = 3
    path.write_text(json.dumps(contents))
    labelled.releases.update(sha256=sha256(path))
    assert "2 people and 1 other" in command("export_release", "v1", "--format", "wildtrack", "--out", tmp_path)
    assert PEOPLE["wildtrack"](tmp_path) == [1, 2]
    assert json.loads(command("score_release", "v1", scene_folder / "truth.csv", "--split", "all"))["people"] == 2
    assert curator.read(release, "statistics/")["people"] == 2
    labelled.project.classes[1]["person"] = True
    labelled.project.save()
    assert curator.read(release, "statistics/")["people"] == 3


@shoppers
def test_an_export_without_its_unfinished_frames_counts_no_object_as_a_person(people_class, labelled, tmp_path):
    labelled.frames.filter(number__gte=4).update(done=False)
    assert "12 cuboids of 2 people and 1 " in export(tmp_path, "mot")


def in_coco(out):
    found = document(out / "annotations/instances_all.json")
    return [each["instance_id"] for each in found["annotations"] if each["category_id"] == 1]


def in_nuscenes(out):
    names = {each["token"]: each["name"] for each in document(out / "v1.0-all/category.json")}
    instances = document(out / "v1.0-all/instance.json")
    return [each["id"] for each in instances if names[each["category_token"]].startswith("human.pedestrian")]


# The ids that the format's own readers take for people.
PEOPLE = {
    "wildtrack": lambda out: [each["personID"] for each in document(out / "all/annotations_positions/00000000.json")],
    "aicity2024": lambda out: np.loadtxt(out / "all/scene_001/ground_truth.txt", ndmin=2)[:, 1:2].ravel(),
    "aicity2025": lambda out: [row[2] for row in np.loadtxt(out / "all/walk/ground_truth.txt") if row[1] == 0],
    "multicam-gt": lambda out: [
        each["track_id"] for each in document(out / "all/annotations.json")["frames"][0]["annotations"]
    ],
    "market1501": lambda out: [int(line.split(",")[2]) for line in (out / "ids.csv").read_text().split()[1:]],
    "coco": in_coco,
    "nuscenes": in_nuscenes,
}


@shoppers
@pytest.mark.parametrize("name", PEOPLE)
def test_a_formats_people_are_the_projects_people_and_no_others(people_class, tmp_path, name):
    said = export(tmp_path, name)
    assert set(PEOPLE[name](tmp_path)) == {1, 2}
    assert "suitcase" in said or name in ("coco", "nuscenes"), "those two hold every class"


@shoppers
@pytest.mark.parametrize(
    ("name", "where"), [("aicity2025", "all/walk"), ("nuscenes", "v1.0-all"), ("multicam-gt", "all")]
)
def test_the_projects_own_class_names_come_back(people_class, labelled, scene_folder, tmp_path, name, where):
    export(tmp_path, name)
    command("import_sequence", scene_folder, "--name", "again", "--project", "Lab")
    command("import_labels", "again", tmp_path / where)
    again = labelled.project.sequences.get(name="again").identities.exclude(number=None)
    assert dict(again.values_list("number", "label")) == {1: "shopper", 2: "shopper", 3: "suitcase"}
