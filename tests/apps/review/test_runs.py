import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.data.tables import Tracks
from annotator.vision.metrics.mistakes import Reliability
from calibration.errors import InputError
from tests.apps.review.staging import Reviewer, as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB
from tests.editing import Editor, command, xs


def test_a_run_is_scored_against_verified_labels_with_each_mistake_listed(hall, imported):
    imported("import_labels", [ANN, BOB])
    run = imported("import_run", [ANN[:30], as_id(7, ANN[30:]), BOB[:35], walk(8, 5, 7, (0, 0))])
    report = Editor(hall, "annotator").get(f"past-runs/{run.pk}/")
    assert report["metrics"]["MOTA"] == pytest.approx(100 * (1 - (5 + 3 + 1) / 80))
    assert report["metrics"]["IDF1"] == pytest.approx(200 * (30 + 35) / (80 + 78), abs=1e-3)
    assert [tuple(each.values()) for each in report["mistakes"]] == [
        ("miss", 35, 39, 5, 2, None, None),
        ("false", 5, 7, 3, None, 8, None),
        ("switch", 30, 30, 1, 1, 7, 1),
    ]
    assert (report["frames"], report["share_from_models"], report["reliability"]) == (40, 0, [])


def test_two_runs_are_compared_on_the_frames_that_both_cover(hall, imported):
    imported("import_labels", [ANN])
    whole, part = imported("import_run", [ANN[::3]]), imported("import_run", [ANN[10:20]])
    editor = Editor(hall, "annotator")
    report = editor.get(f"past-runs/{whole.pk}/", within=part.pk)
    assert (report["frames"], report["metrics"]["MOTA"]) == (10, 100)
    (track,) = editor.get(f"past-runs/{whole.pk}/tracks/", first=1, last=2)
    assert [point["cuboid"]["x"] for point in track["points"]] == pytest.approx(ANN.cuboids.position[1:3, 0], abs=1e-3)


def test_nothing_is_scored_where_the_truth_is_not_known(hall, imported):
    run, editor = imported("import_run", [ANN, BOB]), Editor(hall, "annotator")
    people = editor.refresh()
    editor.do("accept", identities=[people[1]], state="verified")
    assert editor.get(f"past-runs/{run.pk}/")["metrics"] is None
    editor.do("mark_done", first=0, last=9, done=True)
    assert editor.get(f"past-runs/{run.pk}/")["metrics"] is None
    editor.do("accept", identities=[people[2]], state="verified")
    report = editor.get(f"past-runs/{run.pk}/")
    assert (report["frames"], report["metrics"]["MOTA"], report["share_from_models"]) == (10, 100, 1)


def test_a_run_is_scored_on_one_class_and_says_which(hall, imported):
    people, suitcase = [ANN, BOB, walk(3, 0, 39, (-3, 0), (3, 0))], walk(4, 0, 39, (3, 3))
    imported("import_labels", [*people, suitcase], {2: "pedestrian", 4: "suitcase"}, "--classes", "add")
    editor, right = Editor(hall, "annotator"), imported("import_run", people)
    report = editor.get(f"past-runs/{right.pk}/")
    assert (report["metrics"]["MOTA"], report["metrics"]["people"]) == (100, 3)
    assert report["classes"][-1] == {"name": "suitcase", "scored": False, "labels": 40, "tracked": 0}
    wrong = imported("import_run", [*people, suitcase], dict.fromkeys([1, 2, 3], "suitcase"))
    assert editor.get(f"past-runs/{wrong.pk}/")["metrics"]["MOTA"] < 0
    luggage = imported("import_run", [ANN, suitcase], {4: "Suitcase"})
    report = editor.get(f"past-runs/{luggage.pk}/", scored_class="suitcase")
    assert (report["metrics"]["MOTA"], report["metrics"]["labels"]) == (100, 40)
    assert report["scorable_classes"] == ["person", "suitcase"]


def test_a_runs_cuboids_are_scored_unless_it_gave_none_and_the_radius_can_be_widened(hall, tmp_path):
    def scored(columns, cells, **query):
        (tmp_path / "a.csv").write_text(f"frame,id,y,{columns}\n0,1,0,{cells}\n1,1,0,{cells}\n")
        command("import_run", "hall", tmp_path / "a.csv")
        metrics = editor.get(f"past-runs/{hall.runs.latest('pk').pk}/", **query)["metrics"]
        return [metrics[key] for key in ("matched", "iou_3d", "length_error_m", "yaw_error_deg")]

    whole, editor = "x,length,width,height,yaw", Editor(hall, "annotator")
    (tmp_path / "a.csv").write_text(f"frame,id,y,{whole}\n0,1,0,0,4,2,1,3.14159265\n1,1,0,0,4,2,1,3.14159265\n")
    command("import_labels", "hall", tmp_path / "a.csv", "--complete")
    assert scored("x", "0") == [2, None, None, None]
    assert scored("x,length,width,height", "0,5,2,1") == [2, None, 1, None]
    assert scored(whole, "1.5,4,2,1,-3.14159265") == [0, None, None, None]
    assert scored(whole, "1.5,4,2,1,-3.14159265", radius_m=2) == pytest.approx([2, 2.5 / 5.5, 0, 0], abs=1e-3)


