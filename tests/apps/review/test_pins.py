import uuid
from dataclasses import replace

import numpy as np
import pytest

from annotator.apps.labels.selectors import revision_of
from annotator.apps.review import contexts
from annotator.apps.review.selectors import queues_of
from annotator.apps.runs.outputs import output_at
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from annotator.vision.reid.embedded import Embedded
from annotator.vision.review.looks import Crops
from tests.apps.review.staging import as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB, EAST, WEST, paths, stored
from tests.editing import command
from tests.vision.staging import embedded_as


def swapped_at(frame, one, other):
    return [Tracks.concatenate([a[:frame], as_id(a.id[0], b[frame:])]) for a, b in ((one, other), (other, one))]


SWAPPED = swapped_at(20, EAST, WEST)


def attempt(editor, sequence, track, frame, **who):
    operation = {"id": str(uuid.uuid4()), "client": editor.client, "base": revision_of(sequence)}
    return editor.post("pins/", operation | {"identity": editor.refresh()[track], "frame": frame} | who)


def pin(editor, sequence, track, frame, **who):
    response = attempt(editor, sequence, track, frame, **who)
    assert response.status_code == 200, response.content
    return response.json()


def same_people(sequence, *tracks):
    """Away from frame 20, where two that pass may change places a frame early or late."""
    ours, theirs = (rows[np.abs(rows.frame - 19.5) > 1] for rows in (stored(sequence), Tracks.concatenate(tracks)))
    return paths(ours) == paths(theirs)


def test_a_pin_far_from_a_swap_puts_both_tracks_right_and_is_undone_in_one_step(hall, reviewer):
    stage_run(hall, SWAPPED)
    editor = reviewer.editor
    before = editor.tracks()
    pinned = pin(editor, hall, 2, 37, number=1)
    assert same_people(hall, EAST, WEST)
    assert stored(hall).between(37, 37).in_id_order().cuboids.position[0] == pytest.approx(
        EAST.cuboids.position[37], abs=0.01
    )
    undone = editor.do("undo", target=pinned["edit"]["id"])
    assert editor.tracks() == before
    editor.do("undo", target=undone)
    assert same_people(hall, EAST, WEST)


def test_a_pin_that_agrees_with_the_labels_moves_nobody_and_counts_once(hall, reviewer):
    stage_run(hall, [EAST, WEST, as_id(3, ANN[:10]), as_id(4, ANN[12:])])
    editor, before, key = reviewer.editor, paths(stored(hall)), str(uuid.uuid4())
    first, again = (pin(editor, hall, 1, 35, number=1, id=key) for _ in range(2))
    assert (first, paths(stored(hall)), hall.answers.count()) == (again, before, 1)
    assert (35, 35, "accepted") in editor.states()[1]


def test_a_pin_joins_a_track_that_was_lost_for_a_while(hall, reviewer):
    stage_run(hall, [ANN[:12], as_id(3, ANN[18:]), BOB])
    pin(reviewer.editor, hall, 3, 30, number=1)
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN, BOB]))


def test_somebody_else_cuts_the_track_where_it_is_weakest(hall, reviewer):
    stage_run(hall, [ANN[:15], ANN[25:]], [ANN])
    pin(reviewer.editor, hall, 1, 37)
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN[:15], as_id(2, ANN[25:])]))


def test_a_pin_deletes_the_duplicate_that_it_takes_the_place_of(hall, reviewer):
    beside = replace(ANN.cuboids, position=ANN.cuboids.position + np.array([0, 0.2, 0]))
    stage_run(hall, [ANN[:22], as_id(3, replace(ANN, cuboids=beside)[16:]), BOB])
    pin(reviewer.editor, hall, 3, 19, number=1)
    rows = stored(hall)
    assert (len(rows.classes), rows[rows.id == 1].frame.tolist()) == (2, list(range(40)))


def test_a_number_that_nobody_has_names_the_whole_track(hall, reviewer):
    stage_run(hall, [ANN, BOB])
    pin(reviewer.editor, hall, 1, 30, number=23)
    rows = stored(hall)
    assert paths(rows[rows.id == 23]) == paths(ANN)


