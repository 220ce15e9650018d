"""From files to a sequence and on, through the import page's routes."""

import io
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from PIL import Image

from annotator.apps.imports import inspection
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import done_frames, footage_of
from calibration.errors import InputError
from calibration.readers import cameras_json
from tests import stairs
from tests.calibration import samples
from tests.editing import Editor, command, cuboid, xs
from tests.formats.filming import film_one_event, number_on
from tests.scenes import corner_cameras


def test_an_import_asks_one_thing_at_a_time_and_stores_nothing_until_it_is_finished(begin, scene_folder, tmp_path):
    cameras = [replace(each, name=name, t=each.t * 100) for each, name in zip(corner_cameras(), "NESW", strict=True)]
    cameras_json.write(tmp_path / "rig.json", cameras)
    page = begin().send_all(scene_folder, "frames/C[12]/?.jpg").send_all(tmp_path, "rig.json")
    page.send("notes.pdf", b"%PDF")
    answers = {"leave_out": ["S", "W"]}
    for option, answer in (("pair", {"C1": "N", "C2": "E"}), ("units", "cm"), ("fps", 4)):
        report = page.inspect(**answers)
        assert (report["question"]["option"], report["summary"]) == (option, None)
        assert page.finish(**answers).status_code == 400
        answers[option] = answer
    report = page.inspect(**answers)
    assert (report["calibrations"], report["unrecognised"]) == (
        [{"path": "rig.json", "format": "cameras.json", "unsure": False}],
        ["notes.pdf"],
    )
    assert [view["camera"]["t"] for view in report["preview"]["views"]] == [
        pytest.approx(each.t / 100) for each in cameras[:2]
    ]
    assert (report["summary"]["frame_count"], Sequence.objects.count()) == (10, 1)
    response = page.http.get(page.url + "moment/", {"recording": "C2", "time": 1.1, "step": 2, "fps": 4, "width": 160})
    assert (response["Picture-Number"], response["Picture-Time"]) == ("6", "1.5")
    assert Image.open(io.BytesIO(response.content)).size == (160, 120)
    assert "already has a sequence named walk" in page.finish("walk", **answers).json()["detail"]
    assert page.finish(**answers, offset={"C2": 0.5}).status_code == 201
    assert [each.time_offset for each in footage_of(Sequence.objects.get(name="new")).cameras] == [0, 0.5]


def test_a_folders_ground_is_kept_when_a_file_is_added_beside_the_folder(begin, scene_folder):
    page = begin()
    page.send("hall/cameras.json", (scene_folder / "cameras.json").read_bytes())
    page.send("hall/ground.obj", stairs.as_obj(*stairs.quads()))
    page.send("labels.csv", b"frame,id,x,y\n0,1,0,0\n")
    stored = Sequence.objects.get(pk=page.finish(fps=4, labels="labels.csv").json()["sequence"])
    assert stored.calibrations.get().ground_name == "ground.obj"


def test_slow_indexing_answers_with_how_far_it_has_come(begin, scene_folder, monkeypatch):
    monkeypatch.setattr(inspection, "TIME_LIMIT_S", 0)
    page = begin().send_all(scene_folder, "frames/*/0.jpg")
    assert [page.inspect(fps=1)["reading"] for _ in range(5)] == ["C2", "C3", "C4", None, None]


def test_a_fault_is_told_by_the_name_that_the_user_knows(begin, scene_folder):
    page = begin().send_all(scene_folder, "frames/C1/0.jpg")
    page.send("frames/C1/1.jpg", b"nothing")
    assert page.inspect()["problem"] == "frames/C1/1.jpg: the picture is cut off, damaged or not a picture"


@pytest.mark.parametrize("field", ["calibration", "labels", "detections"])
def test_an_answer_cannot_name_a_file_outside_the_import(begin, scene_folder, field):
    path = str(scene_folder / {"calibration": "cameras.json", "labels": "truth.csv"}.get(field, "detections.csv"))
    answer = {field: [path] if field == "detections" else path}
    assert "is not among the files" in begin().send_all(scene_folder, "*.*").inspect(**answer)["detail"]


