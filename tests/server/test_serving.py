"""A real server: its processes, and what it pushes to open pages."""

import http.client
import json
import socket
import uuid
from contextlib import ExitStack

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from annotator.server.asgi import pool_of
from annotator.server.web_server import listen
from calibration.errors import InputError
from tests.browser.server import PATIENCE_S, wait_until
from tests.installation import Installation
from tests.scenes import cuboid

OPERATIONS = "sequences/1/operations/"


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.thorough)])
def team(request, tmp_path_factory, scene_folder):
    """A server without workers, and its users. Only the first is a member of the second sequence's project."""
    backing = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if request.param != "sqlite" else {}
    with Installation(tmp_path_factory.mktemp("home"), ANNOTATOR_WEB_PROCESSES="2", **backing) as installation:
        importing = "from tests.editing import command\n" + "".join(
            f"command('import_sequence', {str(scene_folder)!r}, '--name', 'a', '--project', {project!r})\n"
            for project in ("Default", "Other")
        )
        clients = installation.clients(5, importing)
        installation.start("--queues")
        yield installation, clients


def heard(page, name, accepts=bool):
    while not (name in (news := json.loads(page.recv(PATIENCE_S))) and accepts(news[name])):
        pass
    return news[name]


def place(client, kind="create", identity=None, frame=0, x=1.0):
    identity = identity or str(uuid.uuid4())
    return identity, client.ask(
        OPERATIONS, client.operation(kind=kind, identity=identity, frame=frame, cuboid=cuboid(x))
    )


def listening(installation):
    """The children that hold the server's port."""
    return [
        child
        for child in installation.children()
        if any(each.laddr.port == installation.port for each in child.net_connections())
    ]


def holder(installation, page):
    for child in listening(installation):
        if page.local_address in [each.raddr for each in child.net_connections()]:
            return child
    raise LookupError


def test_every_page_of_every_process_gets_an_edit_with_its_keyframe_and_sees_the_others(team):
    installation, (ada, ben, *_) = team
    with ExitStack() as stack:
        by_process = {}
        while len(by_process) < 2:
            page = stack.enter_context(ben.page())
            by_process[holder(installation, page)] = page
        pages = list(by_process.values())
        for frame, page in enumerate(pages):
            page.send(json.dumps({"sequence": 1, "frame": frame}))
        both = [{"username": "user1", "frame": frame} for frame in (0, 1)]
        assert all(heard(page, "present", both.__eq__) for page in pages)
        identity, _ = place(ada)
        for page in pages:
            heard(page, "log", lambda log: log["edits"])
        _, edit = place(ada, "set_keyframe", identity, frame=4, x=2.5)
        for page in pages:
            log = heard(page, "log")
            assert (log["after"], log["revision"]) == (edit["revision"] - 1, edit["revision"])
            assert log["edits"] == ada.ask(f"{OPERATIONS}?after={log['after']}&brief=true")["edits"]
            ((segment,),) = [track["segments"] for track in log["tracks"]]
            assert (segment["first"], segment["last"]) == (0, 4)
            assert [(each["frame"], each["cuboid"]["x"]) for each in segment["keyframes"]] == [(4, 2.5)]
        pages[1].close()
        assert heard(pages[0], "present") == both[:1]


def test_a_second_server_cannot_share_the_port(team):
    with pytest.raises(InputError, match="cannot listen"):
        listen("127.0.0.1", team[0].port)


def test_jobs_and_assigned_ranges_are_pushed(team):
    _, (ada, ben, *_) = team
    with ben.page(sequence=1) as page:
        before = heard(page, "ranges")
        job = ada.ask("sequences/1/exports/", {"format": "csv", "include_proposed": True})
        assert heard(page, "jobs") == [ada.ask(f"jobs/{job['id']}/")]
        ada.ask(f"jobs/{job['id']}/cancel/", {"now": True})
        assert heard(page, "jobs")[0]["state"] == "cancelled"
        ada.ask("sequences/1/assignments/", {"first": 0, "last": 7, "assignees": ["user1"]})
        assert heard(page, "ranges") != before


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example.org"}, {"Origin": "null"}, {"Cookie": f"annotator_session={'x' * 32}"}],
)
def test_another_site_and_a_stranger_cannot_connect(team, headers):
    with pytest.raises(InvalidStatus, match="403"), team[1][0].page(headers):
        pass


