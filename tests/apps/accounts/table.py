"""Every route, with the action that it needs. `roles.ACTIONS` says which roles that lets in.

An app's own part is in tests/<app>/access.py: `ROUTES`, of (route, method, action), and `prepare`.

A write takes a `base`, in its body or else in its query, and refuses a stale one. If it has none, its app's
`UNVERSIONED` says why, by (route, method). If its base has another name, its app's `BASE_NAMED` gives that name.
"""

import re
import uuid
from importlib import import_module
from pathlib import Path

from django.urls import URLResolver, get_resolver

from annotator.apps.accounts.roles import Action
from tests.editing import command, cuboid

P, S, J = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/jobs/<int:job_id>/"
# The job is an export.
CORE = [
    ("projects/<int:project_id>/", "get", Action.VIEW),
    ("sequences/<int:sequence_id>/", "get", Action.VIEW),
    (P + "members/", "get", Action.VIEW),
    (P + "members/", "put", Action.MANAGE),
    (P + "labelling/", "get", Action.VIEW),
    (P + "labelling/", "put", Action.CONFIGURE),
    (P + "labelling/presets/", "get", Action.VIEW),
    (P + "labelling/usage/", "get", Action.VIEW),
    (S, "get", Action.VIEW),
    (S + "previews/<int:frame>/", "get", Action.VIEW),
    (S + "chunks/<int:frame>/", "get", Action.VIEW),
    (S + "crops/<int:camera>/<int:frame>/", "get", Action.VIEW),
    (S + "ground/", "get", Action.VIEW),
    (S + "detections/", "get", Action.VIEW),
    (S + "detection-sets/", "get", Action.VIEW),
    (S + "detection-sets/<int:detection_set>/csv/", "get", Action.EXPORT),
    (S + "snap/", "post", Action.EDIT),
    (S + "notes/", "get", Action.VIEW),
    (S + "deleted-tracks/", "get", Action.VIEW),
    (S + "tracks/<uuid:identity>/history/", "get", Action.VIEW),
    (S + "tracks/<uuid:identity>/restore-preview/", "get", Action.VIEW),
    (S + "calibrations/", "get", Action.VIEW),
    (S + "calibrations/", "post", Action.CALIBRATE),
    (S + "pictures/<int:camera>/<int:frame>/", "get", Action.VIEW),
    (S + "outline/", "get", Action.VIEW),
    (S + "tracks/", "get", Action.VIEW),
    (S + "operations/", "get", Action.VIEW),
    (S + "operations/", "post", Action.EDIT),
    (S + "run-options/", "get", Action.VIEW),
    (S + "run-estimates/", "post", Action.PROPOSE),
    (S + "runs/", "post", Action.PROPOSE),
    (S + "fine-tunings/", "post", Action.PROPOSE),
    (S + "exports/", "post", Action.EXPORT),
    (S + "jobs/", "get", Action.VIEW),
    (J, "get", Action.VIEW),
    (J + "cancel/", "post", Action.EXPORT),
    (J + "download/", "get", Action.EXPORT),
]
APPS = [
    import_module(f"tests.apps.{path.parent.name}.access")
    for path in sorted(Path(__file__).parents[1].glob("*/access.py"))
]
APP_OF = {(route, method): app for app in APPS for route, method, _ in app.ROUTES}
MEMBERS_ONLY = CORE + [row for app in APPS for row in app.ROUTES]
# Routes that belong to no project, as (route, method). An app's part may have a list of this name too.
SIGNED_IN = [
    *((route, "get") for route in ("", "jobs/", "api/jobs/", "api/progress/", "api/schema/")),
    *((route, "get") for route in ("api/me/", "api/projects/", "api/sequences/")),
    *(row for app in APPS for row in getattr(app, "SIGNED_IN", [])),
]
UNVERSIONED = {
    (S + "snap/", "post"): "It stores nothing.",
    (S + "run-estimates/", "post"): "It stores nothing.",
    (S + "runs/", "post"): "It adds a job, which reads the labels when it publishes and replaces only proposals.",
    (S + "fine-tunings/", "post"): "It adds a job, which stores a new model.",
    (S + "exports/", "post"): "It adds a job, which stores a new file.",
    (J + "cancel/", "post"): "It names one job, and a job that has ended stays as it is.",
    **{row: reason for app in APPS for row, reason in getattr(app, "UNVERSIONED", {}).items()},
}
BASE_NAMED = {row: name for app in APPS for row, name in getattr(app, "BASE_NAMED", {}).items()}
OPEN = [
    "sign-in/",
    "sign-in/<int:user_id>/<str:token>/",
    "sign-out/",
    "api/health/",
    "join/<slug:secret>/",
    "reset/<slug:secret>/",
]


def served(patterns=None, prefix=""):
    """Each (route, method) that the server answers."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            yield from served(each.url_patterns, route)
        elif view := getattr(each.callback, "view_class", None):
            yield from ((route, name) for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name))
        else:
            yield route, "get"


class Stage:
    """A sequence with a person, boxes and a finished export, and a valid request for each row of the table."""

    def __init__(self, sequence, admin, scene_folder):
        self.sequence, self.admin = sequence, admin
        job = sequence.jobs.create(
            kind="export", author=admin.user, arguments={"format": "csv"}, result_file="export.zip"
        )
        sequence.folder.mkdir(parents=True)
        (sequence.folder / "export.zip").touch()
        self.ids = {"sequence_id": sequence.pk, "project_id": sequence.project_id, "job_id": job.pk}
        self.ids |= {"camera": 0, "frame": 0, "identity": admin.draw({0: 0})}
        admin.do("mark_done", first=0, last=15, done=True)
        command("import_detections", "walk", scene_folder / "detections.csv")
        self.ids["detection_set"] = sequence.detection_sets.get().pk
        self.calibration = admin.get("")["calibration"]

    def request(self, route, method, other_ids=()):
        """The address, and the test client's arguments."""
        app = APP_OF.get((route, method))
        ids, arguments = app.prepare(self.sequence, self.admin, route, method) if app else ({}, None)
        url = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str((self.ids | ids | dict(other_ids))[match[1]]), route)
        url += "?first=0&last=1&camera=0&revision=0&x=0&y=0&z=0&height=2"
        if arguments is None:
            arguments = {} if method == "get" else {"data": self._body(route), "format": "json"}
        return url, arguments

    def _body(self, route):
        body = self.admin.operation("create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(0))
        if route != S + "operations/":
            del body["base"]
        body |= {"format": "csv", "username": "local", "role": "admin"} | self.calibration
        return body | {"frame": 0, "cuboid": cuboid(2), "classes": self.sequence.project.classes, "guidelines": ""}
