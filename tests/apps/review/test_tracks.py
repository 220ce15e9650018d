"""Following, the contact sheet, and keyframe decimation."""

import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.apps.labels.models import State
from annotator.apps.review import contexts
from annotator.apps.review.selectors import queues_of
from annotator.data.tables import Instants, Tracks
from annotator.vision.decimation import decimated
from annotator.vision.review.ranking import find_doubts
from calibration.cuboid import Cuboids, wrap_angle
from tests.apps.review.staging import as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB, EAST, MISTAKES, WEST, first_card, paths, stored
from tests.editing import command, xs
from tests.scenes import walkers


def follow(editor, identity, frame):
    response = editor.post("follow/", {"identity": identity, "frame": frame})
    assert response.status_code == 200, response.content
    return editor.do(**response.json())


def test_following_passes_somebody_and_stops_at_the_proposals_for_that_person_without_taking_them(hall, reviewer):
    stage_run(hall, [EAST[:10], as_id(3, EAST[30:]), WEST], [EAST, WEST])
    editor = reviewer.editor
    identity = editor.draw({14: EAST.cuboids.position[14, 0]}, y=0.2)
    before, others = editor.tracks(), stored(hall, state=State.PROPOSED)
    assert len(editor.post("follow/", {"identity": identity, "frame": 14}).json()["meets"]) == 2
    editor.refresh()
    operation = follow(editor, identity, 14)
    rows = stored(hall)
    assert paths(rows[rows.id != 4]) == paths(others)
    assert rows[rows.id == 4].cuboids.position == pytest.approx(EAST.cuboids.position[10:30], abs=0.06)
    assert editor.states()[4] == [(10, 13, "proposed"), (14, 14, "verified"), (15, 29, "proposed")]
    assert "already labelled as 1 and 3" in editor.post("follow/", {"identity": identity, "frame": 14}).json()["detail"]
    editor.do("undo", target=operation)
    assert editor.tracks() == before


def test_following_takes_the_tracklet_that_goes_on_and_not_one_that_passes_or_continues_somebody_else(hall, reviewer):
    passing = walk(3, 0, 39, (0.1, 2), (0.1, -2))
    stage_run(hall, [], [EAST[:19], WEST[:19], passing, as_id(4, WEST[21:]), as_id(5, EAST[21:])])
    follow(reviewer.editor, reviewer.editor.draw({5: EAST.cuboids.position[5, 0]}, y=0.15), 5)
    assert stored(hall).cuboids.position == pytest.approx(EAST.cuboids.position, abs=0.06)


def test_following_reads_on_for_as_long_as_the_person_goes_on(hall, reviewer, monkeypatch):
    stage_run(hall, [], [ANN, BOB[16:22]])
    editor, read, sources_of = reviewer.editor, [], contexts.sources_of
    monkeypatch.setattr("annotator.apps.review.following._REACHES_S", (3, 300))
    monkeypatch.setattr(contexts, "sources_of", lambda *given: read.append(given[1]) or sources_of(*given))
    follow(editor, editor.draw({19: BOB.cuboids.position[19, 0]}, y=BOB.cuboids.position[19, 1]), 19)
    assert len(read) == 2
    follow(editor, editor.draw({19: ANN.cuboids.position[19, 0]}, y=-2), 19)
    assert {number: (min(own), max(own)) for number, own in xs(hall).items()} == {1: (16, 21), 2: (0, 39)}


def test_a_queue_is_kept_while_somebody_holds_a_card_of_it_and_few_others_are(hall, reviewer, monkeypatch):
    monkeypatch.setattr(contexts, "_MOST_IDLE_BOXES", -1)
    stage_run(hall, [ANN], [ANN, BOB])
    assert reviewer.hand(first=1)["cards"]
    held, idle = (weakref.ref(queues_of(hall, contexts.stretch_of(hall, first))) for first in (1, 2))
    for first in (3, 4):
        queues_of(hall, contexts.stretch_of(hall, first))
    assert (held() is queues_of(hall, contexts.stretch_of(hall, 1)), idle()) == (True, None)


def test_following_works_from_imported_boxes_alone(sequence, scene_folder, member):
    editor = member()
    identity = editor.draw({8: 0}, y=-1.5)
    assert "detections" in editor.post("follow/", {"identity": identity, "frame": 8}).json()["detail"]
    command("import_detections", "walk", scene_folder / "detections.csv")
    follow(editor, identity, 8)
    truth = walkers(16)
    assert list(xs(sequence)[1].values()) == pytest.approx(truth.cuboids.position[truth.id == 1, 0], abs=0.25)


def test_following_stops_at_finished_frames_and_at_checked_work(hall, reviewer):
    stage_run(hall, [ANN[30:]], [ANN])
    editor = reviewer.editor
    editor.do("accept", identities=[editor.refresh()[1]], state="verified")
    editor.do("mark_done", first=0, last=4, done=True)
    follow(editor, editor.draw({14: ANN.cuboids.position[14, 0]}, y=-2), 14)
    assert {number: (min(own), max(own)) for number, own in xs(hall).items()} == {1: (30, 39), 2: (5, 29)}


def test_only_tracks_without_doubts_are_confident_and_verified_ones_leave_the_sheet(hall, reviewer):
    stage_run(hall, [ANN, BOB[:20], as_id(3, BOB[22:])], [ANN, BOB])
    editor = reviewer.editor
    sheet = editor.get("contact-sheet/")
    assert [(track["number"], track["confident"]) for track in sheet["tracks"]] == [(1, True), (2, False), (3, False)]
    assert sheet["confident"] == [editor.refresh()[1]]
    frames = [crop["frame"] for crop in sheet["tracks"][0]["crops"]]
    assert (len(frames), min(frames) < 4, max(frames) > 35) == (12, True, True)
    editor.do("accept", identities=sheet["confident"], state="verified")
    assert [track["number"] for track in editor.get("contact-sheet/", offset=1)["tracks"]] == [3]


