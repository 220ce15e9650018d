from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.apps.accounts.services import open_project
from tests.apps.accounts.visitors import join, with_session


@pytest.fixture
def lab(db):
    return open_project("Lab")


@pytest.fixture
def ada(lab):
    """The signed-in admin of the lab."""
    return with_session(join(lab, "admin", "ada"))


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on."""

    def by(**span):
        later = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: later)
        monkeypatch.setattr("axes.handlers.proxy.now", lambda: later)

    return by
