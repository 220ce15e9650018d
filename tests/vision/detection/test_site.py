from dataclasses import replace

import numpy as np

from annotator.formats import detections_csv, tracks_csv
from annotator.vision.detection.boxes import corners_of, iou, share_inside
from annotator.vision.detection.site.pasting import Crowd
from annotator.vision.detection.site.targets import DETECTED, IGNORED, Targets, targets_from
from tests.scenes import COLOURS, corner_cameras


def test_targets_drop_unsupported_boxes_add_implied_ones_and_ignore_the_uncertain(scene_folder):
    cameras, tracks = corner_cameras(), tracks_csv.read(scene_folder / "truth.csv").tracks
    known = detections_csv.read(scene_folder / "detections.csv", [each.name for each in cameras])
    known, tracks = known[known.frame == 2], tracks[tracks.frame == 2]
    missed, real = known[:1], known[1:]
    doubtful, clear = (
        replace(missed, box=np.array([[x, 5.0, 12, 30]]), score=np.array([score]))
        for x, score in ((5, 0.4), (50, 0.95))
    )
    boxes = type(known).concatenate([real, doubtful, clear])

    def weights_on(box, certain):
        targets = targets_from(cameras, boxes, tracks, np.full(len(boxes), certain))
        targets = targets[targets.camera == box.camera[0]]
        return targets.weight[iou(corners_of(box.box), targets.corners)[0] > 0.6].tolist()

    assert weights_on(real[:1], False) == [DETECTED]
    assert IGNORED < weights_on(missed, False)[0] < DETECTED
    assert weights_on(doubtful, False) == []
    assert weights_on(clear, False) == [IGNORED]
    assert weights_on(clear, True) == []


def test_a_pasted_person_gets_a_box_and_no_other_pixel_changes():
    empty = np.full((200, 300, 3), 100, np.uint8)
    picture, one = empty.copy(), np.zeros(1, np.int64)
    picture[50:150, 145:165] = COLOURS[0]
    person = Targets(one, one, np.array([[135.0, 50, 175, 150]]), np.array([DETECTED]), np.array(["person"], object))
    crowd = Crowd([empty], person.corners + np.array([30, 0, 30, 0]), np.random.default_rng(0))
    crowd.learn(picture, person)
    pasted, targets = crowd.pasted_into(picture, person)
    y, x = np.nonzero((pasted != picture).any(axis=2))
    assert len(x) > 0
    assert (share_inside(np.c_[x, y, x + 1, y + 1].astype(float), targets.corners[1:]).max(axis=1) > 0.99).all()
