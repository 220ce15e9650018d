"""What each released version stored, made by that version: see `upgrade_fixture`."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.apps.backups.upgrade_fixture import FIXTURES, call
from tests.installation import Installation


def holds(now, then, place=""):
    """Answers may have gained fields, roles rights, and tables columns."""
    if place.endswith(" can"):
        assert set(now) >= set(then)
    elif place.startswith(" export of"):
        assert [row.split(",")[:11] for row in now.split()] == [row.split(",")[:11] for row in then.split()]
    elif isinstance(then, dict):
        for key, value in then.items():
            holds(now[key], value, f"{place} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for pair in zip(now, then, strict=True):
            holds(*pair, place)
    else:
        assert now == then, place


@pytest.mark.parametrize("archive", sorted(FIXTURES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_versions_data_folder_opens_whole(tmp_path, archive):
    shutil.unpack_archive(archive, home := tmp_path / "home")
    with closing(sqlite3.connect(home / "annotator.sqlite3")) as database, database:
        # 0.1.0 stored absolute paths, and its folder was made in this place.
        database.execute("UPDATE scenes_camerarecording SET path = replace(path, '/srv/annotator', ?)", [str(home)])
        stored = database.execute("SELECT * FROM labels_keyframe").fetchall()
    seen, undone = call(Installation(home), "look", "undo_the_swap")
    holds(seen, json.loads((home / "seen.json").read_text()))
    assert undone == 200
    copies = list(home.glob("before-migration/*"))
    assert len(copies) == 1 or archive == max(FIXTURES.glob("*.zip"))
    for copy in copies:
        with closing(sqlite3.connect(copy)) as database:
            assert database.execute("SELECT * FROM labels_keyframe").fetchall() == stored


def test_data_from_a_later_version_is_refused(tmp_path):
    shutil.unpack_archive(max(FIXTURES.glob("*.zip")), tmp_path)
    with closing(sqlite3.connect(tmp_path / "annotator.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('labels', '9999_x', '2099-01-01')")
    with pytest.raises(AssertionError, match="from a later version"):
        Installation(tmp_path).command("list_releases")