def test_a_run_that_stops_early_shows_its_coverage(hall, imported, tmp_path):
    imported("import_labels", [ANN, BOB])
    run, editor = imported("import_run", [ANN[:10], BOB[:10]]), Editor(hall, "annotator")
    report = editor.get(f"past-runs/{run.pk}/")
    assert (report["metrics"]["MOTA"], report.get("coverage"), report.get("frames_with_truth")) == (100, 25, 40)
    assert [(each["frames"], each["sequence_frames"]) for each in editor.get("past-runs/")] == [(10, 40)]
    assert "10 of the sequence's 40 frames (25%)" in command("import_run", "hall", tmp_path / "tracks.csv")


def test_a_hole_in_a_run_lowers_its_coverage_and_counts_as_missed(hall, imported, tmp_path):
    imported("import_labels", [ANN])
    run = imported("import_run", [ANN[:10:3], ANN[30::3]])
    report = Editor(hall, "annotator").get(f"past-runs/{run.pk}/")
    assert (report["metrics"]["MOTA"], report["coverage"]) == (50, 50)
    assert "20 of the sequence's 40 frames (50%)" in command("import_run", "hall", tmp_path / "tracks.csv")


def test_a_label_outside_the_region_is_not_missed(hall, imported):
    leaving = walk(2, 0, 39, (0, 3), (8, 3))
    imported("import_labels", [ANN, leaving])
    run = imported("import_run", [ANN, leaving])
    metrics = Editor(hall, "annotator").get(f"past-runs/{run.pk}/")["metrics"]
    assert (metrics["MOTA"], metrics["labels"]) == (100, 60)


def test_an_outside_runs_tracks_take_the_projects_classes_and_keep_their_score_when_one_is_renamed(hall, imported):
    (person,) = hall.project.classes
    hall.project.classes = [person | {"name": "pedestrian"}, person | {"name": "Car", "person": False}]
    hall.project.save()
    run, editor = imported("import_run", [ANN, BOB], {2: "car"}), Editor(hall, "admin")
    assert dict(hall.identities.exclude(number=None).values_list("number", "label")) == {1: "pedestrian", 2: "Car"}
    editor.do("accept", identities=list(editor.refresh().values()), state="verified")
    editor.do("mark_done", first=0, last=39, done=True)
    labelling = editor.http.get(url := f"/api/projects/{hall.project_id}/labelling/").json()
    labelling["classes"][1]["name"] = "vehicle"
    assert editor.http.put(url, labelling, format="json").status_code == 200
    metrics = editor.get(f"past-runs/{run.pk}/", scored_class="vehicle")["metrics"]
    assert (metrics["MOTA"], metrics["people"]) == (100, 1)


def test_a_run_with_a_class_that_the_project_lacks_is_refused(hall, imported):
    with pytest.raises(InputError, match=r"the project has no class car \(40 cuboids\)"):
        imported("import_run", [ANN, BOB], {2: "car"})
    assert (xs(hall), hall.runs.count()) == ({}, 0)


def test_an_outside_run_is_doubted_where_our_tracker_disagrees(hall, imported):
    stage_run(hall, [ANN, BOB])
    imported("import_run", [ANN[:20], as_id(5, ANN[20:]), walk(6, 0, 20, (0, 0))])
    cards = Reviewer(Editor(hall, "annotator")).hand()["cards"]
    assert {card["kind"] for card in cards[:3]} == {"same", "real", "missing"}


def test_a_bad_file_is_named_as_it_was_uploaded_and_changes_nothing(hall, imported):
    imported("import_run", [ANN])
    before, editor = xs(hall), Editor(hall, "researcher")
    upload = SimpleUploadedFile("theirs.csv", b"frame,id,x,y\n0,1,1,1\n99,1,1,1\n")
    response = editor.http.post(editor.url + "past-runs/", {"file": upload})
    assert response.status_code == 400
    assert response.json()["detail"].lower().startswith("theirs.csv, line 3")
    with pytest.raises(InputError, match="metres"):
        imported("import_run", [walk(1, 0, 5, (300, 200))])
    assert (xs(hall), hall.runs.count()) == (before, 1)


def test_a_run_of_another_sequence_is_not_found(hall, imported, member):
    run, elsewhere = imported("import_run", [ANN]), member()
    for route in (f"past-runs/{run.pk}/", f"past-runs/{run.pk}/tracks/?first=0&last=1"):
        assert elsewhere.http.get(elsewhere.url + route).status_code == 404


def test_reliability_is_the_share_of_each_band_that_is_on_a_person():
    found = Tracks.concatenate([walk(1, 0, 39, (0, 0), score=0.99), walk(2, 0, 39, (3, 3), score=0.3)])
    truth = Tracks.concatenate([walk(1, 0, 29, (0, 0)), walk(2, 0, 9, (3, 3))])
    reliability = Reliability(1.0)
    for frames in (range(20), range(20, 40)):
        reliability.add(truth[np.isin(truth.frame, frames)], found[np.isin(found.frame, frames)])
    bands = reliability.bands()
    assert [list(band.values()) for band in bands] == [pytest.approx([0.3, 0.25, 40]), pytest.approx([0.99, 0.75, 40])]
