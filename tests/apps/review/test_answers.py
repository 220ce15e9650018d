import uuid
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import State
from annotator.apps.review import contexts
from annotator.apps.review.selectors import queues_of
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from annotator.vision.review.training import spoiled
from tests.apps.review.staging import Reviewer, as_id, stage_run, walk
from tests.editing import Editor, cuboid, xs
from tests.variants import first_of

ANN, BOB = walk(1, 0, 39, (-3, -2), (3, -2)), walk(2, 0, 39, (3, 2), (-3, 2))
# They pass each other at frame 20.
EAST, WEST = walk(1, 0, 39, (-3, 0.15), (3, 0.15)), walk(2, 0, 39, (3, -0.15), (-3, -0.15))
ASTRAY = walk(1, 18, 21, (-0.23, -0.5), (0.23, -0.5))

# What is proposed, what the tracker believes, the card's kind, and the answer that gives the latter.
MISTAKES = {
    "split": ([ANN[:20], as_id(3, ANN[22:])], [ANN], "same", "yes"),
    "double": ([ANN, walk(3, 10, 20, (-1.46, -1.9), (0.08, -1.9))], [ANN], "same", "yes"),
    "stolen": ([ANN[:20], as_id(1, BOB[20:])], [ANN[:20], BOB[20:]], "same", "no"),
    "swapped": ([EAST[:20], as_id(1, WEST[20:]), WEST[:20], as_id(2, EAST[20:])], [EAST, WEST], "swap", "yes"),
    "false": ([ANN, walk(3, 10, 16, (1, 1))], [ANN], "real", "no"),
    "missing": ([ANN], [ANN, BOB], "missing", "yes"),
    "short": ([ANN[:30]], [ANN], "goes_on", "yes"),
    "astray": ([ANN[:18], ASTRAY, ANN[22:]], [ANN], "fit", "no"),
}


def paths(tracks):
    """Whatever their numbers, and to the decimetre."""
    return sorted(
        (track.frame.tolist(), track.cuboids.position[:, :2].round(1).tolist()) for _, track in tracks.by_id()
    )


def stored(sequence, **filters):
    instants = instants_of(sequence)
    return labels.tracks_at(labels.segments_of(sequence).filter(**filters), instants, instants)


def what_is_asked(card):
    """Without the people's numbers, which a run may change."""
    start = card["figures"][0]["points"][0]
    return card["question"], card["frame"], round(start["cuboid"]["x"], 1), round(start["cuboid"]["y"], 1)


def first_card(reviewer, kind, **asked):
    """Whatever is asked before it is put aside."""
    while (card := reviewer.hand(1, **asked)["cards"][0])["kind"] != kind:
        reviewer.answer(card, "unsure")
    return card


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_answer_corrects_the_mistake_outlives_a_run_and_is_undone_in_one_step(hall, reviewer, mistake):
    proposed, believed, kind, verdict = MISTAKES[mistake]
    stage_run(hall, proposed, believed)
    card = first_card(reviewer, kind)
    before = reviewer.editor.tracks()
    answered = reviewer.answer(card, verdict)
    assert paths(stored(hall)) == paths(Tracks.concatenate(believed))

    undone = reviewer.editor.do("undo", target=answered["edit"]["id"])
    assert reviewer.editor.tracks() == before
    assert reviewer.hand(1)["cards"][0]["subjects"] == card["subjects"]
    reviewer.editor.do("undo", target=undone)

    stage_run(hall, proposed, believed)
    assert paths(stored(hall)) == paths(Tracks.concatenate(believed))


def test_nobody_is_asked_whether_a_partly_verified_track_is_real(hall, reviewer):
    def doubted():
        queue = queues_of(hall, contexts.stretch_of(hall))
        return [each.doubt.people for each in queue.ranked if each.doubt.question == "real"]

    stage_run(hall, [ANN, BOB], [ANN, BOB])
    assert {1} in doubted()
    reviewer.editor.do("accept", identities=[reviewer.editor.refresh()[1]], state="verified", first=3)
    assert {1} not in doubted()


@pytest.mark.parametrize("verdict", ["the other", "unsure"])
@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.generated
def test_an_answer_that_finds_no_fault_moves_nobody_and_is_never_asked_again(hall, reviewer, mistake, verdict):
    proposed, believed, kind, correcting = MISTAKES[mistake]
    stage_run(hall, proposed, believed)
    card, before = first_card(reviewer, kind), xs(hall)
    reviewer.answer(card, "unsure" if verdict == "unsure" else {"yes": "no", "no": "yes"}[correcting])
    assert xs(hall) == before
    stage_run(hall, proposed, believed)
    assert paths(stored(hall)) == paths(Tracks.concatenate(proposed))
    asked = [what_is_asked(card)]
    while cards := reviewer.hand(1, thorough=True)["cards"]:
        asked.append(what_is_asked(cards[0]))
        reviewer.answer(cards[0], "unsure")
    assert len(asked) == len(set(asked))


