import io
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.apps.imports import services
from annotator.apps.imports.models import Import
from annotator.apps.sequences.models import Sequence
from tests.editing import Editor


def left_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")


def test_an_upload_goes_on_where_it_stopped_whatever_is_sent_twice(begin):
    page = begin()
    pieces = [(b"abc", 0), (b"abc", 0), (b"ghi", 6), (b"", 0), (b"def", 3)]
    assert [page.send("a/b.txt", piece, 9, at).json()["received"] for piece, at in pieces] == [3, 3, 3, 3, 6]
    assert page.http.get(page.url + "files/").json() == []
    assert [page.send("a/b.txt", b"ghi", 9, 6).json()["received"] for _ in range(2)] == [9, 9]
    assert page.http.get(page.url + "files/").json() == [{"path": "a/b.txt", "size": 9, "modified": 5}]
    draft = Import.objects.get()
    assert ((draft.root / "a/b.txt").read_bytes(), draft.size, draft.file_count) == (b"abcdefghi", 9, 1)


def test_an_import_cannot_be_finished_while_files_are_still_to_come(begin, scene_folder):
    page = begin().send_all(scene_folder, "frames/C1/0.jpg")
    for uploading, status in ((True, 400), (False, 201)):
        page.http.put(page.url, {"uploading": uploading}, format="json")
        assert page.finish(fps=1).status_code == status


def test_a_file_that_changed_meanwhile_starts_again(begin):
    page = begin()
    page.send("a.txt", b"old", 6)
    assert page.send("a.txt", b"new", 6, offset=3, modified=6).json() == {"received": 0}


@pytest.mark.parametrize(
    ("path", "size", "message"),
    [
        ("../../secret-key", 1, "points outside"),
        ("/etc/x", 1, "points outside"),
        ("a\nb", 1, "holds a character"),
        ("first.txt/second.txt", 1, "both a file and a folder"),
        ("a.txt", 0, "longer than the 0 bytes"),
        ("a.mp4", 2**50, "a.mp4 is too large: it needs 1,048,576.0 GB"),
    ],
)
def test_a_bad_upload_is_refused_at_its_first_piece(begin, settings, path, size, message):
    page = begin()
    page.send("first.txt", b"1")
    response = page.send(path, b"x", size)
    assert (response.status_code, message in response.json()["detail"]) == (400, True)
    assert left_in(settings.HOME) == ["first.txt"]


def test_a_refused_zip_is_named_and_gone(begin, settings):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("../../outside.txt", "x")
    page = begin()
    page.send("Scene.zip", content.getvalue())
    assert page.inspect()["detail"] == "Scene.zip: the path '../../outside.txt' points outside its own folder"
    assert (left_in(settings.HOME), Import.objects.get().size, Import.objects.get().file_count) == ([], 0, 0)


def test_a_zips_own_name_cannot_lead_outside(begin, settings):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("inside.txt", "x")
    page = begin()
    page.send("...zip", content.getvalue())
    assert "rename it" in page.inspect()["detail"]
    assert left_in(settings.HOME) == []


def test_a_zip_becomes_a_sequence_that_moves_with_the_data_folder(begin, scene_folder, settings, tmp_path):
    page = begin()
    shutil.make_archive(tmp_path / "hall", "zip", scene_folder)
    assert page.send_all(tmp_path, "*.zip").inspect()["suggested_name"] == "hall"
    response = page.finish(labels="truth.csv", detections=["detections.csv"])
    sequence = Sequence.objects.get(pk=response.json()["sequence"])
    assert (sequence.frame_count, sequence.segments.count(), sequence.detection_sets.get().name) == (
        16,
        3,
        "detections",
    )
    assert sorted(path.name for path in sequence.folder.iterdir()) == ["detections", "files"]
    assert page.finish().status_code == 404
    services.clear_abandoned()
    settings.HOME = settings.HOME.rename(tmp_path / "moved")
    editor = Editor(sequence, "annotator")
    # Under a new version, nothing that was read before the move is remembered.
    sequence.calibrations.update(version=2)
    assert editor.http.get(editor.url + "pictures/0/3/").status_code == 200


def test_discarded_and_abandoned_imports_leave_nothing(begin, settings):
    discarded, abandoned, fresh = begin(), begin(), begin()
    for page, name in ((discarded, "a"), (abandoned, "b"), (fresh, "c")):
        page.send(name, b"x")
    abandoned.send("half", b"x", 2)
    assert discarded.http.delete(discarded.url).status_code == 204
    Import.objects.filter(pk=abandoned.begun.json()["id"]).update(touched=timezone.now() - timedelta(days=8))
    services.clear_abandoned()
    assert (left_in(settings.HOME), Import.objects.count()) == (["c"], 1)
    assert len(list(settings.HOME.glob("sequences/*"))) == 2
