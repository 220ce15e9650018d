import copy
import re

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotator.apps.accounts.roles import ACTIONS, Action, Role
from annotator.apps.accounts.services import open_project
from tests.apps.accounts.table import MEMBERS_ONLY, OPEN, SIGNED_IN, Stage, served
from tests.apps.accounts.visitors import join, with_session, with_token


def test_every_route_and_method_is_in_the_table():
    listed = [(route, method) for route, method, _ in MEMBERS_ONLY] + SIGNED_IN
    assert sorted(listed) == sorted(row for row in served() if row[0] not in OPEN)


@pytest.mark.parametrize(("route", "method", "action"), MEMBERS_ONLY)
@pytest.mark.generated
def test_only_members_with_the_role_get_in(sequence, scene_folder, member, monkeypatch, route, method, action):
    stage, project, is_api = Stage(sequence, member(), scene_folder), sequence.project, route.startswith("api")
    # Where two actions go to the same roles, only a role that lacks just the one shows which a route asks for.
    monkeypatch.setitem(ACTIONS, "all but that", tuple(set(Action) - {action}))
    ways = (with_session, with_token) if is_api else (with_session,)
    refused = [(join(project, role), 403) for role in ACTIONS if action not in ACTIONS[role]]
    refused.append((join(open_project("Elsewhere"), Role.ADMIN), 404))
    refused = [(way(user), status) for user, status in refused for way in ways]
    refused.append((APIClient(), 401 if is_api else 302))
    request = None

    def status(http):
        url, arguments = request
        if arguments.get("format") == "multipart":
            arguments = copy.deepcopy(arguments)  # Sending a file reads it.
        return getattr(http, method)(url, **arguments).status_code

    # A refusal changes nothing, so the request that all these were refused then succeeds for the first allowed role.
    allowed = [role for role in Role if action in ACTIONS[role]]
    for index, role in enumerate(allowed * len(ways) if len(allowed) == 1 else allowed):
        http = ways[index % len(ways)](join(project, role))
        if request is None or method != "get":
            request = stage.request(route, method)
        while refused:
            other, expected = refused.pop()
            assert status(other) == expected
        assert status(http) in (200, 201, 202, 204), role


@pytest.mark.parametrize(("route", "method"), SIGNED_IN)
@pytest.mark.generated
def test_the_other_routes_need_a_sign_in_and_list_nothing_of_other_projects(sequence, member, client, route, method):
    sequence.jobs.create(kind="export", author=member().user, arguments={})
    url = "/" + re.sub(r"<int:\w+>", "1", route)
    is_page = not route.startswith("api") or route == "api/docs/"
    assert getattr(client, method)(url).status_code == (302 if is_page else 401)
    if method == "get":
        client.force_login(User.objects.create(username="outsider"))
        response = client.get(url)
        assert response.status_code == 200
        assert route == "api/schema/" or not re.search(rb'"(walk|Lab|sequence)"', response.content)


def test_the_schema_describes_the_answer_of_a_delete_that_has_one(member):
    paths = with_session(member().user).get("/api/schema/?format=json").json()["paths"]
    assert min(paths["/api/assignments/{assignment_id}/submission/"]["delete"]["responses"]) == "200"
    assert min(paths["/api/assignments/{assignment_id}/"]["delete"]["responses"]) == "204"
