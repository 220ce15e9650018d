from itertools import pairwise

import numpy as np
import pytest

from annotator.data.tables import Detections, Instants
from annotator.vision.pipeline import solve
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.review.evidence import Evidence, EvidenceWriter
from annotator.vision.simulation import observe
from annotator.vision.tracking import windows
from annotator.vision.tracking.windows import Window, one_by_one, solve_in_windows, spans_of
from tests.vision.staging import CLEAN, MeanColour, clock, corner_cameras, hall, mota_and_idf1, painter, straight_walks


@pytest.fixture
def short_windows(monkeypatch):
    """They decide about 6 s each."""
    monkeypatch.setattr(windows, "BOXES_A_WINDOW", 10)
    monkeypatch.setattr(windows, "OVERLAP_S", 1.75)


def spans_for(instants, boxes_a_frame):
    frame = instants.frame.repeat(boxes_a_frame)
    detections = Detections(frame, 0 * frame, np.ones((len(frame), 4)), np.ones(len(frame)))
    return spans_of(corner_cameras(), instants, detections)


def test_windows_share_the_boxes_evenly_decide_each_frame_once_and_see_ten_seconds_more():
    instants = clock(600)
    boxes = np.where(instants.time < 300, 50, 200)
    spans = spans_for(instants, boxes)
    assert (spans[0].decided[0], spans[-1].decided[1]) == (0, 2399)
    assert [boxes[span.decides(instants.frame)].sum() for span in spans] == pytest.approx([60_000] * 5, abs=200)
    for earlier, later in pairwise(spans):
        cut = later.decided[0]
        assert (later.seen[0], earlier.decided[1], earlier.seen[1]) == (cut - 40, cut - 1, cut + 39)


def test_a_dense_crowd_gets_windows_of_half_a_minute_and_a_slow_camera_an_overlap_of_five_frames():
    lengths = [np.ptp(span.decided) / 4 for span in spans_for(clock(100), 10_000)]
    assert len(lengths) == 3
    assert min(lengths) >= 30
    first, second = spans_for(Instants(np.arange(100), np.arange(100) * 60.0), 1000)
    assert (first.seen[1] - first.decided[1], second.decided[0] - second.seen[0]) == (5, 5)


def test_a_short_recording_is_tracked_in_one_call_as_it_is(tracker):
    cameras, instants, detections, _ = hall(seconds=3, people=3)
    ours = solve_in_windows(Window(tracker, cameras, instants, detections, None), runner=None)
    plain = tracker.solve(cameras, instants, detections)
    np.testing.assert_equal(ours.tracks.columns(), plain.tracks.columns())
    np.testing.assert_equal(ours.links.columns(), plain.links.columns())


def test_people_keep_their_ids_across_cuts_and_the_evidence_is_saved_in_parts(tracker, short_windows, tmp_path):
    cameras, instants = corner_cameras(), clock(18)
    truth = straight_walks(instants, ((-3, 0), (0.35, 0)), ((3, 1.5), (-0.35, 0)))
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)
    whole, writer = Window(tracker, cameras, instants, detections, None), EvidenceWriter(tmp_path, instants.frame, 999)
    assert len(spans_of(whole.cameras, whole.instants, whole.detections)) == 3
    solution = solve_in_windows(whole)
    assert mota_and_idf1(truth, solution.tracks) == (100, 100)

    links = solve_in_windows(whole, on_candidates=writer.add).links
    writer.finish(links.rows, links.probability)
    saved = Evidence.read(tmp_path, instants.frame)
    expected = Evidence.of_run(instants.frame, solution.candidates, links.rows, links.probability)
    assert len(saved.links) > 0
    np.testing.assert_array_equal(saved.links, expected.links)
    np.testing.assert_array_equal(saved.views, expected.views)
    np.testing.assert_array_equal(saved.states.id, expected.states.id)
    np.testing.assert_allclose(saved.states.cuboids.position, expected.states.cuboids.position)


def test_appearance_is_learned_from_a_few_windows_and_finds_somebody_again_in_a_later_one(short_windows, monkeypatch):
    monkeypatch.setattr("annotator.vision.pipeline._WINDOWS_LEARNED_FROM", 2)
    monkeypatch.setattr("annotator.vision.reid.samples._BOXES_AT_ONCE", 200)
    cameras, instants, tracked = corner_cameras(), clock(24), []
    truth = straight_walks(instants, *(((-3, lane), (0.25, 0)) for lane in (-3, -1, 1, 3)))
    truth = truth[(truth.id != 2) | (truth.frame < 36) | (truth.frame >= 72)]
    detections = observe(np.random.default_rng(0), cameras, instants, truth, flaws=CLEAN)

    def runner(whole, spans, progress):
        tracked.append(len(spans))
        return one_by_one(whole, spans, progress)

    embedding_cache = EmbeddingCache(cameras, painter(cameras, truth), MeanColour())
    tracks = solve(
        cameras, instants, detections, embedding_cache=embedding_cache, runner=runner, on_candidates=lambda part: None
    ).tracks
    assert tracked == [2, 4]
    assert len(set(tracks.id)) == 4
    assert mota_and_idf1(truth, tracks)[1] > 98
