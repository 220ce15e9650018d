"""Audits of projects with several classes."""

import pytest

from annotator.apps.accounts.labelling import add_classes
from annotator.apps.audits.evidence import Checks
from annotator.apps.audits.models import Audit
from annotator.apps.labels.models import State
from annotator.data.classes import PRESETS
from tests.apps.audits.test_releasing import checked
from tests.editing import cuboid


@pytest.fixture
def auditor(auditor, sequence):
    """Track 3 is a car."""
    add_classes(sequence.project, [PRESETS["car"]])
    sequence.identities.filter(number=3).update(label="car")
    return auditor


def drawn(auditor):
    checks = Checks(Audit.objects.get(pk=auditor.audit))
    return {checks.stretch(index).number for index in range(12)}


def test_an_audit_checks_every_class_unless_one_is_chosen(auditor):
    assert (auditor.begin()["classes"], drawn(auditor)) == (["person", "car"], {1, 2, 3})
    assert (auditor.begin(class_name="car")["classes"], drawn(auditor)) == (["car"], {3})
    assert auditor.send("get")["checks"][0]["classes"] == ["car"]
    auditor.answer("identity")
    assert "changes car" in auditor.get("places-to-fix/")["places"][0]["text"]
    assert "there is no class bus" in auditor.post("audits/", {"class_name": "bus"}).json()["detail"].lower()


def test_frames_are_done_only_when_each_class_has_passed(auditor, sequence):
    auditor.passes(class_name="person")
    people = auditor.audit
    assert "passed for: car" in auditor.send("post", "done/", 400)["detail"]
    assert set(sequence.segments.values_list("state", flat=True)) == {State.PROPOSED}

    auditor.passes(class_name="car")
    auditor.refresh()
    auditor.do("set_keyframe", identity=auditor.people[2], frame=3, cuboid=cuboid(1))
    assert [each["state"] for each in auditor.get("audits/")] == ["stale", "passed"]
    auditor.audit = people
    auditor.send("post", "done/", 400)

    auditor.passes(class_name="car")
    assert auditor.send("post", "done/")["audit"]["is_done"]
    (of_people, of_cars), findings = checked(auditor)
    assert ("Class checked: people." in of_people, "Class checked: car." in of_cars, findings) == (True, True, [])
    assert "Only a part" not in of_people + of_cars
