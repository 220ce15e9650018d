"""The client against servers that misbehave."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from annotator.client import Refused, Unreachable, connect
from annotator.client.connection import Connection


@pytest.fixture
def serve():
    """Gives a server's address and the headers of its requests. An answer is a status, headers and a body, or None."""
    servers = []

    def start(*answers):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                requests.append(self.headers)
                if answer := answers[min(len(requests), len(answers)) - 1]:
                    status, headers, body = answer
                    self.send_response_only(status)
                    for header in ({"Content-Length": len(body)} | headers).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body)

            do_GET = do_POST = answer

        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}", requests

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def patient(url):
    connection = Connection(url, "mca_secret")
    connection.patience_s = 1
    return connection


def test_the_token_goes_to_no_redirect_and_to_no_proxy_in_plain_http(serve, monkeypatch):
    other, leaked = serve((200, {}, b"[]"))
    url, requests = serve((307, {"Location": f"{other}/api/projects/"}, b""))
    for name, value in {"http_proxy": other, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    with pytest.raises(Refused, match=f"redirects to {other}"):
        connect(url, token="mca_secret")
    assert ([each["Authorization"] for each in requests], leaked) == (["Bearer mca_secret"], [])


def test_another_kind_of_server_is_recognised(serve):
    with pytest.raises(Unreachable, match="does not answer like"):
        connect(serve((200, {}, b"<html>"))[0], token="mca_secret")


def test_only_what_is_safe_to_repeat_is_sent_again(serve):
    url, requests = serve(None, (503, {}, b""), (200, {}, b"7"), None)
    assert patient(url).send("POST", "operations/", {}, repeatable=True) == 7
    with pytest.raises(Unreachable, match="may have carried out"):
        patient(url).send("POST", "runs/", {})
    assert len(requests) == 4


@pytest.mark.parametrize("second", [(206, {}, b"def"), (200, {}, b"abcdef")])
def test_a_broken_download_continues_or_starts_again(serve, second, tmp_path):
    url, requests = serve((200, {"Content-Length": 6, "ETag": '"1"'}, b"abc"), second)
    patient(url).download("file/", tmp_path / "file")
    assert ((tmp_path / "file").read_bytes(), requests[1]["Range"]) == (b"abcdef", "bytes=3-")
