"""The operation with which programs write many keyframes."""

import uuid

import numpy as np
import pytest

from tests.editing import xs
from tests.scenes import cuboid


def stretch(identity, x_by_frame, **others):
    rows = [[frame, *cuboid(x).values()] for frame, x in x_by_frame.items()]
    return {"identity": identity, "keyframes": rows, **others}


def write(editor, *stretches, state="verified"):
    return editor.do("set_stretches", stretches=stretches, state=state)


@pytest.mark.generated
def test_random_stretches_give_the_interpolated_track_and_can_all_be_undone_and_redone(sequence, member):
    editor, rng = member(), np.random.default_rng(0)
    for number in range(1, 7):
        person, keyframes, present, log = str(uuid.uuid4()), {}, set(), []
        for step in range(4):
            start = rng.integers(16)
            frames = np.unique(rng.integers(start, min(start + 3 * step + 3, 16), rng.integers(1, 7))).tolist()
            new, before = {frame: rng.uniform(-3, 3) for frame in frames}, editor.tracks()
            state = rng.choice(["proposed", "accepted", "verified"])
            label = {} if step else {"label": "person"}
            log.append((write(editor, stretch(person, new, **label), state=state), before))
            keyframes |= new
            present |= {*range(frames[0], frames[-1] + 1)}
            found = xs(sequence)[number]
            assert found.keys() == present
            assert [found[frame] for frame in keyframes] == pytest.approx(list(keyframes.values()))
        end, undos = editor.tracks(), []
        for operation, before in reversed(log):
            undos.append(editor.do("undo", target=operation))
            assert editor.tracks() == before
        assert editor.get("deleted-tracks/") == []
        for undo in reversed(undos):
            editor.do("undo", target=undo)
        assert editor.tracks() == end


def test_occlusion_and_unmoved_keyframes_stay_as_they_were(member):
    editor = member()
    person = editor.draw({0: 0, 4: 4, 8: 8})
    editor.do("occlude", identity=person, frame=4, camera=1, occluded=True)
    write(editor, stretch(person, {0: 0, 2: 1, 4: 5, 6: 7}))
    (segment,) = editor.tracks()[0]["segments"]
    assert [(each["origin"], each["occluded"]) for each in segment["keyframes"]] == [
        ("person", []),
        ("import", []),
        ("import", [1]),
        ("import", [1]),
        ("person", [1]),
    ]


def test_a_proposal_becomes_accepted_unless_proposals_are_written(member):
    editor, person = member(), str(uuid.uuid4())
    write(editor, stretch(person, {0: 0, 3: 0}, label="person"), stretch(person, {3: 1, 6: 1}), state="proposed")
    assert editor.states() == {1: [(0, 6, "proposed")]}
    write(editor, stretch(person, {6: 2, 7: 2}))
    assert editor.states() == {1: [(0, 6, "accepted"), (7, 7, "verified")]}


def test_an_operation_is_told_from_another_with_its_id_by_one_number(member):
    editor, rows = member(), dict.fromkeys(range(16), 0)
    person = editor.draw({0: 0})
    operation = editor.operation("set_stretches", stretches=[stretch(person, rows)], state="verified")
    assert editor.post("operations/", operation).json() == editor.post("operations/", operation).json()
    operation["change"]["stretches"] = [stretch(person, rows | {8: 1e-9})]
    assert "already has that id" in editor.post("operations/", operation).json()["detail"]


def test_bad_keyframes_and_a_locked_track_are_refused(member):
    editor = member()
    person, locked, row = editor.draw({0: 0}), editor.draw({0: 1}), list(cuboid(1).values())
    editor.do("describe", identity=locked, locked=True)
    before = editor.tracks()
    for identity, keyframes in [
        *(
            (person, each)
            for each in ([], "text", {}, [row], [[1, *row], [1]], [[1, None, *row[1:]]], [[10**400, *row]])
        ),
        *((person, [[frame, *row] for frame in each]) for each in ([2, 1], [1, 1], [1.5], [-1], [16], range(5001))),
        (person, [[1, *cuboid(0, height=0).values()]]),
        (locked, [[1, *row]]),
    ]:
        stretches = [stretch(person, {3: 3}), {"identity": identity, "keyframes": keyframes}]
        assert editor.attempt("set_stretches", stretches=stretches, state="verified").status_code == 400, keyframes
    assert editor.tracks() == before
