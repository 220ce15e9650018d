import io
import re
import uuid

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from annotator.accounts.services import open_project
from calibration.errors import InputError
from tests.appearance import access as appearance
from tests.calibrating import access as calibrating
from tests.editing import command, cuboid
from tests.imports import access as imports
from tests.releases import access as releases
from tests.review import access as review
from tests.team import access as team

ALL = {"annotator", "researcher", "curator", "admin"}
S, J = "api/sequences/<int:sequence_id>/", "api/jobs/<int:job_id>/"
# Route, method, and the roles allowed. The job is an export.
MEMBERS_ONLY = [
    ("sequences/<int:sequence_id>/", "get", ALL),
    ("api/projects/<int:project_id>/members/", "get", ALL),
    ("api/projects/<int:project_id>/members/", "put", {"admin"}),
    ("projects/<int:project_id>/", "get", ALL),
    ("api/projects/<int:project_id>/labelling/", "get", ALL),
    ("api/projects/<int:project_id>/labelling/", "put", {"curator", "admin"}),
    (S, "get", ALL),
    (S + "previews/<int:frame>/", "get", ALL),
    (S + "crops/<int:camera>/<int:frame>/", "get", ALL),
    (S + "ground/", "get", ALL),
    (S + "snap/", "post", ALL),
    (S + "notes/", "get", ALL),
    (S + "tracks/<uuid:identity>/history/", "get", ALL),
    (S + "tracks/<uuid:identity>/restore-preview/", "get", ALL),
    (S + "calibrations/", "get", ALL),
    (S + "calibrations/", "post", {"curator", "admin"}),
    (S + "pictures/<int:camera>/<int:frame>/", "get", ALL),
    (S + "outline/", "get", ALL),
    (S + "tracks/", "get", ALL),
    (S + "operations/", "get", ALL),
    (S + "operations/", "post", ALL),
    (S + "run-options/", "get", ALL),
    (S + "run-estimates/", "post", {"researcher", "admin"}),
    (S + "runs/", "post", {"researcher", "admin"}),
    (S + "fine-tunings/", "post", {"researcher", "admin"}),
    (S + "exports/", "post", {"curator", "admin"}),
    (S + "jobs/", "get", ALL),
    (J, "get", ALL),
    (J + "cancel/", "post", {"curator", "admin"}),
    (J + "download/", "get", {"curator", "admin"}),
]
APPS = (appearance, calibrating, imports, releases, review, team)
APP_OF = {(route, method): app for app in APPS for route, method, _ in app.ROUTES}
MEMBERS_ONLY += [row for app in APPS for row in app.ROUTES]
SIGNED_IN = ["", "jobs/", "api/jobs/", "api/progress/", "api/schema/", "api/me/", "api/projects/", "api/sequences/"]
OPEN = ["sign-in/", "sign-in/<int:user_id>/<str:token>/", "sign-out/"]


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [(route, each.callback)]


def test_every_route_and_method_is_in_the_table():
    listed = {(route, method) for route, method, _ in MEMBERS_ONLY} | {(route, "get") for route in SIGNED_IN}
    assert listed == {
        (route, method)
        for route, view in routes(get_resolver().url_patterns)
        for method in ("get", "post", "put", "patch", "delete")
        if route not in OPEN and (hasattr(view.cls, method) if hasattr(view, "cls") else method == "get")
    }


