"""A release was one file of cuboids, and took the rest from its sequence. It becomes a folder that holds everything."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.db import migrations

WINDOW = 250
# Neither was recorded.
UNKNOWN_ORIGIN, UNKNOWN_STATE = 4, 3


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write_folder(release: Any, old: Path, folder: Path) -> str:
    """Returns its checksum."""
    sequence, cameras = release.sequence, release.calibration.cameras
    with np.load(old) as file:
        stored = dict(file)
    instants = np.array(sequence.frames.order_by("number").values_list("number", "time"), float)
    taken = np.any([(each["first"] <= instants[:, 0]) & (instants[:, 0] <= each["last"]) for each in release.splits], 0)
    frames, times = instants[taken, 0].astype(np.int64), instants[taken, 1]
    (folder / "0").mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / "0/frames.npz", frame=frames, time=times, done=np.isin(frames, stored["done"]))
    keys, marks = stored["frame"] * 2**31 + stored["id"], stored["occluded"].reshape(-1, 3)
    rows = {name: stored[name] for name in ("frame", "id", "score", "position", "size", "yaw")}
    rows["origin"], rows["state"] = (np.full(len(keys), each, np.int8) for each in (UNKNOWN_ORIGIN, UNKNOWN_STATE))
    rows["occluded"] = np.column_stack(
        [np.isin(keys, (marks[:, 0] * 2**31 + marks[:, 1])[marks[:, 2] == index]) for index in range(len(cameras))]
    )
    windows = frames[::WINDOW].tolist()
    edges = [*np.searchsorted(stored["frame"], windows).tolist(), len(keys)]
    for first, start, stop in zip(windows, edges, edges[1:], strict=False):
        np.savez_compressed(folder / f"0/rows-{first}.npz", **{name: each[start:stop] for name, each in rows.items()})
    ids = set(stored["id"].tolist())
    people = sorted(person for person in json.loads(stored["people"].item()) if person[0] in ids)
    contents = {
        "name": sequence.name,
        "include_proposed": release.include_proposed,
        "include_undone": True,
        "splits": [{"name": split["name"]} for split in release.splits],
        "parts": [split | {"split": split["name"], "sequence": 0} for split in release.splits],
        "sequences": [
            {
                "name": sequence.name,
                "fps": sequence.fps,
                "synthetic": sequence.synthetic,
                "mirrored": sequence.mirrored,
                "revision": release.revision,
                "calibration_version": release.calibration.version,
                "cameras": cameras,
                "region": sequence.region_bounds,
                "has_pictures": sequence.recordings.exists(),
                "people": [dict(zip(("id", "label", "attributes"), person, strict=True)) for person in people],
                "windows": windows,
            }
        ],
        "sha256": {f"0/{path.name}": _sha256(path) for path in (folder / "0").iterdir()},
    }
    (folder / "snapshot.json").write_text(json.dumps(contents, sort_keys=True))
    return _sha256(folder / "snapshot.json")


def convert(apps: Any, schema_editor: Any) -> None:
    counts = Counter[tuple[int, str]]()
    for release in apps.get_model("releases", "Release").objects.order_by("pk"):
        sequence = release.sequence
        folder = Path(settings.HOME) / "sequences" / str(sequence.key) / "releases" / str(release.key)
        # The old file stays, for whoever goes back to the database's copy.
        # One whose file is missing or changed could not be exported before either. It keeps its row, and says so.
        if (old := folder.with_suffix(".npz")).is_file() and _sha256(old) == release.sha256:
            release.sha256 = _write_folder(release, old, folder)
        counts[key := (sequence.project_id, sequence.name[:80])] += 1
        release.project_id, release.name, release.automatic = key[0], f"{key[1]}, export {counts[key]}", True
        release.splits = [split | {"withheld": False, "frames_left_out": 0} for split in release.splits]
        release.save()
        release.members.create(position=0, sequence=sequence, calibration=release.calibration)


class Migration(migrations.Migration):
    dependencies = [("releases", "0002_named_releases")]
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
