import uuid

import pytest

from annotator.apps.labels.models import Segment
from tests.editing import cuboid, xs


@pytest.fixture
def crew(member):
    """A researcher, and two annotators who have frames 0-7 and 8-15."""
    lead, ann, bob = member("researcher"), member("annotator"), member("annotator")
    listed = lead.post("assignments/", {"assignees": [ann.user.username, bob.user.username]}).json()
    ann.range, bob.range = (f"/api/assignments/{each['id']}/" for each in listed)
    return lead, ann, bob


def send(editor, url, **body):
    return editor.http.post(url, body, format="json")


def work(editor):
    lists = editor.http.get("/api/work/").json()
    return [[(each["first"], each["state"]) for each in lists[name]] for name in ("own", "to_review")]


def test_frames_are_divided_evenly_with_none_left_out_or_given_twice(member):
    lead, ann = member("curator"), member("annotator").user.username
    made = lead.post("assignments/", {"assignees": [ann, "local"], "first": 2, "ranges_each": 2}).json()
    assert [(each["first"], each["last"], each["assignee"]) for each in made] == [
        (2, 5, ann),
        (6, 9, ann),
        (10, 12, "local"),
        (13, 15, "local"),
    ]
    for body, status in [
        ({"last": 2}, 409),
        ({"last": 1, "ranges_each": 3}, 400),
        ({"first": 1, "last": 0}, 400),
        ({"last": 1, "assignees": [ann, "nobody"]}, 400),
    ]:
        assert lead.post("assignments/", {"assignees": [ann]} | body).status_code == status
    assert lead.get("assignments/") == made


def test_a_range_goes_to_review_back_and_to_review_again(crew):
    lead, ann, bob = crew
    assert send(bob, ann.range + "submission/").status_code == 403
    assert send(lead, ann.range + "verdict/", approved=True).status_code == 409
    send(ann, ann.range + "submission/", note="The door is hard")
    assert [work(each) for each in crew] == [
        [[], [(0, "in_review")]],
        [[(0, "in_review")], []],
        [[(8, "assigned")], []],
    ]
    assert send(lead, ann.range + "verdict/", approved=False, note=" ").status_code == 400
    send(lead, ann.range + "verdict/", approved=False, note="Somebody is missing")
    lead.http.put(bob.range, {"assignee": ann.user.username}, format="json")
    assert work(ann)[0] == [(0, "sent_back"), (8, "assigned")]
    send(ann, ann.range + "submission/")
    events = send(lead, ann.range + "verdict/", approved=True).json()["events"]
    assert [(each["state"], each["note"]) for each in events] == [
        ("assigned", ""),
        ("in_review", "The door is hard"),
        ("sent_back", "Somebody is missing"),
        ("in_review", ""),
        ("approved", ""),
    ]
    assert ann.http.delete(ann.range + "submission/").status_code == 409
    assert [work(lead), work(ann)] == [[[], []], [[(8, "assigned")], []]]


def test_approving_accepts_and_finishes_the_range_alone_and_can_be_taken_back(sequence, crew, monkeypatch):
    lead, ann, _ = crew
    walker, *_ = [ann.draw({0: 0, 15: 3}, y=y) for y in range(3)]
    Segment.objects.update(state=0)
    before = xs(sequence)
    monkeypatch.setattr("annotator.apps.team.approvals._TRACKS_AT_ONCE", 2)
    send(ann, ann.range + "submission/")
    send(lead, ann.range + "verdict/", approved=True)
    assert list(lead.states().values()) == [[(0, 7, "accepted"), (8, 15, "proposed")]] * 3
    assert (xs(sequence), lead.get("notes/")["done"]) == (before, [[0, 7]])
    ann.refresh()
    for frame, edits in ((12, 0), (3, 1)):
        ann.do("set_keyframe", identity=walker, frame=frame, cuboid=cuboid(1))
        assert lead.http.get(ann.range).json()["edits_since_approval"] == edits
    send(lead, ann.range + "verdict/", approved=False, note="Moved since")
    assert lead.get("notes/")["done"] == []