def test_the_doubt_that_would_correct_the_most_comes_first(hall, reviewer):
    stage_run(hall, [ANN], [ANN, walk(3, 0, 5, (2, 0)), BOB])
    long, short = reviewer.hand()["cards"][:2]
    assert [(each["subjects"][0]["first"], each["subjects"][0]["last"]) for each in (long, short)] == [(0, 39), (0, 5)]
    assert long["gain"] == pytest.approx(40 * long["chance"])


def test_the_end_that_an_answer_opens_is_linked_to_whoever_really_continues_it(hall, reviewer):
    other = walk(2, 20, 39, (0.1, -1), (0.1, 3))
    stage_run(hall, [ANN[:20], as_id(1, other), as_id(3, ANN[20:])], [ANN, other])
    answered = reviewer.answer(first_card(reviewer, "same"), "no")
    assert "Moved" in answered["effect"]
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN, other]))


def test_two_reviewers_never_hold_cards_about_the_same_person_until_a_lease_lapses(hall, reviewer):
    proposed = [ANN[:20], as_id(3, ANN[22:]), BOB[:10], as_id(4, BOB[12:])]
    stage_run(hall, proposed, [ANN, BOB])
    colleague = Reviewer(Editor(hall, "annotator"))
    (mine,), theirs = reviewer.hand(1)["cards"], colleague.hand()["cards"]
    numbers = [{subject["number"] for card in hand for subject in card["subjects"]} for hand in ([mine], theirs)]
    assert theirs
    assert numbers[0].isdisjoint(numbers[1])
    assert colleague.attempt(mine, "yes").status_code == 409
    assert reviewer.hand(1, holding=[mine["id"]])["cards"] == [mine]

    hall.leases.update(until=timezone.now() - timedelta(seconds=1))
    assert colleague.hand(1)["cards"][0]["subjects"] == mine["subjects"]
    assert reviewer.attempt(mine, "yes").status_code == 409


def test_an_answer_sent_twice_counts_once(hall, reviewer):
    stage_run(hall, *MISTAKES["missing"][:2])
    card, operation = reviewer.card("missing"), str(uuid.uuid4())
    first, again = (reviewer.attempt(card, "yes", operation).json() for _ in range(2))
    assert first == again
    assert len(xs(hall)) == 2
    assert reviewer.attempt(card, "no", operation).status_code == 400
    assert reviewer.attempt(card, "yes").status_code == 409


def test_a_card_whose_tracks_have_changed_is_refused_and_changes_nothing(hall, reviewer):
    stage_run(hall, *MISTAKES["split"][:2])
    card, colleague = reviewer.card("same"), Editor(hall, "annotator")
    colleague.do("delete", identity=card["subjects"][1]["identity"])
    before = colleague.tracks()
    assert reviewer.attempt(card, "yes").status_code == 409
    assert colleague.tracks() == before


def test_a_proposal_deleted_in_the_editor_stays_away_until_that_is_undone(hall, reviewer):
    double = walk(3, 0, 39, (-3, -1.7), (3, -1.7))
    stage_run(hall, [ANN, BOB, double])
    editor = reviewer.editor
    people = editor.refresh()
    editor.do("delete", identity=people[2])
    deletion = editor.do("delete", identity=people[3])
    stage_run(hall, [ANN, BOB, double])
    assert paths(stored(hall)) == paths(ANN)
    assert reviewer.hand()["cards"] == []
    editor.do("undo", target=deletion)
    assert paths(stored(hall)) == paths(Tracks.concatenate([ANN, double]))


@pytest.mark.parametrize("kind", ["split", "merge", "swap"])
def test_what_was_decided_in_the_editor_is_not_asked(hall, reviewer, kind):
    stage_run(hall, [EAST[:20], as_id(3, WEST[22:])] if kind == "merge" else [EAST, WEST], [EAST, WEST])
    editor = reviewer.editor
    one, other = editor.refresh().values()
    fields = {"split": {"frame": 20, "new_identity": str(uuid.uuid4())}, "merge": {}, "swap": {"frame": 20}}[kind]
    edit = editor.do(kind, identity=one, **fields, **({} if kind == "split" else {"other": other}))

    def about_identity():
        ranked = queues_of(hall, contexts.stretch_of(hall)).ranked
        return [each.doubt for each in ranked if each.doubt.question in ("join", "cut", "swap") and each.chance > 0.1]

    assert about_identity() == []
    editor.do("undo", target=editor.do("undo", target=edit))
    assert about_identity() == []
    hall.edits.filter(uuid=edit).update(change={"kind": "by somebody's tracker"})
    editor.do("mark_done", first=0, last=0, done=True)
    assert about_identity()


