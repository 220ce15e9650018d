"""A little of everything that can be stored, and what a user sees of it. These functions run in `annotator shell`.

Before a release, `python -m tests.apps.backups.upgrade_fixture` writes that version's files in fixtures/released.
"""

import hashlib
import json
import shutil
import tempfile
import tomllib
import uuid
from dataclasses import replace
from pathlib import Path

FIXTURES = Path(__file__).parents[3] / "fixtures/released"
_OF_A_SEQUENCE = ("", "calibrations/", "tracks/?first=0&last=99", "notes/", "operations/?after=0", "jobs/")
_OF_ITS_RUNS = ("run-options/", "past-runs/", "contact-sheet/", "embedding-map/")
_OF_ITS_CHECKS = ("assignments/", "audits/", "calibrating/marks/")
_OF_A_PROJECT = ("members/", "labelling/", "releases/", "invitations/", "appearance-models/", "site-detectors/")
_OF_A_RELEASE = ("", "entries/", "exports/")


def fill():
    from django.conf import settings

    from annotator.apps.jobs.runner import run_job
    from annotator.apps.sequences.selectors import sequence_named
    from tests import stairs
    from tests.editing import Editor, command
    from tests.scenes import write_scene

    for name, videos in (("pictures", False), ("videos", True)):
        write_scene(scene := settings.HOME / "recordings" / name, frames=8, videos=videos)
        command("import_sequence", scene, "--name", name)
    command("import_labels", "pictures", scene / "truth.csv")
    command("import_detections", "videos", scene / "detections.csv")
    command("propose", "videos", "--wait", "--no-appearance")
    editor = Editor(sequence := sequence_named("pictures"), "admin")
    people = editor.refresh()
    classes = sequence.project.classes
    classes[0]["attributes"] = [{"name": name, "kind": "text", "choices": []} for name in ("wears", "aim")]
    labelling = {"classes": classes, "guidelines": "Label the café's guests."}
    editor.http.put(f"/api/projects/{sequence.project_id}/labelling/", labelling, format="json")
    editor.do("describe", identity=people[1], attributes={"wears": "a hat", "aim": "=1+1"})
    editor.do("occlude", identity=people[2], frame=2, camera=1, occluded=True)
    editor.do("comment", comment=str(uuid.uuid4()), identity=people[3], frame=1, text="Is <this> a child?")
    editor.do("undo", target=editor.do("delete", identity=people[3], first=5, last=7))
    editor.draw({1: -3.0, 6: -0.0}, y=3, yaw=1e-7)
    cameras = editor.get("")["calibration"]["cameras"]
    cameras[1]["t"][0] += 0.01
    editor.post("calibrations/", {"cameras": cameras})
    editor.do("swap", identity=people[1], other=people[2], frame=4)
    run_job(editor.post("exports/", {"format": "csv"}).json()["id"])
    (mesh := scene / "stairs.obj").write_bytes(stairs.as_obj(*stairs.quads()))
    command("import_sequence", scene, "--name", "stairs", "--ground", mesh, "--region=-4,-4,4,-4,0,4")
    command("import_labels", "stairs", scene / "truth.csv")
    command("make_release", "v1", "pictures", "stairs", "--split", "train=50%", "test=50%", "--withhold", "test")
    command("make_release", "v2", "pictures")
    command("score_release", "v2", scene / "truth.csv", "--split", "all")
    _fill_with_checks(editor, scene)
    editor.post("assignments/", {"assignees": [editor.user.username, "local"]})
    editor.http.post(f"/api/projects/{sequence.project_id}/invitations/", {"role": "curator"}, format="json")
    command("import_sequence", scene, "--name", "mistake")
    editor.http.post(f"/api/sequences/{sequence_named('mistake').pk}/deletion/")