def test_the_sheet_lists_every_unverified_track_and_counts_those_outside_its_range(hall, reviewer):
    stage_run(hall, [ANN, BOB, walk(3, 30, 39, (0, 0))], step=4)
    editor = reviewer.editor
    hall.identities.filter(number=2).update(label="suitcase")
    assert [track["number"] for track in editor.get("contact-sheet/")["tracks"]] == [1, 2, 3]
    # Between two frames of the run.
    sheet = editor.get("contact-sheet/", first=5, last=6, rows_from=5, rows_to=6)
    assert [[row[key] for key in ("label", "first", "last", "is_part", "confident")] for row in sheet["tracks"]] == [
        ["person", 5, 6, True, False],
        ["suitcase", 5, 6, True, False],
    ]
    editor.refresh()
    editor.do("accept", identities=[row["identity"] for row in sheet["tracks"]], state="verified", first=5, last=6)
    sheet = editor.get("contact-sheet/", first=5, last=6, rows_from=5, rows_to=6)
    assert [sheet[key] for key in ("tracks_in_range", "unverified_in_range", "unverified_elsewhere")] == [2, 0, 3]


def test_a_card_in_the_hand_counts_as_a_question_left(hall, reviewer):
    stage_run(hall, [ANN[:20], as_id(3, ANN[22:]), BOB], [ANN, BOB])
    reviewer.answer(reviewer.card("same"), "yes")
    (lesser,) = reviewer.hand(1, thorough=True)["cards"]
    hand = reviewer.hand(1, holding=[lesser["id"]])
    assert (len(hand["cards"]), hand["questions"]) == (1, 1)


def test_remembered_doubts_are_those_that_a_fresh_look_finds(hall, reviewer):
    stage_run(hall, [EAST[:12], as_id(3, EAST[14:30]), WEST[5:], as_id(4, BOB[9:])], [EAST, WEST, as_id(5, ANN)])
    for verdict in ["yes", "no", "yes", "yes"]:
        reviewer.answer(reviewer.hand(1, thorough=True)["cards"][0], verdict)
        context = queues_of(hall, contexts.stretch_of(hall)).parts[0].context
        remembered = [(each.key, each.stake_s, each.features) for each in find_doubts(context)]
        assert context.memory
        context.memory.clear()
        assert remembered == [(each.key, each.stake_s, pytest.approx(each.features)) for each in find_doubts(context)]


def test_a_straight_walk_with_a_pause_thins_to_four_keyframes():
    rows = Tracks.concatenate(
        [walk(1, 0, 10, (0, 0), (3, 0)), walk(1, 11, 19, (3, 0)), walk(1, 20, 30, (3, 0), (6, 0))]
    )
    assert decimated(rows, Instants(np.arange(31), np.arange(31) / 4)).frame.tolist() == [0, 10, 20, 30]


@given(st.integers(0, 10**6), st.integers(1, 80))
def test_a_thinned_track_stays_within_the_stated_tolerance(seed, count):
    rng = np.random.default_rng(seed)
    instants = Instants(np.arange(count), np.cumsum(rng.uniform(0.1, 0.5, count)))
    position, yaw = np.cumsum(rng.normal(0, 0.1, (count, 3)), axis=0), wrap_angle(np.cumsum(rng.normal(0, 0.4, count)))
    rows = Tracks(instants.frame, np.ones(count), Cuboids(position, np.ones((count, 3)), yaw), np.ones(count))
    kept = decimated(rows, instants)
    again = kept.cuboids.interpolated(instants.times_of(kept.frame), instants.time)
    assert np.linalg.norm(again.position - position, axis=1).max() <= 0.2
    assert np.abs(wrap_angle(again.yaw - yaw)).max() <= np.radians(45)


def test_the_sheet_counts_the_gaps_of_a_track(hall, reviewer):
    stage_run(hall, [ANN[:10], ANN[15:20], ANN[21:], BOB])
    assert [track["gaps"] for track in reviewer.editor.get("contact-sheet/")["tracks"]] == [2, 0]


def test_a_clip_draws_whoever_stands_far_behind_its_person(hall, reviewer):
    # Each camera stands in a corner, and so looks at one of them across the middle.
    around = [walk(index + 1, 0, 39, at) for index, at in enumerate([(3, 3), (-3, 3), (-3, -3), (3, -3)])]
    stage_run(hall, [*around, walk(5, 10, 16, (0, 0))], around)
    card = reviewer.card("real")
    drawn = {each["number"] for each in card["figures"] if each["role"] == "other"}
    assert drawn >= {camera + 1 for camera in card["cameras"]} > set()


def test_a_clip_draws_its_track_once_in_every_frame(hall, reviewer):
    stage_run(hall, *MISTAKES["swapped"][:2])
    card = first_card(reviewer, "who")
    own = [each for each in card["figures"] if each["number"] == card["subjects"][0]["number"]]
    assert [each["role"] for each in own] == ["a", "other"]
    assert sorted(point["frame"] for each in own for point in each["points"]) == card["frames"]


def test_the_sheet_counts_only_the_questions_that_the_queue_will_ask(hall, reviewer):
    stage_run(hall, *MISTAKES["swapped"][:2])
    assert all(track["questions"] for track in reviewer.editor.get("contact-sheet/")["tracks"])
    while (hand := reviewer.hand(1))["questions"]:
        reviewer.answer(hand["cards"][0], "unsure")
    assert [track["questions"] for track in reviewer.editor.get("contact-sheet/")["tracks"]] == [0, 0]
