"""This app's part of the table in accounts/table.py."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotator.apps.accounts.roles import Action
from annotator.apps.imports import inspection, services
from calibration.readers import cameras_json
from tests.formats.filming import film_one_event
from tests.scenes import corner_cameras

P, S, IMPORT = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/imports/<int:import_id>/"
ROUTES = [
    ("projects/<int:project_id>/import/", "get", Action.IMPORT),
    ("imports/<int:import_id>/", "get", Action.IMPORT),
    ("sequences/<int:sequence_id>/setup/", "get", Action.VIEW),
    (P + "imports/", "get", Action.IMPORT),
    (P + "imports/", "post", Action.IMPORT),
    (P + "server-folders/", "get", Action.IMPORT),
    (IMPORT, "get", Action.IMPORT),
    (IMPORT, "put", Action.IMPORT),
    (IMPORT, "delete", Action.IMPORT),
    (IMPORT + "files/", "get", Action.IMPORT),
    (IMPORT + "files/", "put", Action.IMPORT),
    (IMPORT + "inspection/", "post", Action.IMPORT),
    (IMPORT + "moment/", "get", Action.IMPORT),
    (IMPORT + "sound-offsets/", "post", Action.IMPORT),
    (IMPORT + "finish/", "post", Action.IMPORT),
    (S + "setup/", "get", Action.VIEW),
    (S + "moment/", "get", Action.VIEW),
    (S + "sound-offsets/", "post", Action.CALIBRATE),
    (S + "offsets/", "post", Action.CALIBRATE),
]
UNVERSIONED = {
    (P + "imports/", "post"): "It adds an import.",
    (IMPORT, "put"): "It says whether an upload is under way, which only the page that sends the files knows.",
    (IMPORT, "delete"): "It deletes only copies of the user's files, and an import's id is not used again.",
    (IMPORT + "files/", "put"): "A piece names its file's size and time, and counts only where the last one ended.",
    (IMPORT + "inspection/", "post"): "It stores nothing.",
    (IMPORT + "sound-offsets/", "post"): "It stores nothing.",
    (S + "sound-offsets/", "post"): "It stores nothing.",
}
MOMENT = {"recording": "C1", "time": 0}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    adding = route.endswith("finish/")
    draft = services.begin(sequence.project, admin.user, None, sequence.pk if adding else None)
    body = {"name": f"new {draft.pk}", "offsets": {}, "uploading": False}
    if adding:
        draft.root.mkdir(parents=True)
        cameras_json.write(draft.root / "cameras.json", corner_cameras())
    if route.endswith(("moment/", "sound-offsets/")):
        _film(draft.root)
        inspection.inspect(draft, {})
    if route == S + "sound-offsets/":
        ids = {"sequence_id": services.finish(draft, admin.user, body["name"], {}).pk}
        return ids, {}
    if (route, method) == (IMPORT + "files/", "put"):
        query = "path=a.txt&size=1&modified=0&offset=0"
        return {"import_id": draft.pk}, {
            "data": b"a",
            "content_type": "application/octet-stream",
            "QUERY_STRING": query,
        }
    return {"import_id": draft.pk}, {"data": MOMENT} if method == "get" else {"data": body, "format": "json"}


@cache
def _videos():
    with TemporaryDirectory() as folder:
        film_one_event(Path(folder), [0, 0.5], 3, 1, np.random.default_rng(0), noise_db=-20)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def _film(folder):
    folder.mkdir(parents=True)
    for name, content in _videos().items():
        (folder / name).write_bytes(content)
