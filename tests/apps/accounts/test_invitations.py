import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.apps.accounts import invitations
from annotator.apps.accounts.models import Invitation
from annotator.apps.accounts.services import open_project
from calibration.errors import InputError
from tests.apps.accounts.visitors import PASSWORD, Client, join, sign_in, with_session

NEWCOMER = {"username": "bea", "password": PASSWORD, "again": PASSWORD}


def invite(admin, project, role="curator"):
    return admin.post(f"/api/projects/{project.pk}/invitations/", {"role": role, "note": "Bea"}).json()["link"]


def roles(http):
    return {each["name"]: each["role"] for each in http.get("/api/projects/").json()}


def test_a_newcomer_chooses_a_name_and_a_password_and_the_link_is_then_spent(lab, ada):
    link, bea = invite(ada, lab), Client()
    listed = ada.get(f"/api/projects/{lab.pk}/invitations/")
    assert [(each["note"], each["author"]) for each in listed.json()] == [("Bea", "ada")]
    assert link.split("/")[-2] not in f"{listed.content} {list(Invitation.objects.values())}"
    assert b"ada invites you as curator" in Client().get(link).content
    assert bea.submit(link, **NEWCOMER).status_code == 302
    assert roles(bea) == roles(sign_in("bea")[0]) == {"Lab": "curator"}
    assert Client().submit(link, **NEWCOMER | {"username": "cid"}).status_code == 404
    assert ada.get(f"/api/projects/{lab.pk}/invitations/").json() == []


def test_a_user_joins_with_the_account_that_they_have_and_a_member_gains_nothing(lab, ada):
    link, bea = invite(ada, lab, "admin"), with_session(join(open_project("Hall"), "annotator"))
    member = with_session(join(lab, "annotator"))
    assert member.submit(link).status_code == 400
    assert roles(member) == {"Lab": "annotator"}
    bea.get(link)
    assert roles(bea) == {"Hall": "annotator"}
    bea.submit(link)
    assert roles(bea) == {"Hall": "annotator", "Lab": "admin"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"username": "Ada"}, "is taken"),
        ({"username": "\uff41da"}, "is taken"),
        ({"username": "LOCAL"}, "is taken"),
        ({"username": "two words"}, "valid username"),
        ({"username": "a\0"}, "letters, digits"),
        ({"username": "a" * 151}, "at most 150"),
        ({"username": ""}, "blank"),
        ({"again": "another"}, "differ"),
        ({"password": "password", "again": "password"}, "too common"),
    ],
)
def test_a_bad_name_or_password_leaves_the_link_as_it_was(lab, ada, fields, cause):
    link, before = invite(ada, lab), User.objects.count()
    assert cause in Client().submit(link, **NEWCOMER | fields).content.decode()
    assert (User.objects.count(), Client().get(link).status_code) == (before, 200)


@pytest.mark.parametrize("end", ["revoked", "expired", "author demoted", "project deleted"])
def test_a_link_stops_working(lab, ada, wait, end):
    link, url = invite(ada, lab), f"/api/projects/{lab.pk}/"
    wait(days=6)
    assert Client().get(link).status_code == 200
    if end == "revoked":
        ada.delete(f"{url}invitations/{Invitation.objects.get().pk}/")
    elif end == "expired":
        wait(days=1, seconds=1)
    elif end == "author demoted":
        ada.put(url + "members/", {"username": "ada", "role": "curator"})
    else:
        lab.deleted = timezone.now()
        lab.save()
    assert Client().submit(link, **NEWCOMER).status_code == 404


def test_of_two_who_submit_one_link_at_once_the_second_gets_no_account(lab, ada):
    secret = invite(ada, lab).split("/")[-2]
    first, second = invitations.invitation_of(secret), invitations.invitation_of(secret)
    invitations.accept_as_newcomer(first, "bea", PASSWORD)
    with pytest.raises(InputError, match="just been used"):
        invitations.accept_as_newcomer(second, "cid", PASSWORD)
    assert not User.objects.filter(username="cid").exists()


def test_only_an_admin_makes_a_project_and_never_takes_over_one(lab, ada):
    open_project("Hall")
    assert with_session(join(lab, "curator")).post("/api/projects/", {"name": "Mine"}).status_code == 403
    assert ada.post("/api/projects/", {"name": " Hall "}).status_code == 400
    assert ada.post("/api/projects/", {"name": "Yard"}).status_code == 201
    assert roles(ada) == {"Lab": "admin", "Yard": "admin"}
