"""Attributes that change over time, and numbers."""

import uuid

import pytest
from django.db import connection

from annotator.apps.labels import attribute_spans, feed
from annotator.apps.labels.models import StoredAttributeSpan
from annotator.data.attributes import AttributeSpan
from tests.apps.runs.test_publishing import run
from tests.editing import cuboid

ACTION = {"name": "action", "kind": "choice", "choices": ["walk", "run", "sit"], "mutable": True}
SHIRT = {"name": "shirt", "kind": "number", "minimum": 1, "maximum": 99}


def configure(editor, sequence, *attributes):
    url = f"/api/projects/{sequence.project_id}/labelling/"
    labelling = editor.http.get(url).json()
    labelling["classes"][0]["attributes"] = list(attributes)
    return editor.http.put(url, labelling, format="json")


@pytest.fixture
def editor(member, sequence):
    editor = member("admin")
    assert configure(editor, sequence, ACTION, SHIRT).status_code == 200
    return editor


def actions(editor, name="action"):
    """By number, a letter a frame: the value's first, a dot for none, and a space where there is no cuboid."""

    def letter(track, frame):
        if not any(each["first"] <= frame <= each["last"] for each in track["segments"]):
            return " "
        spans = [
            each["attributes"] for each in track.get("attribute_spans", []) if each["first"] <= frame <= each["last"]
        ]
        return (track["attributes"] | (spans[0] if spans else {})).get(name, ".")[0]

    return {track["number"]: "".join(letter(track, frame) for frame in range(16)).rstrip() for track in editor.tracks()}


def act(editor, identity, value, first, last=None):
    frames = {"first": first} if last is None else {"first": first, "last": last}
    return editor.do("set_attribute", identity=identity, name="action", value=value, **frames)


def test_a_value_holds_on_its_stretch_or_until_the_next_change_and_into_new_frames(editor):
    person = editor.draw({0: 0, 11: 1})
    act(editor, person, "run", 4, 6)
    act(editor, person, "walk", 1)
    act(editor, person, "sit", 9)
    editor.do("set_keyframe", identity=person, frame=13, cuboid=cuboid(2))
    assert actions(editor) == {1: ".wwwrrr..sssss"}
    cleared = act(editor, person, None, 3, 4)
    assert actions(editor) == {1: ".ww..rr..sssss"}
    editor.do("undo", target=cleared)
    assert actions(editor) == {1: ".wwwrrr..sssss"}
    assert [len(each["keyframes"]) for each in editor.tracks()[0]["segments"]] == [3]


def test_values_follow_their_frames_and_every_step_can_be_undone_and_redone(editor):
    one, two, three = editor.draw({0: 0, 11: 1}), editor.draw({0: 3, 11: 4}), str(uuid.uuid4())
    for change in ((one, "walk", 0), (one, "run", 4, 7), (two, "sit", 6)):
        act(editor, *change)
    seen, done = [{1: "wwwwrrrrwwww", 2: "......ssssss"}], []
    for kind, fields, expected in (
        ("swap", {"identity": one, "other": two, "frame": 5}, {1: "wwwwr.ssssss", 2: ".....rrrwwww"}),
        ("delete", {"identity": two, "first": 2, "last": 6}, {2: "..     rwwww"}),
        ("split", {"identity": one, "frame": 8, "new_identity": three}, {1: "wwwwr.ss", 3: "        ssss"}),
        ("merge", {"identity": three, "other": two, "prefer": "identity"}, {2: None, 3: "..     rssss"}),
        ("merge", {"identity": one, "other": three, "prefer": "other"}, {3: None, 1: "..wwr.srssss"}),
    ):
        done.append(editor.do(kind, **fields))
        seen.append({number: text for number, text in (seen[-1] | expected).items() if text})
        assert actions(editor) == seen[-1], kind
    undos = []
    for target, expected in zip(done[::-1], seen[-2::-1], strict=True):
        undos.append(editor.do("undo", target=target))
        assert actions(editor) == expected
    for target in undos[::-1]:
        editor.do("undo", target=target)
    assert actions(editor) == seen[-1]


def test_a_merged_track_goes_on_with_its_last_value(editor):
    early, late = editor.draw({0: 0, 3: 0}), editor.draw({6: 0, 9: 0})
    act(editor, early, "walk", 0)
    act(editor, late, "run", 7)
    editor.do("merge", identity=early, other=late, bridge=True)
    editor.do("set_keyframe", identity=early, frame=12, cuboid=cuboid(0))
    assert actions(editor) == {1: "wwwwww.rrrrrr"}


