"""What every table can do, and the class on each row."""

import numpy as np

from annotator.data.store import Store
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.dataset import Rows
from calibration.cuboid import Cuboids


def walkers(frames, ids):
    position = np.c_[frames, ids, np.zeros(len(ids))]
    cuboids = Cuboids(position, np.ones_like(position), np.zeros(len(ids)))
    return Tracks(np.array(frames), np.array(ids), cuboids, np.ones(len(ids)))


def test_rows_are_people_unless_they_say_otherwise_and_keep_their_class():
    tracks = Tracks.concatenate([walkers([2, 1], [7, 7]), walkers([0], [8]).with_classes({8: "car"})])
    assert tracks.in_frame_order().class_name.tolist() == ["car", "person", "person"]
    assert {number: set(track.class_name) for number, track in tracks.by_id()} == {7: {"person"}, 8: {"car"}}
    boxes = Detections(np.arange(2), np.array([0, 2]), np.ones((2, 4)), np.ones(2), np.array(["car", "dog"], object))
    assert boxes.of_cameras([2]).class_name.tolist() == ["dog"]


def test_a_nested_table_comes_back_from_the_store(tmp_path):
    tracks = Tracks.concatenate([walkers([0, 1], [7, 7]), walkers([2], [8]).with_classes({8: "car"})])
    rows, store = (
        Rows(tracks, np.arange(3, dtype=np.int8), np.ones(3, np.int64), np.eye(3, dtype=bool)),
        Store(tmp_path),
    )
    store.add(rows.columns())
    back = Rows.from_columns(store.read(1, 2))
    np.testing.assert_equal(back.columns(), rows[1:].columns())
    assert (back.origin.dtype, back.tracks.cuboids.position.tolist()) == (np.int64, [[1, 7, 0], [2, 8, 0]])
    nothing = Rows.from_columns(store.read(5, 9))
    assert (len(nothing), nothing.tracks.cuboids.size.shape) == (0, (0, 3))
    assert Rows.concatenate([nothing, back]).occluded.shape == (2, 3)


def test_joined_columns_are_as_precise_as_their_declared_types():
    given = Detections(np.zeros(1, np.int32), np.zeros(1, np.uint8), np.ones((1, 4), np.float32), np.ones(1, int))
    for parts in ([], [given]):
        joined = Detections.concatenate(parts)
        assert [column.dtype for column in joined.columns().values()] == [np.int64, np.int64, float, float, object]
        assert joined.box.shape == (len(parts), 4)


def test_a_track_is_cut_at_its_gaps_and_interpolated_in_time_with_its_class():
    tracks = walkers([0, 2, 6, 0], [7, 7, 7, 8]).with_classes({7: "car"})
    stretches = list(tracks.stretches(np.array([0, 2, 4, 6])))
    assert [(each.classes, each.frame.tolist()) for each in stretches] == [
        ({7: "car"}, [0, 2]),
        ({7: "car"}, [6]),
        ({8: "person"}, [0]),
    ]
    instants = Instants(np.arange(4), np.array([0, 0.25, 1, 2]))
    rows = stretches[0].interpolated(instants, instants[1:])
    assert rows.cuboids.position[:, 0].tolist() == [0.5, 2, 2]
    assert rows.has_class("car".__eq__).all()
