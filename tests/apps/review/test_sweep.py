from tests.apps.review.staging import as_id, stage_run
from tests.apps.review.test_answers import ANN, BOB


def clips(editor, **query):
    numbers = {identity: number for number, identity in editor.refresh().items()}
    return [(numbers[each["identity"]], each["first"], each["last"]) for each in editor.get("sweep/", **query)["clips"]]


def test_an_unlikely_change_of_person_is_swept_and_not_asked(hall, reviewer):
    stage_run(hall, [ANN, BOB], weak_links={(2, 24): 0.85})
    assert (2, 20, 28) in clips(reviewer.editor)
    assert not [card for card in reviewer.hand()["cards"] if card["kind"] == "same"]


def test_one_clip_shows_all_doubts_about_an_end(hall, reviewer):
    stage_run(hall, [ANN[:30], as_id(2, BOB)], [ANN[:31], BOB])
    assert [clip for clip in clips(reviewer.editor) if clip[0] == 1 and clip[1] < 29 < clip[2]] == [(1, 25, 33)]


def test_the_sweep_leaves_out_verified_tracks_and_other_frames(hall, reviewer):
    stage_run(hall, [ANN, BOB], weak_links={(1, 8): 0.85, (2, 24): 0.85})
    editor = reviewer.editor
    assert all(first >= 16 for _, first, _ in clips(editor, first=16))
    editor.do("accept", identities=[editor.refresh()[2]], state="verified")
    assert {number for number, _, _ in clips(editor)} == {1}
