from annotator.apps.audits.models import Audit, Check
from annotator.apps.backups.purging import _sequence as purge_sequence
from tests.apps.releases.staging import files_of
from tests.editing import command, cuboid


def checked(auditor, **plan):
    group = auditor.plan("release-checks/", **plan).json()[-1]
    return [[each["text"] for each in group[name]] for name in ("notes", "findings")]


def card_of(auditor, release):
    files = files_of(auditor.export(release, format="csv")[0])
    return next(content.decode() for name, content in files.items() if name.endswith("README.md"))


def test_the_result_is_in_the_check_and_is_frozen_into_the_card(auditor, sequence):
    auditor.begin()
    auditor.answer("false")
    auditor.passes()
    auditor.send("post", "done/")
    (note,), findings = checked(auditor)
    assert findings == []
    assert "frames 0 to 15 passed, with every error rate under 5%" in note
    assert f"Checked by {auditor.user.username}" in note
    assert "Only a part" not in note
    assert note in command("make_release", "v0", "walk", "--check")
    half = [{"name": "train", "ranges": [{"sequence": sequence.pk, "first": 0, "last": 7}]}]
    assert "Only a part" in checked(auditor, splits=half)[0][0]

    release = auditor.freeze()
    auditor.refresh()
    auditor.do("set_keyframe", identity=auditor.people[0], frame=3, cuboid=cuboid(1))
    notes, (finding,) = checked(auditor)
    assert (notes, "is stale" in finding) == ([], True)
    (frozen,) = auditor.read(release)["audits"]
    assert note.startswith(frozen["outcome"])
    card, checks = card_of(auditor, release), frozen["rates"][0]["checks"]
    assert f"| False | {checks} | 1 | 0 | {1 / checks:.1%} |" in card
    assert "| Missed | 60 | 0 | 0 | 0.0% | 0.0% to 6.0% |" in card
    assert all(words in card for words in ("passed", auditor.user.username, "not by watching"))
    assert "is stale" in auditor.read(auditor.freeze("v2"))["audits"][0]["outcome"]

    auditor.passes()
    assert [len(each) for each in checked(auditor)] == [1, 0]


def test_an_unfinished_audit_is_not_hidden_by_one_that_passed(auditor):
    auditor.begin()
    auditor.answer("identity")
    auditor.passes(last=14)
    auditor.send("post", "done/")
    (note,), (finding,) = checked(auditor)
    assert "1 earlier audit of these frames did not pass" in note
    assert "is not finished" in finding


def test_audits_go_with_their_sequence(auditor, sequence):
    auditor.passes()
    purge_sequence(sequence)
    assert (Audit.objects.count(), Check.objects.count()) == (0, 0)
