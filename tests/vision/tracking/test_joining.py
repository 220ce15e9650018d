"""Joining solutions that are written out by hand. There is one camera, and a person's place is their lane."""

import numpy as np
import pytest

from annotator.data.tables import Detections, Tracks
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.joining import Span, joined
from annotator.vision.tracking.offline import Solution
from calibration.cuboid import Cuboids
from tests.vision.staging import clock

LANES, INSTANTS = 2, clock(60, rate=1)
FRAME, LANE = np.divmod(np.arange(60 * LANES), LANES)
DETECTIONS = Detections(FRAME, 0 * FRAME, np.ones((len(FRAME), 4)), np.ones(len(FRAME)))
SPANS = [Span((0, 29), (0, 19)), Span((10, 49), (20, 39)), Span((30, 59), (40, 59))]


def solution_of(span, id_of):
    """`id_of` takes the boxes' frames and lanes. It gives -1 for a box on no track."""
    rows = span.rows_of(DETECTIONS)
    identity = id_of(FRAME[rows], LANE[rows])
    own = np.flatnonzero(identity >= 0)
    own = own[np.argsort(identity[own], kind="stable")]
    count = len(own)
    bodies = Cuboids(LANE[rows[own], None] * np.array([1.0, 0, 0]), np.ones((count, 3)), np.zeros(count))
    states = Tracks(FRAME[rows[own]], identity[own], bodies, np.ones(count))
    steps = np.c_[own[:-1], own[1:]][np.diff(states.id) == 0]
    links = Links(steps, np.ones(len(steps)), np.ones(len(steps), bool))
    return Solution(states.in_frame_order(), identity, links, Candidates(states, own[:, None], np.ones(count)))


def join(*ids_of, spans=SPANS, on_candidates=None):
    return joined(INSTANTS, DETECTIONS, spans, map(solution_of, spans, ids_of), on_candidates)


def by_lane(frame, lane):
    return lane + 1


def reversed_ids(frame, lane):
    return 9 - lane


def lanes(solution):
    return [solution.identity[lane::LANES].tolist() for lane in range(LANES)]


def test_an_id_lasts_through_all_windows_whatever_each_calls_it():
    solution = join(by_lane, reversed_ids, by_lane)
    assert lanes(solution) == [[1] * 60, [2] * 60]
    assert (solution.tracks.frame.tolist(), solution.tracks.id.tolist()) == (FRAME.tolist(), (LANE + 1).tolist())
    assert solution.tracks.cuboids.position[:, 0].tolist() == LANE.tolist()


def test_each_link_is_kept_once_and_names_the_boxes_of_the_whole_recording():
    links = join(by_lane, reversed_ids, by_lane).links
    assert sorted(links.rows.tolist()) == [[row, row + LANES] for row in range(59 * LANES)]


@pytest.mark.parametrize("swap", [17, 23])
def test_a_swap_that_only_one_window_makes_outside_its_own_frames_does_not_count(swap):
    def swapping(frame, lane):
        return np.where(frame < swap, lane, 1 - lane) + 1

    first, second = (by_lane, swapping) if swap < 20 else (swapping, by_lane)
    assert lanes(join(first, second, by_lane)) == [[1] * 60, [2] * 60]


def test_somebody_who_leaves_before_the_cut_gives_no_id_to_a_newcomer():
    def replaced(frame, lane):
        return np.select([lane == 0, frame < 16, frame >= 24], [1, 2, 3], -1)

    assert lanes(join(replaced, replaced, replaced))[1] == [2] * 16 + [-1] * 8 + [3] * 36


def test_a_gap_across_the_cut_keeps_the_id():
    def hidden(frame, lane):
        return np.where((lane == 1) & (np.abs(frame - 20) < 3), -1, lane + 1)

    assert lanes(join(hidden, hidden, hidden))[1] == [2] * 18 + [-1] * 5 + [2] * 37


def test_a_window_with_nobody_or_one_that_is_left_out_ends_all_tracks():
    expected = [[1] * 20 + [-1] * 20 + [3] * 20, [2] * 20 + [-1] * 20 + [4] * 20]
    assert lanes(join(by_lane, lambda frame, lane: np.full(len(frame), -1), by_lane)) == expected
    assert lanes(join(by_lane, by_lane, spans=SPANS[::2])) == expected


def test_candidates_are_handed_over_once_and_the_solution_keeps_only_the_ends_of_the_tracks():
    parts = []
    solution = join(by_lane, reversed_ids, by_lane, on_candidates=parts.append)
    boxes, states = np.concatenate([part.boxes[:, 0] for part in parts]), [part.states for part in parts]
    assert sorted(boxes.tolist()) == list(range(len(DETECTIONS)))
    assert Tracks.concatenate(states).id.tolist() == LANE[boxes].tolist()
    assert sorted(solution.candidates.states.frame.tolist()) == sorted([0, 19, 20, 39, 40, 59] * LANES)
