"""A real server, as it stands behind a TLS proxy."""

import http.client
import json

import pytest

from annotator.apps.jobs import presence
from annotator.apps.jobs.kinds import QUEUES
from annotator.server import health
from tests.installation import Installation

HOST = "labels.example.org"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("home"), ANNOTATOR_PUBLIC_URL=f"https://{HOST}/") as installation:
        installation.url = f"https://{HOST}"
        installation.start("--queues")
        yield installation


def ask(server, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, body, {"Host": HOST, "X-Forwarded-For": "203.0.113.9", **headers})
    response = connection.getresponse()
    return response.status, response.headers, response.read()


def test_a_shared_servers_log_holds_no_sign_in_link(proxied):
    assert "/sign-in/" not in proxied.log.read_text()
    assert "annotator sign_in_link" in proxied.log.read_text()


def test_cookies_headers_csrf_and_the_log(proxied):
    link = proxied.command("sign_in_link").strip().removeprefix(proxied.url)
    status, headers, _ = ask(proxied, link)
    cookies = dict(each.split("=", 1) for each in headers.get_all("Set-Cookie"))
    assert status == 302
    assert all("; Secure" in each and "SameSite=Lax" in each for each in cookies.values())
    assert "HttpOnly" in cookies["__Host-annotator_session"]
    values = {name: text.partition(";")[0] for name, text in cookies.items()}
    signed_in = {"Cookie": "; ".join(f"{name}={value}" for name, value in values.items())}

    status, headers, _ = ask(proxied, "/", **signed_in)
    assert (status, headers["Strict-Transport-Security"], headers["X-Frame-Options"]) == (
        200,
        "max-age=31536000",
        "DENY",
    )
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]

    writing = signed_in | {"Content-Type": "application/json", "X-CSRFToken": values["csrftoken"]}
    for origin, expected in (("https://other.example.org", 403), (f"http://{HOST}", 403), (proxied.url, 201)):
        assert ask(proxied, "/api/projects/", "POST", '{"name": "New"}', Origin=origin, **writing)[0] == expected
    assert ask(proxied, link)[0] == 403
    log = proxied.log.read_text()
    assert "local signed in from 203.0.113.9" in log
    assert link.split("/")[3] not in log


def test_another_host_and_a_large_request_are_refused(proxied):
    assert ask(proxied, "/sign-in/", Host="other.example.org")[0] == 400
    assert ask(proxied, "/api/projects/", "POST", **{"Content-Length": str(10 * 2**20 + 1)})[0] == 413


def test_health_tells_a_stranger_only_yes_or_no(proxied):
    status, _, content = ask(proxied, "/api/health/")
    assert (status, json.loads(content)) == (200, {"ok": False, "database": True, "disk": True, "workers": False})


def test_health_is_ok_with_workers_and_503_with_a_full_disk(db, client, monkeypatch):
    presence.announce(QUEUES)
    assert client.get("/api/health/").json()["ok"]
    monkeypatch.setattr(health, "LEAST_FREE_BYTES", 2**60)
    assert client.get("/api/health/").status_code == 503
