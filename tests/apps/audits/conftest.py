import pytest

from annotator.apps.labels.models import State
from annotator.server.rest import version_of
from tests.apps.audits.staging import Auditor


@pytest.fixture(autouse=True)
def same_sample_in_every_run(monkeypatch):
    """An audit's seed comes from its sequence's key, which is random."""
    monkeypatch.setattr("annotator.apps.audits.services.version_of", lambda parts: version_of(parts[1:]))


@pytest.fixture
def auditor(sequence):
    """Three people are proposed in 16 frames, each with two keyframes."""
    auditor = Auditor(sequence)
    auditor.people = [auditor.draw({0: -2, 15: 2}, y=y) for y in (-1.5, 0, 1.5)]
    sequence.segments.update(state=State.PROPOSED)
    return auditor
