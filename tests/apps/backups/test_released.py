"""What each release stored, made by that version: see `upgrade_fixture`.

Expected values come from the archives: from the files that the release wrote, and from its answers in `seen.json`.
"""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import numpy as np
import pytest
from safetensors.numpy import load_file

from annotator import load_release
from tests.apps.backups.upgrade_fixture import FIXTURES, call
from tests.installation import Installation
from tests.variants import first_of

# Their numbers are computed on each request, and the last digits depend on the processor.
COMPUTED = re.compile(r"/(cards|contact-sheet|lookalikes|snap|past-runs/\d+)/ ")
# The changelog gives the step for these fields.
WITHDRAWN = {"errors_left", "share_wrong"}


def holds(now, then, place=""):
    """Answers may have gained fields, roles rights, and the queue other questions and views."""
    if place.endswith(" can"):
        assert set(now) >= set(then)
    elif place.endswith(" cards"):
        assert [card["key"] for card in now[:1]] == [card["key"] for card in then[:1]], place
        assert all(card.keys() >= then[0].keys() for card in now), place
    elif place.endswith(" tracks crops"):
        assert bool(now) == bool(then), place
    elif re.search(r" (questions|lesser_questions|confident)$", place):
        assert type(now) is type(then), place
    elif isinstance(then, dict):
        for key in then.keys() - WITHDRAWN:
            assert key in now, place
            holds(now[key], then[key], f"{place} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for pair in zip(now, then, strict=True):
            holds(*pair, place)
    elif isinstance(then, float) and COMPUTED.search(place):
        assert now == pytest.approx(then, abs=1e-3), place
    else:
        assert now == then, place


def unpacked(name, folder):
    shutil.unpack_archive(FIXTURES / f"{name}.zip", folder)
    return folder


def rows_in(database, query):
    with closing(sqlite3.connect(database)) as opened:
        return opened.execute(query).fetchall()


def keys_in(stored, table):
    """By id. They name the files and folders."""
    return {
        pk: str(uuid.UUID(key)) for pk, key in rows_in(stored / "annotator.sqlite3", f"SELECT id, key FROM {table}")
    }


def in_order(*columns):
    return sorted(np.column_stack(columns).tolist())


def boxes_in(folder):
    """Of a detection set, as rows of frame, camera, box and score."""
    parts = [np.load(path) for path in folder.glob("*.npz")]
    return in_order(*(np.concatenate([part[name] for part in parts]) for name in ("frame", "camera", "box", "score")))


def exported(folder, kind, field):
    """The detections or the embeddings, as rows of frame, camera, box and that field."""
    frames = [frame for split in load_release(folder).splits.values() for frame in split if frame.labelled]
    tables = [(frame.number, camera, getattr(frame, kind)(camera)) for frame in frames for camera in range(4)]
    return sorted(
        [frame, camera, *row]
        for frame, camera, table in tables
        for row in np.column_stack([table.box, getattr(table, field)]).tolist()
    )


def exporting(sequence, out, *options):
    return "export", sequence, "--format", "native", "--include-proposed", "--out", out, *options


def assert_run_is(answer, file):
    with file.open() as lines:
        stored = [[float(row[name]) for name in ("frame", "id", "x", "y", "height")] for row in csv.DictReader(lines)]
    shown = [
        [point["frame"], track["track"], *(point["cuboid"][name] for name in ("x", "y", "height"))]
        for track in answer
        for point in track["points"]
    ]
    assert np.array(sorted(shown)) == pytest.approx(np.array(sorted(stored)), abs=1e-3)


def test_labels_boxes_runs_and_releases_open_whole(tmp_path):
    stored, home = (unpacked("0.2.0", tmp_path / name) for name in ("stored", "home"))
    seen, undone = call(
        Installation(home),
        "look",
        exporting("videos", tmp_path / "videos", "--detections"),
        ("export_release", "v2", "--format", "native", "--out", tmp_path / "v2"),
        "undo_the_swap",
    )
    holds(seen, json.loads((stored / "seen.json").read_text()))
    assert undone == 200

    (boxes,) = stored.glob("sequences/*/detections/*")
    assert exported(tmp_path / "videos", "detections", "score") == boxes_in(boxes)
    assert [each["box_count"] for each in seen["sequences/2/run-options/"]["detection_sets"]] == [96]

    (output,) = stored.glob("sequences/*/runs/*.csv")
    assert_run_is(seen["sequences/2/past-runs/1/tracks/?first=0&last=99"], output)
    assert seen["sequences/2/cards/"]["has_evidence"]

    (rows,) = map(np.load, stored.glob(f"sequences/*/releases/{keys_in(stored, 'releases_release')[3]}/0/rows-0.npz"))
    frames = load_release(tmp_path / "v2").splits["all"]
    assert [number for frame in frames for number in frame.ids] == rows["id"].tolist()
    for name in ("position", "size", "yaw"):
        assert np.array_equal(np.concatenate([getattr(frame.cuboids, name) for frame in frames]), rows[name])

    # The way back to 0.2.0 is the copy of the database, with the files that it names.
    (copy,) = home.glob("before-migration/*")
    keyframes = "SELECT * FROM labels_keyframe"
    assert rows_in(copy, keyframes) == rows_in(stored / "annotator.sqlite3", keyframes)
    for path in stored.glob("sequences/**/*.*"):
        assert (home / path.relative_to(stored)).read_bytes() == path.read_bytes()


def in_postgresql(installation):
    """Moves the rows into its PostgreSQL database without migrating them, as 0.2.0 would have left them there."""
    script = "from tests.apps.backups.upgrade_fixture import move_to_postgresql; move_to_postgresql()"
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "annotator.server.settings"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize("source", first_of(["sqlite", "postgresql", "backup"]))
def test_models_embeddings_and_evidence_open_whole(request, tmp_path, source):
    stored, home, first = unpacked("0.2.0-models", tmp_path / "stored"), tmp_path / "home", []
    variables = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if source == "postgresql" else {}
    installation = Installation(home, ANNOTATOR_DETECTOR="knowing", **variables)
    if source == "backup":
        first = [("restore", stored)]
    else:
        unpacked("0.2.0-models", home)
    if source == "postgresql":
        in_postgresql(installation)
    seen, numbers = call(
        installation,
        *first,
        "look",
        ("export_release", "v1", "--format", "native", "--embeddings", "--out", tmp_path / "v1"),
        "delete_the_release",
        exporting("labelled", tmp_path / "labelled", "--detections", "--embeddings"),
        exporting("proposed", tmp_path / "proposed", "--detections"),
        "add_models",
    )
    then = json.loads((stored / "seen.json").read_text())
    holds(seen, then)
    assert then["sequences/2/cards/"]["cards"]

    assert numbers == [3, 2]
    (tracker,) = stored.glob("models/*")
    assert (home / "tracker" / tracker.stem / "weights.safetensors").read_bytes() == tracker.read_bytes()

    sequences, sets = keys_in(stored, "scenes_sequence"), keys_in(stored, "scenes_detectionset")
    for pk, name in ((1, "labelled"), (2, "proposed")):
        boxes = stored / "sequences" / sequences[pk] / "detections" / sets[pk]
        assert exported(tmp_path / name, "detections", "score") == boxes_in(boxes)

    model = keys_in(stored, "appearance_appearancemodel")[1]
    cache = load_file(stored / "appearance" / model / f"{sequences[1]}-1.safetensors")
    (frozen,) = map(np.load, stored.glob("sequences/*/releases/*/0/embeddings.npz"))
    # The release withholds the frames from 8 on.
    for name, columns, last in (("labelled", cache, 15), ("v1", frozen, 7)):
        rows = np.array(in_order(*(columns[each] for each in ("frame", "camera", "box", "vectors"))))
        np.testing.assert_allclose(
            exported(tmp_path / name, "embeddings", "vector"), rows[rows[:, 0] <= last], atol=1e-3
        )


def test_a_fine_tuned_tracker_finds_its_people_again_and_deleted_models_keep_their_numbers(tmp_path):
    home = unpacked("0.2.0-models", tmp_path)
    (output,) = home.glob(f"sequences/*/runs/{keys_in(home, 'proposals_run')[2]}.csv")
    with closing(sqlite3.connect(home / "annotator.sqlite3")) as database, database:
        database.execute("UPDATE sqlite_sequence SET seq = 7 WHERE name = 'appearance_appearancemodel'")
    proposing = ("propose", "labelled", "--wait", "--no-appearance", "--tracker-model", 1)
    seen, numbers = call(Installation(home), proposing, "look", "add_models")
    assert numbers == [8, 2]
    assert str(seen["sequences/1/past-runs/"]).count("fine-tuned model 1") == 2
    again = seen["sequences/1/past-runs/4/tracks/?first=0&last=99"]
    found = [
        [point["frame"], point["cuboid"]["x"], point["cuboid"]["y"]] for track in again for point in track["points"]
    ]
    with output.open() as lines:
        stored = [[float(row[name]) for name in ("frame", "x", "y")] for row in csv.DictReader(lines)]
    assert np.linalg.norm(np.array(stored)[:, None] - found, axis=2).min(axis=1).max() < 0.05


@pytest.mark.parametrize("name", ["0.3.0", "0.3.0-models"])
def test_audits_attribute_spans_pins_and_site_detectors_open_whole(tmp_path, name):
    (seen,) = call(Installation(unpacked(name, tmp_path), ANNOTATOR_DETECTOR="knowing"), "look")
    then = json.loads((tmp_path / "seen.json").read_text())
    holds(seen, then)
    assert ("site-detectors/1/weights/" if "models" in name else "audits/2/") in then


def test_data_from_a_later_version_is_refused(tmp_path):
    with closing(sqlite3.connect(unpacked("0.2.0", tmp_path) / "annotator.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('labels', '9999_x', '2099-01-01')")
    with pytest.raises(AssertionError, match="from a later version"):
        Installation(tmp_path).command("list_releases")
