"""A video or a picture that turns out to be damaged after the import."""

import email
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from annotator.apps.jobs.runner import run_job
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of
from annotator.data.tables import Detections
from annotator.formats.recordings import index_pictures, read_picture
from calibration.errors import InputError
from tests.apps.imports.conftest import Importer
from tests.editing import Editor, command, xs
from tests.formats.filming import damage, number_on, numbered
from tests.scenes import write_scene, write_video


@pytest.fixture
def filmed(db, tmp_path):
    """Two videos of 30 numbered pictures. Frames 10 to 19 of C2 are damaged, and `whole.mp4` is as it was."""
    (tmp_path / "scene").mkdir()
    write_video(tmp_path / "whole.mp4", numbered(30), 10, options={"g": "10", "bf": "0", "sc_threshold": "0"})
    for name in ("C1", "C2"):
        shutil.copy(tmp_path / "whole.mp4", tmp_path / f"scene/{name}.mp4")
    damage(tmp_path / "scene/C2.mp4", slice(10, 20))
    command("import_sequence", tmp_path / "scene", "--name", "film", "--uncalibrated")
    return Editor(Sequence.objects.get(), "curator"), Sequence.objects.get()


def shown(editor, frame):
    """The number on each camera's small copy."""
    response = editor.http.get(f"{editor.url}previews/{frame}/", {"camera": [0, 1]})
    assert response.status_code == 200, response.content
    message = email.message_from_bytes(f"Content-Type: {response['Content-Type']}\r\n\r\n".encode() + response.content)
    pictures = {part.get_filename(): part.get_payload(decode=True) for part in message.get_payload()}
    return {name: number_on(np.array(Image.open(io.BytesIO(content)))) for name, content in pictures.items()}


def test_a_damaged_video_leaves_the_other_views_and_its_own_later_frames(filmed):
    editor, _ = filmed
    assert [shown(editor, frame) for frame in (9, 25, 15)] == [
        {"0.jpg": 9, "1.jpg": 9},
        {"0.jpg": 25, "1.jpg": 25},
        {"0.jpg": 15},
    ]
    assert editor.http.get(f"{editor.url}previews/15/", {"camera": [0, 1]})["Unreadable-Cameras"] == "1"


def test_no_message_about_a_damaged_video_shows_the_servers_path(filmed, tmp_path):
    editor, sequence = filmed
    run_job(sequence.jobs.get().pk)
    job = sequence.jobs.get()
    assert str(tmp_path) not in job.message
    assert (job.state, "10 of C2, from frame 10 to 19" in job.message) == ("failed", True)
    assert editor.http.get(editor.url + "pictures/1/15/").json()["detail"].startswith("C2.mp4: cannot read frame 15")


def test_a_damaged_video_is_replaced_on_the_page_by_one_with_the_same_frames(filmed, tmp_path):
    editor, sequence = filmed
    # Its first pictures differ, and its container counts time in other ticks.
    write_video(tmp_path / "repaired.mkv", numbered(130)[100:], 10)
    write_video(tmp_path / "short.mp4", numbered(29), 10)
    assert shown(editor, 5) == {"0.jpg": 5, "1.jpg": 5}
    page = Importer(editor, sequence.project_id, sequence=sequence.pk).send_all(tmp_path, "repaired.mkv")
    assert page.finish(replace="C2").status_code == 201
    assert [shown(editor, frame) for frame in (5, 15)] == [{"0.jpg": 5, "1.jpg": 105}, {"0.jpg": 15, "1.jpg": 115}]
    run_job(sequence.jobs.latest("pk").pk)
    assert sequence.jobs.latest("pk").state == "done"
    page = Importer(editor, sequence.project_id, sequence=sequence.pk).send_all(tmp_path, "short.mp4")
    assert "short.mp4: it has 29 frames, but the video that it replaces has 30" in page.inspect(replace="C2")["problem"]
    assert page.finish(replace="C2").status_code == 400
    assert len(list(sequence.folder.glob("replacements/*"))) == 1


def test_one_damaged_picture_is_replaced_and_only_its_boxes_are_searched_again(db, tmp_path):
    write_scene(scene := tmp_path / "scene", frames=4)
    command("import_sequence", scene, "--name", "stills")
    command("import_labels", "stills", scene / "truth.csv")
    sequence = Sequence.objects.get()
    editor, labels, whole = Editor(sequence, "curator"), xs(sequence), footage_of(sequence).read(1, 2)
    found = sequence.detection_sets.create(name="detector", imported=False)
    boxes = Detections(np.array([2, 2, 3]), np.array([0, 1, 1]), np.ones((3, 4)), np.ones(3))
    found.store.add(boxes)
    shutil.copy(scene / "frames/C2/2.jpg", tmp_path / "002.jpg")
    (scene / "frames/C2/2.jpg").write_bytes(b"damaged")
    page = Importer(editor, sequence.project_id, sequence=sequence.pk).send_all(tmp_path, "002.jpg")
    assert page.send_all(scene, "cameras.json").finish(replace="C2").status_code == 201
    assert sequence.calibrations.count() == 2, "a refit that follows needs the next version"
    assert (footage_of(sequence).read(1, 2) == whole).all()
    assert xs(sequence) == labels
    searched = found.store.searched()
    assert np.c_[searched.camera, searched.frame].tolist() == [[0, 2], [1, 3]]
    assert found.store.read().camera.tolist() == [0, 1]

    Image.new("RGB", (32, 24)).save(tmp_path / "1.png")
    Image.new("RGB", (320, 240)).save(tmp_path / "9.png")
    for camera, name, cause in (
        ("C2", "1.png", "it is 32x24, but the recording is 320x240"),
        ("C2", "9.png", "no picture 9 to replace"),
        ("C7", "9.png", "no recording of a camera C7"),
        ("C2", "a.mp4", "recorded as pictures"),
    ):
        with pytest.raises(InputError, match=cause):
            command("replace_recording", "stills", camera, tmp_path / name)
    assert command("replace_recording", "stills", "c1", tmp_path / "002.jpg") == "Replaced 1 picture of C1.\n"
    (tmp_path / "002.jpg").unlink()
    assert (footage_of(sequence).read(0, 2) == whole).all()


def test_an_oversized_picture_is_called_too_large(tmp_path):
    Image.new("1", (14000, 14000)).save(tmp_path / "0.png", compress_level=1)
    for read in (lambda: index_pictures(tmp_path, ["0.png"], [0]), lambda: read_picture(tmp_path / "0.png")):
        with pytest.raises(InputError, match="too large: it may have at most 178 million pixels"):
            read()
