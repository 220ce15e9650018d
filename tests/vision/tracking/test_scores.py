"""The shipped weights on seeded sites that training never drew. A regression in any part fails here."""

import numpy as np
import pytest

from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import random_scene
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.scoring import HandSet
from tests.vision.staging import calibration_error, events, overall_scores


@pytest.fixture(scope="module")
def scenes():
    return [random_scene(np.random.default_rng([2024, site]), seconds=12, about_boxes=1500) for site in range(12)]


@pytest.fixture(scope="module")
def solutions(scenes, tracker):
    return [tracker.solve(scene.cameras, scene.instants, scene.detections) for scene in scenes]


def test_offline_keeps_its_score_and_beats_hand_set_scores(scenes, solutions):
    learned = overall_scores(scenes, [solution.tracks for solution in solutions])
    by_hand = overall_scores(
        scenes, [OfflineTracker(HandSet()).track(s.cameras, s.instants, s.detections) for s in scenes]
    )
    assert (learned > [80, 88]).all(), (learned, by_hand)
    assert (learned > by_hand + 3).all(), (learned, by_hand)


@pytest.mark.thorough
def test_online_keeps_its_score(scenes):
    online = overall_scores(scenes, [propose_tracks(s.cameras, s.instants, s.detections, online=True) for s in scenes])
    assert (online > [77, 86]).all(), online


def test_link_probabilities_are_calibrated(scenes, solutions):
    probability, same = [], []
    for scene, solution in zip(scenes, solutions, strict=True):
        source = scene.source[solution.links.rows]
        probability.append(solution.links.probability)
        same.append((source >= 0).all(axis=1) & np.equal(*scene.truth.id[source].T))
    assert calibration_error(np.concatenate(probability), np.concatenate(same)) < 0.05


def test_track_probabilities_are_calibrated(scenes, solutions):
    probability, right = [], []
    for scene, solution in zip(scenes, solutions, strict=True):
        matches = events(scene.truth, solution.tracks).mot_events.dropna(subset="HId")
        shares = (matches.Type != "FP").groupby(matches.HId).mean()
        probability += [solution.track_probability[int(number)] for number in shares.index]
        right += shares.tolist()
    assert calibration_error(np.array(probability), np.array(right)) < 0.06