@pytest.mark.parametrize("protection", ["verified", "locked"])
def test_a_pin_never_changes_verified_or_locked_work(hall, reviewer, protection):
    stage_run(hall, SWAPPED)
    editor = reviewer.editor
    if protection == "locked":
        editor.do("describe", identity=editor.refresh()[1], locked=True)
    else:
        editor.do("accept", identities=[editor.refresh()[1]], state="verified")
    before = editor.tracks()
    assert attempt(editor, hall, 2, 37, number=1).status_code == 409
    assert editor.tracks() == before


def test_a_comment_goes_with_its_cuboid(hall, reviewer):
    stage_run(hall, SWAPPED)
    editor = reviewer.editor
    editor.do("comment", comment=str(uuid.uuid4()), identity=editor.refresh()[2], frame=30, text="hat")
    pin(editor, hall, 2, 37, number=1)
    assert hall.comments.get().identity.number == 1


def test_a_pin_reaches_beyond_the_stretch_that_is_solved(hall, reviewer, monkeypatch):
    monkeypatch.setattr(contexts, "STRETCH_S", 7)
    monkeypatch.setattr(contexts, "_OVERLAP_S", 1)
    stage_run(hall, SWAPPED)
    pin(reviewer.editor, hall, 2, 28, number=1)
    assert same_people(hall, EAST, WEST)


def side_by_side(frames, half_apart_m):
    both = walk(1, 0, 39, (-3, 1), (3, 1)), walk(2, 0, 39, (-3, -1), (3, -1))
    for track in both:
        track.cuboids.position[:, 1] *= np.interp(track.frame, frames, half_apart_m)
    return both


def test_an_earlier_pin_tells_at_which_of_two_meetings_the_tracks_swapped(hall, reviewer):
    stage_run(hall, swapped_at(28, *side_by_side([0, 8, 14, 20, 28, 34], [1.2, 0.12, 1.2, 1.2, 0.18, 1.2])))
    pin(reviewer.editor, hall, 1, 17, number=1)
    pin(reviewer.editor, hall, 2, 38, number=1)
    rows = stored(hall)
    assert (rows.cuboids.position[(rows.id == 1) & (np.abs(rows.frame - 28) > 2), 1] > 0).all()


def give_looks(monkeypatch, people):
    """Each of these has a look of their own, in every frame."""
    rows = Tracks.concatenate(people)
    embedded = embedded_as(np.eye(len(people), dtype=np.float32)[rows.id - 1], rows.id)
    embedded = Embedded(replace(embedded.samples, frame=rows.frame, position=rows.cuboids.position), embedded.vectors)
    of = Crops.of
    monkeypatch.setattr(Crops, "of", lambda _, instants: of(embedded, instants))


def test_a_track_whose_looks_change_is_asked_about_first_and_the_lookalike_is_offered_first(
    hall, reviewer, monkeypatch
):
    people = [*side_by_side([0, 20, 40], [1.2, 0.3, 1.2]), as_id(3, ANN), as_id(4, BOB)]
    give_looks(monkeypatch, people)
    stage_run(hall, [*swapped_at(20, *people[:2]), *people[2:]])
    chances = {min(each.doubt.people): each.chance for each in ranked(hall) if each.doubt.question == "who"}
    assert min(chances[1], chances[2]) > 0.5 > 0.05 > chances.get(3, 0)
    (card,) = reviewer.hand(1, prefer=open_doubts(hall, "who")[0].key)["cards"]
    assert {choice["number"] for choice in card["choices"][:2]} == {1, 2}
    assert "do not look like" in card["reason"]


@pytest.mark.parametrize("frame", [10, 30])
def test_how_the_pinned_people_look_tells_at_which_of_two_meetings_they_swapped(hall, reviewer, monkeypatch, frame):
    people = side_by_side([0, 10, 20, 30, 40], [1.2, 0.05, 1.2, 0.05, 1.2])
    give_looks(monkeypatch, people)
    stage_run(hall, swapped_at(frame, *people))
    pin(reviewer.editor, hall, 2, 39, number=1)
    rows = stored(hall)
    assert (rows.cuboids.position[(rows.id == 1) & (rows.frame % 20 != 10), 1] > 0).all()


