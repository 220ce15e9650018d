"""Searches and site detectors, through the API."""

import pytest

from annotator.apps.jobs.runner import run_job
from annotator.apps.runs.detection import planning, searching
from tests.apps.registry.stand_ins import stand_in_detector
from tests.apps.releases.staging import Curator
from tests.apps.runs.access import long_enough_to_train
from tests.editing import Editor, command, cuboid
from tests.plugins.knowing import KnowingDetector


def detectors_of(user, route, **body):
    estimate = user.post(route, body).json()
    return estimate["site_detector"], estimate["trains_site_detector"]


def listed(user, sequence):
    return user.http.get(f"/api/projects/{sequence.project_id}/site-detectors/").json()


@pytest.fixture
def training_pays(monkeypatch):
    monkeypatch.setattr(planning, "_LEAST_SPEED_UP", 0)


@pytest.mark.django_db(transaction=True)
@pytest.mark.networks
def test_a_search_stores_boxes_and_proposes_nobody(sequence, member, scene_folder, monkeypatch):
    knowing, researcher, form = KnowingDetector(scene_folder), member("researcher"), {"first": 4, "last": 7}
    monkeypatch.setattr(searching, "loaded_detector", lambda name: knowing)
    search, run = (researcher.post(route, form).json() for route in ("search-estimates/", "run-estimates/"))
    assert (search["pictures_to_detect"], search["seconds"] < run["seconds"]) == (16, True)
    job = researcher.post("searches/", form | {"whole_pictures": True}).json()
    run_job(job["id"])
    assert [(each["kind"], each["state"]) for each in researcher.get("jobs/")] == [("detect", "done")]
    assert sorted(knowing.searched) == [(camera, frame) for camera in range(4) for frame in range(4, 8)]
    assert not sequence.segments.exists()
    assert researcher.post("search-estimates/", form | {"whole_pictures": True}).json()["pictures_to_detect"] == 0

    far = researcher.post("snap/", {"frame": 4, "cuboid": cuboid(4.5, 4.5)})
    assert "outside the region" in far.json()["detail"]


@pytest.mark.usefixtures("training_pays")
@pytest.mark.parametrize("route", ["run-estimates/", "search-estimates/"])
def test_the_estimate_names_the_site_detector_and_deleting_it_makes_a_run_train_another(sequence, member, route):
    researcher, model = member("researcher"), stand_in_detector(sequence)
    assert detectors_of(researcher, route) == (model.number, False)
    assert detectors_of(researcher, route, site_detector=False) == (None, False)
    assert detectors_of(researcher, route, whole_pictures=True) == (None, False)
    statuses = [researcher.http.delete(f"/api/site-detectors/{model.number}/").status_code for _ in range(2)]
    assert (statuses, model.folder.exists(), listed(researcher, sequence)) == ([204, 404], False, [])
    assert detectors_of(researcher, route) == (None, True)


def test_a_request_that_cannot_work_is_refused_before_queueing(sequence, member):
    researcher = member("researcher")
    assert "runs from 0 to 15" in researcher.post("searches/", {"first": 20}).json()["detail"]
    assert "needs 20 frames at this rate, not 16" in researcher.post("detector-trainings/", {}).json()["detail"]
    assert researcher.post("searches/", {"rate": 0}).status_code == 400
    assert not sequence.jobs.exists()


def test_jobs_get_the_options_that_were_sent(sequence):
    researcher = Editor(longer := long_enough_to_train(sequence.project), "researcher")
    researcher.post("detector-trainings/", {"first": 0, "rate": 4})
    researcher.post("runs/", {"site_detector": False, "whole_pictures": True})
    training, run = longer.jobs.order_by("pk")
    assert (training.kind, training.arguments) == ("train_detector", {"first": 0, "rate": 4})
    assert (run.arguments["site_detector"], run.arguments["whole_pictures"]) == (False, True)


@pytest.mark.django_db(transaction=True)
def test_the_list_says_what_each_learned_and_why_runs_leave_it_out(sequence, member, scene_folder):
    stand_in_detector(sequence, teacher="another")
    model, admin = stand_in_detector(sequence, passed=False), member()
    newest, oldest = listed(admin, sequence)
    assert (newest["id"], newest["cameras"]) == (model.number, ["C1", "C2", "C3", "C4"])
    assert newest["learned_from"] == [{"sequence": "walk", "first": 0, "last": 15}]
    reasons = [(each["passed"], each["teacher_in_use"], each["withheld_by"]) for each in (newest, oldest)]
    assert reasons == [(False, True, ""), (True, False, "")]
    assert b"".join(admin.http.get(f"/api/site-detectors/{model.number}/weights/")) == b"weights"

    command("import_labels", "walk", scene_folder / "truth.csv")
    Curator(sequence).freeze(
        splits=[{"name": "test", "withheld": True, "ranges": [{"sequence": sequence.pk}]}], include_undone=True
    )
    assert "v1" in listed(admin, sequence)[0]["withheld_by"]
