"""Review of classes that are not people."""

import uuid
from dataclasses import replace

import numpy as np
import pytest

from annotator.apps.accounts.class_groups import class_groups
from annotator.apps.accounts.labelling import add_classes
from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.classes import PRESETS
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.scene import Scene
from annotator.vision.crops import WIDE_CROP, wide_crop
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.following import follow
from annotator.vision.review.support import clarity, support
from calibration.cuboid import Cuboids
from calibration.region import Region
from tests.apps.review.staging import stage_run, walk
from tests.scenes import corner_cameras


def drive(number, first, last, start, end=None, score=0.999, name="car", yaw=0.0, size=None):
    rows = walk(number, first, last, start, end, score)
    sizes = np.tile(size or PRESETS[name].size, (len(rows), 1))
    return replace(rows, cuboids=Cuboids(rows.cuboids.position, sizes, np.full(len(rows), yaw))).with_classes({}, name)


@pytest.fixture
def hall(db):
    """Ten seconds without pictures, four frames a second."""
    scene = Scene(corner_cameras(), [None] * 4, 4, Region(-200, -20, 200, 20))
    sequence = create_sequence(open_project("Lab"), "hall", scene)
    adopt_frames(sequence, Instants(np.arange(40), np.arange(40) / 4))
    add_classes(sequence.project, [PRESETS[name] for name in ("car", "van", "cyclist")])
    return sequence


def cards_of(reviewer, kind):
    return [card for card in reviewer.hand(thorough=True)["cards"] if card["kind"] == kind]


def classes_in(sequence):
    return dict(sequence.segments.exclude(identity__number=None).values_list("identity__number", "identity__label"))


def test_classes_that_share_a_label_are_reviewed_together(hall):
    groups = class_groups(hall.project)
    assert [group.words.person for group in groups] == ["person", "car or van", "cyclist"]
    assert [round(group.scale, 1) for group in groups] == [1, 3.1, 1.6]


def test_a_fast_car_joins_a_van_and_never_a_person_or_a_cyclist(hall, reviewer):
    """At 20 m/s, with a gap of a second."""
    van = drive(2, 24, 39, (20, 0), (95, 0), name="van")
    beside = [walk(3, 21, 39, (0.5, 0.2), (2, 8)), drive(4, 21, 39, (1, 0), (20, 9), name="cyclist")]
    stage_run(hall, [drive(1, 0, 20, (-100, 0), (0, 0)), van, *beside])
    (card,) = cards_of(reviewer, "same")
    assert card["question"] == "Are these two the same car or van?"
    assert [each["label"] for each in card["subjects"]] == ["car", "van"]
    assert "1.0 s later, 20.0 m away" in card["reason"]
    assert len([each for each in card["figures"] if each["role"] == "other"]) == 2
    reviewer.answer(card, "yes")
    assert sorted(classes_in(hall).values()) == ["car", "cyclist", "person"]
    lengths = hall.segments.filter(identity__label="car").values_list("keyframes__length", flat=True)
    assert set(lengths) == {4.3}


def test_a_missing_van_is_added_with_its_size_and_yaw(hall, reviewer):
    person, van = walk(1, 0, 39, (3, 9)), drive(2, 5, 30, (0, 0), score=0.45, name="van", yaw=1.0, size=(5, 2, 2.4))
    stage_run(hall, [person], [person, van])
    (card,) = cards_of(reviewer, "missing")
    assert (card["question"], card["subjects"][0]["label"]) == ("Is a car or van missing here?", "van")
    assert reviewer.answer(card, "yes")["effect"] == "Added van 2."
    keyframes = hall.segments.filter(identity__label="van").values_list("keyframes__length", "keyframes__yaw")
    assert set(keyframes) == {(5, 1.0)}


def test_a_refusal_binds_later_runs_only_for_its_class(hall, reviewer):
    other, car = drive(1, 0, 39, (30, 9)), drive(2, 5, 30, (0, 0), score=0.45)
    stage_run(hall, [other], [other, car])
    (card,) = cards_of(reviewer, "missing")
    assert reviewer.answer(card, "no")["effect"] == "No car or van will be proposed there."
    stage_run(hall, [other], [other, car, walk(3, 5, 30, (0, 0), score=0.45)])
    assert [card["question"] for card in cards_of(reviewer, "missing")] == ["Is somebody missing here?"]
    stage_run(hall, [other, drive(2, 5, 30, (0, 0.5), name="van"), walk(3, 5, 30, (0, 0))])
    assert sorted(classes_in(hall).values()) == ["car", "person"]


def test_a_rider_is_no_missing_person_and_a_candidate_keeps_its_class(hall, reviewer):
    cyclist = drive(1, 0, 39, (0, 0), (30, 0), name="cyclist")
    rider, car = walk(2, 0, 39, (0.4, 0.1), (30.4, 0.1), score=0.45), drive(3, 5, 30, (0, 9), score=0.45)
    stage_run(hall, [cyclist], [cyclist, rider, car])
    (candidate,) = reviewer.editor.get("candidates/", first=0, last=39)
    change = {"points": candidate["points"], "label": candidate["label"]}
    reviewer.editor.do("accept_candidate", identity=str(uuid.uuid4()), **change)
    assert classes_in(hall) == {1: "cyclist", 2: "car"}
    assert reviewer.editor.attempt("accept_candidate", identity=str(uuid.uuid4()), **change).status_code == 409


