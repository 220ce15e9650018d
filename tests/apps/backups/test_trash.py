from datetime import timedelta

import pytest
from django.apps import apps
from django.conf import settings
from django.db.models import F

from annotator.apps.backups import purging
from annotator.apps.backups.models import Deletion
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from tests.apps.releases.staging import Curator
from tests.editing import command


@pytest.fixture
def admin(sequence, member, scene_folder, tmp_path):
    """Of a sequence with labels, an undone edit, boxes, a run, and a release that an export made."""
    command("import_labels", "walk", scene_folder / "truth.csv")
    command("import_detections", "walk", scene_folder / "detections.csv")
    command("import_run", "walk", scene_folder / "truth.csv")
    command("export", "walk", "--format", "csv", "--out", tmp_path / "out")
    admin = member()
    admin.do("undo", target=admin.do("delete", identity=admin.refresh()[1]))
    return admin


def delete(user, kind, thing, status=201):
    response = user.http.post(f"/api/{kind}s/{thing.pk}/deletion/")
    assert response.status_code == status, response.content
    return response.json()


def restore(user, deletion):
    return user.http.post(f"/api/trash/{deletion['id']}/restoration/")


def seen_by(user, sequence):
    routes = ("projects/", "sequences/", "jobs/", "progress/", f"projects/{sequence.project_id}/releases/")
    return [user.http.get(f"/api/{route}").json() for route in (*routes, f"sequences/{sequence.pk}/outline/")]


def age(days):
    Deletion.objects.update(created=F("created") - timedelta(days=days))


def rows():
    own = (model for model in apps.get_models() if model.__module__.startswith("annotator."))
    return {model.__name__: count for model in own if (count := model._base_manager.count())}


@pytest.mark.parametrize("kind", ["project", "sequence"])
def test_what_is_deleted_is_hidden_and_comes_back_whole(sequence, admin, kind):
    before = seen_by(admin, sequence)
    deletion = delete(admin, kind, sequence.project if kind == "project" else sequence)
    assert "walk" not in str(seen_by(admin, sequence))
    assert admin.attempt("mark_done", first=0, last=1, done=False).status_code == 404
    assert admin.http.get("/api/trash/").json() == [deletion]
    assert command("empty_trash").startswith("Nothing")
    assert restore(admin, deletion).status_code == 200
    assert seen_by(admin, sequence) == before
    assert restore(admin, deletion).status_code == 404


def test_the_name_is_free_meanwhile_and_a_waiting_job_is_cancelled(sequence, admin, scene_folder):
    job = admin.post("exports/", {"format": "csv"}).json()["id"]
    deletion = delete(admin, "sequence", sequence)
    create_sequence(sequence.project, "walk", read_scene(scene_folder))
    assert restore(admin, deletion).json() == {"name": "walk (2)"}
    assert sequence.jobs.get(pk=job).state == "cancelled"


def test_a_named_release_holds_its_sequence_and_only_their_roles_restore_them(sequence, admin, member):
    release, researcher = (curator := Curator(sequence)).freeze(), member("researcher")
    assert "v1 takes its pictures" in delete(curator, "sequence", sequence, 409)["detail"]
    deletions = [delete(curator, "release", release), delete(curator, "sequence", sequence)]
    assert researcher.http.get("/api/trash/").json() == []
    assert [restore(researcher, each).status_code for each in deletions] == [403, 403]
    assert "the sequence walk first" in restore(curator, deletions[0]).json()["detail"]
    assert [restore(curator, each).json()["name"] for each in deletions[::-1]] == ["walk", "v1"]


def test_a_sequence_deleted_before_its_project_stays_in_the_trash_when_the_project_returns(sequence, admin):
    first = delete(admin, "sequence", sequence)
    second = delete(admin, "project", sequence.project)
    assert restore(admin, first).status_code == 404
    restore(admin, second)
    assert (admin.http.get("/api/sequences/").json(), admin.http.get("/api/trash/").json()) == ([], [first])


def test_after_30_days_rows_and_files_go_even_if_the_first_try_is_killed(sequence, admin, scene_folder, monkeypatch):
    deletion = delete(admin, "project", sequence.project)
    age(29.9)
    assert purging.purge() == []
    age(0.2)
    with monkeypatch.context() as dying:
        dying.setattr(purging, "delete_gently", lambda rows: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            purging.purge()
    assert restore(admin, deletion).status_code == 404
    assert command("empty_trash") == "Removed the project Lab.\n"
    assert rows() == {}
    assert not sequence.folder.exists()
    assert (scene_folder / "frames/C1/0.jpg").exists()


def test_emptying_takes_nothing_of_a_sequence_that_stays(sequence, member, scene_folder):
    command("import_labels", "walk", scene_folder / "truth.csv")
    command("make_release", "v1", "walk")
    curator, before, files = member("curator"), rows(), set(settings.HOME.glob("sequences/**/*"))
    other = create_sequence(sequence.project, "other", read_scene(scene_folder))
    command("import_labels", "other", scene_folder / "truth.csv")
    command("make_release", "both", "walk", "other")
    delete(curator, "release", sequence.releases.get(name="both"))
    delete(curator, "sequence", other)
    command("empty_trash", "--days", 0)
    assert rows() == before | {"Job": 2}
    assert set(settings.HOME.glob("sequences/**/*")) == files
