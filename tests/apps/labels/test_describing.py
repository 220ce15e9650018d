"""Sizes, yaw, occlusion, numbers, classes, locks, comments, done frames, batches and history."""

import json
import math
import uuid

import numpy as np
import pytest

from annotator.apps.labels.models import Identity, State
from tests.editing import command, cuboid, xs

PRAM = {
    "name": "pram",
    "size": {"length": 1.0, "width": 0.6, "height": 1.1},
    "attributes": [
        {"name": "empty", "kind": "checkbox", "choices": []},
        {"name": "colour", "kind": "choice", "choices": ["red", "blue"]},
    ],
}


@pytest.fixture
def editor(member):
    return member()


def keyframes(editor, field, number=1):
    (track,) = (each for each in editor.tracks() if each["number"] == number)
    keys = [key for segment in track["segments"] for key in segment["keyframes"]]
    return {key["frame"]: (key | key["cuboid"])[field] for key in keys}


def refusal(editor, kind, **fields):
    response = editor.attempt(kind, **fields)
    assert response.status_code == 400
    return response.json()["detail"]


def configure(editor, sequence, *classes):
    body = {"classes": list(classes), "guidelines": "Label <everyone>."}
    return editor.http.put(f"/api/projects/{sequence.project_id}/labelling/", body, format="json")


def test_a_keyed_size_survives_resizing_the_track_and_moving_that_keyframe(editor):
    person = editor.draw({0: 0, 8: 8})
    editor.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(4, height=1.2), own_size=True)
    editor.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(5, height=1.2))
    editor.do("resize", identity=person, length=0.5, width=0.5, height=2)
    assert keyframes(editor, "height") == {0: 2, 4: 1.2, 8: 2}


def test_yaw_follows_the_walk_and_holds_while_standing(editor):
    person = editor.draw({0: 0})
    assert "does not move" in refusal(editor, "follow_walk", identity=person)
    for frame, (x, y) in {3: (-1, 0), 6: (-2, 0), 9: (-2, 1), 12: (-2, 1), 15: (-2, 1)}.items():
        editor.do("set_keyframe", identity=person, frame=frame, cuboid=cuboid(x, y))
    editor.do("follow_walk", identity=person)
    assert list(keyframes(editor, "yaw").values()) == pytest.approx(np.radians([180, 180, 135, 90, 90, 90]))


def test_a_whole_track_is_reversed_in_one_step_and_messages_name_its_class(editor):
    person = editor.draw({0: 0})
    editor.do("set_keyframe", identity=person, frame=6, cuboid=cuboid(1, yaw=np.pi / 2), extend=False)
    reversal = editor.do("reverse_heading", identity=person)
    assert list(keyframes(editor, "yaw").values()) == pytest.approx([np.pi, -np.pi / 2])
    editor.do("undo", target=reversal)
    assert list(keyframes(editor, "yaw").values()) == [0, np.pi / 2]
    Identity.objects.update(label="car")
    assert refusal(editor, "delete_keyframe", identity=person, frame=3) == "Car 1 has no keyframe at frame 3"


def test_occlusion_lasts_until_it_is_lifted_and_reaches_the_exports(editor, tmp_path):
    person = editor.draw({0: 0, 6: 0, 12: 0})
    editor.do("occlude", identity=person, frame=2, camera=1, occluded=True)
    editor.do("occlude", identity=person, frame=8, camera=1, occluded=False)
    editor.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(0.1))
    assert keyframes(editor, "occluded") == {0: [], 2: [1], 4: [1], 6: [1], 8: [], 12: []}
    editor.do("mark_done", first=0, last=15, done=True)
    for name in ("mot", "csv"):
        command("export", "walk", "--format", name, "--out", tmp_path / name)
    visibility = np.loadtxt(tmp_path / "mot/walk-all/C2/gt/gt.txt", delimiter=",")[:, 8]
    assert visibility.tolist() == [1] * 2 + [0] * 6 + [1] * 5
    marks = json.loads((tmp_path / "csv/all/occluded.json").read_text())
    assert marks == [{"frame": frame, "id": 1, "camera": "C2"} for frame in range(2, 8)]


