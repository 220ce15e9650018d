import math
import uuid

import pytest

from tests.editing import command, cuboid, xs


def line(first, last, offset=0):
    return {frame: frame + offset for frame in range(first, last + 1)}


def test_a_person_exists_from_the_first_keyframe_to_the_last_and_is_interpolated(sequence, member):
    editor = member("annotator")
    editor.draw({2: 2, 6: 6})
    assert xs(sequence) == {1: line(2, 6)}
    assert editor.states() == {1: [(2, 6, "verified")]}


def test_interpolation_is_in_time_not_in_frames(sequence, member):
    sequence.frames.filter(number=1).update(time=0.05)
    member().draw({0: 0, 2: 10})
    assert xs(sequence)[1][1] == pytest.approx(1)


def test_a_keyframe_extends_the_nearest_segment_or_starts_a_new_one(sequence, member):
    editor = member()
    person = editor.draw({2: 2, 3: 3})
    editor.do("set_keyframe", identity=person, frame=12, cuboid=cuboid(12), extend=False)
    editor.do("set_keyframe", identity=person, frame=10, cuboid=cuboid(10))
    editor.do("set_keyframe", identity=person, frame=0, cuboid=cuboid(0))
    assert xs(sequence) == {1: line(0, 3) | line(10, 12)}


def test_deleting_keyframes_straightens_shrinks_and_finally_removes(sequence, member):
    editor = member()
    person = editor.draw({0: 0, 2: 9, 4: 4, 6: 6})
    for frame, expected in ((2, {1: line(0, 6)}), (0, {1: line(4, 6)}), (6, {1: line(4, 4)}), (4, {})):
        editor.do("delete_keyframe", identity=person, frame=frame)
        assert xs(sequence) == expected


def test_split_moves_no_cuboid(sequence, member):
    editor = member()
    editor.do("split", identity=editor.draw({0: 0, 9: 9}), frame=5, new_identity=str(uuid.uuid4()))
    assert xs(sequence) == {1: line(0, 4), 2: line(5, 9)}
    assert [key["origin"] for key in editor.tracks()[0]["segments"][0]["keyframes"]] == ["person", "interpolated"]


def test_swap_exchanges_everything_from_the_frame_on(sequence, member):
    editor = member()
    editor.do("swap", identity=editor.draw({0: 0, 9: 9}), other=editor.draw({2: 102, 12: 112}), frame=5)
    assert xs(sequence) == {1: line(0, 4) | line(5, 12, 100), 2: line(2, 4, 100) | line(5, 9)}


def test_a_swap_that_interpolates_leaves_no_keyframe_where_the_two_paths_crossed(sequence, member):
    editor = member()
    one, other = editor.draw({0: 0, 9: 109}), editor.draw({2: 102, 7: 7})
    before = editor.tracks()
    swap = editor.do("swap", identity=one, other=other, frame=5, interpolate=True)
    assert xs(sequence) == {1: pytest.approx(line(0, 7)), 2: pytest.approx(line(2, 9, 100))}
    frames = [[key["frame"] for part in track["segments"] for key in part["keyframes"]] for track in editor.tracks()]
    assert frames == [[0, 7], [2, 9]]
    editor.do("undo", target=swap)
    assert editor.tracks() == before


def test_merge_reaches_over_a_gap_and_keeps_it_with_sizes_and_yaw(sequence, member):
    editor = member()
    editor.do("merge", identity=editor.draw({0: 0, 3: 3}), other=editor.draw({8: 8, 9: 9}, yaw=1.0, height=1.2))
    assert xs(sequence) == {1: line(0, 3) | line(8, 9)}
    assert editor.tracks()[0]["segments"][1]["keyframes"][0]["cuboid"] == cuboid(8, yaw=1.0, height=1.2)


def test_where_merged_tracks_overlap_the_kept_one_wins_a_tie(sequence, member):
    editor = member()
    editor.do("merge", identity=editor.draw({4: 4, 6: 6}), other=editor.draw({0: 100, 9: 109}))
    assert xs(sequence) == {1: line(0, 3, 100) | line(4, 6) | line(7, 9, 100)}


def test_a_merge_never_prefers_a_proposal_to_verified_work(sequence, member):
    editor = member()
    proposal = editor.draw({0: 100, 9: 109})
    sequence.segments.update(state=0)
    editor.do("merge", identity=proposal, other=editor.draw({4: 4, 6: 6}))
    assert xs(sequence) == {1: line(0, 3, 100) | line(4, 6) | line(7, 9, 100)}
    assert editor.states() == {1: [(0, 3, "accepted"), (4, 6, "verified"), (7, 9, "accepted")]}


