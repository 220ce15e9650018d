from dataclasses import replace

import numpy as np
import pytest

from annotator.vision.pipeline import propose_tracks, solve
from annotator.vision.progress import silent
from annotator.vision.reid.adaptation import learn_appearance
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.samples import of_boxes
from annotator.vision.simulation import observe
from annotator.vision.tracking.graph.appearance import SimilarityCalibration
from calibration.errors import InputError
from tests.vision.staging import CLEAN, MeanColour, clock, corner_cameras, hall, mota_and_idf1, painter, straight_walks


def test_calibration_recovers_the_likelihood_ratio_of_two_gaussians():
    rng = np.random.default_rng(0)
    calibration = SimilarityCalibration.fit(rng.normal(0.9, 0.02, 5000), rng.normal(0.88, 0.02, 5000))
    # The slope is the difference of the means over the variance, and the odds are even halfway.
    assert calibration.log_odds(np.array([0.89, 0.91])) == pytest.approx([0, 1], abs=0.12)


def test_an_embedder_that_tells_nobody_apart_is_given_no_say():
    rng = np.random.default_rng(0)
    calibration = SimilarityCalibration.fit(rng.random(3000), rng.random(3000))
    assert np.abs(calibration.log_odds(np.array([0.0, 1.0]))).max() < 0.15
    assert SimilarityCalibration.fit(np.ones(50), np.ones(50)) == SimilarityCalibration()


@pytest.mark.parametrize("crossing", [False, True], ids=["they turn back", "they cross"])
def test_looks_settle_what_geometry_cannot(crossing):
    """Two people meet out of sight and part again. The boxes are the same whichever of them goes which way."""
    cameras, instants = corner_cameras(), clock(8)
    truth = straight_walks(instants, ((-3.6, 0), (0.9, 0)), ((-3.6, 0), (0.9, 0)))
    truth.cuboids.position[:, 1] = np.where(truth.id == 1, 1, -1) * (0.1 + 0.25 * np.abs(truth.frame / 4 - 4))
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    detections = detections[np.abs(detections.frame - 16) > 5]
    if crossing:
        truth.id[truth.frame > 16] = 3 - truth.id[truth.frame > 16]

    tracks = solve(
        cameras, instants, detections, embedding_cache=EmbeddingCache(cameras, painter(cameras, truth), MeanColour())
    ).tracks
    assert mota_and_idf1(truth, tracks)[1] > 80


def test_uniforms_neither_join_team_mates_nor_spoil_what_geometry_has_right(tracker):
    """Two teams of three. One player leaves, and a substitute in the same colours comes on elsewhere."""
    cameras, instants = corner_cameras(), clock(12)
    truth = straight_walks(instants, *(((-3, y), (0.5, 0)) for y in (-3, -1.8, -0.6, 0.6, 1.8, 3)))
    substitute = (truth.id == 1) & (truth.frame > 36)
    truth.id[substitute], truth.cuboids.position[substitute, :2] = 7, (-2.5, 0)
    truth = truth[(truth.id != 1) | (truth.frame < 14)].in_frame_order()
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    in_uniform = painter(cameras, replace(truth, id=1 + truth.id % 2))
    tracks = solve(
        cameras, instants, detections, embedding_cache=EmbeddingCache(cameras, in_uniform, MeanColour())
    ).tracks
    assert len(np.unique(tracks.id)) == 7
    assert mota_and_idf1(truth, tracks)[1] > 98


def test_pictures_are_read_forwards_once_and_crops_are_capped(tracker, monkeypatch):
    monkeypatch.setattr("annotator.vision.reid.adaptation.MOST_CROPS", 60)
    cameras, instants, detections, truth = hall(seconds=4, people=4)
    asked, solution = [], tracker.solve(cameras, instants, detections)
    embedding_cache = EmbeddingCache(cameras, painter(cameras, truth, asked), MeanColour())
    appearance = learn_appearance(embedding_cache, detections, solution, True, "mean", silent).appearance
    assert 40 < len(appearance.rows) <= 60
    assert set(solution.identity[appearance.rows]) == set(solution.tracks.id)
    assert all((np.diff([frame for index, frame in asked if index == camera]) > 0).all() for camera in range(4))


def test_a_box_that_has_been_embedded_is_not_cut_again(tracker):
    cameras, instants, detections, truth = hall(seconds=2, people=3)
    asked, solution = [], tracker.solve(cameras, instants, detections)
    samples = of_boxes(cameras, detections, solution.identity, solution.tracks)
    embedding_cache = EmbeddingCache(cameras, painter(cameras, truth, asked), MeanColour())
    early = embedding_cache.embed(samples[samples.frame < 4], silent)
    asked.clear()
    everything = embedding_cache.embed(samples, silent)
    assert {frame for _, frame in asked} == {4, 5, 6, 7}
    assert np.array_equal(everything.vectors[: len(early)], early.vectors)


@pytest.mark.parametrize("people", [0, 1, 3])
def test_with_nothing_to_learn_from_geometry_stands_and_the_user_is_told(tiny_backbone, people, caplog):
    cameras, instants, detections, truth = hall(seconds=3, people=people)
    pictures = painter(cameras, truth) if people < 2 else lambda camera, frame: None
    with_pictures = propose_tracks(cameras, instants, detections, pictures=pictures, backbone=str(tiny_backbone))
    assert np.array_equal(
        with_pictures.cuboids.position, propose_tracks(cameras, instants, detections).cuboids.position
    )
    assert ("too few people or crops" in caplog.text) == (people > 0)


def test_the_papers_tracker_follows_people_within_and_across_cameras():
    cameras, instants = corner_cameras(), clock(5)
    truth = straight_walks(instants, ((-2, -2), (0.6, 0)), ((2, 0), (-0.6, 0)), ((-2, 2), (0.6, 0)))
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    embedding_cache = EmbeddingCache(cameras, painter(cameras, truth), MeanColour())
    solution = solve(cameras, instants, detections, embedding_cache=embedding_cache, method="can")
    assert min(mota_and_idf1(truth, solution.tracks)) > 90
    assert all(set(detections.camera[solution.identity == number]) == {0, 1, 2, 3} for number in (1, 2, 3))
    joined = solution.identity[solution.links.rows[solution.links.accepted]]
    assert len(joined) >= 9
    assert (joined[:, 0] == joined[:, 1]).all()
    with pytest.raises(InputError, match="needs pictures"):
        solve(cameras, instants, detections, method="can")