def test_restoring_a_track_brings_its_values_back(editor):
    person = editor.draw({0: 0, 5: 0})
    act(editor, person, "walk", 2)
    editor.refresh()
    act(editor, person, "sit", 4)
    editor.do("delete", identity=person)
    editor.do("undelete", identity=person)
    assert actions(editor) == {1: "..wwss"}
    editor.do("restore", identity=person, revision=editor.base)
    assert actions(editor) == {1: "..wwww"}


def test_two_users_conflict_only_in_the_same_frames(editor, member):
    person = editor.draw({0: 0, 11: 0})
    colleague = member()
    mine = act(editor, person, "run", 2, 5)
    refused = colleague.attempt("set_attribute", identity=person, name="action", value="sit", first=5, last=8)
    assert (refused.status_code, "frames 2-5" in refused.json()["detail"]) == (409, True)
    act(colleague, person, "run", 6, 8)
    editor.do("undo", target=mine)
    assert actions(editor) == {1: "......rrr..."}


def test_a_new_run_gives_a_proposals_values_to_whoever_stands_there(editor, sequence):
    run(sequence)
    people = editor.refresh()
    # The proposals now swap two people halfway, and the next run does not.
    editor.do("swap", identity=people[1], other=people[2], frame=10)
    sequence.segments.update(state=0)
    act(editor, people[1], "run", 6, 12)
    assert editor.states()[1][0][2] == "proposed"
    run(sequence, shift=0.05)
    assert actions(editor) == {1: "......rrrr......", 2: "..........rrr...", 3: "." * 16}


def test_renaming_reaches_the_frames_and_their_undo(editor, sequence):
    person = editor.draw({0: 0, 5: 0})
    act(editor, person, "walk", 0)
    second = act(editor, person, "run", 2, 3)
    (usage,) = editor.http.get(f"/api/projects/{sequence.project_id}/labelling/usage/").json()
    assert usage["attributes"] == [{"name": "action", "tracks": 1, "choices": {"run": 1, "walk": 1}}]
    renamed = {"name": "doing", "saved_as": "action", "choices": ["go", "run"], "renamed_choices": {"walk": "go"}}
    assert configure(editor, sequence, ACTION | renamed).status_code == 200
    assert actions(editor, "doing") == {1: "ggrrgg"}
    editor.do("undo", target=second)
    assert actions(editor, "doing") == {1: "gggggg"}


def test_switching_between_the_two_kinds_loses_nothing(editor, sequence):
    person = editor.draw({0: 0, 5: 0})
    configure(editor, sequence, ACTION | {"mutable": False})
    editor.do("describe", identity=person, attributes={"action": "walk"})
    refused = editor.attempt("set_attribute", identity=person, name="action", value="run", first=2)
    assert "does not change over time" in refused.json()["detail"]
    configure(editor, sequence, ACTION)
    act(editor, person, None, 2, 3)
    configure(editor, sequence, ACTION | {"mutable": False})
    assert actions(editor) == {1: "ww..ww"}
    whole = editor.do("describe", identity=person, attributes={"action": "sit"})
    assert actions(editor) == {1: "ssssss"}
    editor.do("undo", target=whole)
    assert actions(editor) == {1: "ww..ww"}


def test_bad_values_frames_and_limits_are_refused(editor, sequence):
    person = editor.draw({2: 0, 5: 0})
    for value, cause in ((0, "at least 1"), (99.5, "at most 99"), ("7", "a number"), (True, "a number")):
        assert cause in editor.attempt("describe", identity=person, attributes={"shirt": value}).json()["detail"]
    editor.do("describe", identity=person, attributes={"shirt": 7})
    for fields, cause in (
        ({"value": ["run"], "first": 2}, "one of"),
        ({"value": "run", "first": 4, "last": 3}, "is after"),
        ({"value": "run", "first": 6, "last": 9}, "no cuboid"),
    ):
        assert cause in editor.attempt("set_attribute", identity=person, name="action", **fields).json()["detail"]
    assert configure(editor, sequence, SHIRT | {"minimum": 100}).status_code == 400
    assert (editor.tracks()[0]["attributes"], StoredAttributeSpan.objects.count()) == ({"shirt": 7}, 0)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's instructions")
def test_a_window_costs_no_more_on_a_track_with_many_values(editor, sequence):
    editor.draw({0: 0, 15: 0})
    identity, costs = sequence.identities.get().pk, []
    for first, stop in ((0, 20), (20, 5000)):
        attribute_spans.insert({identity: [AttributeSpan(at, at, {"speed": at}) for at in range(first, stop)]})
        ticks = []
        connection.connection.set_progress_handler(lambda ticks=ticks: ticks.append(1), 10)
        (track,) = feed.window(sequence, 4, 6)
        connection.connection.set_progress_handler(None, 0)
        assert [each["first"] for each in track["attribute_spans"]] == [4, 5, 6]
        costs.append(len(ticks))
    assert costs[1] < 1.5 * costs[0]