def rest_of(page):
    messages = []
    try:
        while True:
            messages.append(page.recv(PATIENCE_S))
    except ConnectionClosed:
        return "".join(messages)


@pytest.mark.parametrize("said", [{"sequence": 2}, {"sequence": 99}, {"sequence": "x"}, {"frame": -1}])
def test_a_page_that_names_another_project_or_nonsense_is_cut_off_with_nothing(team, said):
    with team[1][1].page(**said) as page:
        assert rest_of(page) in ("", "{}")


def test_no_edit_reaches_a_user_who_was_removed_or_signed_out_or_has_another_password(team):
    installation, (ada, _, *leaving) = team
    with ExitStack() as stack:
        pages = [stack.enter_context(each.page(sequence=1)) for each in leaving]
        assert all(heard(page, "log") for page in pages)
        installation.script(
            "from django.contrib.auth.models import User\nfrom django.contrib.sessions.models import Session\n"
            "User.objects.get(username='user2').memberships.all().delete()\n"
            f"Session.objects.filter(pk={leaving[1].session!r}).delete()\n"
            "User.objects.filter(username='user4').update(password='!')"
        )
        identity, _ = place(ada)
        assert all(identity not in rest_of(page) for page in pages)


def test_hundreds_of_silent_connections_and_half_sent_requests_hold_up_nobody(team):
    installation, (ada, *_) = team
    with ExitStack() as stack:
        for number in range(300):
            silent = stack.enter_context(socket.create_connection(("127.0.0.1", installation.port)))
            if number % 2:
                silent.sendall(b"POST /api/projects/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert place(ada)[1]["author"] == "user0"


def test_a_body_in_chunks_reaches_the_process_of_another_pool(team):
    installation, (ada, *_) = team
    connection = http.client.HTTPConnection("127.0.0.1", installation.port)
    connection.request(
        "POST", "/api/projects/", [b'{"name": ', b'"Sent"}'], ada.headers | {"Content-Type": "application/json"}
    )
    answer = connection.getresponse()
    assert (answer.status, json.loads(answer.read())["name"]) == (201, "Sent")


def test_edits_go_on_while_the_other_pools_are_busy(team):
    installation, (ada, *_) = team
    others = set(installation.children()) - set(listening(installation))
    with ExitStack() as stack:
        for other in others:
            other.suspend()
            stack.callback(other.resume)
        identity, _ = place(ada)
        assert identity in [each["id"] for each in ada.ask("sequences/1/tracks/?first=0&last=74")["tracks"]]


@pytest.mark.parametrize(
    ("address", "pool"),
    [
        ("/sign-in/", "web"),
        ("/api/sequences/1/tracks/?first=100&last=174", "web"),
        ("/api/sequences/1/tracks/?first=0&last=100000", "background"),
        ("/api/sequences/1/tracks/?first=100&last=174&background=true", "background"),
        ("/api/sequences/1/tracks/?first=x", "background"),
        ("/api/sequences/1/past-runs/1/", "background"),
        ("/api/sequences/1/cards/", "review"),
    ],
)
def test_a_request_that_may_be_slow_is_not_answered_beside_the_edits(address, pool):
    path, _, query = address.partition("?")
    assert pool_of({"path": path, "query_string": query.encode()}) == pool


def test_children_that_die_are_replaced_and_none_outlives_a_killed_server(team):
    installation, (ada, *_) = team
    for child in installation.children():
        if child.net_connections():
            child.kill()
    assert place(ada)[1]["author"] == "user0"
    assert ada.ask("projects/")
    children = installation.children()
    installation.kill()
    wait_until(lambda: all(map(has_ended, children)), "the children to end")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
