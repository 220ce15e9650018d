"""What a person decided about proposals outlives a run."""

import uuid
from dataclasses import replace

import numpy as np
import pytest

from annotator.apps.labels.models import State
from annotator.apps.review import contexts, selectors
from annotator.apps.review.selectors import queues_of
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.tables import Tracks
from annotator.formats.tracks_csv import write_tracks
from tests.apps.review.staging import Reviewer, as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB, MISTAKES, first_card, paths, stored
from tests.editing import Editor, command, cuboid, xs


def moved(tracks, x=0.0, y=0.0):
    return replace(tracks, cuboids=replace(tracks.cuboids, position=tracks.cuboids.position + np.array([x, y, 0])))


def extents(sequence, **filters):
    return {number: (own.frame[0], own.frame[-1]) for number, own in stored(sequence, **filters).by_id()}


def asked(sequence, question):
    ranked = queues_of(sequence, contexts.stretch_of(sequence)).ranked
    return [each.doubt for each in ranked if each.doubt.question == question]


def import_run(sequence, *tracks):
    write_tracks(path := sequence.folder / "outside.csv", Tracks.concatenate(tracks).in_frame_order())
    command("import_run", sequence.name, path)


def with_classes(sequence, *names):
    hat = {"name": "hat", "kind": "checkbox", "choices": []}
    sequence.project.classes = [{"name": name, "attributes": [hat]} for name in names]
    sequence.project.save()


def test_somebody_who_was_turned_down_is_proposed_by_no_run_until_that_is_undone(hall, reviewer):
    stage_run(hall, [ANN], [ANN, BOB[9:31]], step=3)
    answered = reviewer.answer(first_card(reviewer, "missing"), "no")
    # Other boxes, which here and there put the track further off.
    wobbly = Tracks.concatenate([moved(BOB[7:14], y=0.3), moved(BOB[14:24], y=0.8), moved(BOB[24:33], y=0.3)])
    stage_run(hall, [ANN, wobbly])
    assert extents(hall) == {1: (0, 39)}
    assert len(reviewer.editor.get("contact-sheet/")["confident"]) == 1
    assert asked(hall, "missing") == []
    import_run(hall, ANN, BOB[9:31])
    assert extents(hall) == {1: (0, 39)}
    reviewer.editor.do("undo", target=answered["edit"]["id"])
    stage_run(hall, [ANN, BOB[9:31]])
    assert extents(hall) == {1: (0, 39), 2: (9, 30)}


def test_turning_down_a_shadow_leaves_the_person_beside_it(hall, reviewer):
    shadow = as_id(2, moved(ANN, y=0.45))
    stage_run(hall, [ANN], [ANN, shadow])
    reviewer.answer(first_card(reviewer, "missing"), "no")
    stage_run(hall, [ANN, shadow], step=3)
    assert paths(stored(hall)) == paths(ANN)
    stage_run(hall, [moved(ANN, y=0.24)])
    assert extents(hall) == {1: (0, 39)}


def test_a_proposal_on_a_refused_path_is_not_confident_and_goes_with_the_next_run(hall, reviewer):
    stage_run(hall, [ANN], [ANN, BOB])
    editor, answered = reviewer.editor, reviewer.answer(first_card(reviewer, "missing"), "no")
    undo = editor.do("undo", target=answered["edit"]["id"])
    stage_run(hall, [ANN, BOB])
    editor.do("undo", target=undo)
    assert [track["confident"] for track in editor.get("contact-sheet/")["tracks"]] == [True, False]
    stage_run(hall, [ANN, BOB])
    assert paths(stored(hall)) == paths(ANN)


def test_a_track_that_was_said_to_end_is_not_lengthened_or_offered_for_joining(hall, reviewer):
    stage_run(hall, [], [ANN], step=2)
    import_run(hall, ANN[:8])
    card = first_card(reviewer, "goes_on")
    reviewer.answer(card, "no")
    stage_run(hall, [ANN])
    # What lies beyond the card has been seen by nobody, and is proposed as somebody else.
    assert list(extents(hall).values()) == [(0, 7), (card["subjects"][0]["last"] + 2, 39)]
    assert asked(hall, "join") == asked(hall, "goes_on") == []


