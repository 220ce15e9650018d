import json
import uuid
from importlib import import_module

import pytest
from django.apps import apps

from annotator.apps.accounts import labelling
from annotator.apps.accounts.models import Project
from calibration.errors import InputError
from tests.editing import command, cuboid

SIZE = {"length": 0.6, "width": 0.6, "height": 1.7}
COAT = {"name": "coat", "kind": "choice", "choices": ["red", "blue"]}
HAT = {"name": "hat", "kind": "checkbox", "choices": []}


def a_class(name, *attributes, **others):
    return {"name": name, "size": SIZE, "attributes": list(attributes), **others}


class Settings:
    """A program that reads a project's settings, changes them and sends them back."""

    def __init__(self, editor, sequence):
        self.http, self.url = editor.http, f"/api/projects/{sequence.project_id}/labelling/"

    def read(self):
        return self.http.get(self.url).json()

    def save(self, *classes, **others):
        return self.http.put(self.url, {"classes": classes, "guidelines": "", **others}, format="json")


@pytest.fixture
def ann(member):
    return member()


@pytest.fixture
def project(ann, sequence):
    settings = Settings(ann, sequence)
    settings.save(a_class("person", COAT, HAT), a_class("pram", COAT))
    return settings


def described(editor):
    return {each["number"]: (each["label"], each["attributes"]) for each in editor.tracks()}


def people():
    return labelling.person_classes(Project.objects.get())


def test_settings_that_were_read_before_a_colleagues_save_do_not_erase_it(project):
    opened = project.read()
    theirs = project.save(*opened["classes"], a_class("dog"), guidelines="Dogs too.", base=opened.get("version")).json()
    assert project.save(*opened["classes"], guidelines="Mine.", base=opened.get("version")).status_code == 409
    assert project.read() == theirs
    assert project.save(*theirs["classes"], guidelines="Both.", base=theirs["version"]).status_code == 200


def test_a_list_of_members_that_was_read_earlier_brings_nobody_back(sequence, ann, member):
    bob, url = member("curator").user.username, f"/api/projects/{sequence.project_id}/members/"
    (shown,) = (each for each in ann.http.get(url).json() if each["username"] == bob)

    def put(role, base):
        return ann.http.put(url, {"username": bob, "role": role, "base": base}, format="json").status_code

    assert put("annotator", 0) == 409
    assert put(None, shown["version"]) == 200
    assert put("admin", shown["version"]) == 409
    assert put("annotator", 0) == 200


def test_a_project_says_which_classes_are_people(project):
    def flags(*classes):
        return [each.get("person") for each in project.save(*classes).json()["classes"]]

    assert flags(a_class("shopper", person=True), a_class("Pedestrian"), a_class("bag")) == [True, True, False]
    assert people()[:2] == ["shopper", "Pedestrian"]
    # A program that knows nothing of the flag leaves it as it is.
    assert flags(a_class("shopper"), a_class("player", person=False)) == [True, False]
    assert not {"player", "Player", "bag"} & set(people())


@pytest.mark.parametrize(
    ("heights", "flagged"),
    [
        ({"shopper": 1.7, "trolley": 1.7}, ["shopper"]),
        ({"bag": 0.5, "Fußgänger": 1.7}, ["Fußgänger"]),
        ({"pram": 1.7, "Person": 1.7, "child": 0.9}, ["Person", "child"]),
        ({"bus": 3}, []),
    ],
)
def test_stored_classes_are_flagged_by_their_names_or_else_their_size(db, heights, flagged):
    classes = [a_class(name) | {"size": SIZE | {"height": height}} for name, height in heights.items()]
    Project.objects.create(name="Old", classes=classes)
    import_module("annotator.apps.accounts.migrations.0004_person_classes").flag_people(apps, None)
    assert [each["name"] for each in Project.objects.get().classes if each["person"]] == flagged


def tracked_as():
    return {each.name: each for each in labelling.object_classes(Project.objects.get())}


def test_a_class_gets_what_it_does_not_say_from_its_preset_and_then_keeps_it(project):
    cart = a_class("cart", spread=0.2, moves="along_heading", detector_labels=["trolley"])
    project.save(a_class("person"), a_class("Van"), cart)
    # As a program would that knows only names, sizes and attributes.
    project.save(a_class("person"), a_class("Van"), a_class("buggy", saved_as="cart"))
    van, buggy = tracked_as()["Van"], tracked_as()["buggy"]
    assert (van.size, van.moves, van.takes("truck"), van.takes("bus")) == (
        (0.6, 0.6, 1.7),
        "along_heading",
        True,
        False,
    )
    assert (buggy.spread, buggy.moves, buggy.takes("trolley"), buggy.takes("cart")) == (
        0.2,
        "along_heading",
        True,
        True,
    )
    before = project.read()
    for wrong in ({"spread": 0}, {"spread": "nan"}, {"moves": "backwards"}, {"detector_labels": ["=1"]}):
        assert project.save(a_class("cart", **wrong)).status_code == 400
    assert project.read() == before
    assert project.save(*project.http.get(project.url + "presets/").json()).status_code == 200
    assert tracked_as()["bus"].size[0] > 10


