import random
import threading
import uuid
from collections import Counter

import pytest
from django.db import connection

from annotator.apps.labels import services
from annotator.apps.labels.models import Segment
from tests.editing import command, cuboid, xs
from tests.variants import first_of


def test_a_repeated_operation_applies_once(sequence, member):
    editor = member()
    swap = editor.operation("swap", identity=editor.draw({0: 1, 2: 1}), other=editor.draw({0: 2, 2: 2}), frame=2)
    first, again = editor.post("operations/", swap), editor.post("operations/", swap)
    assert first.json() == again.json()
    assert xs(sequence)[1][2] == 2
    swap["change"]["frame"] = 1
    assert editor.post("operations/", swap).status_code == 400


def test_the_later_of_two_edits_to_one_cuboid_is_refused_and_both_new_people_exist(sequence, member):
    ann = member()
    person = ann.draw({0: 0})
    bob = member()
    ann.do("set_keyframe", identity=person, frame=0, cuboid=cuboid(1))
    refused = bob.attempt("set_keyframe", identity=person, frame=0, cuboid=cuboid(2))
    assert refused.status_code == 409
    assert f"{ann.user.username} has meanwhile changed person 1 in frame 0" in refused.json()["detail"]
    ann.draw({0: 5})
    bob.draw({0: 6})
    assert xs(sequence) == {1: {0: 1}, 2: {0: 5}, 3: {0: 6}}


def test_one_users_second_tab_conflicts_too(member):
    tab = member()
    person = tab.draw({0: 0})
    tab.client = str(uuid.uuid4())
    assert tab.attempt("set_keyframe", identity=person, frame=0, cuboid=cuboid(2)).status_code == 409


@pytest.fixture
def proposal(sequence, member):
    person = member().draw({0: 0, 3: 0, 6: 0, 9: 0, 12: 0})
    sequence.segments.update(state=0)
    return person


def test_two_people_correct_the_two_ends_of_one_proposal(sequence, member, proposal):
    ann, bob = member(), member()
    hers = ann.do("set_keyframe", identity=proposal, frame=0, cuboid=cuboid(3))
    bob.do("set_keyframe", identity=proposal, frame=12, cuboid=cuboid(6))
    ann.do("undo", target=hers)
    assert (xs(sequence)[1][0], xs(sequence)[1][12]) == (0, 6)
    assert ann.states() == {1: [(0, 12, "accepted")]}, "his correction must stay safe from the next run"


def test_undoing_the_only_correction_makes_it_a_proposal_again(member, proposal):
    ann = member()
    ann.do("undo", target=ann.do("set_keyframe", identity=proposal, frame=0, cuboid=cuboid(3)))
    assert ann.states() == {1: [(0, 12, "proposed")]}


def test_undo_survives_a_colleagues_split_elsewhere(sequence, member, proposal):
    ann, bob = member(), member()
    hers = ann.do("set_keyframe", identity=proposal, frame=3, cuboid=cuboid(3))
    bob.do("split", identity=proposal, frame=9, new_identity=str(uuid.uuid4()))
    ann.do("undo", target=hers)
    assert xs(sequence) == {1: dict.fromkeys(range(9), 0), 2: dict.fromkeys(range(9, 13), 0)}


@pytest.mark.parametrize("frame", [4, 8])
def test_undo_never_moves_what_a_colleague_built_on(sequence, member, frame):
    ann = member()
    person = ann.draw({0: 0})
    hers = ann.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(4))
    bob = member()
    his = bob.do("set_keyframe", identity=person, frame=frame, cuboid=cuboid(20))
    before = xs(sequence)
    assert ann.attempt("undo", target=hers).status_code == 409
    assert ann.attempt("undo", target=his).status_code == 400
    assert xs(sequence) == before
    bob.do("undo", target=his)
    ann.do("undo", target=hers)
    assert xs(sequence) == {1: {0: 0}}


def test_extending_a_track_that_was_meanwhile_swapped_conflicts(member):
    ann = member()
    one, other = ann.draw({0: 0, 4: 4}), ann.draw({0: 9, 4: 9})
    bob = member()
    ann.do("swap", identity=one, other=other, frame=2)
    assert bob.attempt("set_keyframe", identity=one, frame=8, cuboid=cuboid(8)).status_code == 409


def test_editing_a_person_who_was_meanwhile_merged_away_conflicts(member):
    ann = member()
    one, other = ann.draw({0: 0}), ann.draw({4: 4})
    bob = member()
    ann.do("merge", identity=one, other=other)
    assert bob.attempt("set_keyframe", identity=other, frame=9, cuboid=cuboid(9)).status_code == 409
    assert bob.attempt("delete_keyframe", identity=other, frame=4).status_code == 409