def test_a_swap_that_was_denied_is_not_asked_at_another_moment_of_the_same_meeting(hall, reviewer, monkeypatch):
    def side_by_side(closest):
        apart = [min(0.62 + abs(row - closest) / 8, 0.95) if 10 <= row < 31 else 2 for row in range(40)]
        return as_id(2, Tracks.concatenate([moved(ANN[row : row + 1], y=y) for row, y in enumerate(apart)]))

    monkeypatch.setattr("annotator.vision.review.ranking.chances", lambda doubts, *_: np.full(len(doubts), 0.5))
    stage_run(hall, [ANN, side_by_side(14)])
    (swap,) = asked(hall, "swap")
    (card,) = reviewer.hand(1, prefer=swap.key, thorough=True)["cards"]
    reviewer.answer(card, "no")
    stage_run(hall, [ANN, side_by_side(27)], step=3)
    assert asked(hall, "swap") == []


def test_a_swap_that_was_put_right_holds_beyond_the_gaps_in_a_track(hall, reviewer):
    left, right = walk(1, 0, 39, (-3, -3), (3, 3)), walk(2, 0, 39, (-3, 3.3), (3, -2.7))[6:]
    swapped = [left[:3], left[6:20], as_id(1, right[14:]), right[:14], as_id(2, left[20:])]
    stage_run(hall, swapped, [left, right])
    reviewer.answer(first_card(reviewer, "swap"), "yes")
    stage_run(hall, swapped, [left, right])
    assert extents(hall) == {1: (0, 39), 2: (6, 39)}


def test_a_merge_holds_for_the_part_of_a_track_beyond_a_gap(hall, reviewer):
    broken = [ANN[:12], as_id(3, ANN[26:30]), as_id(3, ANN[36:])]
    stage_run(hall, broken, [ANN])
    (join,) = asked(hall, "join")
    (card,) = reviewer.hand(1, prefer=join.key, thorough=True)["cards"]
    reviewer.answer(card, "yes")
    stage_run(hall, broken, [ANN])
    assert extents(hall) == {1: (0, 39)}


@pytest.mark.parametrize("question", ["missing", "goes_on"])
def test_following_a_person_overrules_a_no_that_was_a_mistake(hall, reviewer, question):
    editor = reviewer.editor
    stage_run(hall, [] if question == "missing" else [ANN[:20]], [ANN])
    reviewer.answer(first_card(reviewer, question), "no")
    person = editor.draw({19: ANN.cuboids.position[19, 0]}, y=-2) if question == "missing" else editor.refresh()[1]
    editor.do(**editor.post("follow/", {"identity": person, "frame": 19}).json())
    assert [track["confident"] for track in editor.get("contact-sheet/")["tracks"]] == [True]
    for _ in range(2):
        stage_run(hall, [ANN])
        assert paths(stored(hall)) == paths(ANN)


def test_a_cuboid_that_was_confirmed_is_not_doubled_by_the_suggestion(hall, reviewer):
    astray = [ANN[:14], moved(ANN[14:24], y=1.5), ANN[24:]]
    stage_run(hall, astray, [ANN])
    reviewer.answer(first_card(reviewer, "fit"), "yes")
    stage_run(hall, [ANN])
    assert paths(stored(hall)) == paths(Tracks.concatenate(astray))


def test_a_refusal_and_a_deletion_move_with_the_calibration(hall, reviewer):
    ghost = walk(3, 0, 39, (-2, 0))
    stage_run(hall, [ANN, ghost], [ANN, BOB[8:], ghost])
    reviewer.editor.do("delete", identity=reviewer.editor.refresh()[2])
    reviewer.answer(first_card(reviewer, "missing"), "no")
    # The same cameras, in a world whose origin is 1.5 m further along y.
    shifted = [
        each | {"t": (each["t"] + np.array(each["R"]) @ [0, 1.5, 0]).tolist()}
        for each in current_calibration(hall).cameras
    ]
    hall.calibrations.create(version=2, cameras=shifted)
    stage_run(hall, [moved(each, y=-1.5) for each in (ANN, BOB[8:], ghost)])
    assert paths(stored(hall)) == paths(moved(ANN, y=-1.5))
    assert list(extents(hall)) == [1]
    assert asked(hall, "missing") == []


def comment_on(editor, identity, frame):
    editor.do("comment", comment=str(uuid.uuid4()), identity=identity, frame=frame, text=f"at {frame}")


