"""What both modes promise, with the shipped weights."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from annotator.data.tables import Detections, Instants
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import observe
from annotator.vision.simulation.detector import observe_with_sources
from annotator.vision.simulation.pedestrians import NO_OBSTACLES
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.settings import Settings
from calibration.errors import InputError
from calibration.region import Region
from tests.vision.staging import (
    CLEAN,
    camera_at,
    clock,
    corner_cameras,
    hall,
    mota_and_idf1,
    straight_walks,
    turned_and_reordered,
)

both_modes = pytest.mark.parametrize("online", [False, True], ids=["offline", "online"])


def seen(cameras, instants, truth):
    return observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)


@both_modes
def test_a_cuboid_has_the_person_s_place_height_and_heading(online):
    cameras, instants = corner_cameras(), clock(4)
    truth = straight_walks(instants, ((2, -2), (-1, 1)), height_m=1.9)
    tracks = propose_tracks(cameras, instants, seen(cameras, instants, truth), online=online)
    assert (tracks.frame.tolist(), set(tracks.id)) == (instants.frame.tolist(), {1})
    assert tracks.cuboids.position == pytest.approx(truth.cuboids.position, abs=0.15)
    assert tracks.cuboids.size[:, 2] == pytest.approx(1.9, abs=0.08)
    assert tracks.cuboids.yaw == pytest.approx(3 * np.pi / 4, abs=0.2)
    assert online or np.ptp(tracks.cuboids.size[:, 2]) == 0


@both_modes
def test_people_whose_paths_cross_keep_their_ids(online):
    cameras, instants = corner_cameras(), clock(5)
    truth = straight_walks(instants, ((-3, 0), (1.2, 0)), ((0, -3.7), (0, 1.2)), ((3, 0.6), (-1.2, 0)))
    tracks = propose_tracks(cameras, instants, seen(cameras, instants, truth), online=online)
    assert mota_and_idf1(truth, tracks) == (100, 100)


def test_a_gap_in_every_view_is_filled():
    cameras, instants = corner_cameras(), clock(6)
    truth = straight_walks(instants, ((-3, 0), (1, 0)))
    detections = seen(cameras, instants, truth)
    tracks = propose_tracks(cameras, instants, detections[(detections.frame < 10) | (detections.frame > 13)])
    assert mota_and_idf1(truth, tracks) == (100, 100)


def test_a_walk_through_a_blind_spot_keeps_its_id():
    cameras = [camera_at(x, y, 4, (x, 0, 0.8), focal=1100) for x in (-5, 5) for y in (-7, 7)]
    instants = clock(12)
    truth = straight_walks(instants, ((-7, 0), (1.2, 0)))
    detections = seen(cameras, instants, truth)
    assert len(np.setdiff1d(instants.frame, detections.frame)) >= 8
    assert mota_and_idf1(truth, propose_tracks(cameras, instants, detections)) == (100, 100)


def test_the_region_limits_the_output_but_not_the_identity():
    cameras, instants = corner_cameras(), clock(12)
    truth = straight_walks(instants, ((0, 0), (0, 0)))
    truth.cuboids.position[:, 0] = 3 * np.sin(instants.time * np.pi / 12)
    region = Region(-1, -1, 1, 1)
    tracks = propose_tracks(cameras, instants, seen(cameras, instants, truth), region=region)
    assert region.contains(tracks.cuboids.position).all()
    assert set(tracks.id) == {1}
    assert np.diff(tracks.frame).max() > 30


def test_a_box_that_stays_put_in_one_of_four_views_is_nobody():
    cameras, instants = corner_cameras(), clock(5)
    truth = straight_walks(instants, ((-3, -1), (1, 0)), ((3, -2), (-1, 0)))
    poster = seen(cameras[:1], instants, straight_walks(instants, ((0, 2), (0, 0))))
    tracks = propose_tracks(cameras, instants, Detections.concatenate([seen(cameras, instants, truth), poster]))
    assert mota_and_idf1(truth, tracks) == (100, 100)


def test_a_track_has_at_most_one_box_per_camera_and_frame(tracker):
    cameras, instants, detections, _ = hall(people=15, seconds=4)
    solution = tracker.solve(cameras, instants, detections)
    held = np.c_[solution.identity, detections.frame, detections.camera][solution.identity > 0]
    rows = np.c_[solution.tracks.id, solution.tracks.frame]
    assert len(np.unique(held, axis=0)) == len(held) > 0.8 * len(detections)
    assert len(np.unique(rows, axis=0)) == len(rows)
    assert set(map(tuple, held[:, :2])) <= set(map(tuple, rows))


def test_taking_a_recording_in_parts_leaves_no_seams(monkeypatch):
    cameras, instants, detections, _ = hall(seconds=10, people=3, flaws=CLEAN)
    whole = propose_tracks(cameras, instants, detections)
    monkeypatch.setattr("annotator.vision.tracking.offline._BOXES_AT_ONCE", 60)
    assert mota_and_idf1(whole, propose_tracks(cameras, instants, detections)) == (100, 100)


def test_someone_whom_only_one_of_four_covering_cameras_sees_is_still_proposed(tracker):
    cameras, instants = corner_cameras(), clock(8)
    truth = straight_walks(instants, ((-3, -1), (0.7, 0)), ((3, -2), (-0.7, 0)), ((-3, 2), (0.7, 0)))
    detections, source = observe_with_sources(np.random.default_rng(0), cameras, instants, truth, NO_OBSTACLES, CLEAN)
    hidden = (truth.id[source] == 3) & (detections.frame > 10) & (detections.camera > 0)
    assert (tracker.track(cameras, instants, detections[~hidden]).frame == 25).sum() == 3


def test_a_surveyed_site_far_from_zero_gives_the_same_tracks():
    cameras, instants, detections, _ = hall(seconds=4)
    shift = np.array([178350.0, 211106.0, 0])
    far = [replace(camera, t=camera.t - camera.R @ shift) for camera in cameras]
    here, there = (propose_tracks(each, instants, detections) for each in (cameras, far))
    assert there.cuboids.position - shift == pytest.approx(here.cuboids.position, abs=1e-3)


def test_turning_the_world_and_reordering_the_cameras_gives_the_same_tracks(tracker):
    cameras, instants, detections, _ = hall(seconds=6, people=10)
    moved_cameras, moved_boxes, back = turned_and_reordered(np.random.default_rng(0), cameras, detections)
    here, there = tracker.track(cameras, instants, detections), tracker.track(moved_cameras, instants, moved_boxes)
    assert mota_and_idf1(here, back(there)) == (100, 100)


@both_modes
def test_sprinters_keep_their_ids_beside_a_row_of_spectators(online):
    cameras, instants = [camera_at(x, y, 7) for x in (-18, 18) for y in (-14, 14)], clock(3, rate=5)
    sprints = [((-11, 0), (7.5, 0)), ((11, 2), (-7, 0)), ((-9, -4), (6, 0.5))]
    truth = straight_walks(instants, *sprints, *(((x, 7), (0, 0)) for x in range(-6, 7, 2)))
    tracks = propose_tracks(cameras, instants, seen(cameras, instants, truth), online=online)
    assert min(mota_and_idf1(truth, tracks)) > 97


def test_neither_the_order_of_the_boxes_nor_the_scale_of_their_scores_matters():
    cameras, instants, detections, _ = hall(seconds=4)
    shuffled = replace(detections, score=100 * detections.score)[np.random.default_rng(0).permutation(len(detections))]
    assert mota_and_idf1(*(propose_tracks(cameras, instants, each) for each in (detections, shuffled))) == (100, 100)


@both_modes
def test_one_camera_is_enough(online):
    cameras, instants = [camera_at(0, -9, 5)], clock(5)
    truth = straight_walks(instants, ((-3, 0), (1, 0)), ((3, 2.5), (-1, 0)))
    assert (
        mota_and_idf1(truth, propose_tracks(cameras, instants, seen(cameras, instants, truth), online=online))[1] > 90
    )


@both_modes
def test_one_frame_is_enough(online):
    cameras, instants, detections, truth = hall(seconds=0.25, people=3, flaws=CLEAN)
    assert mota_and_idf1(truth, propose_tracks(cameras, instants, detections, online=online)) == (100, 100)


@both_modes
def test_long_empty_stretches_are_left_empty(online):
    cameras, _, detections, truth = hall(seconds=3, people=2, flaws=CLEAN)
    frames = np.arange(-40, 60)
    tracks = propose_tracks(cameras, Instants(frames, frames / 4), detections, online=online)
    assert mota_and_idf1(truth, tracks[np.isin(tracks.frame, truth.frame)]) == (100, 100)
    # A track may be carried half a second past its boxes.
    assert set(tracks.frame) <= set(range(-2, 14))


@both_modes
@pytest.mark.parametrize(
    "boxes",
    [[], [[400, 300, 0, 0]], [[-900, -900, 50, 100]], [[400, 2, 20, 50]], [[np.nan] * 4], [[1e12, 0, 1e12, 1e12]]],
    ids=["none", "no size", "off the picture", "above the horizon", "not a number", "huge"],
)
def test_boxes_that_show_nobody_give_no_tracks(online, boxes):
    box, instants = np.tile(np.reshape(boxes, (-1, 4)), (8, 1)).astype(float), clock(2)
    detections = Detections(np.arange(len(box)), np.zeros(len(box), int), box, np.ones(len(box)))
    assert len(propose_tracks(corner_cameras(), instants, detections, online=online)) == 0


@both_modes
def test_no_frames_give_no_tracks(online):
    assert len(propose_tracks(corner_cameras(), clock(0), Detections.empty(), online=online)) == 0


@both_modes
@pytest.mark.parametrize("seed", range(3))
def test_random_boxes_give_finite_tracks(online, seed):
    rng, count = np.random.default_rng(seed), [3, 40, 400][seed]
    box = np.c_[rng.uniform(-100, 900, (count, 2)), rng.lognormal(4, 2, (count, 2))]
    detections = Detections(rng.integers(8, size=count), rng.integers(4, size=count), box, rng.normal(0, 3, count))
    tracks = propose_tracks(corner_cameras(), clock(2), detections, online=online)
    assert np.isfinite(np.c_[tracks.cuboids.position, tracks.cuboids.size, tracks.cuboids.yaw, tracks.score]).all()


@both_modes
@pytest.mark.parametrize(
    ("cameras", "frames", "message"),
    [(0, 4, "at least one camera"), (2, 4, "camera 2, but there are only 2"), (4, 2, "frame 2, which is not")],
)
def test_tables_that_do_not_belong_together_are_refused(online, cameras, frames, message):
    all_cameras, instants, detections, _ = hall(seconds=1)
    with pytest.raises(InputError, match=message):
        propose_tracks(all_cameras[:cameras], instants[:frames], detections, online=online)


@pytest.mark.parametrize(
    "settings",
    [Settings(window_s=0), Settings(neighbours_per_view=0), Settings(node_head=False, adapt_to_site=False)],
    ids=["no temporal edges", "no view edges", "no node head or site"],
)
def test_it_still_tracks_with_a_part_switched_off(tracker, settings):
    cameras, instants, detections, truth = hall(seconds=4, people=2, flaws=CLEAN)
    assert mota_and_idf1(truth, OfflineTracker(tracker.scorer, settings).track(cameras, instants, detections))[0] > 70


@both_modes
def test_progress_rises_to_one_and_can_cancel(online):
    cameras, instants, detections, _ = hall(seconds=2)
    fractions = []
    propose_tracks(cameras, instants, detections, online=online, progress=lambda _, done: fractions.append(done))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    def cancel(stage, fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        propose_tracks(cameras, instants, detections, online=online, progress=cancel)


def test_geometry_alone_loads_no_model_library():
    check = """
import sys
from annotator.vision.pipeline import propose_tracks
from tests.vision.staging import hall
assert len(propose_tracks(*hall(seconds=2)[:3]))
sys.exit(bool({"timm", "transformers", "torchvision"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_an_id_expires_over_a_stretch_that_has_no_frames(tracker):
    cameras, everything = corner_cameras(), clock(14)
    instants = everything[np.abs(everything.time - 7) > 3]
    truth = straight_walks(instants, ((-2, 0), (0.3, 0)))
    tracks = tracker.track(cameras, instants, observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN))
    assert np.array_equal(tracks.id, 1 + (instants.time > 7))
