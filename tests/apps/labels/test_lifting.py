"""Per-camera boxes with identities become cuboids."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command

from annotator.apps.labels.lifting import read_labels
from annotator.apps.labels.models import Keyframe, State
from annotator.data.classes import PRESETS
from annotator.data.tables import Instants, Tracks
from annotator.formats.answers import Answers
from annotator.formats.dataset import STATES
from annotator.formats.footage import Playback
from annotator.formats.target import Target
from annotator.formats.unknown_classes import KnownClasses
from calibration.cuboid import Cuboids
from calibration.errors import InputError, OpenQuestion
from tests.scenes import FPS, corner_cameras, drawn_boxes, walkers, write_cvat, write_rows

CAMERAS, TRUTH = corner_cameras(), walkers(16)


def read(paths, cameras=CAMERAS, **answers):
    first, *more = paths if isinstance(paths, list) else [paths]
    playback = Playback(cameras, [None] * len(cameras), Instants(np.arange(16), np.arange(16) / FPS), FPS)
    target = Target(playback, answers=Answers(more_labels=more, **answers))
    return read_labels(first, target, KnownClasses([PRESETS["person"]])), target.notes


def errors_m(labels, truth=TRUTH):
    found, truth = labels.tracks.in_frame_order(), truth.in_frame_order()
    assert (found.frame.tolist(), found.id.tolist()) == (truth.frame.tolist(), truth.id.tolist())
    return np.linalg.norm(found.cuboids.position - truth.cuboids.position, axis=1)


def accepted(labels):
    rows = labels.tracks[labels.state == STATES.index("accepted")]
    return {*zip(rows.frame.tolist(), rows.id.tolist(), strict=True)}


def swapped(rows):
    """The first and the third walker, in one camera's frames 12 to 14."""
    return [row | {"id": 4 - row["id"]} if row["camera"] == "C2" and 12 <= row["frame"] <= 14 else row for row in rows]


def test_people_stand_where_their_boxes_meet_and_face_the_way_they_walk(tmp_path):
    labels, _ = read(write_rows(tmp_path / "a.csv", drawn_boxes(TRUTH)))
    assert errors_m(labels).max() < 0.1
    cuboids = labels.tracks.in_frame_order().cuboids
    assert cuboids.size[:, 2] == pytest.approx(1.75, abs=0.2)
    assert np.cos(cuboids.yaw - TRUTH.cuboids.yaw).min() > 0.95
    assert (accepted(labels), labels.places_to_fix, len(labels.done_frames)) == (set(), [], 0)


@pytest.mark.parametrize("count", [2, 4])
def test_a_view_that_swaps_two_ids_is_outvoted_and_listed(tmp_path, count):
    rows = swapped(drawn_boxes(TRUTH, CAMERAS[:count]))
    labels, _ = read(write_rows(tmp_path / "a.csv", rows), CAMERAS[:count])
    assert errors_m(labels).max() < 0.5
    assert accepted(labels) == {(frame, number) for frame in (12, 13, 14) for number in (1, 3)}
    assert [(place.frame, place.id) for place in labels.places_to_fix] == [(12, 1), (12, 3)]
    assert "person 1 disagree in frames 12-14: C2 has its box elsewhere" in labels.places_to_fix[0].text


def test_a_cuboid_from_one_view_is_only_accepted_and_so_is_what_is_interpolated_to_it(tmp_path):
    rows = [row for row in drawn_boxes(TRUTH) if row["camera"] == "C1" or (row["frame"], row["id"]) != (5, 2)]
    assert accepted(read(write_rows(tmp_path / "a.csv", rows))[0]) == {(5, 2)}
    labels, _ = read(write_rows(tmp_path / "a.csv", [row for row in rows if row["frame"] % 5 == 0]))
    assert (accepted(labels), labels.places_to_fix) == ({(0, 2), (5, 2), (10, 2), (15, 2)}, [])


@pytest.mark.parametrize("renumbered", [lambda id, k: (id + k - 1) % 3 + 1, lambda id, k: id + 100 * k])
def test_ids_that_are_each_cameras_own_are_noticed_and_matched_by_position(tmp_path, renumbered):
    rows = [row | {"id": renumbered(row["id"], int(row["camera"][1]) - 1)} for row in drawn_boxes(TRUTH)]
    with pytest.raises(OpenQuestion, match=r"each camera's own.*--identity position"):
        read(write_rows(tmp_path / "a.csv", rows))
    assert errors_m(read(tmp_path / "a.csv", identity="position")[0]).max() < 0.1


def test_a_cvat_task_for_each_camera_needs_no_option(tmp_path):
    labels, notes = read(write_cvat(tmp_path, drawn_boxes(TRUTH)))
    assert errors_m(labels).max() < 0.1
    assert "Matched the cameras' own tracks by position: 12 became 3 objects." in notes


def test_boxes_that_meet_nowhere_are_refused(tmp_path):
    wrong = [CAMERAS[0], CAMERAS[1].moved(np.array([0, 0.3, 0]), np.array([0, 0, 0]))]
    with pytest.raises(InputError, match="check the calibration"):
        read(write_rows(tmp_path / "a.csv", drawn_boxes(TRUTH, CAMERAS[:2])), wrong)


