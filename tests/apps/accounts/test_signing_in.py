import io
import uuid

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.test import APIClient

from calibration.errors import InputError
from tests.apps.accounts.visitors import join, sign_in
from tests.editing import command, cuboid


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


def test_a_command_makes_a_token_of_its_user(db, client):
    ada = User.objects.create(username="ada")
    for name, arguments in {"local": [], "ada": ["Ada", "--days", 2]}.items():
        bearer = {"Authorization": f"Bearer {command('make_token', *arguments).strip()}"}
        assert client.get("/api/me/", headers=bearer).json() == {"username": name}
    for arguments in (["nobody"], ["ada", "--days", 0]):
        with pytest.raises(InputError):
            command("make_token", *arguments)
    assert round((ada.api_tokens.get().expires - timezone.now()).total_seconds() / 86400) == 2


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
    assert [(each["username"], each["role"]) for each in admin.http.get(url).json()] == [(admin.user.username, "admin")]


def test_the_secret_key_is_made_for_this_home_and_kept_from_other_users():
    assert (settings.HOME / "secret-key").read_text() == settings.SECRET_KEY
    assert len(settings.SECRET_KEY) >= 50
    private = [settings.HOME / "secret-key", *settings.HOME.glob("annotator.sqlite3")]
    assert {path.stat().st_mode & 0o077 for path in private} == {0}


def test_an_error_can_quote_any_text(member):
    admin = member()
    response = admin.http.post(admin.url + "exports/", r'{"format": "\ud800"}', content_type="application/json")
    assert response.status_code == 400


def test_a_name_signs_in_in_any_case_unless_that_could_mean_two_users(lab):
    for name in ("Eve", "Émile", "Bo", "bo"):
        join(lab, "annotator", name)
    names = [sign_in(typed)[0].name() for typed in ("eve", "éMILE", "Bo", "bo", "BO")]
    assert names == ["Eve", "Émile", "Bo", "bo", None]
    with pytest.raises(InputError, match="there is a user named Eve"):
        command("add_member", "EVE")


@pytest.mark.parametrize("known", [True, False])
def test_every_spelling_of_a_name_counts_towards_one_lockout(lab, known):
    if known:
        join(lab, "annotator", "Eve")
    for typed in ("eve", "EVE", "eVe", "evE", "Eve") * 2:
        sign_in(typed, "wrong")
    assert sign_in("Eve")[1].status_code == 429


def test_signing_in_does_not_clear_the_wrong_guesses_at_a_namesake(lab):
    join(lab, "admin", "Bo"), join(lab, "annotator", "bo")
    for _ in range(9):
        sign_in("Bo", "wrong")
    assert sign_in("bo")[0].name() == "bo"
    assert sign_in("Bo", "wrong")[1].status_code == 429
