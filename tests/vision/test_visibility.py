import numpy as np

from annotator.data.tables import Detections, Tracks
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.visibility import Occlusions, visibility
from annotator.vision.simulation import observe
from tests.vision.staging import CLEAN, clock, corner_cameras, straight_walks

CAMERAS, INSTANTS = corner_cameras(), clock(10)
# They cross the line from the first camera to the middle of the floor, where x equals y.
WALKERS = straight_walks(INSTANTS, *(((start - 2, start + 2), (0.4, -0.4)) for start in (-1.2, 0, 1.2)))
BOXES = observe(np.random.default_rng(0), CAMERAS, INSTANTS, WALKERS, flaws=CLEAN)
BEHIND_THE_PILLAR = np.arange(17, 24)


def views(rows, boxes, learned_from=None):
    states, views = WALKERS if learned_from else Tracks.empty(), np.full(len(WALKERS) if learned_from else 0, 3)
    evidence = Evidence(INSTANTS.frame, states, views, views * 1.0, np.empty((0, 2), int), np.empty(0))
    return visibility(CAMERAS, rows, Tracks.empty(), boxes, Occlusions(CAMERAS, evidence, learned_from or boxes))


def test_the_one_camera_without_a_box_is_passed_over():
    rows = WALKERS[WALKERS.id == 2][:5]
    assert (views(rows, BOXES[BOXES.camera != 0])[:, 0] < 0.2 * views(rows, BOXES)[:, 0]).all()


def test_cameras_without_a_box_still_show_a_place_where_hardly_any_has_one():
    seen = views(WALKERS[WALKERS.id == 2][:5], BOXES[BOXES.camera == 0])
    assert (seen.min(axis=1) > 0.3 * seen.max(axis=1)).all()


def test_a_camera_is_passed_over_where_it_never_has_a_box_of_those_whom_others_see():
    hidden = (BOXES.camera == 0) & np.isin(BOXES.frame, BEHIND_THE_PILLAR)
    rows = WALKERS[(WALKERS.id == 2) & np.isin(WALKERS.frame, [5, 20])]
    kept = views(rows, Detections.empty(), BOXES[~hidden]) / views(rows, Detections.empty(), BOXES)
    assert kept[1, 0] < 0.1
    assert np.delete(kept, 4).min() > 0.8