def test_only_folders_under_a_root_can_be_picked(begin, sequence, scene_folder, settings, tmp_path):
    scene, listing = tmp_path / "root/scene", f"/api/projects/{sequence.project_id}/server-folders/"
    shutil.copytree(scene_folder, scene)
    assert begin(server_folder=str(scene)).begun.status_code == 400
    settings.IMPORT_ROOTS = [tmp_path]
    (tmp_path / "out").symlink_to(scene_folder)
    page = begin(server_folder=str(scene))
    assert page.http.get(listing).json() == {"above": None, "folders": [str(tmp_path)]}
    assert page.http.get(listing, {"path": tmp_path}).json() == {"above": None, "folders": [str(scene.parent)]}
    for path in (scene_folder, tmp_path / "out", tmp_path / "..", settings.HOME, tmp_path / ("x" * 300)):
        assert (
            begin(server_folder=str(path)).begun.status_code
            == page.http.get(listing, {"path": path}).status_code
            == 400
        )
    assert page.send("a.txt", b"x").status_code == 400
    (scene / "frames/C1/99.jpg").symlink_to(scene_folder / "frames/C1/0.jpg")
    assert "99.jpg: this leads outside the folders" in page.inspect()["detail"]
    (scene / "frames/C1/99.jpg").unlink()
    assert page.finish().status_code == 201
    assert Sequence.objects.get(name="new").recordings.first().path == str(scene / "frames/C1")
    assert (scene / "cameras.json").exists()


@pytest.fixture
def uncalibrated(sequence, scene_folder):
    command("import_sequence", scene_folder, "--name", "raw", "--project", "Lab", "--uncalibrated")
    return Sequence.objects.get(name="raw")


def test_an_uncalibrated_sequence_shows_pictures_and_refuses_all_geometry(uncalibrated, scene_folder, tmp_path):
    admin, message = Editor(uncalibrated, "admin"), "aw is not calibrated yet: there is no pose for C1, C2, C3, C4"
    command("import_detections", "raw", scene_folder / "detections.csv")
    assert admin.http.get(f"/sequences/{uncalibrated.pk}/").url == f"/sequences/{uncalibrated.pk}/setup/"
    assert admin.get("setup/")["preview"]["views"][0]["camera"] == {
        "name": "C1",
        "width": 320,
        "height": 240,
        "time_offset": 0,
    }
    assert admin.http.get(admin.url + "pictures/0/3/").status_code == 200
    assert admin.http.get("/api/progress/").status_code == 200
    for response in (
        admin.http.get(admin.url),
        admin.http.get(admin.url + "ground/"),
        admin.http.get(admin.url + "crops/0/0/?x=0&y=0&z=0&height=2"),
        admin.attempt("create", identity=admin.client, frame=0, cuboid=cuboid(0)),
        admin.post("runs/", {}),
        admin.post("exports/", {"format": "csv"}),
    ):
        assert (response.status_code, message in response.json()["detail"]) == (400, True)
    for arguments in (["propose", "raw"], ["export", "raw", "--format", "csv", "--out", tmp_path / "out"]):
        with pytest.raises(InputError, match=message):
            command(*arguments)
    with pytest.raises(InputError, match="must be calibrated first"):
        command("import_labels", "raw", scene_folder / "truth.csv")
    assert (uncalibrated.jobs.exists(), (tmp_path / "out").exists()) == (False, False)


def test_a_stored_sequence_gets_its_clocks_then_a_calibration_labels_and_boxes(
    begin, uncalibrated, scene_folder, settings
):
    curator = Editor(uncalibrated, "curator")
    assert curator.post("offsets/", {"offsets": {"C3": 0.25}}).json()["version"] == 2
    assert curator.post("offsets/", {"offsets": {"C9": 1}}).status_code == 400
    page = begin(sequence=uncalibrated.pk).send_all(scene_folder, "*.*")
    answers = {"labels": "truth.csv", "detections": ["detections.csv"]}
    assert page.inspect(**answers)["summary"]["labels"] == "48 cuboids of 3 people"
    assert page.finish(**answers).json() == {"sequence": uncalibrated.pk}
    detail = curator.get("")
    assert (detail["calibrated"], detail["calibration"]["version"]) == (True, 3)
    assert [camera["time_offset"] for camera in detail["calibration"]["cameras"]] == [0, 0, 0.25, 0]
    assert (len(xs(uncalibrated)), uncalibrated.detection_sets.count()) == (3, 1)
    assert list(settings.HOME.glob("sequences/*")) == [uncalibrated.folder]


