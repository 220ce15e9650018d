"""A version is the whole site: what a refit moves, and the ways back."""

import io
import uuid
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from django.apps import apps
from django.db import connection
from PIL import Image

from annotator.apps.calibrations.selectors import cameras_of
from annotator.apps.labels.models import Keyframe
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.sequences.services import add_calibration, set_offsets
from annotator.formats.assembly import read_scene
from calibration.camera import ground_of
from calibration.readers import cameras_json
from tests import stairs
from tests.apps.calibrations.staging import in_another_world, nudged, save_site, tried_stairs
from tests.apps.calibrations.test_marks import put, send
from tests.apps.review.staging import Reviewer, stage_run, walk
from tests.editing import command
from tests.scenes import cuboid

TRIANGLE, AREA = [[-3, -3], [3, -3], [0, 3]], [[0, 0], [50, 0], [50, 50]]


def refit(curator):
    body = {"id": uuid.uuid4(), "calibration": curator.get("")["calibration"]["version"]}
    assert curator.post("calibrating/refit/", body).status_code == 204
    curator.refresh()
    return body


def go_back(curator, version, **more):
    response = curator.post("calibrating/back/", {"id": uuid.uuid4(), "version": version, **more})
    assert response.status_code == 204, response.content
    curator.refresh()


def site(curator):
    sequence = curator.get("")
    return sequence["calibration"]["cameras"], sequence["region_polygon"], sequence["terrain"]


def stored():
    """Every column of every keyframe, whoever has it now."""
    return {row.pop("id"): row | {"segment_id": None} for row in Keyframe.objects.values()}


def places(curator):
    keyframes = [each for track in curator.tracks() for part in track["segments"] for each in part["keyframes"]]
    return np.array([[each["cuboid"][axis] for axis in "xyz"] for each in keyframes])


def off_by_a_degree(cameras):
    return [camera.moved(np.radians([0.3, -0.2 * index, 1]), np.zeros(3)) for index, camera in enumerate(cameras)]


@pytest.mark.parametrize("world", [{}, {"degrees": 33, "shift": (500, 20, 1.5), "scale": 1.1}], ids=["turned", "map"])
def test_a_refit_takes_the_region_the_ground_and_deleted_tracks_along(sequence, member, tmp_path, world):
    curator, step = member("curator"), stairs.middle_of(3)
    save_site(curator, region=TRIANGLE, ground=tried_stairs(curator))
    curator.draw({0: -2})
    curator.draw({0: step[0]}, z=step[2])
    unseen = curator.draw({0: 40}, y=90)
    before, deletion = places(curator), curator.do("delete", identity=unseen)
    cameras, carried = in_another_world(sequence, **world)
    add_calibration(sequence, cameras)
    refit(curator)

    assert site(curator)[1] == pytest.approx(carried(np.c_[TRIANGLE, [0, 0, 0]])[:, :2], abs=0.002)
    curator.do("undo", target=deletion)
    assert places(curator) == pytest.approx(carried(before), abs=0.002)
    curator.do("mark_done", first=0, last=15, done=True)
    command("export", "walk", "--format", "csv", "--out", tmp_path)
    spots = carried([[-3, 0, 0], *map(stairs.middle_of, range(1, 7))])
    for ground in (ground_of(cameras_of(sequence)), ground_of(read_scene(tmp_path / "all").cameras)):
        assert ground.heights(spots) == pytest.approx(spots[:, 2], abs=0.002)
    assert curator.get("calibrating/refit/")["slide"]["keyframes"] == 0


def test_an_earlier_run_keeps_its_score_through_a_refit(sequence, member, scene_folder):
    curator = member("curator")
    command("import_labels", "walk", scene_folder / "truth.csv")
    command("import_run", "walk", scene_folder / "truth.csv")
    add_calibration(sequence, in_another_world(sequence)[0])
    refit(curator)
    assert curator.get(f"past-runs/{sequence.runs.get().pk}/")["metrics"]["MOTA"] == 100