def test_the_feed_tells_who_changed_which_frames(member):
    ann = member()
    person = ann.draw({0: 0, 4: 4, 8: 8})
    ann.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(0))
    feed = member().get("operations/", after=3)
    assert feed["revision"] == 4
    assert [(edit["author"], edit["touched"]) for edit in feed["edits"]] == [
        (ann.user.username, [{"identity": person, "first": 1, "last": 7}])
    ]


def test_the_brief_feed_leaves_out_only_whom_an_import_touched(sequence, member, tmp_path):
    ann = member()
    ann.draw({0: 0})
    (tmp_path / "tracks.csv").write_text("frame,id,x,y\n0,7,1,1\n")
    command("import_labels", sequence.name, tmp_path / "tracks.csv")
    ann.draw({0: 2})
    briefs = [ann.get("operations/", after=after, brief=True)["edits"] for after in (0, 0, 1, 3)]
    first, imported, last = ann.get("operations/", after=0)["edits"]
    assert len(imported["touched"]) == 1
    expected = [first, imported | {"touched": []}, last]
    assert briefs == [expected, expected, expected[1:], []]


def test_the_session_of_a_shut_account_is_refused(member):
    ann = member()
    ann.user.is_active = False
    ann.user.save()
    assert ann.http.get(ann.url + "outline/").status_code == 401


