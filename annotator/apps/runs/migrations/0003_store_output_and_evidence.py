"""Copies each run's CSV and .npz into the store. The old files stay, for whoever goes back to 0.2.0."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.csv
from django.conf import settings
from django.db import migrations

from annotator.data.store import Arrays, Store
from calibration.arrays import Ints

T = TypeVar("T")
_FLOATS = ("x", "y", "z", "length", "width", "height", "yaw", "score")
_TYPES = {"frame": pa.int64(), "id": pa.int64(), "class": pa.string()} | dict.fromkeys(_FLOATS, pa.float64())


def _read(path: Path, reader: Callable[[Path], T]) -> T | None:
    """None for a file that is missing or damaged, which must not keep the others from opening."""
    try:
        return reader(path)
    except (PermissionError, MemoryError):
        # The file may be whole, so the migration must be tried again.
        raise
    except Exception as error:
        logging.getLogger(__name__).warning("Left out the run's file %s, which cannot be read: %s", path, error)
        return None


def _evidence(path: Path) -> dict[str, Arrays]:
    """The columns of its three stores."""
    with np.load(path) as file:
        states = {name: file[name] for name in ("frame", "id", "position", "size", "yaw", "score", "views", "coverage")}
        frames, pairs, probability = file["frames"], file["links"], file["link_probability"]
    count = len(states["frame"])
    states |= {"class_name": np.array("person", object).repeat(count), "key": np.arange(count)}
    links = {"frame": states["frame"][pairs[:, 0]], "key": np.arange(len(pairs)), "states": pairs}
    return {"frames": {"frame": frames}, "states": states, "links": links | {"probability": probability}}


def _tracks(path: Path) -> Arrays:
    """In order of id, then frame."""
    options = pyarrow.csv.ConvertOptions(column_types=_TYPES, null_values=[])
    table = pyarrow.csv.read_csv(path, convert_options=options).sort_by([("id", "ascending"), ("frame", "ascending")])
    of = {name: table[name].to_numpy() for name in _TYPES}
    return {name: of[name] for name in ("frame", "id", "score")} | {
        "position": np.c_[of["x"], of["y"], of["z"]],
        "size": np.c_[of["length"], of["width"], of["height"]],
        "yaw": of["yaw"],
        "class_name": of["class"],
    }


def _tracked(frames: Any, with_rows: Ints) -> Ints:
    """An outside tracker's frames: those with rows, and those that are further from one than its usual step."""
    numbers, times = np.array(frames.order_by("number").values_list("number", "time")).reshape(-1, 2).T
    own = times[np.isin(numbers, with_rows)]
    if len(own) < 2:
        return with_rows
    after = np.clip(np.searchsorted(own, times), 1, len(own) - 1)
    apart = np.minimum(np.abs(own[after] - times), np.abs(own[after - 1] - times))
    return np.union1d(with_rows, numbers[apart > 0.995 * np.median(np.diff(own)) + 1e-6])


def _convert(folder: Path, frames: Any, *, has_evidence: bool) -> None:
    # An earlier attempt may have been killed.
    shutil.rmtree(folder, ignore_errors=True)
    tracked = None
    if has_evidence and (stores := _read(folder.with_suffix(".npz"), _evidence)):
        tracked = stores["frames"]["frame"]
        while stores:
            name, columns = stores.popitem()
            Store(folder / "evidence" / name).add(columns)
    if tracks := _read(folder.with_suffix(".csv"), _tracks):
        tracked = _tracked(frames, np.unique(tracks["frame"])) if tracked is None else tracked
        steps = np.diff(np.searchsorted(tracked, tracks["frame"]), prepend=0)
        starts = (np.diff(tracks["id"], prepend=0) != 0) | (steps > 1)
        Store(folder / "output").add(tracks | {"segment": starts.cumsum()})


def _store(apps: Any, schema_editor: Any) -> None:
    runs, frames = apps.get_model("proposals", "Run").objects, apps.get_model("scenes", "Frame").objects
    for key, sequence, sequence_key, boxes in runs.values_list("key", "sequence", "sequence__key", "detection_set"):
        folder = Path(settings.HOME) / "sequences" / str(sequence_key) / "runs" / str(key)
        _convert(folder, frames.filter(sequence=sequence), has_evidence=boxes is not None)


class Migration(migrations.Migration):
    dependencies = [("proposals", "0002_describe_runs")]

    operations = [migrations.RunPython(_store, migrations.RunPython.noop)]
