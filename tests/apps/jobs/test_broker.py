import sqlite3
import threading

import pytest
from django.conf import settings

from annotator.apps.jobs import celery, services


@pytest.mark.django_db(transaction=True)
def test_a_request_does_not_wait_for_a_broker_that_is_down(member, monkeypatch, caplog):
    answered, waited = threading.Event(), []

    def hang(*_, **__):
        waited.append(answered.wait(60))
        raise ConnectionError

    monkeypatch.setattr(celery.run, "apply_async", hang)
    monkeypatch.delattr(services.sender, "submit")
    editor = member()
    editor.draw({0: 0})
    job = editor.post("exports/", {"format": "csv"}).json()
    answered.set()
    services.sender.submit(int).result()
    assert (job["state"], waited) == ("queued", [True])
    assert "will be sent again" in caplog.text


def test_the_embedded_broker_keeps_only_its_newest_messages():
    celery.prepare_embedded_broker()
    celery.run.apply_async((0,), queue="short")
    with sqlite3.connect(settings.HOME / "broker.sqlite3") as database:
        copy = "SELECT visible, payload, version, queue_id FROM kombu_message ORDER BY id DESC LIMIT 1"
        for _ in range(2 * celery.KEPT_MESSAGES):
            database.execute(f"INSERT INTO kombu_message (visible, payload, version, queue_id) {copy}")
        assert database.execute("SELECT COUNT(*) FROM kombu_message").fetchone() == (celery.KEPT_MESSAGES,)