@pytest.mark.parametrize(("route", "method", "allowed"), MEMBERS_ONLY)
def test_only_members_with_the_role_get_in(sequence, scene_folder, member, route, method, allowed):
    admin = member()
    job = sequence.jobs.create(kind="export", author=admin.user, arguments={}, result_file="export.zip")
    sequence.folder.mkdir(parents=True)
    (sequence.folder / "export.zip").touch()
    ids = {"sequence_id": sequence.pk, "project_id": sequence.project_id, "job_id": job.pk, "camera": 0, "frame": 0}
    ids["identity"] = admin.draw({0: 0})
    admin.do("mark_done", first=0, last=15, done=True)
    command("import_detections", "walk", scene_folder / "detections.csv")

    def status(http):
        app = APP_OF.get((route, method))
        own_ids, own_body = app.prepare(sequence, admin, route, method) if app else ({}, None)
        url = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str((ids | own_ids)[match[1]]), route)
        url += "?first=0&last=1&camera=0&revision=0&x=0&y=0&z=0&height=2"
        if own_body is not None:
            return getattr(http, method)(url, **own_body).status_code
        body = admin.operation("create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(0))
        body |= {"format": "csv", "username": "local", "role": "admin"} | admin.get("")["calibration"]
        body |= {"frame": 0, "cuboid": cuboid(2), "classes": sequence.project.classes, "guidelines": ""}
        return getattr(http, method)(url, **({} if method == "get" else {"data": body, "format": "json"})).status_code

    outsider = APIClient()
    outsider.force_login(user := User.objects.create(username="outsider"))
    open_project("Elsewhere").memberships.create(user=user, role="admin")
    assert status(APIClient()) == (401 if route.startswith("api") else 302)
    assert status(outsider) == 404
    for role in ALL:
        assert status(member(role).http) in ((200, 201, 202, 204) if role in allowed else (403,))


@pytest.mark.parametrize("route", SIGNED_IN)
def test_the_other_routes_need_a_sign_in_and_list_nothing_of_other_projects(sequence, member, client, route):
    sequence.jobs.create(kind="export", author=member().user, arguments={})
    assert client.get("/" + route).status_code == (401 if route.startswith("api") else 302)
    client.force_login(User.objects.create(username="outsider"))
    response = client.get("/" + route)
    assert response.status_code == 200
    assert not re.search(rb'"(walk|Lab|sequence)"', response.content)


def test_a_write_without_the_csrf_token_is_refused(member):
    editor = member()
    editor.http = APIClient(enforce_csrf_checks=True)
    editor.http.force_login(editor.user)
    assert editor.attempt("create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(0)).status_code == 403


def test_a_link_signs_in_once_and_never_leads_to_another_site(db, client):
    link = command("sign_in_link", "--url", "").strip()
    assert APIClient().get(link[:-2] + "x/").status_code == 403
    assert client.get(link + "?next=//example.com/").url == "/"
    assert client.get("/api/me/").json() == {"username": "local"}
    assert client.get(link + "?next=/sequences/1/").url == "/sequences/1/"
    assert APIClient().get(link).status_code == 403
    assert not User.objects.get().has_usable_password()


def test_a_new_member_signs_in_with_their_password(db, client, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("password\nfour cameras, one cuboid\n"))
    with pytest.raises(InputError, match="too common"):
        command("add_member", "ann")
    command("add_member", "ann", "--role", "curator")
    assert b"do not match" in client.post("/sign-in/", {"username": "ann", "password": "wrong"}).content
    client.post("/sign-in/", {"username": "ann", "password": "four cameras, one cuboid"})
    assert [(each["name"], each["role"]) for each in client.get("/api/projects/").json()] == [("Default", "curator")]


def test_a_project_keeps_its_last_admin(sequence, member):
    admin, url = member(), f"/api/projects/{sequence.project_id}/members/"
    assert admin.http.put(url, {"username": "local", "role": None}, format="json").status_code == 200
    assert admin.http.put(url, {"username": admin.user.username, "role": "curator"}, format="json").status_code == 400
    assert admin.http.get(url).json() == [{"username": admin.user.username, "role": "admin"}]


def test_the_secret_key_is_made_for_this_home_and_kept_from_other_users():
    assert (settings.HOME / "secret-key").read_text() == settings.SECRET_KEY
    assert len(settings.SECRET_KEY) >= 50
    private = [settings.HOME / "secret-key", *settings.HOME.glob("annotator.sqlite3")]
    assert {path.stat().st_mode & 0o077 for path in private} == {0}


def test_an_error_can_quote_any_text(member):
    admin = member()
    response = admin.http.post(admin.url + "exports/", r'{"format": "\ud800"}', content_type="application/json")
    assert response.status_code == 400
