import json
import shutil

import pytest
import shapely

from annotator.apps.audits.evidence import Checks
from annotator.apps.audits.models import Audit, Check
from annotator.apps.audits.selectors import latest_audit
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.vision.audit.estimation import Unit
from tests.apps.audits.staging import Auditor, answer_clean
from tests.editing import xs


def needed(result, bound=0.05):
    return next(each["checks"] for each in result["audit"]["needed"] if each["bound"] == bound)


def places_to_fix(auditor):
    return auditor.get("notes/")["comments"]


def test_the_last_clean_check_passes_the_audit_and_a_tighter_bound_goes_on_from_there(auditor, sequence):
    assert latest_audit(sequence) is None
    auditor.begin()
    assert needed(auditor.send("get")) == 120
    answer_clean(auditor.audit, auditor.user, but=1)
    assert latest_audit(sequence).state == "in_progress"
    result = auditor.answer("right", "patch")
    assert (result["audit"]["state"], result["checks"]) == ("passed", [])
    assert result["audit"]["auditors"] == [auditor.user.username]
    assert [each["high"] for each in result["audit"]["rates"]] == pytest.approx([1 - 0.025 ** (1 / 60)] * 3)
    assert "has passed" in auditor.answer("right", status=409)["detail"]
    tighter = auditor.send("put", bound=0.01)
    assert (tighter["audit"]["state"], needed(tighter, 0.01), tighter["checks"][0]["index"]) == ("in_progress", 480, 60)


def test_a_check_is_the_same_whatever_the_model_thinks(auditor, sequence):
    auditor.begin(first=4, last=11)
    checks = auditor.send("get")["checks"]
    assert all(set(each["frames"]) <= set(range(4, 12)) and each["cameras"] for each in checks)
    assert all(subject["crops"] for each in checks for subject in each["subjects"])
    auditor.do("accept", identities=auditor.people, state="verified", first=6, last=9)
    assert auditor.send("get")["checks"] == checks
    assert not any(word in json.dumps(checks) for word in ("score", "chance", "proposed", "state"))


def test_a_rounding_error_does_not_choose_between_equally_good_views(auditor, sequence):
    audit = Audit.objects.get(pk=auditor.begin(first=4, last=11)["id"])
    before = [Checks(audit).shown(Unit.STRETCH, index) for index in range(40)]
    auditor.do("accept", identities=auditor.people, state="verified", first=6, last=9)
    assert [Checks(audit).shown(Unit.STRETCH, index) for index in range(40)] == before


def test_an_error_adds_checks_and_a_place_to_fix_and_undo_takes_both_back(auditor):
    auditor.begin()
    before = auditor.send("get")
    check = before["checks"][0]
    assert needed(auditor.answer("identity")) > 120
    (place,) = places_to_fix(auditor)
    number = next(each["number"] for each in check["figures"] if each["role"] == "a")
    assert (place["identity"], place["frame"]) == (auditor.people[number - 1], check["frame"])
    assert "changes person" in place["text"]
    assert auditor.send("delete", "answers/") == before
    assert places_to_fix(auditor) == []


def test_a_missed_person_becomes_a_place_in_the_patch(auditor):
    auditor.begin()
    answer_clean(auditor.audit, auditor.user, but=1)
    (check,) = auditor.send("get")["checks"]
    assert len(check["figures"]) == 3
    auditor.answer("missed", "patch")
    (place,) = places_to_fix(auditor)
    assert (place["identity"], place["frame"]) == (None, check["frame"])
    assert shapely.intersects_xy(shapely.Polygon(check["outline"][0]), place["place"]["x"], place["place"]["y"])


def test_no_check_is_skipped_answered_twice_or_taken_back_by_somebody_else(auditor, sequence):
    colleague = Auditor(sequence)
    auditor.begin()
    auditor.send("post", "answers/", 409, unit="stretch", index=1, judgement="right")
    auditor.answer("missed", status=400)
    first = auditor.answer("false")
    assert auditor.send("post", "answers/", unit="stretch", index=0, judgement="false") == first
    assert colleague.begin()["id"] == auditor.audit
    colleague.send("post", "answers/", 409, unit="stretch", index=0, judgement="right")
    colleague.send("delete", "answers/", 409)
    assert len(places_to_fix(auditor)) == 1
    assert colleague.answer("right")["audit"]["auditors"] == sorted([auditor.user.username, colleague.user.username])


def test_a_failed_or_abandoned_audit_makes_the_next_one_longer(auditor):
    seed = auditor.begin()["seed"]
    assert (auditor.begin()["seed"], len(auditor.get("audits/"))) == (seed, 1)
    answer_clean(auditor.audit, auditor.user, but=110)
    Check.objects.update(judgement="identity")
    assert auditor.state() == "in_progress"
    result = auditor.answer("unsure")
    assert (result["audit"]["state"], result["checks"]) == ("failed", [])
    auditor.send("post", "done/", 409)
    auditor.send("put", status=409, bound=0.1)
    assert auditor.begin()["seed"] != seed
    assert needed(auditor.send("get")) == 2 * 74
    auditor.answer("false")
    auditor.send("delete", "answers/")
    assert auditor.begin(last=14)["earlier"] == 2


def test_what_cannot_be_audited_is_refused(auditor, sequence, scene_folder, tmp_path):
    bare = shutil.copytree(scene_folder, tmp_path / "bare", ignore=shutil.ignore_patterns("frames"))
    auditor.do("batch", changes=[{"kind": "delete", "identity": each, "first": 10} for each in auditor.people])
    for form, words in [({"first": 9, "last": 3}, "no frame"), ({"first": 10}, "Nobody"), ({"bound": 0.5}, "bound")]:
        response = auditor.post("audits/", form)
        assert (response.status_code, words in response.json()["detail"]) == (400, True)
    boxes_only = create_sequence(sequence.project, "bare", read_scene(bare))
    response = auditor.http.post(f"/api/sequences/{boxes_only.pk}/audits/", {}, format="json")
    assert (response.status_code, "needs pictures" in response.json()["detail"]) == (400, True)
    assert not Audit.objects.exists()


def test_a_passed_audit_makes_its_range_releasable_in_one_operation_that_can_be_undone(auditor, sequence):
    states, positions, edits = auditor.states(), xs(sequence), sequence.edits.count()
    auditor.begin(first=4, last=11)
    auditor.send("post", "done/", 409)
    answer_clean(auditor.audit, auditor.user)
    for _ in range(2):
        audit = auditor.send("post", "done/")["audit"]
    assert (audit["state"], audit["is_done"], audit["marked_done_by"]) == ("passed", True, auditor.user.username)
    assert (sequence.edits.count(), xs(sequence)) == (edits + 1, positions)
    (part,) = auditor.plan("release-counts/").json()["parts"]
    assert (part["done_frames"], part["cuboids"]) == (8, 24)
    auditor.send("delete", "answers/", 409)
    auditor.send("put", bound=0.02)
    auditor.answer("right")
    auditor.send("delete", "answers/")
    auditor.send("put", bound=0.05)
    audit = auditor.send("delete", "done/")["audit"]
    assert (audit["state"], audit["is_done"], audit["marked_done_by"]) == ("passed", False, None)
    assert (auditor.states(), auditor.get("notes/")["done"]) == (states, [])