def _fill_with_checks(editor, scene):
    """A vehicle whose attribute changes over time, a finished audit and a begun one, marks and a token."""
    from annotator.apps.sequences.selectors import sequence_named
    from tests.apps.audits.staging import Auditor
    from tests.apps.calibrations.test_marks import save
    from tests.editing import command
    from tests.scenes import cuboid

    command("add_class", "car")
    address = "/api/projects/1/labelling/"
    labelling = editor.http.get(address).json()
    labelling["classes"][-1]["attributes"] = [{"name": "doing", "kind": "text", "choices": [], "mutable": True}]
    assert editor.http.put(address, labelling, format="json").status_code == 200
    command("import_sequence", scene, "--name", "audited")
    command("import_labels", "audited", scene / "truth.csv")
    auditor, car = Auditor(sequence_named("audited")), str(uuid.uuid4())
    auditor.do("create", identity=car, frame=0, cuboid=cuboid(0, y=3, length=4.4, width=1.8, yaw=0.3), label="car")
    auditor.do("set_keyframe", identity=car, frame=7, cuboid={"x": 1})
    auditor.do("set_attribute", identity=car, name="doing", value="parking", first=2, last=5)
    auditor.passes(last=3)
    auditor.send("post", "done/")
    auditor.begin(first=4)
    auditor.answer("identity")
    assert save(auditor, 0).status_code == 200
    command("make_token", "--name", "script")


def _sparse_site_network(_, labels):
    """Of the real size. Nearly all its weights are zero, so that its files take little room in the archive."""
    from annotator.vision.detection.site.network import SiteNetwork

    network = SiteNetwork(labels)
    for weights in (each.data for each in network.parameters() if each.ndim == 4):
        weights[4:], weights[:, 4:] = 0, 0
    return network


def fill_with_models():
    """What takes torch to make: a detector's boxes, trained models and embeddings, and runs that leave questions."""
    import numpy as np
    from django.conf import settings

    from annotator.apps.jobs.runner import run_job
    from annotator.apps.sequences.selectors import sequence_named
    from annotator.formats import detections_csv
    from annotator.vision import costs
    from annotator.vision.detection.site import training
    from tests.editing import Editor, command
    from tests.plugins.knowing import CAMERAS
    from tests.scenes import write_backbone, write_scene

    write_scene(scene := settings.HOME / "recordings/hall", frames=24, people=4)
    boxes, rng = detections_csv.read(scene / "detections.csv", CAMERAS), np.random.default_rng(0)
    boxes = replace(boxes, box=boxes.box + rng.normal(0, 2, boxes.box.shape), score=rng.uniform(0.8, 1, len(boxes)))
    # Only the first camera sees the fourth person, and the first and second after frame 7.
    person = np.arange(len(boxes)) % 4
    seen = (boxes.camera == 0) | (person == 2) | ((person < 2) & (boxes.frame < 8))
    detections_csv.write(scene / "detections.csv", boxes[seen], CAMERAS)
    write_backbone(Path(settings.BACKBONE), channels=[8] * 4, stem_width=8)
    for name in ("labelled", "proposed"):
        command("import_sequence", scene, "--name", name)
    command("import_detections", "labelled", scene / "detections.csv")
    command("import_labels", "labelled", scene / "truth.csv")
    command("import_run", "labelled", scene / "truth.csv", "--name", "outside")
    command("train_tracker", "--project", "Default", "--steps", 3, "--wait")
    command("propose", "labelled", "--wait", "--no-appearance", "--tracker-model", 1)
    command("train_reid", "labelled", "--range", "0-11", "--steps", 8, "--wait")
    command("propose", "proposed", "--wait", "--detect", "--range", "0-13")
    editor = Editor(sequence_named("labelled"), "admin")
    run_job(editor.post("embedding-map/", {}).json()["id"])
    assert editor.http.put("/api/projects/1/appearance-choice/", {"model": 1}, format="json").status_code == 200
    command("make_release", "v1", "labelled", "--split", "train=0-7", "test=8-15", "--withhold", "test")
    editor.url = f"/api/sequences/{sequence_named('proposed').pk}/"
    *_, card = editor.post("cards/", {"client": editor.client, "count": 5, "thorough": True}).json()["cards"]
    answer = {"id": str(uuid.uuid4()), "client": editor.client, "card": card["id"], "verdict": "yes"}
    assert editor.post("answers/", answer).status_code == 200
    editor.post("cards/", {"client": editor.client, "count": 0})
    pin = {"id": str(uuid.uuid4()), "client": editor.client, "identity": editor.refresh()[1], "frame": 2, "number": 1}
    assert editor.post("pins/", pin | {"base": editor.base}).status_code == 200
    costs.SITE_STEPS, training.pretrained_network = 2, _sparse_site_network
    command("train_detector", "proposed", "--wait")


