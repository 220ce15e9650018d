from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from safetensors.numpy import save

from annotator.apps.appearance.cache import EmbeddingStore
from annotator.data.store import Store, StoredPart
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.samples import Samples


def embedded(frames, x=0.0, camera=0):
    """One box in each of those frames, whose vector starts with the frame's number."""
    frames = np.array(frames)
    ints, ones = np.zeros_like(frames), np.ones((len(frames), 1))
    place, box = ones * [x, 0, 0], ones * [10, 20, 30, 60]
    samples = Samples(frames, ints + camera, ints, ints, box, place, place, ones[:, 0], ones[:, 0])
    return Embedded(samples, np.c_[frames, ones].astype(np.float32))


def files(store):
    return {path: path.stat().st_mtime_ns for path in store.store.folder.iterdir()}


@pytest.fixture
def store(tmp_path):
    return EmbeddingStore(Store(tmp_path / "embeddings"))


def test_adding_leaves_the_files_that_are_there_and_a_range_opens_only_its_own(store, monkeypatch):
    store.add(embedded([0, 1], camera=1))
    before = files(store)
    store.add(embedded([1, 2]))
    store.add(embedded([50, 51]))
    assert before.items() < files(store).items()
    opened, read = [], StoredPart.read
    monkeypatch.setattr(StoredPart, "read", lambda part, *given: opened.append(part.first) or read(part, *given))
    found = store.read(1, 9)
    assert (found.vectors[:, 0].tolist(), found.samples.camera.tolist(), opened) == ([1, 1, 2], [0, 1, 0], [0, 1])
    assert len(store.read(51, 50)) == len(store.read(60, 70)) == 0


def test_a_box_that_is_embedded_again_takes_its_new_place(store):
    for frames, x in (([5, 6, 7], 1), ([4, 5, 6], 2), ([6], 1)):
        store.add(embedded(frames, x))
    assert store.read().samples.position[:, 0].tolist() == [2, 2, 1, 1]


def test_boxes_that_have_not_moved_are_not_written_again(store):
    store.add(first := embedded([0, 1]))
    before = files(store)
    store.add(Embedded(replace(first.samples, person=np.array([8, 9])), first.vectors))
    store.add(Embedded.empty())
    assert files(store) == before


def test_two_people_with_one_box_both_keep_their_place(store):
    for _ in range(2):
        store.add(Embedded.concatenate([embedded([3], 1), embedded([3], 2)]))
        assert store.read().samples.position[:, 0].tolist() == [1, 2]


def test_a_new_map_has_no_point_of_the_one_before(store):
    assert len(store.last_appended()) == 0
    for frames in ([2, 3], [0, 9], [1, 4]):
        store.append(embedded(frames))
        assert store.last_appended().samples.frame.tolist() == frames


@pytest.mark.parametrize(("lost_bytes", "frames"), [(0, [2, 3]), (9, [])], ids=["whole", "damaged"])
def test_a_file_of_0_2_0_can_be_converted_twice_and_stays(store, lost_bytes, frames):
    content = save({name: column.copy() for name, column in embedded([2, 3]).columns().items()})
    (path := store.store.folder.with_suffix(".safetensors")).write_bytes(
        content := content[: len(content) - lost_bytes]
    )
    for _ in range(2):
        import_module("annotator.apps.appearance.migrations.0002_embeddings_in_the_store").convert_file(path)
    assert (store.read().vectors[:, :1].ravel().tolist(), path.read_bytes()) == (frames, content)
