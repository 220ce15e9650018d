"""Speeds are judged against how the people of a sequence move."""

from dataclasses import replace

import numpy as np
import pytest

from annotator.data.tables import Detections, Tracks
from annotator.vision.pace import pace_of
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Question
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.following import follow
from annotator.vision.review.ranking import find_doubts
from tests.vision.staging import clock, corner_cameras, straight_walks

INSTANTS = clock(8)


def lanes(*speeds, instants=INSTANTS):
    return straight_walks(instants, *(((0, 5 * lane), (speed, 0)) for lane, speed in enumerate(speeds))).in_id_order()


def moved(rows, which, metres):
    position = rows.cuboids.position + np.outer(which, [metres, 0, 0])
    return replace(rows, cuboids=replace(rows.cuboids, position=position))


def evidence_of(states):
    views = np.full(len(states), 4)
    return Evidence(INSTANTS.frame, states, views, views.astype(float), np.empty((0, 2), np.int64), np.empty(0))


def doubts_of(rows):
    return find_doubts(ReviewContext(corner_cameras(), INSTANTS, rows, evidence_of(Tracks.empty()), Detections.empty()))


@pytest.mark.parametrize("rate", [1, 4, 25])
def test_one_sprinter_among_walkers_is_believed_and_the_walkers_stay_walkers(rate):
    instants = clock(8, rate)
    pace = pace_of(lanes(9.8, *[1.3] * 30, instants=instants), instants)
    assert 9.8 < pace.fastest_m_s < 15
    assert (pace.speed_of(1), pace.speed_of(2)) == pytest.approx((9.8, 1.3))
    assert pace.hurry_of(2) == 1


@pytest.mark.parametrize("rate", [1, 4, 25])
@pytest.mark.parametrize(("metres", "seconds"), [(9, 0.01), (5, 0.5), (60, 3)])
def test_neither_a_jump_nor_an_impossible_glide_raises_the_limit(rate, metres, seconds):
    instants = clock(12, rate)
    rows = lanes(1, 1, 1, instants=instants)
    share = np.clip((instants.times_of(rows.frame) - 4) / seconds, 0, 1) * (rows.id == 1)
    assert pace_of(moved(rows, share, metres), instants).fastest_m_s == 7


def test_an_absence_is_no_run_but_the_keyframes_of_one_segment_are():
    keyframes = lanes(9)[np.array([0, 31])]
    assert pace_of(keyframes, INSTANTS, np.array([1, 2])).speed_of(1) == 0
    assert pace_of(keyframes, INSTANTS, np.array([1, 1])).speed_of(1) == pytest.approx(9)


def test_where_most_are_faster_than_any_runner_that_is_believed():
    assert pace_of(lanes(14, 15, 16), INSTANTS).fastest_m_s > 16


@pytest.mark.parametrize(("speed", "jump_m"), [(1.3, 2.5), (9.5, 5)])
def test_review_says_that_only_the_one_who_jumps_jumps(speed, jump_m):
    rows = lanes(speed, speed)
    doubts = doubts_of(moved(rows, (rows.id == 2) & (rows.frame >= 16), jump_m))
    cuts = [(each.people, each.frame, each.glaring) for each in doubts if each.question is Question.CUT]
    assert cuts == [({2}, 16, True)]


def test_review_offers_to_join_a_sprinter_across_a_gap():
    rows = lanes(9.5)
    rows = replace(rows, id=1 + (rows.frame > 16))[np.abs(rows.frame - 16) > 3]
    (join,) = [each for each in doubts_of(rows) if each.question is Question.JOIN]
    assert join.features["too fast"] == 0


def test_following_from_one_cuboid_finds_a_sprinter_and_no_walker_as_far_off():
    def followed(states):
        known = lanes(9.5)[4:5]
        evidence = evidence_of(states[states.frame > 4])
        return follow(corner_cameras(), INSTANTS, INSTANTS, evidence, lambda frame: Detections.empty(), known, 1, {})

    assert followed(lanes(9.5)).frame.tolist() == list(range(5, 32))
    assert not len(followed(straight_walks(INSTANTS, ((11, 0), (1.3, 0)))))
