from dataclasses import replace

import numpy as np
import pytest

from annotator.data.columns import unit
from annotator.data.tables import Tracks
from annotator.vision.pace import Pace
from annotator.vision.pipeline import solve
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.pooling import mean_pooling
from annotator.vision.reid.reach import within_reach
from annotator.vision.reid.score_calibration import ScoreCalibration
from annotator.vision.simulation import observe
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.association.reassociation import reassociate
from annotator.vision.tracking.offline import Solution
from tests.vision.staging import CLEAN, MeanColour, clock, corner_cameras, embedded_as, painter, straight_walks

INSTANTS = clock(100)
ODDS = ScoreCalibration(same=0.9, different=0.0, spread=0.25)


def reassociated(*visits, speed=0):
    """Each visit is its first and last second, its x, and a look. Returns their ids, and the links between them."""
    parts = [
        straight_walks(INSTANTS.between(4 * first, 4 * last), ((x, 0), (speed, 0))) for first, last, x, _ in visits
    ]
    steps = Tracks.concatenate([replace(part, id=part.id + index) for index, part in enumerate(parts)])
    candidates = Candidates(steps, np.arange(len(steps))[:, None], np.ones(len(steps)))
    solution = Solution(steps.in_frame_order(), steps.id, Links.empty(), candidates)
    looks = np.eye(10, dtype=np.float32)[[look for *_, look in visits]]
    result = reassociate(solution, INSTANTS, embedded_as(looks[steps.id - 1], steps.id), mean_pooling, ODDS)
    links = zip(steps.id[result.links.rows].tolist(), result.links.probability, result.links.accepted, strict=True)
    ids = result.identity[np.unique(steps.id, return_index=True)[1]].tolist()
    return ids, {tuple(ends): (probability, accepted) for ends, probability, accepted in links}


def test_a_sprinter_is_known_again_further_on_than_a_walker_could_be():
    assert reassociated((0, 3, 0, 0), (5, 8, 0, 0), speed=9.5)[0] == [1, 1]
    assert reassociated((0, 3, 0, 0), (5, 8, 40, 0), speed=9.5)[0] == [1, 2]
    assert reassociated((0, 3, 0, 0), (5, 8, 17, 0), speed=1)[0] == [1, 2]


def test_who_comes_back_keeps_their_id_and_a_newcomer_gets_the_next():
    ids, links = reassociated(
        (0, 5, 0, 0), (0, 5, 3, 1), (40, 45, 0, 1), (41, 45, 3, 2), (42, 45, 6, 0), (80, 85, 0, 1)
    )
    assert ids == [1, 2, 2, 3, 1, 2]
    assert len(links) == 3
    assert all(accepted and probability > 0.7 for probability, accepted in links.values())


@pytest.mark.parametrize(
    ("second", "ids"),
    [((6, 12, 2, 0), [1, 1]), ((6, 12, 30, 0), [1, 2]), ((35, 40, 30, 0), [1, 1]), ((4, 12, 0, 0), [1, 2])],
    ids=["a stroll", "30 m in a second", "30 m in half a minute", "both at once"],
)
def test_looks_never_overrule_time_and_distance(second, ids):
    found, links = reassociated((0, 5, 0, 0), second)
    assert (found, len(links)) == (ids, 2 - len(set(ids)))


def test_two_merges_cannot_together_put_somebody_in_two_places():
    ids, _ = reassociated((0, 5, 0, 0), (20, 30, 0, 0), (25, 35, 4, 0), (60, 65, 0, 0))
    assert ids[1] != ids[2]


def test_between_two_who_look_the_same_it_does_not_guess_but_says_so():
    ids, links = reassociated((0, 5, 0, 0), (0, 5, 3, 0), (40, 45, 0, 0))
    assert ids == [1, 2, 3]
    assert links.keys() == {(1, 3), (2, 3)}
    assert all(0.4 < probability < 0.5 and not accepted for probability, accepted in links.values())


def test_of_two_who_look_the_same_the_one_who_has_just_left_is_likelier():
    _, links = reassociated((0, 5, 0, 0), (0, 60, 3, 0), (65, 70, 0, 0))
    assert links[2, 3][0] > 2 * links[1, 3][0]


def test_an_embedder_that_tells_nobody_apart_gives_no_score_calibration():
    rng = np.random.default_rng(0)
    assert ScoreCalibration.fit(rng.random(50), rng.random(50)) is None
    odds = ScoreCalibration.fit(rng.normal(0.9, 0.05, 50), rng.normal(0, 0.1, 50))
    ratios = odds.log_ratio(np.linspace(-1, 1, 41), np.full((41, 2, 1), 100))
    assert ratios[0] < -4 < 2 < ratios[-1]
    assert (np.diff(ratios) >= 0).all()


def test_less_likeness_is_asked_of_few_crops_and_of_other_cameras_and_less_is_concluded():
    crops = np.array([[[99, 0], [99, 0]], [[2, 0], [99, 0]], [[99, 0], [0, 99]]])
    middling, high = (ODDS.log_ratio(np.full(3, similarity), crops) for similarity in (0.45, 0.9))
    assert middling[0] < 0 < middling[1:].min()
    assert (ODDS.log_ratio(np.zeros(3), crops)[1:] > ODDS.log_ratio(np.zeros(3), crops)[0]).all()
    assert high.min() > 2


def test_what_a_camera_adds_to_everyone_is_taken_away():
    person, camera = np.tile(np.arange(8), 20), np.arange(160) // 80
    embedded = embedded_as(unit(np.eye(10)[person] + 1.5 * np.eye(10)[8 + camera]), person)
    embedded = replace(embedded, samples=replace(embedded.samples, camera=camera))
    for vectors, elsewhere_is_nearer in ((embedded.vectors, False), (embedded.levelled().vectors, True)):
        assert (vectors[0] @ vectors[80] > vectors[0] @ vectors[1]) == elsewhere_is_nearer


def test_a_path_that_interleaves_with_another_must_keep_near_it():
    times, here = np.arange(5.0), np.zeros((5, 3))
    assert within_reach(times, here, times, here + 0.3, Pace())
    assert not within_reach(times, here, times, here + 2, Pace())


@pytest.mark.parametrize("pooling", ["mean", "max", "can"])
def test_people_who_all_leave_and_return_in_other_places_are_known_again(pooling, monkeypatch):
    monkeypatch.setattr("annotator.vision.reid.can.STEPS", 5)
    cameras, everything = corner_cameras(), clock(24, rate=2)
    instants = everything[np.abs(everything.time - 12) > 7]
    truth = straight_walks(instants, *(((-2, y), (0.15, 0)) for y in (-2, 0, 2)))
    truth.id[truth.frame > 24] = truth.id[truth.frame > 24] % 3 + 1
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    cache = EmbeddingCache(cameras, painter(cameras, truth), MeanColour())
    solution = solve(cameras, instants, detections, embedding_cache=cache, pooling=pooling)
    tracks, boxed = solution.tracks, solution.identity >= 0
    assert set(tracks.id) == {1, 2, 3}
    for _, person in truth.by_id():
        assert min(np.abs(track.cuboids.position - person.cuboids.position).max() for _, track in tracks.by_id()) < 0.3
    assert set(zip(detections.frame[boxed], solution.identity[boxed], strict=True)) == set(
        zip(tracks.frame, tracks.id, strict=True)
    )
    across = solution.links[np.ptp(detections.frame[solution.links.rows], axis=1) > 24]
    ends = solution.identity[across.rows]
    assert across.accepted.sum() == 3
    assert np.array_equal(ends[:, 0] == ends[:, 1], across.accepted)