def test_deleting_a_range_leaves_a_gap(sequence, member):
    editor = member()
    editor.do("delete", identity=editor.draw({0: 0, 9: 9}), first=3, last=5)
    assert xs(sequence) == {1: line(0, 2) | line(6, 9)}


def test_resize_reaches_every_keyframe_and_undoes_to_each_old_size(member):
    editor = member()
    person = editor.draw({0: 0, 3: 3})
    editor.do("set_keyframe", identity=person, frame=6, cuboid=cuboid(6, height=1.2))
    before = editor.tracks()
    resize = editor.do("resize", identity=person, length=0.3, width=0.6, height=2)
    assert [key["cuboid"]["height"] for key in editor.tracks()[0]["segments"][0]["keyframes"]] == [2, 2, 2]
    editor.do("undo", target=resize)
    assert editor.tracks() == before


def test_accepting_never_lowers_a_state(sequence, member):
    editor = member()
    proposed = editor.draw({0: 0})
    sequence.segments.update(state=0)
    editor.do("accept", identities=[proposed, editor.draw({1: 1})], state="accepted")
    assert editor.states() == {1: [(0, 0, "accepted")], 2: [(1, 1, "verified")]}


def test_a_keyframe_knows_the_calibration_that_it_was_placed_under(sequence, member):
    editor = member()
    person = editor.draw({0: 0})
    cameras = editor.get("")["calibration"]["cameras"]
    cameras[0]["t"][0] += 0.1
    assert editor.post("calibrations/", {"cameras": cameras}).json()["version"] == 2
    editor.do("set_keyframe", identity=person, frame=1, cuboid=cuboid(1))
    late = editor.operation("set_keyframe", identity=person, frame=2, cuboid=cuboid(2))
    assert editor.post("operations/", late | {"calibration": 3}).status_code == 400
    editor.post("operations/", late | {"calibration": 1})
    keyframes = sequence.segments.get().keyframes.order_by("frame")
    assert [(key.x, key.calibration_version) for key in keyframes] == [(0, 1), (1, 2), (2, 1)]
    assert editor.post("calibrations/", {"cameras": cameras[1:]}).status_code == 400


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"frame": 0, "cuboid": cuboid(0, width=-1)}, "width"),
        ({"frame": 0, "cuboid": cuboid("nan")}, "x in cuboid"),
        ({"frame": 0, "cuboid": {"x": 1}}, "missing"),
        ({"frame": 99, "cuboid": cuboid(0)}, "no frame 99"),
        ({"frame": 2**70, "cuboid": cuboid(0)}, "frame"),
    ],
)
def test_a_bad_operation_is_told_why_and_changes_nothing(sequence, member, fields, cause):
    editor = member()
    response = editor.attempt("create", identity=str(uuid.uuid4()), **fields)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not sequence.identities.exists()
    assert editor.get("operations/") == {"revision": 0, "calibration_version": 1, "edits": []}


def test_a_person_of_another_sequence_cannot_be_named(sequence, member, scene_folder):
    editor = member()
    theirs = editor.draw({0: 0})
    command("import_sequence", scene_folder, "--name", "other", "--project", "Lab")
    editor.url = f"/api/sequences/{sequence.project.sequences.get(name='other').pk}/"
    editor.refresh()
    assert editor.attempt("delete", identity=theirs).status_code == 400
    assert xs(sequence) == {1: {0: 0}}


def test_yaw_is_stored_within_half_a_turn(member):
    editor = member()
    editor.draw({0: 0}, yaw=1.5 * math.pi)
    assert editor.tracks()[0]["segments"][0]["keyframes"][0]["cuboid"]["yaw"] == pytest.approx(-math.pi / 2)


def test_a_window_has_the_keyframes_in_it_and_the_nearest_on_either_side(member):
    editor = member()
    person = editor.draw(line(0, 3) | {6: 6} | line(12, 15))
    editor.draw({0: 0})
    (track,) = editor.get("tracks/", first=5, last=8)["tracks"]
    assert [key["frame"] for key in track["segments"][0]["keyframes"]] == [3, 6, 12]
    assert [track["id"] for track in editor.get("outline/", identity=person)["tracks"]] == [person]
