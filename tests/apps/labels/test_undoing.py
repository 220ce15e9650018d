"""An undo, or an edit that is based on an old revision, never changes what somebody else has decided since."""

import uuid

import pytest

from tests.editing import cuboid, xs


def done(editor):
    return editor.get("notes/")["done"]


def comment_on(editor, person, frame=0):
    editor.refresh()
    key = str(uuid.uuid4())
    return key, editor.do("comment", comment=key, identity=person, frame=frame, text="Look here")


@pytest.mark.parametrize("his_range", [(4, 12), (4, 6)], ids=["overlapping", "already done"])
def test_undoing_a_done_mark_is_refused_while_a_colleagues_covers_its_frames(member, his_range):
    ann, bob = member(), member()
    hers = ann.do("mark_done", first=2, last=8, done=True)
    his = bob.do("mark_done", first=his_range[0], last=his_range[1], done=True)
    refused = ann.attempt("undo", target=hers)
    assert (refused.status_code, done(ann)) == (409, [[2, max(8, his_range[1])]])
    assert bob.user.username in refused.json()["detail"]
    bob.do("undo", target=his)
    bob.do("mark_done", first=12, last=14, done=True)
    ann.do("undo", target=hers)
    assert done(ann) == [[12, 14]]


def test_a_done_mark_does_not_overwrite_one_that_its_author_has_not_seen(member):
    ann, bob = member(), member()
    bob.do("mark_done", first=0, last=15, done=True)
    bob.do("mark_done", first=5, last=6, done=False)
    assert (ann.attempt("mark_done", first=0, last=9, done=True).status_code, done(ann)) == (409, [[0, 4], [7, 15]])
    ann.refresh()
    ann.do("mark_done", first=0, last=9, done=True)
    assert done(ann) == [[0, 15]]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("describe", {"label": "person"}),
        ("renumber", {"number": 77}),
        ("comment", {"comment": str(uuid.uuid4()), "frame": 0, "text": "Who is this?"}),
        ("accept", {"state": "verified"}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_undoing_a_new_person_is_refused_once_a_colleague_has_worked_on_them(member, kind, fields):
    ann, person = member(), str(uuid.uuid4())
    hers = ann.do("create", identity=person, frame=0, cuboid=cuboid(0))
    bob = member()
    his = bob.do(kind, **fields, **({"identities": [person]} if kind == "accept" else {"identity": person}))
    assert (ann.attempt("undo", target=hers).status_code, len(ann.tracks())) == (409, 1)
    bob.do("undo", target=his)
    ann.do("undo", target=hers)
    assert ann.tracks() == []


def test_removing_the_last_keyframe_of_someone_just_described_conflicts(member):
    ann = member()
    person = ann.draw({0: 0})
    member().do("renumber", identity=person, number=7)
    assert ann.attempt("delete_keyframe", identity=person, frame=0).status_code == 409


@pytest.mark.parametrize("his_deeds", [(False, True), (True,)], ids=["reopened and resolved", "resolved too"])
def test_undoing_a_resolution_is_refused_once_a_colleague_has_made_their_own(member, his_deeds):
    ann = member()
    comment, written = comment_on(ann, ann.draw({0: 0}))
    hers = ann.do("resolve_comment", comment=comment, resolved=True)
    bob = member()
    for resolved in his_deeds:
        bob.do("resolve_comment", comment=comment, resolved=resolved)
    assert [ann.attempt("undo", target=each).status_code for each in (hers, written)] == [409, 409]
    assert [each["resolved"] for each in ann.get("notes/")["comments"]] == [True]


def test_undoing_a_verification_is_refused_once_a_colleague_has_verified_those_frames_too(sequence, member):
    ann = member()
    person = ann.draw({0: 0, 15: 0})
    sequence.segments.update(state=0)
    hers = ann.do("accept", identities=[person], state="verified", first=0, last=5)
    member().do("accept", identities=[person], state="verified")
    assert ann.attempt("undo", target=hers).status_code == 409
    assert {state for *_, state in ann.states()[1]} == {"verified"}


@pytest.mark.parametrize("fields", [{"label": "person"}, {"attributes": {}}, {"locked": True}, {"number": 9}], ids=str)
def test_describing_a_proposal_accepts_none_of_its_cuboids(sequence, member, fields):
    ann = member()
    person = ann.draw({0: 0, 15: 0})
    sequence.segments.update(state=0)
    ann.do("renumber" if "number" in fields else "describe", identity=person, **fields)
    assert list(ann.states().values()) == [[(0, 15, "proposed")]]


def test_a_merge_takes_every_comment_of_both_along_and_its_undo_gives_them_back(member):
    ann = member()
    kept, absorbed = ann.draw({0: 0, 6: 0}), ann.draw({4: 1, 10: 1})
    for person, frame in [(absorbed, 5), (kept, 9), (absorbed, 14)]:
        comment_on(ann, person, frame)
    merge = ann.do("merge", identity=kept, other=absorbed)
    assert [each["identity"] for each in ann.get("notes/")["comments"]] == [kept] * 3
    ann.do("undo", target=merge)
    assert [each["identity"] for each in ann.get("notes/")["comments"]] == [absorbed, kept, absorbed]


def test_a_change_of_some_fields_leaves_the_others_as_they_are(sequence, member):
    ann = member()
    person = ann.draw({0: 0, 4: 4}, yaw=1.0)
    ann.do("resize", identity=person, height=1.2)
    ann.do("set_keyframe", identity=person, frame=2, cuboid={"y": 3}, existing=True)
    ann.do("set_keyframe", identity=person, frame=9, cuboid={"x": 9}, extend=False)
    usual = cuboid(0, yaw=1.0) | {"height": 1.2}
    assert [key["cuboid"] for segment in ann.tracks()[0]["segments"] for key in segment["keyframes"]] == [
        pytest.approx(usual | fields) for fields in ({}, {"x": 2, "y": 3}, {"x": 4}, {"x": 9})
    ]
    before = xs(sequence)
    assert ann.attempt("set_keyframe", identity=person, frame=6, cuboid={"x": 1}, existing=True).status_code == 400
    assert ann.attempt("resize", identity=person).status_code == 400
    assert xs(sequence) == before
    ann.do("delete", identity=person)
    assert ann.attempt("set_keyframe", identity=person, frame=2, cuboid={"x": 1}).status_code == 400


def test_no_undo_leaves_a_proposal_in_frames_that_a_colleague_has_marked_done_since(sequence, member):
    ann = member()
    accepted, corrected = ann.draw({0: 0, 15: 0}), ann.draw({0: 2, 15: 2})
    sequence.segments.update(state=0)
    before = xs(sequence)
    acceptance = ann.do("accept", identities=[accepted], state="accepted")
    correction = ann.do("set_keyframe", identity=corrected, frame=12, cuboid=cuboid(3))
    member().do("mark_done", first=0, last=3, done=True)
    ann.do("undo", target=correction)
    assert ann.attempt("undo", target=acceptance).status_code == 409
    assert (xs(sequence), list(ann.states().values())) == (before, [[(0, 15, "accepted")]] * 2)
