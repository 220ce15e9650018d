"""What the tracker learns of a site from its own tracks: motion, entrances and heights. And a known headcount."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from annotator.data.tables import Detections, Tracks
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import observe
from annotator.vision.tracking.association.entrances import against_leaving
from annotator.vision.tracking.association.headcount import with_headcount
from annotator.vision.tracking.association.linking import Linker, Round
from annotator.vision.tracking.association.motion import estimate_motion
from annotator.vision.tracking.association.switches import switches
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.measurement.observations import Observations, Ties
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import Motion
from annotator.vision.tracking.offline import Solution
from calibration.errors import InputError
from calibration.region import Region
from tests.vision.staging import CLEAN, clock, corner_cameras, straight_walks

RATE = 4


def strung(*paths, height_m=1.7):
    """Each path is a first frame and positions. Three cameras see it."""
    number = np.concatenate([np.full(len(path), index) for index, (_, path) in enumerate(paths)])
    instant = np.concatenate([first + np.arange(len(path)) for first, path in paths])
    count, position = len(number), np.concatenate([path for _, path in paths]).astype(float)
    rows, in_view = np.arange(3 * count).reshape(count, 3), np.ones((count, 3))
    covariance, quality = np.tile(0.005 * np.eye(2), (count, 1, 1)), np.zeros((count, 14), np.float32)
    observations = Observations(
        instant, instant / RATE, rows, position, covariance, np.zeros(count) + height_m, in_view, in_view, quality
    )
    return Tracklets(observations, number, Motion())


def circling(radius_m, speed_m_s, frames=60):
    angle = np.arange(frames) / RATE * speed_m_s / radius_m
    return 0, radius_m * np.c_[np.cos(angle), np.sin(angle)]


def motion_of(*paths):
    tracklets = strung(*paths)
    rows, follows = tracklets.observations.rows, np.flatnonzero(np.diff(tracklets.number) == 0)
    ties = np.c_[rows[follows].ravel(), rows[follows + 1].ravel()]
    return estimate_motion(tracklets.observations, Ties(ties, np.ones(len(ties))))


def test_runners_give_a_more_agile_motion_than_walkers_however_many_watch():
    walkers, runners = motion_of(circling(8, 1.2)), motion_of(circling(4, 4))
    assert runners.agility > 10 * walkers.agility
    assert runners.speed_m_s > 2 > 1.2 > walkers.speed_m_s
    watched = motion_of(circling(4, 4), *((0, np.tile([x, 9], (60, 1))) for x in range(30)))
    assert (watched.agility, watched.speed_m_s) == pytest.approx((runners.agility, runners.speed_m_s))


def test_with_nobody_moving_the_motion_is_a_walker_s():
    assert motion_of((0, np.zeros((20, 2)))) == Motion()


def test_a_break_in_the_middle_of_the_floor_asks_for_a_link_and_one_at_a_door_does_not():
    there_and_back = np.c_[np.r_[0:10:0.5, 10:0:-0.5], np.zeros(40)]
    visitors = [(20 + 50 * index, there_and_back) for index in range(12)]
    broken = [(700, there_and_back[:10]), (714, there_and_back[10:])]
    at_the_door, in_the_middle = against_leaving(
        strung(*visitors, *broken), np.array([[0, 1], [12, 13]]), np.array([-3.0, -3.0]), (0, 200)
    )
    assert at_the_door == 0
    assert in_the_middle > 3


def test_a_lasting_change_of_height_is_a_switch_and_noise_is_none():
    paths = [circling(radius_m, 1, frames=200) for radius_m in range(2, 7)]
    height_m = np.random.default_rng(0).normal(1.7, 0.02, 1000)
    assert not len(switches(strung(*paths, height_m=height_m)))
    height_m[520:600] += 0.1
    assert switches(strung(*paths, height_m=height_m)) == pytest.approx([519], abs=2)


def test_two_people_who_are_long_in_one_picture_are_not_merged_whatever_the_network_says():
    credulous = SimpleNamespace(score_links=lambda graph: np.full(len(graph.ends), 9.0))
    linker = Linker(Rig(corner_cameras()[:3]), credulous, Ties.empty(), Motion(), (0, 10))
    for parting_m, people in ((4, 2), (0.2, 1)):
        pair = strung((0, np.zeros((40, 2))), (5, np.c_[np.linspace(0.1, parting_m, 30), np.zeros(30)]))
        assert len(linker.link(pair.observations, pair.number, [Round(0.5, 1, 2)]).tracklets) == people


def test_a_known_number_joins_the_pieces_of_each_person_and_withholds_a_ghost():
    instants = clock(20)
    walks = straight_walks(instants, ((-4, 0), (0.4, 0)), ((4, 3), (-0.4, 0)), ((0, -3), (0, 0)), ((20, 20), (0, 0)))
    late, person = walks.frame > 50, walks.id
    pieces = replace(walks, id=person + 10 * late)
    pieces = pieces[(np.abs(walks.frame - 45) > 10) & ((person != 3) | (walks.frame < 10))]
    boxes = Detections(pieces.frame, 0 * pieces.frame, np.ones((len(pieces), 4)), pieces.score)
    solution = replace(Solution.bare(pieces, boxes), identity=pieces.id)

    fitted = with_headcount(solution, instants, boxes, 2, Region(-5, -5, 5, 5))
    assert dict(zip(pieces.id, fitted.identity, strict=True)) == {1: 1, 11: 1, 2: 2, 12: 2, 3: -1, 4: 4, 14: 14}
    assert sorted(fitted.tracks.id) == sorted(fitted.identity[fitted.identity > 0])
    assert with_headcount(solution, instants, boxes, 5, Region(-5, -5, 5, 5)) is solution


def test_a_person_who_is_gone_for_long_keeps_the_id_if_nobody_else_can_come():
    cameras, instants = corner_cameras(), clock(25)
    truth = straight_walks(instants, ((-2, -2), (0.1, 0)), ((2, 3), (-0.1, 0)))
    truth = Tracks.concatenate([truth[truth.frame < 20], truth[truth.frame > 80]])
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    assert len(set(propose_tracks(cameras, instants, detections).id)) == 4
    tracks = propose_tracks(cameras, instants, detections, people=2)
    assert len(set(zip(tracks.id, tracks.cuboids.position[:, 1] > 1, strict=True))) == len(set(tracks.id)) == 2
    with pytest.raises(InputError, match="online mode"):
        propose_tracks(cameras, instants, detections, people=2, online=True)
