from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import average_precision_score

from annotator.data.columns import unit
from annotator.vision.progress import silent
from annotator.vision.reid.can import CanPooling, EvalNet
from annotator.vision.reid.embedding_map import laid_out
from annotator.vision.reid.pooling import alike_pairs, max_pooling, mean_pooling
from annotator.vision.reid.retrieval import Sets, earlier, ranking, retrieve, similarities
from tests.vision.staging import corner_cameras, embedded_as


def at_angles(*degrees):
    return np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))].astype(np.float32)


@pytest.mark.parametrize("aggregator", ["max", "mean", "median"])
def test_two_sets_of_views_are_compared_by_all_their_pairs(aggregator):
    query = Sets.of(at_angles(0, 60), np.zeros(2, int), np.zeros(2), np.zeros(2, int))
    gallery = Sets.of(at_angles(0, 240, 60, 120), np.array([1, 2, 1, 1]), np.zeros(4), np.zeros(4, int))
    cosines = [np.cos(np.radians(np.subtract.outer([0, 60], own))) for own in ([0, 60, 120], [240])]
    assert similarities(query, gallery, aggregator)[0] == pytest.approx([getattr(np, aggregator)(c) for c in cosines])


def test_ranks_and_map_agree_with_counting_and_scikit_learn():
    rng = np.random.default_rng(0)
    similarity, right, allowed = rng.random((40, 60)), rng.random((40, 60)) < 0.2, rng.random((40, 60)) < 0.8
    right[0] = False
    found = ranking(similarity, right, allowed)
    rows = [(right[row, allowed[row]], similarity[row, allowed[row]]) for row in range(1, 40)]
    wrong_ahead = np.array([(scores > scores[hits].max()).sum() for hits, scores in rows])
    assert found.queries == 39
    assert [found.rank1, found.rank5, found.rank10] == pytest.approx([(wrong_ahead < k).mean() for k in (1, 5, 10)])
    assert found.mean_ap == pytest.approx(np.mean([average_precision_score(*row) for row in rows]))


def test_a_model_that_gives_everyone_one_vector_finds_nobody():
    assert ranking(np.ones((1, 3)), np.array([[True, False, False]]), np.ones((1, 3), bool)).rank1 == 0


def test_temporal_consistency_hides_what_comes_later():
    sets = Sets.of(at_angles(0, 10, 90, 11), np.array([1, 1, 2, 2]), np.array([0.0, 5, 0, 9]), np.arange(4))
    query = sets[np.array([1])]
    assert retrieve(query, sets, "max", sets.start != query.start[:, None]).rank1 == 0
    assert retrieve(query, sets, "max", earlier(query, sets)).rank1 == 1
    assert retrieve(query, sets, "max", earlier(query, sets, by_s=6)) is None


def test_mean_and_max_pooling():
    tracklet = np.array([0, 0, 0, 1])
    embedded, pair = embedded_as(at_angles(0, 0, 90, 0), tracklet), np.array([[0, 1]])
    assert mean_pooling(embedded, tracklet, pair) == pytest.approx([2 / 5**0.5])
    assert max_pooling(embedded, tracklet, pair) == pytest.approx([1 / 2**0.5])


def test_only_the_most_alike_tracklets_are_paired():
    assert alike_pairs(at_angles(0, 100, 5, 110), np.arange(4), 1).tolist() == [[0, 2], [1, 3]]


def test_evalnet_weighs_within_each_tracklet_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    network = EvalNet(5, 2).eval()
    torch.nn.init.normal_(network.layers[-1].weight)
    gallery, metadata, probes, index = torch.eye(5), torch.rand(5, 2), torch.rand(2, 2), torch.tensor([0, 1, 0, 1, 1])
    # With these features, a pooled vector is its weights.
    weights = network(gallery, metadata, probes, index)
    assert ((weights > 0) == (index == torch.arange(2)[:, None])).all()
    assert weights.sum(dim=1).tolist() == pytest.approx([1, 1])
    alone = network(gallery[index == 1], metadata[index == 1], probes[1:], torch.zeros(3, dtype=torch.long))
    assert torch.allclose(alone[0], weights[1])
    assert not torch.allclose(network(gallery, metadata, probes.flip(0), index), weights)


def test_can_learns_to_ignore_a_camera_that_sees_nothing_useful(monkeypatch):
    monkeypatch.setattr("annotator.vision.reid.can.STEPS", 60)
    rng, people = np.random.default_rng(0), np.eye(64)

    def tracklets(person, length):
        tracklet = np.repeat(np.arange(len(person)), length)
        camera = np.arange(len(tracklet)) % 2
        vectors = unit(people[np.where(camera == 0, person[tracklet], rng.integers(6, 64, len(camera)))])
        embedded = embedded_as(vectors, tracklet)
        return replace(embedded, samples=replace(embedded.samples, camera=camera)), tracklet

    can, (short, tracklet) = CanPooling(corner_cameras(), 64), tracklets(np.tile(np.arange(6), 2), 6)
    same = np.c_[np.arange(6), np.arange(6, 12)]
    untrained = can(short, tracklet, same)
    can.fit(*tracklets(np.arange(6), 40), ~np.eye(6, dtype=bool), silent)
    # Half of the probes are noise, so the most is 1/2. Equal weights give 3 / sqrt(12) of that, and a little by chance.
    assert untrained.mean() < 0.47 < 0.49 < can(short, tracklet, same).mean()
    assert can(short, tracklet, same) == pytest.approx(can(short, tracklet, same[:, ::-1]))


def test_the_map_keeps_each_person_together():
    person = np.repeat(np.arange(3), 15)
    points = laid_out(unit(np.eye(8)[person] + np.random.default_rng(0).normal(0, 0.05, (45, 8))))
    distance = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(45)
    assert (person[distance.argmin(axis=1)] == person).all()
    assert np.abs(points - 0.5).max() == pytest.approx(0.5)
