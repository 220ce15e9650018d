import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.apps.accounts.models import ApiToken
from annotator.apps.accounts.services import add_user, open_project
from tests.apps.accounts.visitors import NEW_PASSWORD, PASSWORD, Client, join, sign_in, with_session, with_token
from tests.editing import command

CHOSEN = {"password": NEW_PASSWORD, "again": NEW_PASSWORD}


@pytest.fixture
def bea(lab):
    return join(lab, "annotator", "bea")


def reset(admin, project, username):
    return admin.post(f"/api/projects/{project.pk}/password-resets/", {"username": username})


def test_a_new_password_ends_every_other_session_and_token(bea):
    here, elsewhere, program = with_session(bea), with_session(bea), with_token(bea)
    assert here.put("/api/me/password/", {"old": "wrong", "new": NEW_PASSWORD}).status_code == 400
    assert here.put("/api/me/password/", {"new": NEW_PASSWORD}).status_code == 400
    assert here.put("/api/me/password/", {"old": PASSWORD, "new": "short"}).status_code == 400
    assert [each.name() for each in (here, elsewhere, program)] == ["bea"] * 3
    assert here.put("/api/me/password/", {"old": PASSWORD, "new": NEW_PASSWORD}).status_code == 204
    assert [each.name() for each in (here, elsewhere, program)] == ["bea", None, None]
    assert [sign_in("bea", each)[0].name() for each in (PASSWORD, NEW_PASSWORD)] == [None, "bea"]


def test_the_command_that_sets_a_password_revokes_tokens_too(bea, monkeypatch):
    program = with_token(bea)
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    command("changepassword", "bea")
    assert program.name() is None


def test_a_reset_shuts_the_account_and_its_link_opens_it_once(lab, ada, bea):
    stolen = [with_session(bea), with_token(bea)]
    replaced, link = (reset(ada, lab, "bea").json()["link"] for _ in range(2))
    assert [each.name() for each in (*stolen, sign_in("bea")[0])] == [None] * 3
    assert Client().get(replaced).status_code == 404
    assert (own := Client()).submit(link, password="short", again="short").status_code == 400
    assert own.submit(link, **CHOSEN).status_code == 302
    assert own.name() == sign_in("bea", NEW_PASSWORD)[0].name() == "bea"
    assert Client().submit(link, **CHOSEN).status_code == 404


def test_an_admin_cannot_take_over_an_account_by_adding_it_to_their_project(lab, ada):
    hall, attic = open_project("Hall"), open_project("Attic")
    hall.memberships.create(user=User.objects.get(username="ada"), role="curator")
    join(open_project("Yard"), "annotator", "elsewhere")
    for project, name in ((hall, "colleague"), (attic, "in-the-trash")):
        lab.memberships.create(user=join(project, "admin", name), role="annotator")
    attic.deleted = timezone.now()
    attic.save()
    add_user("between-projects", PASSWORD)
    for name in ("elsewhere", "colleague", "in-the-trash", "between-projects"):
        for role in ("curator", "admin"):
            assert ada.put(f"/api/projects/{lab.pk}/members/", {"username": name, "role": role}).status_code == 200
        assert reset(ada, lab, name).status_code == 403
        assert sign_in(name)[0].name() == name


def test_nobody_resets_the_local_user_themselves_or_a_stranger(lab, ada):
    assert reset(ada, lab, "local").status_code == reset(ada, lab, "ada").status_code == 403
    join(open_project("Hall"), "annotator", "cid")
    assert reset(ada, lab, "cid").status_code == 400


@pytest.mark.parametrize("end", ["expired", "user joins elsewhere", "admin steps down"])
def test_a_reset_link_lasts_only_as_long_as_the_right_to_make_it(lab, ada, bea, wait, end):
    link = reset(ada, lab, "bea").json()["link"]
    if end == "expired":
        wait(days=1, seconds=1)
    elif end == "user joins elsewhere":
        open_project("Hall").memberships.create(user=bea, role="annotator")
    else:
        ada.put(f"/api/projects/{lab.pk}/members/", {"username": "ada", "role": None})
    assert Client().submit(link, **CHOSEN).status_code == 404


def test_a_token_is_shown_once_and_works_until_it_is_revoked_or_expires(bea, ada, wait):
    own = with_session(bea)
    lasting, brief = (own.post("/api/me/tokens/", {"name": "ci"} | days).json() for days in ({}, {"days": 2}))
    programs = [with_token(bea, each["token"]) for each in (lasting, brief)]
    assert [each.name() for each in programs] == ["bea", "bea"]
    listed = own.get("/api/me/tokens/").json()
    assert [each["last_used"] for each in listed] == [str(timezone.now().date())] * 2
    assert lasting["token"][4:] not in f"{listed} {list(ApiToken.objects.values())}"
    assert ada.get("/api/me/tokens/").json() == []
    assert ada.delete(f"/api/me/tokens/{lasting['id']}/").status_code == 404
    wait(days=3)
    assert [each.name() for each in programs] == ["bea", None]
    assert own.delete(f"/api/me/tokens/{lasting['id']}/").status_code == 204
    assert programs[0].name() is None


def test_a_token_opens_no_page_and_makes_no_token_or_password(bea):
    program = with_token(bea)
    assert program.get("/").status_code == 302
    assert program.post("/api/me/tokens/", {"name": "spare"}).status_code == 401
    assert program.put("/api/me/password/", {"old": PASSWORD, "new": NEW_PASSWORD}).status_code == 401


def test_guessing_locks_out_that_name_from_that_address_alone_and_for_a_while(bea, ada, wait):
    stranger = {"REMOTE_ADDR": "2001:db8::1"}
    statuses = [
        sign_in("bea", "guess", REMOTE_ADDR=f"2001:db8::{n}", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}")[1].status_code
        for n in range(10)
    ]
    assert statuses == [200] * 9 + [429]
    wait(minutes=14)
    http, refusal = sign_in("bea", **stranger)
    assert (http.name(), refusal.status_code) == (None, 429)
    assert sign_in("ada", **stranger)[0].name() == "ada"
    assert sign_in("bea", REMOTE_ADDR="2001:db8:1::1")[0].name() == "bea"
    assert sign_in("bea", **stranger)[1].status_code == 429
    wait(minutes=2)
    assert sign_in("bea", **stranger)[0].name() == "bea"


def test_an_open_session_cannot_guess_its_password_freely(bea):
    http = with_session(bea)
    for old in ["guess"] * 10 + [PASSWORD]:
        response = http.put("/api/me/password/", {"old": old, "new": NEW_PASSWORD})
    assert response.status_code == 429
    assert "15 minutes" in response.json()["detail"]
