import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from annotator.vision.simulation import Habits, observe, random_scene, walk
from tests.vision.staging import CLEAN, FLOOR, camera_at, clock, corner_cameras, hall, opencv_pixels, straight_walks

PILLAR = np.array([[0.0, 0.0, 0.6]])


def test_walkers_keep_clear_of_each_other_the_pillars_and_the_walls():
    tracks = walk(np.random.default_rng(0), clock(30), FLOOR, 12, PILLAR)
    ground = tracks.cuboids.position[:, :2]
    assert FLOOR.contains(ground).all()
    assert np.linalg.norm(ground, axis=1).min() > 0.6
    assert min(pdist(ground[tracks.frame == frame]).min() for frame in np.unique(tracks.frame)) > 0.3


def test_walkers_go_at_a_human_pace_and_face_where_they_go():
    tracks = walk(np.random.default_rng(1), clock(30), FLOOR, 4, habits=Habits(standing_share=0))
    for _, track in tracks.by_id():
        velocity = np.diff(track.cuboids.position[:, :2], axis=0) * 4
        speed, heading = np.linalg.norm(velocity, axis=1), np.arctan2(velocity[:, 1], velocity[:, 0])
        assert 0.4 < speed.mean() < speed.max() < 2.8
        assert np.cos(heading - track.cuboids.yaw[1:])[speed > 0.6].mean() > 0.9


def test_with_turnover_strangers_replace_those_who_leave():
    tracks = walk(np.random.default_rng(0), clock(30), FLOOR, 5, habits=Habits(turnover=True))
    assert (np.bincount(tracks.frame) == 5).all()
    assert tracks.id.max() > 10
    assert all((np.diff(track.frame) == 1).all() for _, track in tracks.by_id())


def test_a_clean_box_runs_from_the_head_to_the_feet():
    camera, instants = camera_at(0, -8, 2), clock(1)
    truth = straight_walks(instants, ((0.5, 0), (0, 0)))
    left, top, width, height = observe(np.random.default_rng(0), [camera], instants, truth, flaws=CLEAN).box.mean(
        axis=0
    )
    feet, head = opencv_pixels(camera, [[0.5, 0, 0], [0.5, 0, 1.75]])
    assert [left + width / 2, top, top + height] == pytest.approx([feet[0], head[1], feet[1]], abs=4)


def test_a_pillar_hides_a_person_from_the_camera_behind_it_only():
    cameras, instants = [camera_at(0, -8, 2), camera_at(0, 8, 2)], clock(2)
    truth = straight_walks(instants, ((0, 2), (0, 0)))
    assert set(observe(np.random.default_rng(0), cameras, instants, truth, PILLAR, CLEAN).camera) == {1}


def test_furniture_cuts_the_legs_off_a_box():
    cameras, instants, flaws = [camera_at(0, -8, 2)], clock(2), replace(CLEAN, hidden_feet_share=1, least_visible=0.1)
    truth = straight_walks(instants, ((0, 1), (0, 0)))
    whole, cut = (
        observe(np.random.default_rng(0), cameras, instants, truth, obstacles, flaws).box.mean(axis=0)
        for obstacles in (np.empty((0, 3)), np.array([[0, 0, 0.6, 0.9]]))
    )
    assert cut[1] == pytest.approx(whole[1], abs=3)
    assert 0.45 < cut[3] / whole[3] < 0.75


def test_misses_come_in_runs():
    instants = clock(200)
    truth = straight_walks(instants, ((0, 0), (0, 0)))
    found = observe(
        np.random.default_rng(0), corner_cameras()[:1], instants, truth, flaws=replace(CLEAN, miss_share=0.2)
    )
    missed = ~np.isin(instants.frame, found.frame)
    assert missed[1:][missed[:-1]].mean() > 2 * missed[1:][~missed[:-1]].mean() > 0


def test_the_same_seed_gives_the_same_boxes():
    assert np.array_equal(hall(3, seconds=2)[2].box, hall(3, seconds=2)[2].box)


def test_random_sites_span_cameras_rates_and_detectors():
    rng = np.random.default_rng(0)
    scenes = [random_scene(rng, seconds=2, people=3) for _ in range(60)]
    cameras, rates = [len(s.cameras) for s in scenes], [1 / np.diff(s.instants.time).mean() for s in scenes]
    heights = [camera.centre[2] for scene in scenes for camera in scene.cameras]
    assert (min(cameras), max(cameras) > 15) == (1, True)
    assert min(rates) < 1.5 < 14 < max(rates)
    assert min(heights) < 2 < 8 < max(heights)
    assert {bool((scene.detections.score == 1).all()) for scene in scenes} == {True, False}


@pytest.mark.parametrize("module", ["simulation", "costs"])
def test_the_web_process_can_import_it_without_torch(module):
    check = f"import sys, annotator.vision.{module}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