def test_repairing_cameras_leaves_the_ground_alone(sequence, member):
    curator = member("curator")
    save_site(curator, ground=(key := tried_stairs(curator)))
    curator.draw({0: -2})
    add_calibration(sequence, off_by_a_degree(cameras_of(sequence)))
    refit(curator)
    assert (site(curator)[2]["key"], places(curator)[0, 2]) == (key, 0)


def test_going_back_restores_the_site_and_the_labels_bit_for_bit_and_fits_later_edits(sequence, member):
    curator = member("curator")
    first, second = curator.draw({0: -1.1, 3: 0.3, 4: 0.7}, yaw=0.4), curator.draw({0: 2.2, 3: 1.9, 4: 1.3}, y=1.1)
    at_first = site(curator), stored()
    level = curator.post("calibrating/site/ground/", {"level": 0.3}).json()["ground"]["key"]
    save_site(curator, region=TRIANGLE, ignored={"C2": [AREA]}, ground=level)
    refit(curator)
    set_offsets(sequence, {"C2": 0.25})
    cameras, carried = in_another_world(sequence)
    add_calibration(sequence, off_by_a_degree(cameras))
    refit(curator)
    curator.do("swap", identity=first, other=second, frame=4)
    at_last, last = (site(curator), stored()), curator.get("")["calibration"]["version"]

    go_back(curator, 1)
    assert (site(curator), stored()) == at_first
    assert curator.get("calibrating/refit/")["last"] is None
    go_back(curator, last)
    assert (site(curator), stored()) == at_last

    curator.do("set_keyframe", identity=first, frame=0, cuboid=cuboid(*carried([1, 2, 0])[:2], z=0.3))
    slide = curator.get("calibrating/back/", version=1)
    assert (slide["keyframes"], slide["exact"], slide["region_moves"], slide["ground_moves"]) == (6, 5, True, True)
    go_back(curator, 1)
    (edited,) = [row for key, row in stored().items() if row != at_first[1][key]]
    assert [edited[axis] for axis in "xyz"] == pytest.approx([1, 2, 0], abs=0.15)
    assert curator.get("calibrating/refit/")["slide"]["keyframes"] == 0


def test_going_back_leaves_labels_unfitted_if_they_were_so_then(sequence, member):
    curator = member("curator")
    curator.draw({0: 1})
    before = stored()
    add_calibration(sequence, nudged(sequence))
    add_calibration(sequence, nudged(sequence))
    refit(curator)
    go_back(curator, 2)
    assert stored() == before


def test_labels_that_going_back_left_behind_get_the_old_numbers_from_the_next_refit(sequence, member):
    curator = member("curator")
    curator.draw({0: 1.1})
    before = stored()
    add_calibration(sequence, off_by_a_degree(cameras_of(sequence)))
    refit(curator)
    go_back(curator, 1, labels=False)
    assert stored() != before
    refit(curator)
    assert stored() == before


def test_proposals_and_locked_people_follow_a_refit_and_go_back_exactly(sequence, member):
    curator = member("curator")
    curator.do("describe", identity=curator.draw({0: 1.1}, y=-2), locked=True)
    stage_run(sequence, [walk(1, 0, 15, (-2, 1), (2, 1))])
    before, states = (places(curator), stored()), curator.states()
    cameras, carried = in_another_world(sequence)
    add_calibration(sequence, cameras)
    refit(curator)
    assert (places(curator), curator.states()) == (pytest.approx(carried(before[0]), abs=0.002), states)
    go_back(curator, 1)
    assert stored() == before[1]


def test_a_card_after_a_refit_suggests_its_person_in_the_new_coordinates(sequence, member):
    curator, found, missed = member("curator"), walk(1, 0, 15, (-2, 1), (2, 1)), walk(2, 0, 15, (1, -2), score=0.6)
    stage_run(sequence, [found], [found, missed])
    cameras, carried = in_another_world(sequence)
    add_calibration(sequence, cameras)
    refit(curator)
    (card,) = [each for each in Reviewer(curator).hand()["cards"] if each["kind"] == "missing"]
    Reviewer(curator).answer(card, "yes")
    assert places(curator)[-1] == pytest.approx(carried([1, -2, 0]), abs=0.002)