def test_numbers_and_comments_follow_the_people_through_a_run(hall, reviewer):
    editor = reviewer.editor
    stage_run(hall, [ANN[:28], as_id(1, BOB[28:]), BOB[:28], as_id(2, ANN[28:])])
    people = editor.refresh()
    for frame in (5, 35):
        comment_on(editor, people[1], frame)
    # This run puts the swap right, and counts its tracks the other way round.
    stage_run(hall, [as_id(8, moved(ANN, y=0.1)), as_id(7, BOB)], step=3)
    assert editor.refresh() == people
    assert xs(hall)[1][0] == -3
    assert [each["identity"] for each in editor.get("notes/")["comments"]] == [people[1], people[2]]


def test_a_description_and_a_number_survive_a_run_that_replaces_and_splits_the_track(hall, reviewer):
    editor = reviewer.editor
    with_classes(hall, "person", "child")
    stage_run(hall, [ANN])
    editor.do("describe", identity=editor.refresh()[1], label="child", attributes={"hat": True})
    editor.do("renumber", identity=editor.refresh()[1], number=17)
    stage_run(hall, [moved(ANN[:30], y=0.2), as_id(5, moved(ANN[30:], y=0.2))])
    described = [(track["number"], track["label"], track["attributes"]) for track in editor.tracks()]
    assert described == [(17, "child", {"hat": True}), (18, "child", {"hat": True})]
    assert stored(hall, state=State.PROPOSED).cuboids.position[:, 1] == pytest.approx([-1.8] * 40)


@pytest.mark.parametrize("found", [[], [ANN]], ids=["nobody", "both as one"])
def test_proposals_that_somebody_spoke_of_stay_where_a_run_has_no_track_for_them(hall, reviewer, found):
    editor = reviewer.editor
    stage_run(hall, [ANN[:20], as_id(2, ANN[20:]), as_id(3, BOB), walk(4, 0, 39, (0, 0))])
    for number, identity in list(editor.refresh().items()):
        if xs(hall)[number].keys() != set(range(40)):
            editor.do("renumber", identity=identity, number=10 + min(xs(hall)[number]))
        elif xs(hall)[number][0] == 3:
            comment_on(editor, identity, 5)
    stage_run(hall, found)
    assert extents(hall, state=State.PROPOSED) == {2: (0, 39), 10: (0, 19), 30: (20, 39)}


def test_a_merge_on_a_card_keeps_the_number_that_somebody_chose(hall, reviewer):
    stage_run(hall, *MISTAKES["split"][:2])
    reviewer.editor.do("renumber", identity=reviewer.editor.refresh()[2], number=17)
    reviewer.answer(first_card(reviewer, "same"), "yes")
    assert extents(hall) == {17: (0, 39)}


def test_a_double_that_was_merged_in_the_editor_is_not_proposed_again(hall, reviewer):
    editor, doubled = reviewer.editor, [ANN, as_id(2, moved(ANN[10:30], y=0.4))]
    stage_run(hall, doubled)
    people = editor.refresh()
    editor.do("merge", identity=people[1], other=people[2])
    stage_run(hall, doubled)
    assert extents(hall) == {1: (0, 39)}
    assert editor.get("deleted-tracks/") == []


def test_a_run_leaves_a_locked_proposal_as_it_is(hall, reviewer):
    stage_run(hall, [ANN[:30]])
    reviewer.editor.do("describe", identity=reviewer.editor.refresh()[1], locked=True)
    before = reviewer.editor.tracks()
    stage_run(hall, [moved(ANN, y=0.2)])
    assert reviewer.editor.tracks()[:1] == before
    assert reviewer.editor.states() == {1: [(0, 29, "proposed")], 2: [(30, 39, "proposed")]}


def suitcase_beside_ann(hall, editor):
    with_classes(hall, "pedestrian", "suitcase")
    identity = str(uuid.uuid4())
    editor.do("create", identity=identity, frame=0, cuboid=cuboid(-3, -1.6), label="suitcase")
    editor.do("set_keyframe", identity=identity, frame=19, cuboid=cuboid(ANN.cuboids.position[19, 0], -1.6))
    return identity


def test_a_suitcase_does_not_take_the_proposals_of_the_walker_beside_it(hall, reviewer):
    suitcase_beside_ann(hall, reviewer.editor)
    stage_run(hall, [ANN])
    assert extents(hall) == {1: (0, 19), 2: (0, 39)}
    assert [track["label"] for track in reviewer.editor.tracks()] == ["suitcase", "pedestrian"]