def test_verifying_in_one_range_leaves_the_rest_of_the_track_to_the_next(sequence, crew):
    _, ann, bob = crew
    walker = ann.draw({0: 0, 15: 3})
    Segment.objects.update(state=0)
    before = xs(sequence)
    bob.refresh()
    verified = ann.do("accept", identities=[walker], state="verified", first=0, last=7)
    assert ann.get("contact-sheet/", first=0, last=7)["tracks"] == []
    (row,) = bob.get("contact-sheet/", first=8, last=15, rows_from=8, rows_to=15)["tracks"]
    assert (row["identity"], row["first"], row["last"], row["state"]) == (walker, 8, 15, "proposed")
    ann.do("undo", target=verified)
    assert ann.states() == {1: [(0, 15, "proposed")]}
    bob.refresh()
    ann.do("accept", identities=[walker], state="verified", first=0, last=7)
    # Bob has not seen that, and it does not stand in his way.
    bob.do("accept", identities=[walker], state="verified", first=8, last=15)
    assert (bob.states(), xs(sequence)) == ({1: [(0, 7, "verified"), (8, 15, "verified")]}, before)


def test_both_annotators_and_the_reviewer_see_who_crosses_and_who_was_given_two_numbers(crew):
    lead, ann, bob = crew
    ann.draw({0: -2, 15: 2}, y=-3)
    stopped, halted = ann.draw({0: -2, 7: 0}, y=0), ann.draw({0: -2, 7: 0}, y=3)
    ann.draw({0: 3, 2: 3}, y=3)
    double = bob.draw({9: 0.5, 15: 2}, y=0.2)
    bob.draw({8: 3, 15: 3}, y=3)
    seen = {"before": 7, "after": 8, "crossing": [1], "stopping": [3], "starting": [6], "twins": [[2, 5]]}
    assert bob.http.get(bob.range).json()["start"] == lead.http.get(ann.range).json()["end"] == seen
    assert ann.http.get(ann.range).json()["start"] is None
    bob.refresh()
    bob.do("merge", identity=stopped, other=double, bridge=True)
    bob.do("set_keyframe", identity=halted, frame=12, cuboid=cuboid(0.5, 3))
    assert lead.http.get(bob.range).json()["start"] == seen | {"crossing": [1, 2, 3], "stopping": [], "twins": []}


def test_a_sprinter_with_two_numbers_is_paired_and_a_walker_as_far_off_is_not(crew):
    _, ann, bob = crew
    ann.draw({0: -16.8, 7: 0}, y=-3)
    ann.draw({0: -2, 7: 0}, y=3)
    bob.draw({8: 2.4, 15: 19.2}, y=-3)
    bob.draw({8: 2.4, 15: 4}, y=3)
    assert bob.http.get(bob.range).json()["start"]["twins"] == [[1, 3]]


def test_progress_counts_frames_and_edits_by_person_and_keeps_who_has_left(sequence, crew):
    lead, ann, bob = crew
    ann.draw({0: 0, 7: 1})
    send(ann, ann.range + "submission/")
    send(lead, ann.range + "verdict/", approved=True)
    bob.user.memberships.all().delete()
    progress = lead.http.get(f"/api/projects/{sequence.project_id}/progress/").json()
    none = {"assigned": 0, "sent_back": 0, "in_review": 0, "approved": 0}
    people = {each["username"]: (each["role"], each["frames"], each["edits"]) for each in progress["people"]}
    assert [people[each.user.username] for each in crew] == [
        ("researcher", none, 0),
        ("annotator", none | {"approved": 8}, 2),
        (None, none | {"assigned": 8}, 0),
    ]
    (walk,) = progress["sequences"]
    assert (walk["frames"], walk["done_frames"]) == (none | {"assigned": 8, "approved": 8}, 8)
    assert (work(bob), bob.http.get(bob.range).status_code) == ([[], []], 404)


def approved_untouched(crew, people):
    """Proposals over all frames, of which Ann's range is approved."""
    lead, ann, _ = crew
    tracks = [ann.draw({0: 0, 15: 3}, y=y) for y in range(people)]
    Segment.objects.update(state=0)
    ann.do("mark_done", first=0, last=1, done=True)
    send(ann, ann.range + "submission/")
    assert send(lead, ann.range + "verdict/", approved=True).status_code == 200
    ann.refresh()
    return tracks


def test_sending_back_leaves_an_untouched_range_as_it_was_before_its_approval(crew):
    lead, ann, _ = crew
    approved_untouched(crew, 2)
    for _ in range(2):
        send(lead, ann.range + "verdict/", approved=False, note="Nobody has looked")
        assert list(lead.states().values()) == [[(0, 15, "proposed")]] * 2
        assert [key["frame"] for key in lead.tracks()[0]["segments"][0]["keyframes"]] == [0, 15]
        assert lead.get("notes/")["done"] == [[0, 1]]
        send(ann, ann.range + "submission/")
        send(lead, ann.range + "verdict/", approved=True)
        assert lead.get("notes/")["done"] == [[0, 7]]


