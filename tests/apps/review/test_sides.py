"""No side of a card reaches across a place where its track may change person."""

import pytest

from annotator.apps.review import contexts
from annotator.apps.review.selectors import queues_of
from tests.apps.review.staging import as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, first_card

LEAPER = walk(1, 16, 39, (-0.5, 2), (3, 2))
# What is proposed, what the tracker believes, and its weak links. Person 1 may change on the way into frame 16.
CHANGES = {
    "a weak link": ([ANN], [ANN], {(1, 16): 0.6}),
    "another tracklet": ([ANN], [ANN[:16], as_id(2, ANN[16:])], {}),
    "a jump": ([ANN[:16], LEAPER], [ANN[:16], LEAPER], {}),
}


def spans(hall):
    doubts = queues_of(hall, contexts.stretch_of(hall)).parts[0].doubts
    return [(each.question, side.frame[0], side.frame[-1]) for each in doubts for side in each.sides if side.id[0] == 1]


@pytest.mark.parametrize("change", CHANGES)
def test_no_side_crosses_a_change_and_the_track_is_not_confident(hall, reviewer, change):
    proposed, believed, links = CHANGES[change]
    stage_run(hall, proposed, believed, weak_links=links | {(1, 21): 0.9})
    assert [span for span in spans(hall) if span[1] < 16 <= span[2]] == []
    assert [span[1:] for span in spans(hall) if span[0] == "real"] == [(0, 15), (16, 39)]
    assert reviewer.editor.get("contact-sheet/")["confident"] == []


def test_an_answer_accepts_nothing_beyond_a_close_meeting(hall, reviewer):
    # They are closest between frames 15 and 16.
    passer = walk(2, 0, 31, (-0.62, -3.9), (-0.62, -0.1))
    stage_run(hall, [ANN[:20], passer, as_id(3, ANN[22:])], [ANN, passer])
    card = first_card(reviewer, "same")
    assert [(each["first"], each["last"]) for each in card["subjects"]] == [(16, 19), (22, 28)]
    reviewer.answer(card, "yes")
    assert reviewer.editor.states()[1][0] == (0, 15, "proposed")


def test_a_cut_shows_what_lies_beyond_the_doubtful_frames_and_loses_none(hall, reviewer):
    stage_run(hall, [ANN], [ANN], weak_links={(1, 19): 0.6, (1, 20): 0.1, (1, 22): 0.6})
    card = first_card(reviewer, "same", thorough=True)
    assert [(each["first"], each["last"]) for each in card["subjects"]] == [(13, 18), (22, 26)]
    assert card["frames"] == list(range(13, 27))
    reviewer.answer(card, "no")
    assert [(own[0][0], own[-1][1]) for own in reviewer.editor.states().values()] == [(0, 19), (20, 39)]


@pytest.mark.parametrize(("y", "parts"), [(2, [(0, 39)]), (-1, [(0, 15), (16, 39)])])
def test_a_missed_stretch_stops_at_a_bad_link_only_if_somebody_else_is_near(hall, y, parts):
    stage_run(hall, [ANN], [ANN, walk(2, 0, 39, (-3, y), (3, y))], weak_links={(2, 16): 0.3})
    doubts = queues_of(hall, contexts.stretch_of(hall)).parts[0].doubts
    assert [tuple(each.subjects[0].frame[[0, -1]]) for each in doubts if each.question == "missing"] == parts
