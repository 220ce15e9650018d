"""The audit is of frames 5 to 10."""

import uuid

from annotator.apps.labels.models import State
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import current_calibration, instants_of
from tests.editing import cuboid
from tests.scenes import walkers


def new():
    return str(uuid.uuid4())


def test_only_a_change_of_the_audited_labels_makes_it_stale_until_it_is_undone(auditor):
    ann, bob, _ = auditor.people
    early, late = auditor.draw({0: 3, 3: 3}), auditor.draw({13: 3, 15: 3})
    around = auditor.draw({0: -3, 2: -3, 4: -3, 12: -3, 15: -3})
    auditor.passes(first=5, last=10)
    rows = [[frame, *cuboid(0).values()] for frame in (1, 2, 4)]
    harmless = [
        ("accept", {"identities": [ann], "state": "verified", "first": 7, "last": 8}),
        ("comment", {"identity": ann, "comment": new(), "frame": 7, "text": "Hm"}),
        ("mark_done", {"first": 0, "last": 15, "done": True}),
        ("renumber", {"identity": ann, "number": 77}),
        ("describe", {"identity": ann, "locked": True}),
        ("occlude", {"identity": ann, "frame": 7, "camera": 0, "occluded": True}),
        ("set_keyframe", {"identity": around, "frame": 2, "cuboid": cuboid(0)}),
        ("set_stretches", {"stretches": [{"identity": around, "keyframes": rows[:2]}], "state": "verified"}),
        ("swap", {"identity": ann, "other": bob, "frame": 3}),
        ("split", {"identity": ann, "frame": 12, "new_identity": new()}),
        ("delete", {"identity": early}),
        ("delete", {"identity": ann, "first": 12}),
        ("create", {"identity": new(), "frame": 11, "cuboid": cuboid(0)}),
    ]
    changing = [
        ("set_keyframe", {"identity": ann, "frame": 7, "cuboid": cuboid(1)}),
        # These move the cuboids that are interpolated in the range.
        ("set_keyframe", {"identity": around, "frame": 4, "cuboid": cuboid(0)}),
        ("set_stretches", {"stretches": [{"identity": around, "keyframes": rows[1:]}], "state": "verified"}),
        ("merge", {"identity": early, "other": late, "bridge": True}),
        ("resize", {"identity": ann, "height": 1.0}),
        ("swap", {"identity": ann, "other": bob, "frame": 7}),
        ("split", {"identity": ann, "frame": 7, "new_identity": new()}),
        ("delete", {"identity": ann}),
        ("delete", {"identity": ann, "first": 10}),
        ("create", {"identity": new(), "frame": 10, "cuboid": cuboid(0)}),
    ]
    for changes, state in ((harmless, "passed"), (changing, "stale")):
        for kind, fields in changes:
            edit = auditor.do(kind, **fields)
            assert auditor.state() == state, (kind, fields)
            undo = auditor.do("undo", target=edit)
            assert auditor.state() == "passed", (kind, fields)
    auditor.do("undo", target=undo)
    assert auditor.state() == "stale"


def test_a_fix_of_what_the_sample_found_ends_the_audit_and_the_next_draws_anew(auditor, sequence):
    seed = auditor.begin()["seed"]
    auditor.answer("false")
    auditor.do("delete", identity=auditor.get("notes/")["comments"][0]["identity"])
    assert auditor.send("get")["checks"] == []
    for method, route in (("post", "done/"), ("delete", "answers/")):
        assert "have changed" in auditor.send(method, route, 409)["detail"]
    auditor.answer("right", status=409)
    again = auditor.begin()
    assert (again["seed"] != seed, again["rates"][0]["checks"]) == (True, 0)


def test_undoing_an_edit_from_before_the_audit_makes_it_stale(auditor):
    edit = auditor.do("delete", identity=auditor.people[0])
    auditor.passes(first=5, last=10)
    auditor.do("undo", target=edit)
    assert auditor.state() == "stale"


def test_a_run_makes_it_stale_only_in_its_range(auditor, sequence):
    auditor.passes(first=5, last=10)
    for first, state in ((12, "passed"), (9, "stale")):
        tracked = instants_of(sequence).between(first, 15)
        publish(sequence, auditor.user, walkers(16).between(first, 15), tracked, 1, lambda _: None)
        assert auditor.state() == state
    assert sequence.segments.filter(state=State.PROPOSED, first=9).exists()


def test_a_change_of_class_or_of_the_calibration_makes_it_stale(auditor, sequence):
    url = f"/api/projects/{sequence.project_id}/labelling/"

    def save_classes(**robot):
        labelling = auditor.http.get(url).json()
        robots = {"name": "robot", "size": labelling["classes"][0]["size"], "attributes": [], **robot}
        labelling["classes"][1:] = [robots]
        assert auditor.http.put(url, labelling, format="json").status_code == 200

    save_classes(person=False)
    for change in (
        lambda: auditor.do("describe", identity=auditor.people[0], label="robot"),
        lambda: save_classes(person=True),
        lambda: current_calibration(sequence).followed_by().save(),
    ):
        auditor.passes(first=5, last=10, class_name="person")
        assert auditor.state() == "passed"
        change()
        assert auditor.state() == "stale"