def test_a_proposal_that_was_given_another_class_is_not_proposed_as_a_person_again(hall, reviewer):
    with_classes(hall, "person", "mannequin")
    stage_run(hall, [ANN, BOB])
    reviewer.editor.do("describe", identity=reviewer.editor.refresh()[2], label="mannequin")
    stage_run(hall, [ANN, BOB], step=3)
    assert [(track["number"], track["label"]) for track in reviewer.editor.tracks()] == [
        (1, "person"),
        (2, "mannequin"),
    ]


def test_cards_are_about_the_projects_classes_of_people(hall, reviewer):
    editor = reviewer.editor
    with_classes(hall, "pedestrian", "suitcase")
    stage_run(hall, [], [BOB])
    reviewer.answer(first_card(reviewer, "missing"), "yes")
    editor.draw({0: -3, 19: -2, 20: 2, 39: 3})
    assert [track["label"] for track in editor.tracks()] == ["pedestrian"] * 2
    assert [doubt.frame for doubt in asked(hall, "cut") if doubt.glaring] == [20]


def test_a_suitcase_is_neither_followed_nor_snapped_and_does_not_stop_a_person(hall, reviewer):
    editor = reviewer.editor
    suitcase = suitcase_beside_ann(hall, editor)
    stage_run(hall, [], [moved(ANN, y=0.2)])
    assert editor.post("follow/", {"identity": suitcase, "frame": 19}).status_code == 400
    snapped = editor.post("snap/", {"frame": 19, "cuboid": cuboid(0, -1.6), "label": "suitcase"})
    assert "suitcase" in snapped.json()["detail"]
    walker = editor.draw({30: ANN.cuboids.position[30, 0]}, y=-1.8)
    editor.do(**editor.post("follow/", {"identity": walker, "frame": 30}).json())
    assert extents(hall)[2] == (0, 39)


def test_a_run_proposes_in_the_frames_that_are_not_done(hall, reviewer):
    reviewer.editor.draw({0: -3, 39: 3}, y=-2)
    reviewer.editor.do("mark_done", first=10, last=19, done=True)
    stage_run(hall, [ANN, BOB])
    assert reviewer.editor.states()[2] == [(0, 9, "proposed"), (20, 39, "proposed")]


@pytest.mark.parametrize(
    ("mistake", "verdict"),
    [("long gap", "yes"), ("astray", "no"), ("astray", "yes"), ("swapped", "no"), ("short", "yes")],
)
def test_an_answer_accepts_no_cuboid_outside_the_cards_clip(hall, reviewer, mistake, verdict):
    proposed, believed, kind, _ = MISTAKES.get(mistake, ([ANN[:15], as_id(3, ANN[23:])], [ANN], "same", None))
    stage_run(hall, proposed, believed)
    card = first_card(reviewer, kind)
    reviewer.answer(card, verdict)
    drawn = [point["frame"] for figure in card["figures"] if figure["role"] != "other" for point in figure["points"]]
    accepted = stored(hall, state=State.ACCEPTED).frame
    # A clip has at most 16 frames, so a long one skips some.
    assert [frame for frame in accepted if np.abs(np.array(drawn) - frame).min() > 1] == []


def test_two_reviewers_who_answer_one_question_at_once_conflict(hall, reviewer, monkeypatch):
    stage_run(hall, [ANN], [ANN, BOB])
    colleague = Reviewer(Editor(hall, "annotator"))
    # Their ranges differ by a frame, so each is dealt the question.
    ours, theirs = first_card(reviewer, "missing"), colleague.hand(1, first=1)["cards"][0]
    queue = queues_of(hall, contexts.stretch_of(hall, 1))
    reviewer.answer(ours, "no")
    # The colleague's request has read the queue just before that.
    monkeypatch.setattr(selectors, "queues_of", lambda *_: queue)
    assert (theirs["kind"], colleague.attempt(theirs, "yes").status_code) == ("missing", 409)
    assert list(extents(hall)) == [1]


def test_a_card_counts_whole_cameras_and_no_more_than_there_are(hall, reviewer):
    stage_run(hall, [], [BOB])
    evidence = contexts.basis_of(hall, contexts.stretch_of(hall)).evidence
    evidence.views[:21], evidence.coverage[:] = 3, 3
    assert reviewer.card("missing")["reason"].startswith("Seen by about 3 of the 3 cameras")


def test_a_first_track_that_begins_beside_another_leaves_the_queue_working(hall, reviewer):
    reviewer.editor.draw({4: 0, 20: 3})
    reviewer.editor.draw({0: 0, 20: 0}, y=0.6)
    assert reviewer.hand()["cards"] == []