def test_a_vehicle_gets_its_own_size_and_its_heading(tmp_path):
    cameras = [replace(each, t=each.t * 3) for each in corner_cameras((960, 720))[:3]]
    frame, yaw = np.arange(16), 2.5
    position = (frame[:, None] - 8) * 0.7 * np.array([np.cos(yaw), np.sin(yaw), 0])
    truth = Tracks(frame, frame * 0 + 7, Cuboids(position, np.tile([4.9, 1.9, 1.6], (16, 1)), np.full(16, yaw)), frame)
    labels, _ = read(write_rows(tmp_path / "a.csv", drawn_boxes(truth.with_classes({7: "car"}), cameras, 1)), cameras)
    assert (errors_m(labels, truth).max() < 0.15, labels.tracks.classes) == (True, {7: "car"})
    assert labels.tracks.cuboids.size[0] == pytest.approx([4.9, 1.9, 1.6], abs=0.25)
    assert labels.tracks.cuboids.yaw == pytest.approx(yaw, abs=0.1)


def game():
    """Its categories name the players and a ball, which is thrown."""
    frame = np.arange(16)
    position = np.c_[frame / 8 - 1, frame * 0, 2 - (frame - 8) ** 2 / 40]
    ball = Tracks(frame, frame * 0, Cuboids(position, np.full((16, 3), 0.24), frame * 0.0), np.ones(16))
    named = Tracks.concatenate([ball, TRUTH]).with_classes(dict(enumerate(["Ball", "Red_1", "Red_2", "White_1"])))
    return ball, [{key: row[key] for key in row if key != "id"} for row in drawn_boxes(named)]


def test_a_category_may_name_one_object_and_a_ball_is_off_the_ground(tmp_path):
    ball, rows = game()
    with pytest.raises(OpenQuestion, match="--identity category"):
        read(write_rows(tmp_path / "a.csv", rows))
    labels, _ = read(tmp_path / "a.csv", identity="category")
    assert labels.tracks.classes == {1: "Ball", 2: "person", 3: "person", 4: "person"}
    assert labels.attributes[4] == {"name": "White_1"}
    flown = labels.only(labels.tracks.id == 1)
    assert errors_m(flown, replace(ball, id=ball.id + 1)).max() < 0.1
    assert flown.tracks.cuboids.size == pytest.approx(0.24, abs=0.08)


def test_classes_are_not_taken_for_identities(tmp_path):
    path = write_rows(tmp_path / "a.csv", [row | {"class": "person"} for row in game()[1]])
    with pytest.raises(InputError, match="no ids, so import them as detections"):
        read(path)
    with pytest.raises(InputError, match="share their category"):
        read(path, identity="category")


def command(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def test_the_command_stores_states_and_places_to_fix(sequence, tmp_path):
    said = command("import_labels", "walk", write_rows(tmp_path / "a.csv", swapped(drawn_boxes(TRUTH))))
    assert "The views disagree in 2 places" in said
    first = sequence.identities.get(number=1)
    assert [*first.segments.order_by("first").values_list("first", "last", "state")] == [
        (0, 11, State.VERIFIED),
        (12, 14, State.ACCEPTED),
        (15, 15, State.VERIFIED),
    ]
    assert [*first.comments.values_list("frame", "shown", "resolved")] == [(12, True, False)]


def test_a_name_keeps_its_track_in_a_later_import_and_the_ball_waits_for_a_class(sequence, tmp_path):
    rows, by_name = game()[1], ["import_labels", "walk", tmp_path / "a.csv", "--identity", "category"]
    write_rows(tmp_path / "a.csv", [row for row in rows if row["frame"] < 8 and row["class"] != "Red_1"])
    assert "--classes Ball=add person=leave-out" in command(*by_name)
    command(*by_name, "--classes", "Ball=add", "person=leave-out")
    write_rows(tmp_path / "a.csv", [row for row in rows if row["frame"] >= 8])
    command(*by_name)
    tracks = sequence.identities.exclude(number=None)
    frames = {each.attributes["name"]: Keyframe.objects.filter(segment__identity=each).count() for each in tracks}
    assert (len(tracks), frames) == (4, {"Ball": 16, "Red_1": 8, "Red_2": 16, "White_1": 16})


def test_the_basketball_game_imports_as_it_was_published(db, shared):
    folder = shared / "data/basketball-as-published"
    command("import_sequence", folder, "--name", "b", "--units", "mm", "--fps", "5")
    command("import_labels", "b", folder / "train/_annotations.coco.json", "--identity", "category")
    with (shared / "cases/basketball/labelled-boxes.csv").open() as file:
        names = {row["id"]: row["name"] for row in csv.DictReader(file)}
    with (shared / "cases/basketball/truth.csv").open() as file:
        truth = {(int(r["frame"]), names[r["id"]]): (float(r["x"]), float(r["y"])) for r in csv.DictReader(file)}
    found = {
        (each.frame, each.segment.identity.attributes["name"]): (each.x, each.y) for each in Keyframe.objects.all()
    }
    assert found.keys() == {key for key in truth if key[0] <= 3}
    # This player stands still, and the truth alone has him 1.9 m away in the first frame.
    assert np.hypot(*np.subtract(truth[1, "White_13"], truth[2, "White_13"])) > 1.9
    truth[1, "White_13"] = truth[2, "White_13"]
    assert max(np.hypot(*np.subtract(found[key], truth[key])) for key in found) < 1
