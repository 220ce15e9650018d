import os

import numpy as np
import pyarrow.parquet as pq
import pytest

from annotator.data.files import whole_file
from annotator.data.store import Store


def rows(rng, count, first, last):
    return {
        "row": rng.permutation(count),
        "frame": rng.integers(first, last + 1, count),
        "box": rng.random((count, 4)),
        "vector": rng.random((count, 3)).astype(np.float16),
        "seen": rng.random(count) < 0.5,
        "label": rng.choice(["person", "Fußgänger", "車"], count).astype(object),
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_range_reads_as_the_same_rows_that_a_filter_gives(tmp_path, seed):
    rng, store = np.random.default_rng(seed), Store(tmp_path / "rows")
    parts = [rows(rng, 9000, 0, 999), rows(rng, 50, 500, 600), rows(rng, 300, 2**40, 2**40 + 9)]
    for part in parts:
        store.add(part)
    whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    for first, last in [(0, 2**41), (550, 550), *np.sort(rng.integers(0, 1000, (10, 2))).tolist()]:
        inside = np.flatnonzero((whole["frame"] >= first) & (whole["frame"] <= last))
        inside = inside[np.argsort(whole["frame"][inside], kind="stable")]
        found = store.read(first, last)
        for name, column in whole.items():
            np.testing.assert_array_equal(found[name], column[inside], strict=True)


def test_a_range_without_rows_is_empty_inside_a_part_and_none_outside(tmp_path):
    store = Store(tmp_path / "rows")
    assert store.read() is None
    store.add({"frame": np.repeat([0, 10], 4096), "box": np.ones((8192, 4)), "label": np.full(8192, "car", object)})
    assert store.read(11, 20) is None
    assert {name: each.shape for name, each in store.read(3, 7).items()} == {
        "frame": (0,),
        "box": (0, 4),
        "label": (0,),
    }
    assert set(store.read(0, 0, ["box"])) == {"frame", "box"}


def test_a_short_range_decodes_one_row_group_of_a_long_part(tmp_path, monkeypatch):
    store, decoded, read = Store(tmp_path), [], pq.ParquetFile.read_row_groups
    store.add({"frame": np.arange(100_000)})
    monkeypatch.setattr(
        pq.ParquetFile,
        "read_row_groups",
        lambda file, groups, *rest, **options: decoded.extend(groups) or read(file, groups, *rest, **options),
    )
    assert store.read(50_000, 50_009)["frame"].tolist() == list(range(50_000, 50_010))
    assert len(decoded) == 1


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "weights").write_text("old")

    def fail_halfway():
        with whole_file(path) as draft:
            draft.write_text("ne")
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        fail_halfway()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("weights", "old")]


def test_a_range_widens_to_the_nearest_frames_with_rows(tmp_path):
    rng, store = np.random.default_rng(0), Store(tmp_path / "rows")
    assert store.widened(3, 4) == (3, 4)
    parts = [rng.choice(np.arange(10, 900, 7), 9000), np.array([500, 501, 2000]), np.array([2500])]
    for frames in parts:
        store.add({"frame": frames})
    frames = np.concatenate(parts)
    for first, last in [(0, 5), (17, 17), (2100, 2200), (2600, 2700), *np.sort(rng.integers(0, 1000, (20, 2)))]:
        expected = max(frames[frames <= first], default=first), min(frames[frames >= last], default=last)
        assert store.widened(first, last) == expected


def test_a_part_that_is_added_to_a_folder_at_rest_is_seen(tmp_path):
    (store := Store(tmp_path)).add({"frame": np.array([1])})
    os.utime(tmp_path, (0, 0))
    assert store.read()["frame"].tolist() == [1]
    store.add({"frame": np.array([0])})
    assert store.read()["frame"].tolist() == [0, 1]