def test_a_merge_can_bridge_the_gap_without_passing_it_off_as_verified(sequence, editor):
    accepted = editor.draw({0: 0, 2: 2})
    sequence.segments.update(state=1)
    editor.do("merge", identity=accepted, other=editor.draw({6: 6, 8: 8}), bridge=True)
    editor.do("merge", identity=editor.draw({12: 12}), other=accepted, bridge=True)
    assert xs(sequence) == {3: {frame: frame for frame in range(13)}}
    assert editor.states() == {3: [(0, 5, "accepted"), (6, 12, "verified")]}


def test_a_merge_can_prefer_the_other_where_they_overlap(sequence, editor):
    editor.do("merge", identity=editor.draw({0: 0, 2: 0}), other=editor.draw({2: 9}), prefer="other")
    assert xs(sequence) == {1: {0: 0, 1: 0, 2: 9}}


def test_renumbering_refuses_a_number_in_use_and_takes_one_that_was_given_up(sequence, editor):
    one, two = editor.draw({0: 1}), editor.draw({0: 2})
    assert "already is a track 2; merge" in refusal(editor, "renumber", identity=one, number=2)
    deletion = editor.do("delete", identity=two)
    renumbering = editor.do("renumber", identity=one, number=2)
    assert xs(sequence) == {2: {0: 1}}
    editor.do("undo", target=renumbering)
    editor.do("undo", target=deletion)
    editor.do("renumber", identity=one, number=50)
    editor.draw({0: 3})
    assert xs(sequence) == {2: {0: 2}, 50: {0: 1}, 51: {0: 3}}


def test_a_locked_person_changes_by_no_means_until_unlocked(sequence, editor):
    person, other = editor.draw({0: 0}), editor.draw({1: 1})
    move = editor.do("set_keyframe", identity=person, frame=0, cuboid=cuboid(1))
    lock = editor.do("describe", identity=person, locked=True)
    for kind, fields in (
        ("delete", {"identity": person}),
        ("merge", {"identity": other, "other": person}),
        ("describe", {"identity": person, "label": "person"}),
        ("restore", {"identity": person, "revision": 1}),
        ("undo", {"target": move}),
    ):
        assert refusal(editor, kind, **fields) == "Person 1 is locked"
    editor.do("undo", target=lock)
    editor.do("undo", target=move)
    assert xs(sequence)[1] == {0: 0}


def test_verifying_a_locked_person_can_be_undone(sequence, editor):
    person = editor.draw({0: 0})
    sequence.segments.update(state=State.ACCEPTED)
    editor.do("describe", identity=person, locked=True)
    editor.do("undo", target=editor.do("accept", identities=[person], state="verified"))
    assert sequence.segments.get().state == State.ACCEPTED


def test_classes_and_attributes_follow_the_projects_rules_and_are_exported(sequence, editor, tmp_path):
    assert configure(editor, sequence, PRAM, PRAM).status_code == 400
    assert configure(editor, sequence, PRAM | {"name": "=pram"}).status_code == 400
    saved = configure(editor, sequence, PRAM).json()
    assert ([each["name"] for each in saved["classes"]], saved["guidelines"]) == (["pram"], "Label <everyone>.")
    pram = editor.draw({0: 0, 1: 0})
    assert "no class dog" in refusal(editor, "describe", identity=pram, label="dog")
    assert "one of red, blue" in refusal(editor, "describe", identity=pram, attributes={"colour": "green"})
    assert "no attribute age" in refusal(editor, "describe", identity=pram, attributes={"age": "3"})
    editor.do("describe", identity=pram, attributes={"colour": "red", "empty": True})
    editor.do("describe", identity=pram, attributes={"empty": None})
    editor.do("split", identity=pram, frame=1, new_identity=str(uuid.uuid4()))
    command("export", "walk", "--format", "csv", "--out", tmp_path)
    assert (tmp_path / "all/tracks.csv").read_text().count(",pram,") == 2
    assert json.loads((tmp_path / "all/attributes.json").read_text()) == dict.fromkeys("12", {"colour": "red"})  # noqa: RUF024


def test_describing_a_person_does_not_conflict_with_moving_them(member, editor):
    person = editor.draw({0: 0})
    bob = member()
    editor.do("renumber", identity=person, number=9)
    bob.do("set_keyframe", identity=person, frame=0, cuboid=cuboid(1))
    assert bob.attempt("renumber", identity=person, number=8).status_code == 409


