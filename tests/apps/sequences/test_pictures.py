import email
import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from annotator.apps.jobs.runner import run_job
from annotator.apps.sequences.models import Sequence
from annotator.formats import detections_csv, tracks_csv
from annotator.formats.footage import Reel
from annotator.formats.scene_folder import read_cameras
from calibration.snapping import snap
from tests.editing import Editor, command, cuboid
from tests.scenes import write_scene


def previews(editor, frame, cameras):
    response = editor.http.get(f"{editor.url}previews/{frame}/", {"camera": cameras})
    message = email.message_from_bytes(f"Content-Type: {response['Content-Type']}\r\n\r\n".encode() + response.content)
    return {
        part.get_filename(): Image.open(io.BytesIO(part.get_payload(decode=True))) for part in message.get_payload()
    }


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("videos", [True, False])
def test_previews_are_made_ahead_and_then_need_no_decoding(tmp_path, monkeypatch, videos):
    for module in ("pictures", "chunks"):
        monkeypatch.setattr(f"annotator.apps.sequences.{module}.PREVIEW_WIDTH", 160)
    truth = write_scene(tmp_path, videos=videos)
    command("import_sequence", tmp_path, "--name", "film")
    sequence = Sequence.objects.get()
    run_job(sequence.jobs.get(kind="previews").pk)
    monkeypatch.delattr(Reel, "read")
    shutil.rmtree(tmp_path / "frames", ignore_errors=True)
    found = previews(Editor(sequence, "annotator"), 12, [3, 1])
    assert {name: image.size for name, image in found.items()} == {"1.jpg": (160, 120), "3.jpg": (160, 120)}
    red = truth[(truth.frame == 12) & (truth.id == 1)].cuboids.position[0] + [0, 0, 0.9]
    pixel = read_cameras(tmp_path / "cameras.json")[1].resized(160, 120).project(red)[0]
    assert found["1.jpg"].getpixel(tuple(pixel.round())) == pytest.approx((200, 40, 40), abs=40)


@pytest.mark.django_db(transaction=True)
def test_a_large_jpegs_preview_shows_the_right_picture_and_a_cut_off_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.apps.sequences.pictures.PREVIEW_WIDTH", 120)
    write_scene(tmp_path)
    command("import_sequence", tmp_path, "--name", "stills")
    editor, path = Editor(Sequence.objects.get(), "annotator"), tmp_path / "frames/C2/12.jpg"
    found, expected = previews(editor, 12, [1])["1.jpg"], Image.open(path).resize((120, 90))
    assert np.abs(np.array(found, int) - np.array(expected, int)).mean() < 1.5

    path = path.with_name("3.jpg")
    path.write_bytes(path.read_bytes()[:-400])
    assert editor.http.get(f"{editor.url}previews/3/?camera=1").status_code == 400


def test_a_crop_shows_the_person_who_stands_there(member):
    editor = member()
    response = editor.http.get(editor.url + "crops/0/0/", {"x": 2, "y": 0, "z": 0, "height": 1.75})
    assert Image.open(io.BytesIO(response.content)).getpixel((32, 64)) == pytest.approx((40, 160, 60), abs=30)
    assert editor.http.get(editor.url + "crops/0/0/", {"x": -30, "y": -30, "z": 0, "height": 1.75}).status_code == 204


def test_the_ground_picture_puts_a_mark_on_the_floor_where_it_is_without_the_people(db, tmp_path):
    write_scene(tmp_path)
    for camera in read_cameras(tmp_path / "cameras.json"):
        grid = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), axis=-1)
        on_the_mark = np.linalg.norm(camera.cast_to_ground(grid)[0] - [-2, 3, 0], axis=-1) < 0.5
        for path in (tmp_path / "frames" / camera.name).iterdir():
            Image.fromarray(np.where(on_the_mark[..., None], 255, np.array(Image.open(path)))).save(path)
    command("import_sequence", tmp_path, "--name", "marked")
    editor = Editor(Sequence.objects.get(), "annotator")
    x0, y0, x1, y1 = editor.get("")["ground"]
    ground = np.array(Image.open(io.BytesIO(editor.http.get(editor.url + "ground/").content)).convert("RGB"))
    row, column = (np.argwhere(ground.min(axis=2) > 220).mean(axis=0) + 0.5) / ground.shape[:2]
    assert (x0 + column * (x1 - x0), y1 - row * (y1 - y0)) == pytest.approx((-2, 3), abs=0.05)
    assert ground[500, 500] == pytest.approx((110, 110, 105), abs=15)


def test_snapping_moves_a_cuboid_onto_the_nearest_detected_person(member, scene_folder):
    editor, rough = member("annotator"), {"frame": 0, "cuboid": cuboid(2.4, 0.3, height=1.55, yaw=1.0)}
    assert "no detected boxes" in editor.post("snap/", rough).json()["detail"]
    command("import_detections", "walk", scene_folder / "detections.csv")
    snapped = editor.post("snap/", rough).json()
    assert snapped == {"views": 4, "cuboid": pytest.approx(cuboid(2, 0, yaw=1.0), abs=0.08)}
    assert "No detected box is near" in editor.post("snap/", {"frame": 0, "cuboid": cuboid(40)}).json()["detail"]


def test_snapping_leaves_out_boxes_that_are_doubtful_by_the_scores_of_their_whole_set(member, scene_folder, tmp_path):
    names, editor = ["C1", "C2", "C3", "C4"], member("annotator")
    boxes = detections_csv.read(scene_folder / "detections.csv", names)
    detections_csv.write(tmp_path / "boxes.csv", replace(boxes, score=np.where(boxes.frame == 0, 20.0, 90.0)), names)
    command("import_detections", "walk", tmp_path / "boxes.csv")
    assert "no detected boxes" in editor.post("snap/", {"frame": 0, "cuboid": cuboid(2)}).json()["detail"]
    assert editor.post("snap/", {"frame": 1, "cuboid": cuboid(2)}).json()["views"] == 4


def test_snapping_to_real_boxes_at_least_halves_a_rough_placements_error(shared):
    case, rng = shared / "cases/terrace", np.random.default_rng(0)
    cameras, truth = read_cameras(case / "cameras.json"), tracks_csv.read(case / "truth.csv").tracks
    boxes, errors = detections_csv.read(case / "detections.csv", [camera.name for camera in cameras]), []
    for row in range(0, len(truth), 9):
        true, turn = truth[np.array([row])], rng.uniform(0, 2 * np.pi)
        rough = true.cuboids[np.array([0])]
        rough.position[0, :2] += 0.45 * np.array([np.cos(turn), np.sin(turn)])
        views = [boxes.box[(boxes.frame == true.frame[0]) & (boxes.camera == index)] for index in range(4)]
        errors.append(np.linalg.norm(snap(rough, cameras, views)[0].position - true.cuboids.position))
    assert np.median(errors) < 0.225