def test_a_calibrated_sequence_never_loses_its_poses(begin, sequence, member, tmp_path):
    samples.ros(tmp_path / "lens")
    page = begin(sequence=sequence.pk).send_all(tmp_path / "lens")
    pairs = {"C1": "010", "C2": "", "C3": "", "C4": ""}
    assert "cannot lose those that it has" in page.inspect(pair=pairs, fit="stretched")["problem"]
    cameras = [{"name": f"C{number}", "width": 320, "height": 240} for number in range(1, 5)]
    assert "no pose" in member().post("calibrations/", {"cameras": cameras}).json()["detail"]


def test_a_failed_addition_adds_nothing(begin, sequence, member, scene_folder):
    member().draw({0: 0})
    page = begin(sequence=sequence.pk).send_all(scene_folder, "*.*")
    response = page.finish(labels="truth.csv", detections=["detections.csv"])
    assert "truth.csv: walk already has a track 1 at frame 0" in response.json()["detail"].lower()
    assert (sequence.calibrations.count(), sequence.detection_sets.count(), len(xs(sequence))) == (1, 0, 1)
    member().post("offsets/", {"offsets": {"C2": 0.5}})
    assert footage_of(sequence).cameras[1].time_offset == 0.5


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_boxes_that_are_refused_leave_no_file(begin, sequence, scene_folder, settings):
    command("import_detections", "walk", scene_folder / "detections.csv")
    before = files_in(settings.HOME)
    with pytest.raises(InputError, match="already has a detection set named"):
        command("import_detections", "walk", scene_folder / "detections.csv")
    assert files_in(settings.HOME) == before


@pytest.mark.parametrize("rows", ["0,1,0,zero", "99,1,0,0", "0,1,0,0\n0,1,1,1", ""])
def test_a_new_sequence_with_bad_labels_leaves_nothing_and_can_be_tried_again(begin, scene_folder, settings, rows):
    page = begin().send_all(scene_folder)
    page.send("bad.csv", f"frame,id,x,y\n{rows}\n".encode())
    refusal = page.finish(labels="bad.csv", detections=["detections.csv"])
    assert refusal.json()["detail"].startswith("bad.csv")
    assert (Sequence.objects.count(), list(settings.HOME.rglob("*.npz"))) == (1, [])
    assert page.finish(labels="truth.csv", detections=["detections.csv"]).status_code == 201


@pytest.mark.parametrize("adding", [False, True])
def test_the_page_marks_frames_done_only_on_the_users_word(begin, sequence, scene_folder, adding):
    page = begin(sequence=sequence.pk) if adding else begin().send_all(scene_folder, "ca*.json")
    page.send("one.csv", b"frame,id,x,y\n0,1,0,0\n1,1,0,0\n")
    stored = Sequence.objects.get(pk=page.finish(labels="one.csv").json()["sequence"])
    assert (list(xs(stored)), done_frames(stored).tolist()) == ([1], [])
    page = begin(sequence=stored.pk)
    page.send("rest.csv", b"frame,id,x,y\n1,2,1,1\n")
    summaries = [page.inspect(labels="rest.csv", complete=answer)["summary"] for answer in (False, True)]
    assert [(each["done_frames"], each["unstated_frames"]) for each in summaries] == [(0, 1), (1, 0)]
    page.finish(labels="rest.csv", complete=True)
    assert done_frames(stored).tolist() == [1]


@contextmanager
def statements_by_transaction():
    """A list for each outermost transaction, the test's own aside."""
    transactions, depth = [[]], len(connection.atomic_blocks)

    def note(execute, sql, *rest):
        if len(connection.atomic_blocks) > depth:
            transactions[-1].append(sql)
        else:
            transactions.append([])
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield transactions


