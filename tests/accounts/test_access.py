import copy
import re

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotator.accounts.roles import ACTIONS, Role
from annotator.accounts.services import open_project
from tests.accounts.table import MEMBERS_ONLY, OPEN, SIGNED_IN, Stage, served


def test_every_route_and_method_is_in_the_table():
    listed = [(route, method) for route, method, _ in MEMBERS_ONLY] + SIGNED_IN
    assert sorted(listed) == sorted(row for row in served() if row[0] not in OPEN)


@pytest.mark.parametrize(("route", "method", "action"), MEMBERS_ONLY)
def test_only_members_with_the_role_get_in(sequence, scene_folder, member, route, method, action):
    stage = Stage(sequence, member(), scene_folder)
    outsider = APIClient()
    outsider.force_login(user := User.objects.create(username="outsider"))
    open_project("Elsewhere").memberships.create(user=user, role="admin")
    request = None

    def status(http):
        url, arguments = request
        if arguments.get("format") == "multipart":
            arguments = copy.deepcopy(arguments)  # Sending a file reads it.
        return getattr(http, method)(url, **arguments).status_code

    # A refusal changes nothing, so the request that all these were refused then succeeds for the first allowed role.
    refused = [(member(role).http, 403) for role in Role if action not in ACTIONS[role]]
    refused += [(outsider, 404), (APIClient(), 401 if route.startswith("api") else 302)]
    for role in (role for role in Role if action in ACTIONS[role]):
        allowed = member(role).http
        if request is None or method != "get":
            request = stage.request(route, method)
        while refused:
            http, expected = refused.pop()
            assert status(http) == expected
        assert status(allowed) in (200, 201, 202, 204), role


@pytest.mark.parametrize(("route", "method"), SIGNED_IN)
def test_the_other_routes_need_a_sign_in_and_list_nothing_of_other_projects(sequence, member, client, route, method):
    sequence.jobs.create(kind="export", author=member().user, arguments={})
    url = "/" + re.sub(r"<int:\w+>", "1", route)
    assert getattr(client, method)(url).status_code == (401 if route.startswith("api") else 302)
    if method == "get":
        client.force_login(User.objects.create(username="outsider"))
        response = client.get(url)
        assert response.status_code == 200
        assert not re.search(rb'"(walk|Lab|sequence)"', response.content)
