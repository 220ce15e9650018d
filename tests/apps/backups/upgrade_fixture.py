"""A little of everything that can be stored, and what a user sees of it. These functions run in `annotator shell`.

Before a release, `python -m tests.apps.backups.upgrade_fixture` writes that version's file in fixtures/released.
"""

import hashlib
import json
import shutil
import tempfile
import tomllib
import uuid
from pathlib import Path

FIXTURES = Path(__file__).parents[3] / "fixtures/released"
_OF_A_SEQUENCE = ("", "calibrations/", "tracks/?first=0&last=99", "notes/", "operations/?after=0", "jobs/")
_OF_A_PROJECT = ("members/", "labelling/", "releases/")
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
    editor.post("assignments/", {"assignees": [editor.user.username, "local"]})
    editor.http.post(f"/api/projects/{sequence.project_id}/invitations/", {"role": "curator"}, format="json")
    command("import_sequence", scene, "--name", "mistake")
    editor.http.post(f"/api/sequences/{sequence_named('mistake').pk}/deletion/")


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

    def get(route):
        if (response := client.get(f"/api/{route}")).status_code == 200:
            content = b"".join(response) if response.streaming else response.content
            is_json = response["Content-Type"] == "application/json"
            seen[route] = json.loads(content) if is_json else hashlib.sha256(content).hexdigest()
        return seen.get(route, [])

    for sequence in get("sequences/"):
        for route in (*_OF_A_SEQUENCE, "assignments/"):
            get(f"sequences/{sequence['id']}/{route}")
        assert client.get(f"/api/sequences/{sequence['id']}/pictures/3/7/").status_code == 200
        for job in seen[f"sequences/{sequence['id']}/jobs/"]:
            get(f"jobs/{job['id']}/download/")
        with tempfile.TemporaryDirectory() as out:
            command("export", sequence["name"], "--format", "csv", "--include-proposed", "--out", out)
            seen[f"export of {sequence['name']}"] = Path(out, "all/tracks.csv").read_text()
    for route in (*_OF_A_PROJECT, "invitations/"):
        get(f"projects/1/{route}")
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


def call(installation, *steps):
    """What each of those functions printed, as JSON. A tuple is a command. One process runs them all."""
    calls = (
        f"command{tuple(map(str, each))}" if isinstance(each, tuple) else f"upgrade_fixture.{each}()" for each in steps
    )
    said = installation.script(
        "\n".join(["from tests.editing import command", "from tests.apps.backups import upgrade_fixture", *calls])
    )
    return [json.loads(line) for line in said.splitlines()]


if __name__ == "__main__":
    from tests.installation import Installation

    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder:
        installation, backup = Installation(Path(folder, "home"), ANNOTATOR_HOSTS="testserver"), Path(folder, "backup")
        call(installation, "fill")
        installation.command("backup", backup)
        (backup / "seen.json").write_text(json.dumps(call(installation, "look")[0]))
        shutil.make_archive(FIXTURES / version, "zip", backup)
