from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from annotator.data.detection_store import NOT_SEARCHED, DetectionStore
from annotator.data.store import Store
from annotator.data.tables import Detections


def boxes(*rows):
    """From rows of picture, camera and score."""
    frame, camera, score = np.array(rows, float).reshape(-1, 3).T
    return Detections(frame.astype(int), camera.astype(int), np.tile(score[:, None], 4), score)


def listed(found):
    return sorted(zip(found.frame.tolist(), found.camera.tolist(), found.score.tolist(), strict=True))


def counts(store, camera):
    return store.searched().counts_of(camera, np.arange(4)).tolist()


def test_boxes_that_were_stored_without_labels_are_people_beside_newer_ones(tmp_path):
    store = DetectionStore(tmp_path)
    store.add(boxes((0, 0, 0.9)))
    (part,) = (old := Store(tmp_path / "boxes")).parts()
    old.add({name: column for name, column in part.read().items() if name != "class_name"})
    part.path.unlink()
    store.add(replace(boxes((1, 0, 0.8)), class_name="car"))
    assert store.read().class_name.tolist() == ["person", "car"]


def test_pictures_that_were_stored_without_labels_were_searched_for_people_only(tmp_path):
    store = DetectionStore(tmp_path)
    store.add(boxes((0, 0, 0.9)))
    (part,) = (old := Store(tmp_path)).parts()
    old.add({name: column for name, column in part.read().items() if name != "labels"})
    part.path.unlink()
    store.add(boxes((1, 0, 0.8)), labels=["car", "fire engine"])
    asked = [[], ["fire engine"], ["car", "bus"]]
    assert [store.searched().searched_for(each).tolist() for each in asked] == [[1, 1], [0, 1], [0, 0]]


def test_a_picture_with_nobody_in_it_is_known_to_be_searched(tmp_path):
    store = DetectionStore(tmp_path)
    store.add(boxes(), np.array([[1, 3]]))
    assert (len(store.read()), store.confident_score()) == (0, None)
    store.add(boxes((2, 1, 0.5), (2, 1, 0.6)), np.array([[1, 1], [1, 2]]))
    assert (counts(store, 0), counts(store, 1)) == ([NOT_SEARCHED] * 4, [NOT_SEARCHED, 0, 2, 0])


def test_a_picture_that_two_runs_searched_counts_once(tmp_path):
    store, rows = DetectionStore(tmp_path), [(frame, camera, 1.0) for frame in range(4) for camera in (0, 0, 1)]
    store.add(boxes(*rows[:9]))
    store.add(boxes(*rows[3:]))
    assert listed(store.read()) == rows
    assert listed(store.read(2, 2)) == rows[6:9]
    assert counts(store, 0) == [2] * 4


def test_a_forgotten_picture_has_only_the_boxes_that_are_found_afterwards(tmp_path):
    store = DetectionStore(tmp_path)
    for _ in range(2):
        store.add(boxes((1, 0, 0.1), (1, 1, 0.2), (2, 0, 0.3)))
    version = store.version
    store.forget(0, np.array([0, 1]))
    assert store.version > version
    assert listed(store.read()) == [(1, 1, 0.2), (2, 0, 0.3)]
    assert counts(store, 0) == [NOT_SEARCHED, NOT_SEARCHED, 1, NOT_SEARCHED]
    store.add(boxes((1, 0, 0.9)))
    assert listed(store.read()) == [(1, 0, 0.9), (1, 1, 0.2), (2, 0, 0.3)]


def test_a_writer_that_stops_halfway_leaves_the_earlier_parts_and_nothing_of_its_own(tmp_path, monkeypatch):
    store, add = DetectionStore(tmp_path), Store.add
    store.add(boxes((0, 0, 0.5)))

    def fail(*_):
        raise OSError("full")

    def add_only_one(self, columns):
        monkeypatch.setattr(Store, "add", fail)
        add(self, columns)

    monkeypatch.setattr(Store, "add", add_only_one)
    with pytest.raises(OSError, match="full"):
        store.add(boxes((1, 0, 0.6)))
    assert (listed(store.read()), counts(store, 0)[:2]) == ([(0, 0, 0.5)], [1, NOT_SEARCHED])


def test_a_box_keeps_its_class(tmp_path):
    (store := DetectionStore(tmp_path)).add(
        replace(boxes((1, 0, 1), (0, 0, 1)), class_name=np.array(["car", "dog"], object))
    )
    assert store.read().class_name.tolist() == ["dog", "car"]


def test_the_migration_converts_what_it_can_read_however_often_it_runs(tmp_path, caplog):
    convert = import_module("annotator.apps.sequences.migrations.0009_detections_in_the_store").convert
    for name, rows, searched in [
        ("a", [(1, 0, 0.2)], [[0, 0], [0, 1]]),
        ("b", [(1, 0, 0.2), (2, 0, 0.8)], [[0, 1], [0, 2]]),
    ]:
        old = {key: getattr(boxes(*rows), key) for key in ("frame", "camera", "box", "score")}
        np.savez(tmp_path / name, searched=np.array(searched), **old)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "a.npz").read_bytes()[:300])
    for folder in (tmp_path, tmp_path, tmp_path / "missing"):
        convert(folder)
    store = DetectionStore(tmp_path)
    assert (listed(store.read()), counts(store, 0)) == ([(1, 0, 0.2), (2, 0, 0.8)], [0, 1, 1, NOT_SEARCHED])
    assert (store.version, len(list(tmp_path.glob("*.npz")))) == (2, 3)
    assert "cut.npz cannot be read" in caplog.text


def test_the_migration_stops_at_a_file_that_it_may_not_read(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    (tmp_path / "a.npz").touch()
    monkeypatch.setattr(np, "load", refuse)
    with pytest.raises(PermissionError):
        import_module("annotator.apps.sequences.migrations.0009_detections_in_the_store").convert(tmp_path)