def test_sending_back_keeps_what_people_have_done_since_the_approval(sequence, crew):
    lead, ann, _ = crew
    moved, verified, described, undone, split = approved_untouched(crew, 5)
    ann.do("set_keyframe", identity=moved, frame=3, cuboid=cuboid(1))
    ann.do("accept", identities=[verified], state="verified", first=0, last=3)
    ann.do("renumber", identity=described, number=30)
    ann.do("undo", target=ann.do("set_keyframe", identity=undone, frame=3, cuboid=cuboid(1)))
    ann.do("split", identity=split, frame=4, new_identity=str(uuid.uuid4()))
    ann.do("mark_done", first=4, last=5, done=True)
    before = xs(sequence)
    send(lead, ann.range + "verdict/", approved=False, note="Look at the rest")
    in_range = {number: [each for each in segments if each[0] < 8] for number, segments in lead.states().items()}
    assert in_range == {
        1: [(0, 7, "accepted")],
        2: [(0, 3, "verified"), (4, 7, "proposed")],
        30: [(0, 7, "proposed")],
        4: [(0, 15, "proposed")],
        5: [(0, 3, "accepted")],
        31: [(4, 7, "accepted")],
    }
    assert (xs(sequence), lead.get("notes/")["done"]) == (before, [[0, 1], [4, 5]])


def test_a_reviewer_is_told_how_much_nobody_has_checked_and_approves_no_more_than_that(crew):
    lead, ann, bob = crew
    ann.draw({0: 0, 15: 3})
    Segment.objects.update(state=0)
    ann.draw({2: 0, 3: 0}, y=2)
    send(ann, ann.range + "submission/")
    report = lead.http.get(ann.range).json()
    assert [report.get(name) for name in ("cuboids", "proposed_cuboids", "undone_frames")] == [10, 8, 8]
    ann.draw({5: 0}, y=-2)
    assert send(lead, ann.range + "verdict/", approved=True, revision=report["revision"]).status_code == 409
    report = lead.http.get(ann.range).json()
    bob.draw({12: 0}, y=-2)
    assert send(lead, ann.range + "verdict/", approved=True, revision=report["revision"]).status_code == 200


def test_a_verdict_from_a_page_that_shows_an_earlier_submission_is_refused(crew, member):
    lead, ann, _ = crew
    shown = send(ann, ann.range + "submission/").json()
    send(member("curator"), ann.range + "verdict/", approved=False, note="Somebody is missing")
    newest = send(ann, ann.range + "submission/").json()
    assert send(lead, ann.range + "verdict/", approved=True, base=shown.get("version")).status_code == 409
    assert send(lead, ann.range + "verdict/", approved=True, base=newest["version"]).status_code == 200


def test_a_track_is_restored_past_an_approval_which_holds_until_it_is_sent_back(sequence, crew):
    lead, ann, _ = crew
    person = ann.draw({0: 0, 15: 0})
    sequence.segments.update(state=0)
    revision, before = ann.get("outline/")["revision"], xs(sequence)
    ann.do("set_keyframe", identity=person, frame=3, cuboid=cuboid(1))
    send(ann, ann.range + "submission/")
    send(lead, ann.range + "verdict/", approved=True)
    ann.do("restore", identity=person, revision=revision)
    assert (xs(sequence), ann.states()[1]) == (before, [(0, 7, "accepted"), (8, 15, "proposed")])
    send(lead, ann.range + "verdict/", approved=False, note="Look again")
    ann.refresh()
    ann.do("restore", identity=person, revision=revision)
    assert ann.states()[1] == [(0, 15, "proposed")]


def test_a_track_is_restored_past_an_approval_that_accepted_it_and_was_sent_back(sequence, crew):
    lead, ann, _ = crew
    (person,) = approved_untouched(crew, 1)
    revision = ann.get(f"tracks/{person}/history/")[1]["revision"]
    send(lead, ann.range + "verdict/", approved=False, note="Nobody has looked")
    ann.refresh()
    before = ann.tracks()
    ann.do("set_keyframe", identity=person, frame=3, cuboid=cuboid(1))
    ann.do("restore", identity=person, revision=revision)
    assert ann.tracks() == before
