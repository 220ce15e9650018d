"""This app's part of the table in accounts/table.py."""

import uuid

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.apps.accounts.roles import Action
from annotator.apps.jobs.services import run_here
from annotator.apps.releases.serializers import EntryMetricsSerializer
from tests.editing import command

P, R = "api/projects/<int:project_id>/", "api/releases/<int:release_id>/"
SIGNED_IN = [("api/export-formats/", "get")]
ROUTES = [
    ("projects/<int:project_id>/releases/", "get", Action.VIEW),
    ("projects/<int:project_id>/releases/new/", "get", Action.VIEW),
    ("releases/<int:release_id>/", "get", Action.VIEW),
    ("api/sequences/<int:sequence_id>/work-overview/", "get", Action.VIEW),
    (P + "release-counts/", "post", Action.EXPORT),
    (P + "release-checks/", "post", Action.EXPORT),
    (P + "releases/", "get", Action.VIEW),
    (P + "releases/", "post", Action.EXPORT),
    (R, "get", Action.VIEW),
    (R + "statistics/", "get", Action.VIEW),
    (R + "charts/<slug:chart>/", "get", Action.VIEW),
    (R + "difference/<int:earlier_id>/", "get", Action.VIEW),
    (R + "exports/", "get", Action.VIEW),
    (R + "exports/", "post", Action.EXPORT),
    (R + "exports/<int:export_id>/", "delete", Action.EXPORT),
    (R + "exports/<int:export_id>/files/<int:index>/", "get", Action.EXPORT),
    (R + "videos/", "post", Action.EXPORT),
    (R + "jobs/", "get", Action.VIEW),
    (R + "entries/", "get", Action.VIEW),
    (R + "entries/", "post", Action.SCORE),
    (R + "entries/<int:entry_id>/", "delete", Action.SCORE),
]
UNVERSIONED = {
    (P + "release-counts/", "post"): "It stores nothing.",
    (P + "release-checks/", "post"): "It stores nothing.",
    (R + "exports/", "post"): "A release never changes, and the same options give the same files.",
    (R + "videos/", "post"): "A release never changes, and the same options give the same files.",
    (R + "exports/<int:export_id>/", "delete"): "The release gives the same files again.",
    (R + "entries/", "post"): "It only adds a result, scored on a release that never changes.",
    (R + "entries/<int:entry_id>/", "delete"): "A result is never edited, so it is the one that the page showed.",
}


def prepare(sequence, admin, route, method):
    """Called before each request. Returns the ids in its address, and the test client's arguments or None."""
    if "release_id" not in route:
        plan = {"name": str(uuid.uuid4()), "sequences": [sequence.pk]}
        return {}, {"data": plan, "format": "json"} if method == "post" else None
    if not sequence.releases.exists():
        command("make_release", "first", sequence.name, "--project", sequence.project.name)
    release = sequence.releases.earliest("pk")
    ids = {"release_id": release.pk, "earlier_id": release.pk, "chart": "track-lengths", "index": 0}
    if "export_id" in route:
        run_here("export", sequence, admin.user, {"release": release.pk, "format": "csv"})
        ids["export_id"] = release.exports.get().pk
    if "entry_id" in route:
        # A researcher may remove only their own, so it is of the member who has just joined.
        author, metrics = sequence.project.memberships.last().user, dict.fromkeys(EntryMetricsSerializer().fields, 0)
        ids["entry_id"] = release.entries.create(split="all", name="a", author=author, metrics=metrics).pk
    if route.endswith("entries/") and method == "post":
        form = {"split": "all", "files": [SimpleUploadedFile("a.csv", b"frame,id,x,y\n0,1,1,1\n")]}
        return ids, {"data": form, "format": "multipart"}
    return ids, {"data": {"part": 0}, "format": "json"} if route.endswith("videos/") else None
