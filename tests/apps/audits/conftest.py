import pytest

from annotator.apps.labels.models import State
from tests.apps.audits.staging import Auditor


@pytest.fixture
def auditor(sequence):
    """Three people are proposed in 16 frames, each with two keyframes."""
    auditor = Auditor(sequence)
    auditor.people = [auditor.draw({0: -2, 15: 2}, y=y) for y in (-1.5, 0, 1.5)]
    sequence.segments.update(state=State.PROPOSED)
    return auditor
