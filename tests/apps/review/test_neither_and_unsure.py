import pytest

from annotator.apps.review import contexts
from annotator.apps.review.selectors import queues_of
from tests.apps.review.staging import Reviewer, as_id, stage_run
from tests.apps.review.test_answers import ANN, BOB, MISTAKES, first_card, what_is_asked
from tests.editing import Editor, xs

SPLIT = [ANN[:20], as_id(3, ANN[22:])], [ANN]


def places(reviewer):
    return reviewer.editor.get("places-to-fix/")["places"]


def is_dealt(reviewer, card):
    return card["key"] in [each["key"] for each in reviewer.hand(thorough=True)["cards"]]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_every_fault_of_every_card_teaches_nothing_and_is_undone_in_one_step(hall, reviewer, mistake):
    proposed, believed, kind, _ = MISTAKES[mistake]
    stage_run(hall, proposed, believed)
    card, before = first_card(reviewer, kind), reviewer.editor.tracks()
    for fault in card["faults"]:
        answered = reviewer.answer(card, "neither", kind=fault["kind"], side=fault["side"], text="A pram")
        assert (reviewer.editor.tracks() != before, len(places(reviewer))) == (fault["deletes"], not fault["deletes"])
        assert not any(
            each.outcome or each.refused for each in queues_of(hall, contexts.stretch_of(hall)).parts[0].asked
        )
        assert not is_dealt(reviewer, card)
        reviewer.editor.do("undo", target=answered["edit"]["id"])
        assert (reviewer.editor.tracks(), places(reviewer)) == (before, [])
        (card,) = reviewer.hand(1, prefer=card["key"])["cards"]


def test_the_question_returns_once_its_place_is_resolved(hall, reviewer):
    stage_run(hall, [ANN], [ANN, BOB])
    card = first_card(reviewer, "missing")
    reviewer.answer(card, "neither", kind="other", text="Two children")
    (place,) = places(reviewer)
    assert (place["number"], place["text"], place["place"]["y"]) == (None, "Two children", 2)
    reviewer.editor.refresh()
    reviewer.editor.do("resolve_comment", comment=place["id"], resolved=True)
    assert is_dealt(reviewer, card)


def test_nobody_there_deletes_only_that_side_and_asks_about_the_rest(hall, reviewer):
    stage_run(hall, *SPLIT)
    card = first_card(reviewer, "same")
    reviewer.answer(card, "neither", kind="nobody", side=1)
    assert [(min(own), max(own)) for own in xs(hall).values()] == [(0, 19), (card["subjects"][1]["last"] + 1, 39)]
    (following,) = reviewer.hand(1)["cards"]
    assert (following["kind"], following["subjects"][0]["number"]) == ("real", card["subjects"][1]["number"])


def test_nobody_there_leaves_a_verified_side_as_a_place_to_fix(hall, reviewer):
    stage_run(hall, *SPLIT)
    reviewer.editor.do("accept", identities=[reviewer.editor.refresh()[1]], state="verified")
    before = xs(hall)
    reviewer.answer(first_card(reviewer, "same"), "neither", kind="nobody", side=0)
    assert (xs(hall), [each["text"] for each in places(reviewer)]) == (before, ["Nobody is there in frames 13-19."])


def test_a_mixed_side_leads_to_the_question_that_splits_it(hall, reviewer):
    stage_run(hall, *SPLIT, weak_links={(1, 16): 0.9})
    reviewer.answer(first_card(reviewer, "same"), "neither", kind="mixed", side=0)
    (following,) = reviewer.hand(1)["cards"]
    assert (following["no"], following["frame"], len(places(reviewer))) == ("Split the track", 16, 1)
    reviewer.answer(following, "no")
    assert places(reviewer) == []


def test_a_fault_that_the_card_does_not_offer_changes_nothing(hall, reviewer):
    stage_run(hall, *SPLIT)
    card, edits = first_card(reviewer, "same"), hall.edits.count()
    faults = [{}, {"kind": "other"}, {"kind": "other", "text": " "}, {"kind": "mixed"}, {"kind": "off", "side": 2}]
    assert [reviewer.attempt(card, "neither", **fault).status_code for fault in faults] == [400] * 5
    assert reviewer.attempt(card, "yes", kind="off", side=0).status_code == 400
    assert hall.edits.count() == edits
    reviewer.answer(card, "yes")


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_second_reviewer_takes_an_unsure_card_even_after_another_run(hall, reviewer, mistake):
    proposed, believed, kind, verdict = MISTAKES[mistake]
    stage_run(hall, proposed, believed)
    card, name = first_card(reviewer, kind), reviewer.editor.user.username
    hall.answers.all().delete()
    reviewer.answer(card, "unsure")
    stage_run(hall, proposed, believed)
    second = Reviewer(Editor(hall, "annotator"))
    hand = second.hand(unsure_author=name)
    assert hand["unsure"] == [{"author": name, "count": 1}]
    assert [(what_is_asked(each), each["unsure_author"]) for each in hand["cards"]] == [(what_is_asked(card), name)]
    second.answer(hand["cards"][0], verdict)
    assert second.hand()["unsure"] == []


def test_unsure_on_a_second_look_becomes_a_place_to_fix(hall, reviewer):
    stage_run(hall, *SPLIT)
    card = first_card(reviewer, "same")
    reviewer.answer(card, "unsure")
    assert not is_dealt(reviewer, card)
    (again,) = reviewer.hand(unsure_author=reviewer.editor.user.username)["cards"]
    reviewer.answer(again, "unsure")
    assert (reviewer.hand()["unsure"], [each["frame"] for each in places(reviewer)]) == ([], [22])