def test_follow_keeps_a_reversing_car_facing_forwards(hall, reviewer):
    car, person = drive(1, 0, 39, (0, 0), (-30, 0)), walk(2, 0, 39, (-7.5, 0), (-7.5, 0.1))
    flipped = drive(3, 22, 39, car.cuboids.position[22, :2], (-30, 0), yaw=np.pi - 0.05)
    stage_run(hall, [car[:11]], [car[:20], flipped, person])
    identity = str(hall.identities.get(number=1).uuid)
    (points,) = reviewer.editor.post("follow/", {"identity": identity, "frame": 10}).json()["stretches"]
    assert (points[0]["frame"], points[-1]["frame"], points[-1]["cuboid"]["x"]) == (11, 39, -30)
    assert (points[-1]["cuboid"]["yaw"], points[-1]["cuboid"]["length"]) == (-0.05, 4.3)


def test_follow_fits_a_turning_car_to_its_boxes(hall):
    cameras, instants, car = corner_cameras(), instants_of(hall)[:8], drive(1, 0, 7, (-2.5, -1), (2.5, 1))
    car = replace(car, cuboids=replace(car.cuboids, yaw=np.linspace(0, 0.7, 8)))

    def boxes_at(frame):
        bounds = np.concatenate([car[frame : frame + 1].cuboids.boxes_in(camera)[0] for camera in cameras])
        boxes = np.c_[bounds[:, :2], bounds[:, 2:] - bounds[:, :2]]
        return Detections(np.full(4, frame), np.arange(4), boxes, np.ones(4))

    group = class_groups(hall.project)[1]
    found = follow(cameras, instants, instants, Evidence.concatenate([]), boxes_at, car[:1], 1, {}, group)
    assert found.cuboids.position == pytest.approx(car.cuboids.position[1:], abs=0.15)
    assert found.cuboids.yaw == pytest.approx(car.cuboids.yaw[1:], abs=0.08)


def test_a_car_is_pinned_only_to_cars(hall, reviewer):
    stage_run(hall, [walk(1, 0, 39, (0, 5)), drive(2, 0, 15, (-30, 0), (0, 0)), drive(3, 20, 39, (60, 9), (90, 9))])
    later = str(hall.identities.get(number=3).uuid)
    choices = reviewer.editor.get("pins/", identity=later, frame=30)
    assert [(each["label"], each["number"]) for each in choices] == [("car", 3), ("car", 2)]

    def pin(number):
        reviewer.editor.refresh()
        body = {"id": str(uuid.uuid4()), "client": reviewer.editor.client, "base": reviewer.editor.base}
        return reviewer.editor.post("pins/", body | {"identity": later, "frame": 30, "number": number})

    assert "person 1, which is of another class" in pin(1).json()["detail"]
    assert pin(2).status_code == 200
    assert classes_in(hall) == {1: "person", 2: "car"}


def test_a_run_that_did_not_look_for_cars_casts_no_doubt_on_them(hall, reviewer):
    stage_run(hall, [drive(1, 0, 39, (0, 0)), walk(2, 0, 39, (3, 3))], [walk(2, 0, 39, (3, 3))])
    assert reviewer.hand()["cards"] == []


def test_a_van_has_its_own_boxes_and_hides_a_person():
    cameras, van = corner_cameras(), drive(1, 0, 0, (0, 0), name="van", size=(3, 2, 3))
    bounds = np.concatenate([van.cuboids.boxes_in(camera)[0] for camera in cameras])
    boxes = np.c_[bounds[:, :2], (bounds[:, 2:] - bounds[:, :2]) * [[1], [0.9], [0.3], [0.2]]]
    assert support(cameras, van, Detections(np.zeros(4, int), np.arange(4), boxes, np.ones(4)))[0] == [2]

    behind = -2.2 * cameras[0].centre[:2] / np.linalg.norm(cameras[0].centre[:2])
    person = walk(2, 0, 0, behind)
    (alone,), (hidden,) = (clarity(cameras, person, crowd) for crowd in (person, Tracks.concatenate([van, person])))
    opposite = np.argmax([camera.centre[:2] @ behind for camera in cameras])
    assert (hidden[0] < 0.01 * alone[0], hidden[opposite]) == (True, alone[opposite])


def test_a_wide_crop_has_the_whole_vehicle_in_its_middle():
    camera, car = corner_cameras()[0], drive(1, 0, 0, (0, 0), yaw=2.0).cuboids
    picture = np.zeros((camera.height, camera.width, 3), np.uint8)
    left, top, right, bottom = car.boxes_in(camera)[0][0].round().astype(int)
    picture[top:bottom, left:right] = 255
    rows, columns = np.nonzero(wide_crop(camera, picture, car)[..., 0] > 127)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx((right - left) / (bottom - top), rel=0.03)
    assert (columns.mean(), rows.mean()) == pytest.approx(np.array(WIDE_CROP) / 2, abs=2)
    assert 0.8 < max(np.ptp(columns) / WIDE_CROP[0], np.ptp(rows) / WIDE_CROP[1]) < 0.9
