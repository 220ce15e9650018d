import pickle

import numpy as np
import pytest

from annotator.data.tables import Detections, Tracks
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import observe, walk
from annotator.vision.tracking.online import OnlineTracker
from calibration.errors import InputError
from tests.vision.staging import FLOOR, clock, corner_cameras, hall


@pytest.mark.parametrize("last_frame", [9, 10, 11])
def test_a_frame_s_result_depends_on_nothing_more_than_a_second_after_it(last_frame):
    cameras, instants, detections, _ = hall(seed=0, seconds=5)
    strangers = hall(seed=1, seconds=5, people=9)[2]
    other_future = Detections.concatenate(
        [detections[detections.frame <= last_frame], strangers[strangers.frame > last_frame]]
    )
    a, b = (propose_tracks(cameras, instants, each, online=True) for each in (detections, other_future))
    a, b = a[a.frame <= last_frame - 4], b[b.frame <= last_frame - 4]
    assert len(a) > 20
    assert np.array_equal(
        *(np.c_[t.frame, t.id, t.cuboids.position, t.cuboids.size, t.cuboids.yaw, t.score] for t in (a, b))
    )


def test_each_frame_comes_out_once_as_soon_as_its_second_has_passed():
    cameras, instants, detections, _ = hall(seconds=5, people=2)
    stream, given = OnlineTracker(cameras), []
    for frame, time in zip(instants.frame, instants.time, strict=True):
        given.append(stream.push(frame, time, detections[detections.frame == frame]))
        assert set(range(frame - 4)) <= set(Tracks.concatenate(given).frame)
    tracks = Tracks.concatenate([*given, stream.finish()])
    assert np.bincount(tracks.frame).tolist() == [2] * len(instants)
    assert len(stream.finish()) == 0


@pytest.mark.thorough
def test_memory_stops_growing(monkeypatch):
    monkeypatch.setattr("annotator.vision.tracking.online._NOISE_BOXES", 200)
    monkeypatch.setattr("annotator.vision.tracking.online._SCORES_KEPT", 200)
    rng, cameras, instants = np.random.default_rng(0), corner_cameras(), clock(60, rate=2)
    detections = observe(rng, cameras, instants, walk(rng, instants, FLOOR, 4))
    stream, held = OnlineTracker(cameras), {}
    for frame, time in zip(instants.frame, instants.time, strict=True):
        stream.push(frame, time, detections[detections.frame == frame])
        if frame in (29, 119):
            held[frame] = len(pickle.dumps(stream)) - len(pickle.dumps(OnlineTracker(cameras)))
    assert held[119] < 1.25 * held[29]


def test_time_must_go_forward():
    stream, nothing = OnlineTracker(corner_cameras()), Detections.empty()
    stream.push(5, 0.5, nothing)
    with pytest.raises(InputError, match="frame 4 does not come after frame 5"):
        stream.push(4, 0.4, nothing)