def _admin():
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    settings.ALLOWED_HOSTS.append("testserver")
    (client := Client()).force_login(User.objects.get(username="admin-1"), settings.AUTHENTICATION_BACKENDS[-1])
    return client


def look():
    """Prints the API's answers by address, with a checksum for those that are files, and the tracks as exported."""
    from tests.editing import command

    client, seen = _admin(), {}

    def get(route, body=None):
        address = f"/api/{route}"
        response = client.get(address) if body is None else client.post(address, body, "application/json")
        if response.status_code == 200:
            content = b"".join(response) if response.streaming else response.content
            is_json = response["Content-Type"] == "application/json"
            seen[route] = json.loads(content) if is_json else hashlib.sha256(content).hexdigest()
        return seen.get(route, [])

    for sequence in get("sequences/"):
        own = f"sequences/{sequence['id']}/"
        for route in (*_OF_A_SEQUENCE, *_OF_ITS_CHECKS, *_OF_ITS_RUNS):
            get(own + route)
        assert client.get(f"/api/{own}pictures/3/7/").status_code == 200
        for job in seen[f"{own}jobs/"]:
            get(f"jobs/{job['id']}/download/")
        for run in seen[f"{own}past-runs/"]:
            get(f"{own}past-runs/{run['id']}/")
            get(f"{own}past-runs/{run['id']}/tracks/?first=0&last=99")
        for audit in seen[f"{own}audits/"]:
            get(f"audits/{audit['id']}/")
        track = min(seen[f"{own}tracks/?first=0&last=99"]["tracks"], key=lambda each: each["number"])
        get(f"{own}tracks/{track['id']}/lookalikes/")
        get(f"{own}snap/", track["segments"][0]["keyframes"][0])
        for card in get(f"{own}cards/", {"client": str(uuid.UUID(int=1)), "count": 5, "thorough": True})["cards"]:
            del card["id"]
        # It counts the pictures that the detector has yet to search. How long they take depends on the version.
        get(f"{own}run-estimates/", {"detect": True}).pop("seconds")
        with tempfile.TemporaryDirectory() as out:
            command("export", sequence["name"], "--format", "csv", "--include-proposed", "--out", out)
            seen[f"export of {sequence['name']}"] = Path(out, "all/tracks.csv").read_text()
    for route in _OF_A_PROJECT:
        get(f"projects/1/{route}")
    for model in seen["projects/1/appearance-models/"]["models"]:
        get(f"appearance-models/{model['id']}/weights/")
    for model in seen["projects/1/site-detectors/"]:
        get(f"site-detectors/{model['id']}/weights/")
    # The exports above have made releases of their own.
    for release in seen.pop("projects/1/releases/", []):
        for route in () if release["automatic"] else _OF_A_RELEASE:
            get(f"releases/{release['id']}/{route}")
    get("trash/")
    print(json.dumps(seen))


