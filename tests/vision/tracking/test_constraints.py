from itertools import combinations

import numpy as np
import pytest

from annotator.vision.simulation import Flaws
from annotator.vision.simulation.detector import observe_with_sources
from annotator.vision.simulation.pedestrians import NO_OBSTACLES
from annotator.vision.tracking.constraints import Constraints
from calibration.errors import InputError
from tests.vision.staging import CLEAN, clock, corner_cameras, hall, straight_walks

CAMERAS, INSTANTS = corner_cameras(), clock(5)
TRUTH = straight_walks(INSTANTS, ((-3, -0.5), (1.2, 0)), ((-3, 0.5), (1.2, 0)))
DETECTIONS, SOURCE = observe_with_sources(np.random.default_rng(0), CAMERAS, INSTANTS, TRUTH, NO_OBSTACLES, CLEAN)


def box(person, frame, camera=1):
    (row,) = np.flatnonzero((TRUTH.id[SOURCE] == person) & (DETECTIONS.frame == frame) & (DETECTIONS.camera == camera))
    return int(row)


def identities(tracker, **constraints):
    return tracker.solve(CAMERAS, INSTANTS, DETECTIONS, constraints=Constraints(**constraints)).identity


def test_true_answers_change_nothing(tracker):
    answered = identities(tracker, must_link=[(box(1, 2), box(1, 17, 3))], cannot_link=[(box(1, 5), box(2, 9))])
    assert np.array_equal(answered, identities(tracker))


def test_two_answers_about_different_views_of_one_frame_do_not_split_the_person(tracker):
    identity = identities(tracker, must_link=[(box(1, 2), box(1, 9, 0)), (box(1, 9, 3), box(1, 17))])
    assert len(set(identity[TRUTH.id[SOURCE] == 1]) - {-1}) == 1


def test_a_window_keeps_what_the_constraints_imply_about_its_own_boxes():
    within = Constraints.of_people({3: 7, 10: 7, 20: 7, 5: 8, 12: 8, 30: 9}).among(np.arange(10, 25))
    person = within.people()
    assert (sorted(person), person[0] == person[10] != person[2]) == ([0, 2, 10], True)
    assert [{person[a], person[b]} for a, b in within.cannot_link] == [{person[0], person[2]}]


def test_cannot_link_cuts_a_track_between_the_two_boxes(tracker):
    identity = identities(tracker, cannot_link=[(box(1, 4), box(1, 15))])
    assert identity[box(1, 0)] == identity[box(1, 4)] != identity[box(1, 15)] == identity[box(1, 19)]
    assert identity[box(2, 0)] == identity[box(2, 19)]


def test_must_link_joins_two_people_s_halves_into_one_track(tracker):
    identity = identities(tracker, must_link=[(box(1, 4), box(2, 15))])
    assert identity[box(1, 0)] == identity[box(1, 4)] == identity[box(2, 15)] == identity[box(2, 19)] > 0
    assert identity[box(1, 4)] not in (identity[box(2, 4)], identity[box(1, 15)])


def test_constraints_also_hold_between_views_of_one_frame(tracker):
    together, apart = (box(1, 4, 0), box(2, 4, 1)), (box(1, 15, 0), box(1, 15, 1))
    identity = identities(tracker, must_link=[together], cannot_link=[apart])
    assert identity[together[0]] == identity[together[1]] > 0
    assert identity[apart[0]] != identity[apart[1]]


@pytest.mark.parametrize("seed", range(4))
def test_arbitrary_answers_are_all_obeyed(tracker, seed):
    cameras, instants, detections, _ = hall(seed, seconds=4, flaws=Flaws(stray_boxes=0, fixed_boxes=0))
    # Three made-up people, each of three boxes from different pictures.
    pictures = np.unique(detections.frame * 4 + detections.camera, return_index=True)[1]
    people = np.random.default_rng(seed).choice(pictures, (3, 3), replace=False).tolist()
    must = [pair for a, b, c in people for pair in ((a, b), (b, c))]
    cannot = [(first[0], second[2]) for first, second in combinations(people, 2)]
    identity = tracker.solve(cameras, instants, detections, constraints=Constraints(must, cannot)).identity
    assert all(identity[a] == identity[b] > 0 for a, b in must)
    assert all(identity[a] != identity[b] for a, b in cannot)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (
            {"must_link": [(box(1, 1), box(1, 2)), (box(1, 2), box(1, 3))], "cannot_link": [(box(1, 1), box(1, 3))]},
            "both",
        ),
        ({"must_link": [(box(1, 1), box(2, 1))]}, "in the same picture"),
        ({"cannot_link": [(0, 10_000)]}, "box 10000, which does not exist"),
    ],
)
def test_impossible_answers_are_refused(tracker, constraints, message):
    with pytest.raises(InputError, match=message):
        identities(tracker, **constraints)
