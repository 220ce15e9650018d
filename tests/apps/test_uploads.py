"""The three routes that take a file in pieces speak one protocol."""

import os
import uuid

import pytest
from django.conf import settings


@pytest.fixture
def sender(sequence, member):
    http, project = member("admin").http, f"/api/projects/{sequence.project_id}/"

    def begin(route):
        if route == "import":
            address = f"/api/imports/{http.post(project + 'imports/').json()['id']}/files/?path=a&modified=1&"
        elif route == "reference":
            address = f"/api/sequences/{sequence.pk}/calibrating/uploads/{uuid.uuid4()}/?"
        else:
            address = f"{project}appearance-uploads/{uuid.uuid4()}/?"

        def send(offset, piece, size):
            query = f"offset={offset}" + (f"&size={size}" if size else "")
            response = http.put(address + query, piece, content_type="application/octet-stream")
            return int(response["Upload-Offset"]) if response.status_code < 300 else response.json()["detail"]

        return send

    return begin


def holding(content):
    files = (path for path in settings.HOME.rglob("*") if path.is_file() and path.stat().st_size == len(content))
    return [path for path in files if path.read_bytes() == content]


@pytest.mark.parametrize("route", ["import", "reference", "weights"])
def test_an_upload_that_starts_again_is_told_where_it_stopped(sender, route):
    send, content = sender(route), os.urandom(30)
    assert [send(offset, content[offset : offset + 10], 30) for offset in (0, 10, 10, 0, 20)] == [10, 20, 20, 20, 30]
    assert send(0, content[:10], 30) == 30
    assert "longer than the 30 bytes" in send(30, b"x", 30)
    assert len(holding(content)) == 1


@pytest.mark.parametrize(("route", "size"), [("reference", 20), ("weights", None)])
def test_other_bytes_under_the_same_uuid_replace_the_rest_and_a_gap_is_refused(sender, route, size):
    send, first, second, other = sender(route), os.urandom(10), os.urandom(10), os.urandom(5)
    assert [send(0, first, size), send(10, second, size), send(10, other, size)] == [10, 20, 15]
    assert "earlier piece" in send(16, b"x", size)
    assert len(holding(first + other)) == 1
    assert send(0, first, 10) == 10


def test_the_limits_hold_for_every_piece(sender, settings, monkeypatch):
    monkeypatch.setattr("annotator.apps.appearance.services.MAX_WEIGHTS_BYTES", 4)
    send = sender("weights")
    assert send(0, b"abcd", None) == 4
    assert "may have up to" in send(4, b"e", None)
    settings.UPLOAD_GB, send = 4 / 2**30, sender("reference")
    assert send(0, b"abcd", 4) == 4
    assert "ANNOTATOR_UPLOAD_GB" in send(4, b"e", 5)


@pytest.mark.parametrize("route", ["reference", "weights"])
def test_the_next_upload_deletes_one_that_was_abandoned(sender, route):
    old, recent = os.urandom(10), os.urandom(10)
    for content in (old, recent):
        sender(route)(0, content, 20)
    os.utime(*holding(old), (0, 0))
    sender(route)(0, b"new", 20)
    assert (len(holding(old)), len(holding(recent))) == (0, 1)
