"""This app's part of the table in accounts/test_access.py."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotator.imports import inspection, services
from tests.formats.filming import film_one_event

ALL, CURATORS = {"annotator", "researcher", "curator", "admin"}, {"curator", "admin"}
P, S, IMPORT = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/imports/<int:import_id>/"
ROUTES = [
    ("projects/<int:project_id>/import/", "get", CURATORS),
    ("imports/<int:import_id>/", "get", CURATORS),
    ("sequences/<int:sequence_id>/setup/", "get", ALL),
    (P + "imports/", "get", CURATORS),
    (P + "imports/", "post", CURATORS),
    (P + "server-folders/", "get", CURATORS),
    (IMPORT, "get", CURATORS),
    (IMPORT, "put", CURATORS),
    (IMPORT, "delete", CURATORS),
    (IMPORT + "files/", "get", CURATORS),
    (IMPORT + "files/", "put", CURATORS),
    (IMPORT + "inspection/", "post", CURATORS),
    (IMPORT + "moment/", "get", CURATORS),
    (IMPORT + "sound-offsets/", "post", CURATORS),
    (IMPORT + "finish/", "post", CURATORS),
    (S + "setup/", "get", ALL),
    (S + "moment/", "get", ALL),
    (S + "sound-offsets/", "post", CURATORS),
    (S + "offsets/", "post", CURATORS),
]
MOMENT = {"recording": "C1", "time": 0}


def prepare(sequence, admin, route, method):
    """Called before each request. Returns the ids in its address, and the test client's arguments or None."""
    draft = services.begin(sequence.project, admin.user, None, None)
    body = {"name": f"new {draft.pk}", "offsets": {}, "uploading": False}
    if route.endswith(("moment/", "sound-offsets/", "finish/")):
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