def random_change(rng, people):
    one, other = rng.sample(people, 2)
    frame, placed = rng.randrange(16), cuboid(rng.uniform(-4, 4), yaw=rng.uniform(-3, 3))
    return rng.choice(
        [
            ("create", {"identity": str(uuid.uuid4()), "frame": frame, "cuboid": placed}),
            ("set_keyframe", {"identity": one, "frame": frame, "cuboid": placed}),
            ("set_keyframe", {"identity": one, "frame": frame, "cuboid": placed, "extend": False}),
            ("delete_keyframe", {"identity": one, "frame": frame}),
            ("resize", {"identity": one, "length": 0.4, "width": 0.6, "height": rng.uniform(1, 2)}),
            ("accept", {"identities": [one], "state": rng.choice(["accepted", "verified"])}),
            ("split", {"identity": one, "frame": frame, "new_identity": str(uuid.uuid4())}),
            ("swap", {"identity": one, "other": other, "frame": frame}),
            ("merge", {"identity": one, "other": other}),
            ("merge", {"identity": one, "other": other, "bridge": True, "prefer": "other"}),
            ("set_keyframe", {"identity": one, "frame": frame, "cuboid": placed, "own_size": True}),
            ("follow_walk", {"identity": one}),
            ("occlude", {"identity": one, "frame": frame, "camera": frame % 2, "occluded": rng.random() < 0.7}),
            ("batch", {"changes": [{"kind": "delete", "identity": each, "last": frame // 3} for each in (one, other)]}),
            ("delete", {"identity": one, "first": frame, "last": frame + rng.randrange(5)}),
        ]
    )


def assert_well_formed(tracks):
    for track in tracks:
        end = -1
        for segment in track["segments"]:
            frames = [key["frame"] for key in segment["keyframes"]]
            assert end < segment["first"] == frames[0] <= frames[-1] == segment["last"]
            end = segment["last"]


@pytest.fixture
def crowd(sequence, member):
    editor = member()
    for number in range(6):
        editor.draw({number: number, 7: -number, 15 - number: 0})
    Segment.objects.filter(identity__number__gt=2).update(state=0)
    return editor


@pytest.mark.generated
@pytest.mark.parametrize("seed", first_of(range(4)))
def test_undo_and_redo_walk_back_and_forth_through_every_state(crowd, seed):
    rng, states, done = random.Random(seed), [crowd.tracks()], []
    while len(done) < 25:
        kind, fields = random_change(rng, [*crowd.refresh().values(), str(uuid.uuid4())])
        response = crowd.attempt(kind, **fields)
        assert response.status_code in (200, 400)
        if response.status_code == 200:
            done.append(response.json()["id"])
            states.append(crowd.tracks())
            assert_well_formed(states[-1])
        assert crowd.tracks() == states[-1]
    for expected in (states[-2::-1], states[1:]):
        targets, done = done[::-1], []
        for target, state in zip(targets, expected, strict=True):
            done.append(crowd.do("undo", target=target))
            assert crowd.tracks() == state


@pytest.mark.generated
@pytest.mark.parametrize("seed", first_of(range(3)))
def test_a_track_can_be_restored_to_any_earlier_revision(crowd, seed):
    rng, states = random.Random(seed), {}
    for _ in range(25):
        kind, fields = random_change(rng, [*crowd.refresh().values(), str(uuid.uuid4())])
        states[crowd.base] = crowd.tracks()
        crowd.attempt(kind, **fields)
    latest = crowd.tracks()
    for revision in rng.sample(sorted(states), 8):
        track = rng.choice(states[revision])
        response = crowd.attempt("restore", identity=track["id"], revision=revision)
        assert track in crowd.tracks()
        assert_well_formed(crowd.tracks())
        if response.status_code == 200:
            crowd.do("undo", target=response.json()["id"])
        assert crowd.tracks() == latest


@pytest.mark.generated
@pytest.mark.parametrize("seed", first_of(range(4)))
def test_whatever_stale_editors_do_cuboids_change_only_where_the_log_says(sequence, crowd, member, seed):
    rng, editors = random.Random(seed), [member(), member(), member()]
    seen, own = {editor: editor.refresh() for editor in editors}, {editor: [] for editor in editors}
    outcomes = Counter()
    for _ in range(70):
        editor, before = rng.choice(editors), xs(sequence)
        if rng.random() < 0.4:
            seen[editor] = editor.refresh()
        undoing = own[editor] and rng.random() < 0.3
        kind, fields = (
            ("undo", {"target": own[editor].pop()}) if undoing else random_change(rng, [*seen[editor].values()])
        )
        response = editor.attempt(kind, **fields)
        outcomes[response.status_code] += 1
        own[editor] += [response.json()["id"]] if response.status_code == 200 else []
        numbers = {str(key): number for key, number in sequence.identities.values_list("uuid", "number")}
        touched = {
            (numbers[span["identity"]], frame)
            for span in response.json().get("touched", [])
            for frame in range(span["first"], min(span["last"], 15) + 1)
        }
        after = xs(sequence)
        for number in {*before, *after}:
            for frame in range(16):
                if (number, frame) not in touched:
                    assert after.get(number, {}).get(frame) == pytest.approx(before.get(number, {}).get(frame))
        assert_well_formed(editor.tracks())
    assert set(outcomes) <= {200, 400, 409}
    assert outcomes[200] > 20
    assert outcomes[409] > 3


@pytest.mark.django_db(transaction=True)
def test_simultaneous_editors_get_distinct_numbers_and_revisions(sequence, member):
    def work(editor):
        for x in range(5):
            editor.draw({0: x})
        connection.close()

    editors = [member() for _ in range(4)]
    threads = [threading.Thread(target=work, args=[editor]) for editor in editors]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert list(xs(sequence)) == list(range(1, 21))
    assert [edit["revision"] for edit in editors[0].get("operations/")["edits"]] == list(range(1, 21))


@pytest.mark.parametrize(
    ("kind", "fields", "status"),
    [
        ("set_keyframe", {"frame": 4, "cuboid": {"y": 3}}, 409),
        ("delete", {}, 409),
        ("describe", {"locked": True}, 409),
        ("set_keyframe", {"frame": 14, "cuboid": {"y": 3}}, 200),
    ],
)
def test_a_drag_sees_what_a_colleague_stores_while_it_waits_for_the_lock(member, monkeypatch, kind, fields, status):
    one, other, in_turn = member(), member(), services.in_turn
    identity = one.draw({0: 0, 8: 8, 12: 12, 15: 15})
    one.refresh()
    other.refresh()

    def overtaken(**options):
        monkeypatch.setattr(services, "in_turn", in_turn)
        other.do(kind, identity=identity, **fields)
        return in_turn(**options)

    monkeypatch.setattr(services, "in_turn", overtaken)
    assert one.attempt("set_keyframe", identity=identity, frame=4, cuboid={"x": 1}).status_code == status
    xs_stored = [
        key["cuboid"]["x"] for track in one.tracks() for part in track["segments"] for key in part["keyframes"]
    ]
    assert (1 in xs_stored) == (status == 200)


def test_a_drag_that_arrives_twice_at_once_is_stored_once(member, monkeypatch):
    editor, in_turn, answers = member(), services.in_turn, []
    operation = editor.operation("set_keyframe", identity=editor.draw({0: 0, 8: 8}), frame=4, cuboid={"x": 1})

    def overtaken(**options):
        monkeypatch.setattr(services, "in_turn", in_turn)
        answers.append(editor.post("operations/", operation).json())
        return in_turn(**options)

    monkeypatch.setattr(services, "in_turn", overtaken)
    assert [editor.post("operations/", operation).json()] == answers
    assert editor.get("operations/", after=0)["revision"] == 3
