import uuid

import pytest

from annotator.apps.sequences.services import add_calibration
from tests.apps.calibrations.staging import nudged
from tests.apps.review.staging import stage_run, walk


def comment(editor, **fields):
    key = str(uuid.uuid4())
    return key, editor.do("comment", comment=key, text="Look <b>here</b>", **fields)


def listed(editor, **query):
    return [(each["frame"], each["number"], each["place"]) for each in editor.get("places-to-fix/", **query)["places"]]


def test_open_comments_on_people_and_on_the_ground_are_listed_until_resolved_and_outlive_a_run(hall, reviewer):
    editor, ann = reviewer.editor, walk(1, 0, 39, (-3, -2), (3, -2))
    stage_run(hall, [ann])
    comment(editor, identity=editor.refresh()[1], frame=30)
    key, _ = comment(editor, place={"x": 1, "y": 2.5}, frame=7)
    stage_run(hall, [ann])
    assert listed(editor) == [(7, None, {"x": 1, "y": 2.5}), (30, 1, None)]
    assert listed(editor, first=8) == [(30, 1, None)]
    assert reviewer.hand()["places_to_fix"] == 2

    resolving = editor.do("resolve_comment", comment=key, resolved=True)
    assert (listed(editor), reviewer.hand()["places_to_fix"]) == ([(30, 1, None)], 1)
    editor.do("undo", target=resolving)
    assert len(listed(editor)) == 2


@pytest.mark.parametrize("fields", [{}, {"place": {"x": 1}}, {"place": {"x": 1, "y": 2}, "identity": uuid.uuid4()}])
def test_a_comment_needs_either_a_person_or_a_whole_place(hall, reviewer, fields):
    response = reviewer.editor.attempt("comment", comment=uuid.uuid4(), frame=1, text="Who?", **fields)
    assert (response.status_code, hall.comments.count()) == (400, 0)


def test_a_place_stays_on_its_spot_of_the_pictures_under_a_new_calibration(hall, reviewer):
    comment(reviewer.editor, place={"x": 1, "y": 2}, frame=7)
    add_calibration(hall, nudged(hall))
    assert listed(reviewer.editor) == [(7, None, pytest.approx({"x": 1.3, "y": 2}, abs=0.01))]