def test_stored_classes_keep_their_sizes_and_get_the_rest_from_the_presets(db):
    Project.objects.create(name="Old", classes=[a_class("bus", person=False), a_class("child", person=False)])
    import_module("annotator.apps.accounts.migrations.0005_how_classes_are_tracked").from_presets(apps, None)
    stored = [(each["size"], each["moves"], each["detector_labels"]) for each in Project.objects.get().classes]
    assert stored == [(SIZE, "along_heading", ["bus"]), (SIZE, "freely", [])]


def test_the_command_adds_a_class_or_nothing(db):
    assert "4.3 x 1.8 x 1.5 m" in command("add_class", "car")
    command("add_class", "tug", "--preset", "truck", "--size", 3, 1.5, 2)
    for wrong, message in ((["Car"], "already has"), (["x", "--size", 1, 1, 900], "height"), (["=x"], "letters")):
        with pytest.raises(InputError, match=message):
            command("add_class", *wrong)
    tug = tracked_as()["tug"]
    assert (list(tracked_as()), tug.size, tug.takes("truck")) == (["person", "car", "tug"], (3, 1.5, 2), True)


def test_tracks_follow_a_renamed_class_attribute_and_choice_and_so_does_their_history(project, ann, tmp_path):
    walker, pram, gone = (ann.draw({0: x, 1: x}) for x in range(3))
    first = ann.do("describe", identity=walker, attributes={"coat": "red"})
    second = ann.do("describe", identity=walker, attributes={"coat": "blue", "hat": True})
    reclassed = ann.do("describe", identity=pram, label="pram", attributes={"coat": "red"})
    ann.do("describe", identity=gone, attributes={"hat": False})
    deletion = ann.do("delete", identity=gone)

    person, other = project.read()["classes"]
    person["name"] = "shopper"
    person["attributes"][0] |= {"choices": ["crimson", "blue"], "renamed_choices": {"red": "crimson"}}
    person["attributes"][1]["name"] = "cap"
    assert project.save(person, other).status_code == 200
    assert described(ann) == {1: ("shopper", {"coat": "blue", "cap": True}), 2: ("pram", {"coat": "red"})}
    command("export", "walk", "--format", "csv", "--out", tmp_path, "--include-proposed")
    assert json.loads((tmp_path / "all/attributes.json").read_text())["1"] == {"coat": "blue", "cap": True}

    restoring = ann.do("restore", identity=walker, revision=ann.get(f"tracks/{walker}/history/")[1]["revision"])
    assert described(ann)[1] == ("shopper", {"coat": "crimson"})
    for edit in (restoring, deletion, reclassed, second):
        ann.do("undo", target=edit)
    assert described(ann) == {1: ("shopper", {"coat": "crimson"}), 2: ("shopper", {}), 3: ("shopper", {"cap": False})}
    ann.do("undo", target=first)
    # An editor that was offline meanwhile still sends the earlier name, and releases hold it.
    ann.do("create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(3), label="person")
    ann.do("describe", identity=walker, label="person")
    assert described(ann)[4] == described(ann)[1] == ("shopper", {})
    assert people()[:2] == ["shopper", "person"]


def test_two_classes_can_trade_names_and_a_copy_renames_nothing(project, ann):
    ann.draw({0: 0})
    ann.do("describe", identity=ann.draw({0: 1}), label="pram")
    person, pram = project.read()["classes"]
    project.save(person | {"name": "child"}, person, pram)
    assert described(ann) == {1: ("person", {}), 2: ("pram", {})}
    project.save(person | {"name": "pram"}, pram | {"name": "person"})
    assert described(ann) == {1: ("pram", {}), 2: ("person", {})}
    assert ("pram" in people(), "person" in people()) == (True, False)


def test_what_is_removed_is_counted_first_and_stays_with_its_tracks(project, ann):
    project.save(a_class("shopper", COAT, HAT, person=True), a_class("pram"))
    ann.do("describe", identity=ann.draw({0: 0}), attributes={"coat": "red", "hat": True})
    ann.do("delete", identity=ann.draw({0: 1}))
    usage = ann.http.get(project.url + "usage/")
    assert usage.status_code == 200
    attributes = [{"name": "coat", "tracks": 1, "choices": {"red": 1}}, {"name": "hat", "tracks": 1, "choices": {}}]
    assert usage.json() == [{"name": "shopper", "tracks": 1, "attributes": attributes}]

    before = project.read()
    shopper, pram = before["classes"]
    onto_the_hat = project.save(shopper | {"attributes": [shopper["attributes"][0] | {"name": "hat"}]}, pram)
    assert (onto_the_hat.status_code, project.read()) == (400, before)
    project.save(pram)
    assert described(ann) == {1: ("shopper", {"coat": "red", "hat": True})}
    assert "shopper" in people()
