"""No write that was based on an earlier state overwrites a later one. `table` says how an app takes part."""

import copy

import pytest
from django.apps import apps

from tests.apps.accounts.table import BASE_NAMED, MEMBERS_ONLY, SIGNED_IN, UNVERSIONED, S, Stage
from tests.apps.accounts.visitors import join, with_session
from tests.editing import cuboid

WRITES = [(route, method) for route, method, *_ in MEMBERS_ONLY + SIGNED_IN if method != "get"]
NOT_THE_VERSION = 987


def stored():
    own = (model for model in apps.get_models() if model.__module__.startswith("annotator."))
    return {model.__name__: list(model._base_manager.order_by("pk").values_list()) for model in own}


def based_on(base, name, url, arguments):
    arguments = copy.deepcopy(arguments)
    if isinstance(arguments.get("data"), dict):
        arguments["data"][name] = base
    elif "QUERY_STRING" in arguments:
        arguments["QUERY_STRING"] += f"&{name}={base}"
    else:
        url += f"&{name}={base}"
    return url, arguments


def test_a_reason_is_given_only_for_a_write_that_exists():
    assert {*UNVERSIONED, *BASE_NAMED} <= set(WRITES)
    assert all(len(reason.split()) > 2 for reason in UNVERSIONED.values())


@pytest.mark.parametrize(("route", "method"), [row for row in WRITES if row not in UNVERSIONED])
@pytest.mark.generated
def test_a_write_refuses_a_stale_base_or_says_why_it_has_none(sequence, scene_folder, member, route, method):
    stage = Stage(sequence, member(), scene_folder)
    send = getattr(with_session(join(sequence.project, "admin")), method)
    url, arguments = stage.request(route, method)
    stale_url, stale = based_on(NOT_THE_VERSION, BASE_NAMED.get((route, method), "base"), url, arguments)
    if route == S + "operations/":
        # Its base is a revision, which is stale only for the tracks that have changed since.
        move = {"kind": "set_keyframe", "identity": stage.ids["identity"], "frame": 0, "cuboid": cuboid(3)}
        stale["data"] |= {"base": 0, "change": move}
    elif route == S + "pins/":
        stale["data"]["base"] = 0
    before = stored()
    assert send(stale_url, **stale).status_code == 409
    assert stored() == before
    assert send(url, **arguments).status_code in (200, 201, 202, 204)