def test_a_comment_follows_its_cuboid_and_can_be_resolved_and_undone(editor):
    one, other, note = editor.draw({0: 1, 4: 1}), editor.draw({0: 2, 4: 2}), str(uuid.uuid4())
    writing = editor.do("comment", comment=note, identity=one, frame=3, text="Is this <b>him</b>?")
    editor.do("swap", identity=one, other=other, frame=2)
    resolving = editor.do("resolve_comment", comment=note, resolved=True)
    (comment,) = editor.get("notes/")["comments"]
    assert (comment["identity"], comment["text"], comment["resolved"]) == (other, "Is this <b>him</b>?", True)
    editor.do("undo", target=resolving)
    editor.do("undo", target=writing)
    assert editor.get("notes/")["comments"] == []


def test_undoing_a_done_range_keeps_what_was_done_before(sequence, editor):
    editor.do("mark_done", first=4, last=6, done=True)
    editor.do("undo", target=editor.do("mark_done", first=0, last=9, done=True))
    editor.do("mark_done", first=14, last=99, done=True)
    editor.draw({0: 0})
    assert editor.get("notes/")["done"] == [[4, 6], [14, 15]]
    assert editor.http.get("/api/progress/").json() == [
        {"sequence": sequence.pk, "done_frames": 5, "people": 1, "people_to_review": 0, "open_comments": 0}
    ]


def test_a_done_frame_with_a_proposal_left_out_is_not_exported_as_done(sequence, editor, tmp_path):
    editor.draw({1: 0})
    sequence.segments.update(state=0)
    editor.draw({0: 0, 2: 0})
    editor.do("mark_done", first=0, last=2, done=True)
    command("export", "walk", "--format", "csv", "--out", tmp_path)
    assert (tmp_path / "all/frames.txt").read_text() == "0\n2\n"


def test_a_batch_is_all_or_nothing_and_one_undo_step(sequence, editor):
    people = [editor.draw({0: 1}), editor.draw({0: 2})]
    deletions = [{"kind": "delete", "identity": person} for person in people]
    refusal(editor, "batch", changes=[*deletions, deletions[0]])
    refusal(editor, "batch", changes=[{"kind": "batch", "changes": deletions}])
    assert len(xs(sequence)) == 2
    batch = editor.do("batch", changes=deletions)
    assert xs(sequence) == {}
    editor.do("undo", target=batch)
    assert xs(sequence) == {1: {0: 1}, 2: {0: 2}}


def test_restoring_takes_back_a_swap_for_both_and_leaves_everyone_else(sequence, member, editor):
    one, other, third = (editor.draw({0: x, 8: x}) for x in (1, 2, 3))
    revision, before = editor.get("outline/")["revision"], xs(sequence)
    bob = member()
    bob.do("swap", identity=one, other=other, frame=4)
    bob.do(
        "batch",
        changes=[
            {"kind": "set_keyframe", "identity": each, "frame": 8, "cuboid": cuboid(9, yaw=math.pi)}
            for each in (other, third)
        ],
    )
    history = editor.get(f"tracks/{one}/history/")
    assert [(entry["kind"], entry["author"]) for entry in history[:2]] == [
        ("swap", bob.user.username),
        ("set_keyframe", editor.user.username),
    ]
    assert editor.get(f"tracks/{one}/restore-preview/", revision=revision) == {"also": [2]}
    assert editor.attempt("restore", identity=one, revision=revision).status_code == 409
    editor.refresh()
    spoilt = xs(sequence)
    restoring = editor.do("restore", identity=one, revision=revision)
    assert xs(sequence) == before | {3: spoilt[3]}
    editor.do("undo", target=restoring)
    assert xs(sequence) == spoilt


def test_a_track_is_not_restored_past_an_import(editor, tmp_path):
    person = editor.draw({0: 0})
    (tmp_path / "more.csv").write_text("frame,id,x,y\n5,1,0,0\n")
    command("import_labels", "walk", tmp_path / "more.csv")
    editor.refresh()
    assert "cannot be restored past that" in refusal(editor, "restore", identity=person, revision=1)