@pytest.mark.parametrize("way", ["command", "added on the page", "with a new sequence"])
def test_no_transaction_of_an_import_takes_a_statement_for_each_person(begin, sequence, scene_folder, tmp_path, way):
    rows = "".join(f"{frame},{number},0,0\n" for number in range(200) for frame in (0, 2))
    (tmp_path / "crowd.csv").write_text(f"frame,id,x,y\n{rows}")
    page = begin(sequence=sequence.pk) if way == "added on the page" else begin().send_all(scene_folder, "ca*.json")
    page.send_all(tmp_path, "crowd.csv")
    with statements_by_transaction() as transactions:
        if way == "command":
            command("import_labels", "walk", tmp_path / "crowd.csv")
        else:
            page.finish(labels="crowd.csv")
    assert len(xs(Sequence.objects.latest("pk"))) == 200
    assert max(map(len, transactions)) < 50
    showing = next(each for each in transactions if any('INTO "labels_edit"' in sql for sql in each))
    assert not any('INTO "labels_keyframe"' in sql for sql in showing)


def test_offsets_and_a_calibration_from_a_page_that_was_opened_earlier_are_refused(
    begin, sequence, member, scene_folder
):
    first, second = member("curator"), member("curator")
    page = begin(sequence=sequence.pk).send_all(scene_folder, "cameras.json")
    assert first.post("offsets/", {"offsets": {"C2": 0.5}, "base": 1}).status_code == 201
    assert second.post("offsets/", {"offsets": {"C2": 0, "C3": 1}, "base": 1}).status_code == 409
    assert page.post("finish/", base=1).status_code == 409
    assert [camera.time_offset for camera in footage_of(sequence).cameras] == [0, 0.5, 0, 0]
    assert second.get("setup/")["version"] == page.inspect()["version"] == 2
    assert page.post("finish/", base=2).status_code == 201


def test_labels_that_come_with_a_sequence_stay_with_the_cameras_whose_clocks_agreed(begin, scene_folder, settings):
    settings.IMPORT_ROOTS = [scene_folder]

    def pictures_of_frame_8(name, **answers):
        page = begin(server_folder=str(scene_folder))
        page.finish(name, offset={"C1": 0, "C2": 1, "C3": 1, "C4": 1}, **answers)
        footage = footage_of(Sequence.objects.get(name=name))
        return [int(footage.pictures_at(camera, [8])[0]) for camera in range(4)]

    assert pictures_of_frame_8("labelled", labels="truth.csv") == [12, 8, 8, 8]
    assert pictures_of_frame_8("chosen", labels="truth.csv", reference="C1") == [8, 4, 4, 4]
    assert pictures_of_frame_8("bare") == [8, 4, 4, 4]


def test_a_first_camera_that_is_heard_to_be_late_is_the_one_that_moves(begin, tmp_path):
    film_one_event(folder := tmp_path / "film", [2, 0, 0], 6, 2, np.random.default_rng(0), noise_db=-10)
    cameras_json.write(folder / "cameras.json", [each.resized(64, 48) for each in corner_cameras()[:3]])
    (folder / "labels.csv").write_text("frame,id,x,y\n8,1,0,0\n")
    page = begin().send_all(folder)
    page.finish(labels="labels.csv", offset=page.post("sound-offsets/").json()["offsets"])
    footage = footage_of(Sequence.objects.get(name="new"))
    assert [number_on(footage.read(camera, 8)) for camera in range(3)] == [8] * 3
    assert [int(footage.pictures_at(camera, [8])[0]) for camera in range(3)] == [4, 8, 8]


def test_unknown_keys_are_named_and_inverted_poses_are_put_right(begin, tmp_path):
    cameras = corner_cameras()
    rig = {each.name: {"lens": each.K, "turn": each.R.T, "place": each.centre, "size": [320, 240]} for each in cameras}
    samples.put(tmp_path / "rig.json", rig)
    page = begin().send_all(tmp_path, "rig.json")
    report = page.inspect()
    assert report["question"]["option"] == "keys"
    assert {each["role"]: each["choices"] for each in report["keys"]}["t"] == ["place"]
    answers = {"keys": {"K": "lens", "R": "turn", "t": "place"}, "units": "m", "fps": 4}
    assert page.inspect(**answers)["seems_inverted"]
    report = page.inspect(**answers, invert_poses=True)
    assert not report["seems_inverted"]
    assert [view["camera"]["t"] for view in report["preview"]["views"]] == [pytest.approx(each.t) for each in cameras]
    assert page.finish(**answers | {"keys": {"colour": "lens"}}).status_code == 400