def ranked(sequence):
    return queues_of(sequence, contexts.stretch_of(sequence)).ranked


def open_doubts(sequence, question):
    return [each.doubt for each in ranked(sequence) if each.doubt.question == question]


def answer_at(sequence, reviewer, question, frame, verdict):
    doubt = min(open_doubts(sequence, question), key=lambda each: abs(each.frame - frame))
    reviewer.answer(reviewer.hand(1, prefer=doubt.key)["cards"][0], verdict)


def test_two_moments_that_were_told_apart_stay_apart_when_the_guessed_cut_is_joined_again(hall, reviewer):
    stage_run(hall, [ANN], weak_links={(1, 12): 0.3, (1, 28): 0.6})
    pin(reviewer.editor, hall, 1, 38)
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN[:12], as_id(2, ANN[12:])]))
    answer_at(hall, reviewer, "join", 12, "yes")
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN[:28], as_id(2, ANN[28:])]))


def test_a_wrong_pin_gives_way_to_the_second_answer_that_contradicts_it(hall, reviewer):
    stage_run(hall, [ANN], weak_links={(1, 10): 0.3, (1, 20): 0.4, (1, 30): 0.5})
    pin(reviewer.editor, hall, 1, 38)
    answer_at(hall, reviewer, "join", 10, "yes")
    answer_at(hall, reviewer, "join", 20, "yes")
    assert paths(stored(hall)) == paths(ANN)


def test_a_pinned_track_is_not_asked_whether_it_is_real(hall, reviewer):
    stage_run(hall, [replace(ANN, score=np.full(40, 0.6))])
    assert open_doubts(hall, "real")
    pin(reviewer.editor, hall, 1, 30, number=1)
    assert not open_doubts(hall, "real")


def test_the_queue_asks_who_this_is_and_a_choice_corrects_the_swap(hall, reviewer):
    stage_run(hall, SWAPPED)
    (card,) = reviewer.hand(1, prefer=open_doubts(hall, "who")[0].key)["cards"]
    own, other = card["choices"]
    assert (own["number"], card["subjects"][0]["first"] > 30) == (card["subjects"][0]["number"], True)
    reviewer.answer(card, "no", person=other["place"])
    assert same_people(hall, EAST, WEST)


def test_two_pins_that_agree_settle_the_meeting_between_them(hall, reviewer):
    stage_run(hall, [EAST, WEST], SWAPPED)
    assert open_doubts(hall, "swap")
    pin(reviewer.editor, hall, 1, 2, number=1)
    assert open_doubts(hall, "swap")
    pin(reviewer.editor, hall, 1, 38, number=1)
    assert not open_doubts(hall, "swap")


@pytest.mark.parametrize("who", [{"number": 1, "person": {"frame": 1, "x": 0, "y": 0}}, {"frame": 35}, {"number": -1}])
def test_a_bad_pin_changes_nothing(hall, reviewer, who):
    stage_run(hall, [ANN[:20], BOB])
    revision = revision_of(hall)
    assert attempt(reviewer.editor, hall, 1, **{"frame": 5} | who).status_code == 400
    assert revision_of(hall) == revision


@pytest.mark.networks
def test_a_later_run_obeys_the_pins(sequence, scene_folder, member):
    """The pins say what the boxes do not: that the walker is somebody else at the end."""
    command("import_detections", "walk", scene_folder / "detections.csv")
    command("propose", "walk", "--wait", "--no-appearance")
    pin(member(), sequence, 1, 14)
    command("propose", "walk", "--wait", "--no-appearance")
    output = output_at(sequence.runs.last(), instants_of(sequence))
    on_the_walker = output[
        np.abs(output.cuboids.position[:, 1] - stored(sequence).in_id_order().cuboids.position[0, 1]) < 0.5
    ]
    assert len(set(on_the_walker.id[np.isin(on_the_walker.frame, [0, 14])])) == 2
