import io
import json

import pytest
from django.core.management import CommandError

from annotator.apps.accounts.models import Project
from annotator.apps.sequences.selectors import detection_sets_of
from calibration.errors import InputError
from tests.editing import command

BOXES = "frame,camera,left,top,width,height,class\n" + "".join(
    f"0,C1,{left},1,5,9,{name}\n" for left, name in enumerate(["pedestrian", "car", "Car", "lorry", "dog"])
)
TRACKS = "frame,id,x,y,length,width,height,class\n" + "".join(
    f"0,{number},{number},0,2,1,1.5,{name}\n"
    for number, name in enumerate(["Person", "pedestrian", "car", "forklift", "dog"])
)


def written(path, text):
    path.write_text(text)
    return path


def classes():
    return {each["name"]: each for each in Project.objects.get().classes}


def labels_of(sequence):
    return dict(sequence.identities.exclude(number=None).values_list("number", "label"))


def test_boxes_that_no_class_takes_are_imported_only_when_each_has_an_answer(sequence, tmp_path):
    path = written(tmp_path / "boxes.csv", BOXES)
    for answers, message in (
        ([], r"no class Car \(2 boxes\) or dog \(1 box\) or lorry \(1 box\); give --classes add or leave-out"),
        (["--classes", "car=add", "dgo=leave-out", "lorry=car"], r"no class dog \(1 box\);"),
        (["--classes", "add", "dog=cat"], "no class cat"),
        (["--classes", "leave-out", "pedestrian=leave-out"], "nothing is left"),
    ):
        with pytest.raises(InputError, match=message):
            command("import_detections", "walk", path, *answers)
    with pytest.raises(CommandError, match="'car' is not add"):
        command("import_detections", "walk", path, "--classes", "car")
    with pytest.raises(InputError, match="name of a detection set"):
        command("import_detections", "walk", path, "--classes", "add", "--name", " ")
    assert (list(classes()), sequence.detection_sets.count()) == (["person"], 0)

    said = command("import_detections", "walk", path, "--classes", "car=add", "lorry=car", "leave-out")
    assert "from the preset car.\nLeft out dog: 1 box.\nTreated lorry as Car: 1 box." in said
    assert detection_sets_of(sequence).get().store.read().class_name.tolist() == ["pedestrian", "car", "Car", "Car"]
    assert classes()["Car"]["moves"] == "along_heading"


def test_labels_add_their_classes_only_if_they_are_stored(sequence, tmp_path):
    path, answers = written(tmp_path / "t.csv", TRACKS), ["--classes", "add", "pedestrian=person", "dog=leave-out"]
    with pytest.raises(InputError, match=r"no class car .* or pedestrian \(1 cuboid\)"):
        command("import_labels", "walk", path)
    assert "4 cuboids of 4 tracks" in command("import_labels", "walk", path, *answers)
    assert labels_of(sequence) == {0: "person", 1: "person", 2: "car", 3: "forklift"}
    assert [list(classes()[name]["size"].values()) for name in ("car", "forklift")] == [[4.3, 1.8, 1.5], [2, 1, 1.5]]
    with pytest.raises(InputError, match="already has"):
        command("import_labels", "walk", path, "--classes", "add")
    assert list(classes()) == ["person", "car", "forklift"]


def test_a_run_asks_too_and_only_who_may_set_classes_may_add_one(sequence, member):
    def upload(editor, **answers):
        (file := io.BytesIO(TRACKS.encode())).name = "run.csv"
        form = {"file": file} | {f"classes.{name}": answer for name, answer in answers.items()}
        return editor.http.post(editor.url + "past-runs/", form, format="multipart")

    researcher = member("researcher")
    question = upload(researcher).json()["question"]
    assert question["choices"] == ["leave-out", "person"]
    assert question["classes"][0] == {"name": "car", "amount": "1 cuboid", "preset": "car"}
    assert upload(researcher, **{"*": "add"}).status_code == 400
    assert (list(classes()), sequence.runs.count()) == (["person"], 0)
    assert upload(member(), car="add", **{"*": "leave-out"}).status_code == 201
    assert sorted(labels_of(sequence).values()) == ["car", "person"]


@pytest.mark.parametrize(
    ("ids", "names"),
    [
        ([1, 3, 33, 90], ["person", "car", "suitcase", "toothbrush"]),
        ([0, 2, 28, 200], ["person", "car", "suitcase", "category 200"]),
    ],
)
def test_coco_results_are_named_by_cocos_or_yolos_numbers(sequence, tmp_path, ids, names):
    results = [{"image_id": 0, "category_id": each, "bbox": [1, 2, 3, 4], "score": 1} for each in ids]
    command("import_detections", "walk", written(tmp_path / "C1.json", json.dumps(results)), "--classes", "add")
    assert detection_sets_of(sequence).get().store.read().class_name.tolist() == names
