import uuid

from tests.editing import cuboid


def listed(editor, **query):
    return [(each["number"], each["first"], each["last"]) for each in editor.get("deleted-tracks/", **query)]


def test_anybody_finds_and_restores_a_deleted_track(member):
    bob = member()
    one, other = bob.draw({2: 0, 9: 3}), bob.draw({0: 5, 4: 5})
    before = bob.tracks()
    his = bob.do("batch", changes=[{"kind": "delete", "identity": each} for each in (one, other)])
    ann = member("annotator")
    assert listed(ann) == [(1, 2, 9), (2, 0, 4)]
    assert listed(ann, number=2) == listed(ann, identity=other) == [(2, 0, 4)]
    assert ann.get("deleted-tracks/")[0]["author"] == bob.user.username

    hers = ann.do("undelete", identity=one)
    assert (ann.tracks(), listed(ann)) == (before[:1], [(2, 0, 4)])
    assert ann.attempt("undelete", identity=one).status_code == 400
    assert bob.attempt("undo", target=his).status_code == 409
    ann.do("undo", target=hers)
    assert listed(ann) == [(1, 2, 9), (2, 0, 4)]
    bob.do("undo", target=his)
    assert (ann.tracks(), listed(ann)) == (before, [])


def test_only_what_was_deleted_is_listed(member):
    ann = member()
    kept, merged, double, dot = ann.draw({0: 0, 3: 0}), ann.draw({5: 0}), ann.draw({1: 0}), ann.draw({7: 2})
    ann.do("merge", identity=kept, other=merged)
    ann.do("merge", identity=kept, other=double)
    ann.do("undo", target=ann.do("split", identity=kept, frame=2, new_identity=str(uuid.uuid4())))
    ann.do("undo", target=ann.do("create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(1)))
    ann.do("delete", identity=kept, first=0, last=1)
    ann.do("delete_keyframe", identity=dot, frame=7)
    assert listed(ann) == [(4, 7, 7)]
    assert ann.attempt("undelete", identity=merged).status_code == 400
    ann.do("undelete", identity=dot)
    assert ann.states()[4] == [(7, 7, "verified")]


def test_a_deleted_track_whose_number_was_given_away_comes_back_under_a_new_one(member):
    ann = member()
    gone, heir = ann.draw({0: 0, 3: 0}), ann.draw({5: 5})
    ann.do("delete", identity=gone)
    ann.do("renumber", identity=heir, number=1)
    ann.do("undelete", identity=gone)
    assert ann.states() == {1: [(5, 5, "verified")], 3: [(0, 3, "verified")]}