def test_a_jump_in_hand_made_labels_is_found_and_gets_a_comment_not_a_change(hall, reviewer):
    editor = reviewer.editor
    editor.draw({0: -3, 19: -2, 20: 2, 39: 3})
    editor.draw({0: -3, 39: 3}, y=3)
    before = editor.tracks()
    (card,) = reviewer.hand()["cards"]
    assert (card["frame"], card["reason"]) == (20, "The track jumps 4.0 m in 0.2 s.")
    reviewer.answer(card, "no")
    assert editor.tracks() == before
    assert [(each["frame"], "changes person" in each["text"]) for each in editor.get("notes/")["comments"]] == [
        (20, True)
    ]


def test_two_hand_made_cuboids_on_one_spot_are_found(hall, reviewer):
    reviewer.editor.draw({0: -3, 39: 3})
    reviewer.editor.draw({0: -3, 39: 3}, y=0.1)
    assert [card["kind"] for card in reviewer.hand()["cards"]] == ["same"]


def test_the_queue_keeps_to_a_range_and_takes_a_long_one_in_overlapping_stretches(hall, reviewer, monkeypatch):
    stage_run(hall, *MISTAKES["split"][:2])
    assert "same" not in [card["kind"] for card in reviewer.hand(first=25, last=39)["cards"]]
    monkeypatch.setattr(contexts, "STRETCH_S", 5)
    monkeypatch.setattr(contexts, "_OVERLAP_S", 2)
    hand = reviewer.hand()
    assert (hand["first"], hand["last"], hand["next"], hand["cards"][0]["kind"]) == (0, 28, 20, "same")
    assert reviewer.hand(first=20)["next"] is None
    assert reviewer.editor.post("cards/", {"client": reviewer.editor.client, "first": 99}).status_code == 400


@pytest.mark.parametrize("last", [1, 3, 6])
def test_a_range_with_hardly_a_tracked_frame_is_no_error(hall, reviewer, last):
    stage_run(hall, [ANN], [ANN, BOB], step=3)
    assert reviewer.hand(first=1, last=last, thorough=True)["last"] == last
    assert len(reviewer.editor.get("contact-sheet/", first=1, last=last)["tracks"]) == 1


def test_a_card_in_hand_can_be_answered_after_it_has_lost_its_rank(hall, reviewer, monkeypatch):
    stage_run(hall, *MISTAKES["short"][:2])
    card = reviewer.card("goes_on")
    monkeypatch.setattr("annotator.vision.review.ranking.chances", lambda doubts, *_: np.full(len(doubts), 1e-6))
    reviewer.editor.do("mark_done", first=0, last=0, done=True)
    assert [each["id"] for each in reviewer.hand(holding=[card["id"]], thorough=True)["cards"]] == [card["id"]]
    reviewer.answer(card, "yes")
    assert paths(stored(hall)) == paths(ANN)


def test_a_sequence_without_labels_has_an_empty_queue(hall, reviewer):
    hand = reviewer.hand()
    assert (hand["cards"], hand["questions"], hand["has_evidence"]) == ([], 0, False)


@pytest.mark.generated
@pytest.mark.parametrize("seed", first_of(range(3)))
def test_no_sequence_of_answers_and_runs_changes_a_verified_cuboid(hall, reviewer, seed):
    rng, editor = np.random.default_rng(seed), reviewer.editor
    truth = Tracks.concatenate([walk(n, 0, 39, *rng.uniform(-2.5, 2.5, (2, 2)).tolist()) for n in range(1, 9)])

    def verified():
        rows = stored(hall, state=State.VERIFIED)
        return [np.asarray(each).tolist() for each in (rows.frame, rows.id, *vars(rows.cuboids).values())]

    def run():
        tracks = spoiled(rng, instants_of(hall), spoiled(rng, instants_of(hall), truth))
        stage_run(hall, [tracks], [truth], step=int(rng.choice([1, 3])))

    run()
    people = list(editor.refresh().values())
    editor.do("accept", identities=people[:2], state="verified")
    # Part of a track, which the next run carries on with a proposal.
    longest = max(editor.tracks()[2:], key=lambda track: track["segments"][-1]["last"] - track["segments"][0]["first"])
    editor.do("delete", identity=longest["id"], first=15)
    editor.do("accept", identities=[longest["id"]], state="verified")
    hall.identities.update(rejected=False)
    run()
    editor.do("create", identity=str(uuid.uuid4()), frame=20, cuboid=cuboid(*truth.cuboids.position[-20, :2]))
    before, corrections = verified(), 0
    for _ in range(30):
        cards = reviewer.hand(3, thorough=True)["cards"]
        if not cards or rng.random() < 0.1:
            run()
        else:
            effect = reviewer.answer(cards[rng.integers(len(cards))], rng.choice(["yes", "no"]))["effect"]
            corrections += "Nothing" not in effect
        assert verified() == before
    assert corrections > 5
