"""What a run withheld is listed for the editor, and one operation accepts it."""

import uuid

import pytest

from annotator.apps.review import candidates
from annotator.vision.review.evidence import Evidence
from tests.apps.review.staging import stage_run, walk
from tests.editing import Editor, xs

SURE = walk(1, 0, 39, (-3, -2), (3, -2))
UNSURE = walk(2, 8, 27, (-2, 2), (1.8, 2), score=0.4)


def listed(editor, first=0, last=39):
    return editor.get("candidates/", first=first, last=last)


def spans(editor, *frames):
    return [(each["points"][0]["frame"], each["points"][-1]["frame"]) for each in listed(editor, *frames)]


def change_for(candidate):
    if joins := dict(candidate["continues"] or {}):
        return {"identity": joins.pop("identity"), "joins": joins, "points": candidate["points"]}
    return {"identity": str(uuid.uuid4()), "points": candidate["points"]}


@pytest.fixture
def editor(reviewer):
    return reviewer.editor


def test_only_what_is_likely_lasting_inside_the_region_and_on_nobody_is_listed(hall, editor):
    assert listed(editor) == []
    unlikely, flicker = walk(3, 0, 39, (0, 0), score=0.15), walk(4, 5, 5, (3, 3), score=0.6)
    outside, double = walk(5, 0, 39, (4.1, 0), score=0.6), walk(6, 0, 39, (-3, -1.9), (3, -1.9), score=0.6)
    stage_run(hall, [SURE], [SURE, UNSURE, unlikely, flicker, outside, double])
    (candidate,) = listed(Editor(hall, "annotator"), 10, 12)
    assert (candidate["probability"], candidate["continues"]) == (0.4, None)
    assert [(each["frame"], each["cuboid"]["x"]) for each in candidate["points"]] == [(8, -2), (27, 1.8)]
    assert listed(editor, 28, 39) == listed(editor, 50, 60) == []


def test_a_candidate_becomes_an_accepted_person_until_that_is_undone_and_is_gone_once_deleted(hall, editor):
    stage_run(hall, [SURE], [SURE, UNSURE])
    editor.refresh()
    (candidate,) = listed(editor)
    operation = editor.do("accept_candidate", **change_for(candidate))
    assert (editor.states()[2], xs(hall)[2][18], listed(editor)) == ([(8, 27, "accepted")], 0, [])
    editor.do("undo", target=operation)
    assert (list(editor.states()), listed(editor)) == ([1], [candidate])
    editor.do("accept_candidate", **(change := change_for(candidate)))
    editor.do("delete", identity=change["identity"])
    assert listed(editor) == []


def test_a_candidate_on_a_labelled_tracklet_continues_that_track_without_a_gap(hall, editor):
    stage_run(hall, [SURE[:20]], [SURE], step=2)
    editor.refresh()
    editor.do("accept_candidate", **change_for(*listed(editor)))
    assert editor.states() == {1: [(0, 19, "proposed"), (20, 38, "accepted")]}


def test_a_locked_track_is_not_continued(hall, editor):
    stage_run(hall, [SURE[:20]], [SURE])
    editor.do("describe", identity=editor.refresh()[1], locked=True)
    assert [each["continues"] for each in listed(editor)] == [None]


@pytest.mark.parametrize("continues", [False, True])
def test_neither_a_second_click_nor_a_colleague_makes_a_second_person(hall, editor, continues):
    stage_run(hall, [UNSURE[:5]] if continues else [], [UNSURE])
    colleague, (candidate,) = Editor(hall, "annotator"), listed(editor)
    editor.refresh()
    editor.do("accept_candidate", **change_for(candidate))
    assert editor.attempt("accept_candidate", **change_for(candidate)).status_code in (400, 409)
    assert colleague.attempt("accept_candidate", **change_for(candidate)).status_code == 409
    assert list(editor.states()) == [1]


def test_somebody_who_only_crosses_is_no_obstacle(hall, editor):
    stage_run(hall, [], [UNSURE])
    change = change_for(*listed(editor))
    editor.draw({8: 2, 28: -2}, y=2)
    editor.do("accept_candidate", **change)
    assert editor.states()[2] == [(8, 27, "accepted")]


def test_done_frames_get_no_candidate_even_if_they_were_not_tracked(hall, editor):
    stage_run(hall, [], [UNSURE], step=2)
    change = change_for(*listed(editor))
    editor.refresh()
    editor.do("mark_done", first=17, last=17, done=True)
    assert editor.attempt("accept_candidate", **change).status_code == 409
    assert spans(editor) == [(8, 16), (18, 26)]
    for _ in range(2):
        editor.do("accept_candidate", **change_for(listed(editor)[0]))
    assert editor.states() == {1: [(8, 16, "accepted"), (18, 26, "accepted")]}


@pytest.mark.parametrize(("verdict", "left"), [("no", []), ("unsure", [(8, 27)])])
def test_a_reviewers_no_removes_it(hall, reviewer, editor, verdict, left):
    stage_run(hall, [], [walk(2, 8, 27, (-2, 2), (1.8, 2))])
    reviewer.answer(reviewer.card("missing"), verdict)
    assert spans(editor) == left


def test_only_the_surroundings_of_the_range_are_read(hall, editor, monkeypatch):
    stage_run(hall, [], [SURE])
    read, asked = Evidence.read, []
    monkeypatch.setattr(candidates, "_BEYOND_S", 1)
    monkeypatch.setattr(Evidence, "read", lambda *place, **how: asked.append(place[1].tolist()) or read(*place, **how))
    assert spans(editor, 20, 21) == [(16, 25)]
    assert asked == [list(range(16, 26))]