def test_a_run_that_began_before_a_refit_is_published_in_the_new_coordinates(sequence, member):
    curator = member("curator")
    cameras, carried = in_another_world(sequence)
    add_calibration(sequence, cameras)
    refit(curator)
    publish(sequence, curator.user, walk(1, 0, 15, (-2, 1), (2, 1)), instants_of(sequence), 1, lambda people: None)
    assert places(curator) == pytest.approx(carried([[-2, 1, 0], [2, 1, 0]]), abs=0.002)


def test_a_refit_can_be_undone_after_later_versions(sequence, member):
    curator = member("curator")
    curator.draw({0: 1})
    add_calibration(sequence, nudged(sequence))
    refit(curator)
    set_offsets(sequence, {"C2": 0.25})
    assert len(curator.get("calibrating/refit/")["undoable"]) == 1


def test_undoing_a_refit_takes_the_region_back_and_keeps_later_edits(sequence, member):
    curator = member("curator")
    person, region = curator.draw({0: 1, 4: 2}), site(curator)[1]
    add_calibration(sequence, nudged(sequence))
    sent = refit(curator)
    assert curator.post("calibrating/refit/", sent).status_code == 204
    assert curator.get("")["calibration"]["version"] == 3
    curator.do("set_keyframe", identity=person, frame=4, cuboid=cuboid(2.5))
    assert curator.post("calibrating/refit/undo/", {"refit": sent["id"], "base": 2}).status_code == 409
    assert curator.post("calibrating/refit/undo/", {"refit": sent["id"], "base": 3}).status_code == 204
    assert (places(curator)[:, 0].tolist(), site(curator)[1]) == ([1, 2.5], region)
    state = curator.get("calibrating/refit/")
    assert (state["last"], state["slide"]["keyframes"], state["slide"]["region_moves"]) == (None, 1, True)
    assert curator.post("calibrating/refit/undo/", {"refit": sent["id"]}).status_code == 409


def test_an_earlier_region_is_kept_with_its_version(member):
    save_site(curator := member("curator"), region=TRIANGLE)
    regions = [version.get("region_polygon") for version in curator.get("calibrations/")]
    assert regions == [[[-4, -4], [4, -4], [4, 4], [-4, 4]], TRIANGLE]


def test_a_migrated_region_follows_from_the_last_version_that_can_have_set_it(sequence, member):
    save_site(curator := member("curator"), region=TRIANGLE)
    add_calibration(sequence, nudged(sequence))
    sequence.calibrations.update(region_bounds=None, region_version=None, ground_version=None)
    migration = import_module("annotator.apps.sequences.migrations.0007_versions_hold_the_whole_site")
    migration.copy_from_sequences(apps, SimpleNamespace(connection=connection))
    assert [version["region_polygon"] for version in curator.get("calibrations/")] == [TRIANGLE] * 3
    refit(curator)
    assert site(curator)[1] == pytest.approx(np.add(TRIANGLE, [0.3, 0]))


def test_cameras_from_an_older_page_do_not_reset_a_clock(sequence, member):
    curator, cameras = member("curator"), cameras_json.to_records(nudged(sequence))
    set_offsets(sequence, {"C2": 0.25})
    assert curator.post("calibrations/", {"cameras": cameras, "base": 1}).status_code == 409
    assert curator.post("calibrating/back/", {"id": uuid.uuid4(), "version": 1, "base": 1}).status_code == 409
    assert site(curator)[0][1]["time_offset"] == 0.25


def test_an_older_page_does_not_replace_a_newer_floor_plan(member):
    curator = member("curator")
    Image.new("RGB", (8, 8)).save(plan := io.BytesIO(), "PNG")
    sent = [put(curator, "plan/", send(curator, "plan.png", plan.getvalue()) | {"base": 0}) for _ in range(2)]
    assert [each.status_code for each in sent] == [204, 409]
