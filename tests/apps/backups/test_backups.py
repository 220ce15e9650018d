import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection, connections

from annotator.apps.backups import databases
from annotator.apps.backups.backups import back_up, restore
from annotator.vision.progress import silent
from calibration.errors import InputError
from tests.apps.backups.test_released import holds
from tests.apps.backups.upgrade_fixture import FIXTURES, call
from tests.editing import command
from tests.installation import Installation


@pytest.fixture
def backup(tmp_path):
    shutil.unpack_archive(FIXTURES / "0.2.0.zip", tmp_path / "backup")
    return tmp_path / "backup"


@pytest.mark.thorough
def test_from_sqlite_to_postgresql_and_back_every_export_has_the_same_bytes(tmp_path, backup, postgres):
    installation = Installation(shutil.copytree(backup, tmp_path / "first"))
    (exported,) = call(installation, "export_everything", ("backup", tmp_path / "for-postgresql"))
    for name, variables, last in (
        ("postgresql", {"DATABASE_URL": postgres.new_database()}, ("backup", tmp_path / "for-sqlite")),
        ("sqlite", {}, "undo_the_swap"),
    ):
        shutil.rmtree(installation.home)
        installation = Installation(tmp_path / name, **variables)
        restoring = ("restore", tmp_path / f"for-{name}")
        again, seen, *undone = call(installation, restoring, "export_everything", "look", last)
        assert again == exported
        holds(seen, json.loads((backup / "seen.json").read_text()))
    assert (len(exported) > 40, undone) == (True, [200])


@pytest.mark.django_db(transaction=True)
def test_work_goes_on_during_a_backup_which_has_none_of_it(sequence, member, scene_folder, tmp_path, monkeypatch):
    editor, insert = member(), databases.insert_rows
    editor.draw({0: 0})
    command("import_detections", "walk", scene_folder / "detections.csv")

    def edit():
        editor.draw({0: 1, 5: 2})
        connection.close()

    def inserting(*arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(edit).result(timeout=30)
        insert(*arguments, **options)

    monkeypatch.setattr(databases, "insert_rows", inserting)
    first = back_up(tmp_path / "first", None, silent)
    assert len(editor.tracks()) > 10
    with closing(sqlite3.connect(tmp_path / "first/annotator.sqlite3")) as copy:
        tables = ("labels_edit", "labels_segment", "labels_keyframe", "django_session")
        assert [copy.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables] == [1, 1, 1, 0]
    assert str(scene_folder / "frames/C1") in first.elsewhere

    back_up(tmp_path / "second", tmp_path / "first", silent)
    boxes = [name for name in first.files if f"{sequence.key}/detections" in name]
    assert [(tmp_path / "second" / name).samefile(tmp_path / "first" / name) for name in boxes] == [True, True]
    with pytest.raises(InputError, match="already there"):
        back_up(tmp_path / "second", None, silent)
    with pytest.raises(InputError, match="in use"):
        restore(tmp_path / "second", silent)
    assert (tmp_path / "second/backup.json").exists()


def leading_out(backup):
    manifest = json.loads((backup / "backup.json").read_text())
    manifest["files"]["../outside"] = manifest["files"]["annotator.sqlite3"]
    (backup / "backup.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda backup: (backup / "backup.json").unlink(), "unfinished"),
        (lambda backup: next(backup.rglob("*.npz")).unlink(), "missing"),
        (lambda backup: (backup / "annotator.sqlite3").write_bytes(b"cut off"), "has changed"),
        (leading_out, "leads out"),
    ],
)
def test_a_damaged_backup_restores_nothing(db, backup, tmp_path, settings, damage, cause):
    (home := tmp_path / "home").mkdir()
    settings.HOME = home
    damage(backup)
    with pytest.raises(InputError, match=cause):
        restore(backup, silent)
    assert databases.is_empty()
    assert not list(home.iterdir())


@pytest.mark.django_db(transaction=True)
def test_a_full_backup_disk_is_told_as_that(sequence, tmp_path, monkeypatch):
    insert = databases.insert_rows

    def inserting(*arguments, alias):
        # SQLite answers to this limit as it does to a full disk.
        connections[alias].cursor().execute("PRAGMA max_page_count = 1")
        insert(*arguments, alias=alias)

    sequence.project.guidelines = "Label everyone. " * 5000
    sequence.project.save()
    monkeypatch.setattr(databases, "insert_rows", inserting)
    with pytest.raises(Exception, match="out: the backup's disk is full"):
        back_up(tmp_path / "out", None, silent)
    assert not (tmp_path / "out").exists()