def export_everything():
    """Prints the checksum of each file of a frozen release in each format, and of a sequence as it is now."""
    from annotator.formats.registry import FORMATS
    from tests.editing import command

    with tempfile.TemporaryDirectory() as out:
        for name in FORMATS:
            pictures = ["--pictures"] * (name == "native")
            command("export_release", "v1", "--format", name, "--out", Path(out, f"{name}.zip"), *pictures)
        for name in ("native", "openlabel", "csv"):
            command("export", "pictures", "--format", name, "--out", Path(out, name))
        files = (path for path in Path(out).rglob("*") if path.is_file())
        print(json.dumps({str(path.relative_to(out)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}))


def undo_the_swap():
    """Prints the status. It needs the stored log, and new rows need ids that follow the stored ones."""
    client = _admin()
    edits = client.get("/api/sequences/1/operations/?after=0").json()["edits"]
    swap = next(edit for edit in edits if edit["kind"] == "swap")
    operation = {"id": uuid.uuid4(), "client": swap["client"], "base": edits[-1]["revision"]}
    operation["change"] = {"kind": "undo", "target": swap["id"]}
    print(client.post("/api/sequences/1/operations/", operation, "application/json").status_code)


def delete_the_release():
    """Until it has gone for good, no export has the embeddings of a model that learned its withheld labels."""
    from tests.editing import command

    assert _admin().post("/api/releases/1/deletion/").status_code < 300
    command("empty_trash", "--days", 0)


def add_models():
    """Prints the numbers that a new appearance model and a new tracker get."""
    from annotator.apps.registry.models import TrainedModel
    from annotator.apps.registry.services import add_model

    for model in (new := [TrainedModel(project_id=1, kind=kind) for kind in ("appearance", "tracker")]):
        add_model(model)
    print([model.number for model in new])


def move_to_postgresql():
    """The data folder's SQLite file, in the schema that it has. `annotator shell` would migrate it first."""
    import django

    django.setup()
    from django.conf import settings
    from django.core.management.color import no_style
    from django.db import connection, connections, transaction
    from django.db.backends.sqlite3.base import DatabaseWrapper
    from django.db.migrations.executor import MigrationExecutor
    from django.db.migrations.recorder import MigrationRecorder

    from annotator.server.bulk import insert_rows

    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": settings.HOME / "annotator.sqlite3", "OPTIONS": {}}
    connections["file"] = DatabaseWrapper(connection.settings_dict | file, "file")
    # The last migration of each app.
    targets = dict(sorted(MigrationRecorder(connections["file"]).applied_migrations()))
    models = MigrationExecutor(connection).migrate(list(targets.items())).apps.get_models(include_auto_created=True)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            names = [field.name for field in model._meta.local_fields]
            if rows := list(model._base_manager.using("file").values_list(*names)):
                insert_rows(model, names, rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    connections["file"].close()
    file["NAME"].unlink()


def call(installation, *steps):
    """What each of those functions printed, as JSON. A tuple is a command. One process runs them all."""
    calls = (f"command{tuple(map(str, each))}" if isinstance(each, tuple) else f"{each}()" for each in steps)
    imports = ["from tests.editing import command", "from tests.apps.backups.upgrade_fixture import *"]
    said = installation.script("\n".join([*imports, *calls]))
    return [json.loads(line) for line in said.splitlines()]


if __name__ == "__main__":
    from tests.installation import Installation

    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    for name, filling in ((version, "fill"), (f"{version}-models", "fill_with_models")):
        if (FIXTURES / f"{name}.zip").exists():
            raise SystemExit(f"{name}.zip is there already, and a release's files are never made again.")
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as backbone:
            installation = Installation(Path(folder, "home"), ANNOTATOR_HOSTS="testserver", ANNOTATOR_BACKBONE=backbone)
            installation.detect_by_knowing(installation.home / "recordings/hall", pause_s=0)
            call(installation, filling)
            installation.command("backup", backup := Path(folder, "backup"))
            (backup / "seen.json").write_text(json.dumps(call(installation, "look")[0]))
            shutil.make_archive(FIXTURES / name, "zip", backup)
