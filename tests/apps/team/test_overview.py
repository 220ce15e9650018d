"""The counts on a sequence's page."""

import uuid

from annotator.apps.releases.frozen.snapshot import CONTENTS
from annotator.apps.sequences.services import create_sequence
from tests.apps.audits.staging import Auditor
from tests.apps.releases.staging import Curator, finished
from tests.apps.review.staging import stage_run, walk
from tests.editing import Editor


def untracked(editor):
    return editor.get("overview/")["untracked_frames"]


def test_a_new_sequence_has_its_cameras_and_nothing_else(member):
    overview = member("annotator").get("overview/")
    first = {"name": "C1", "width": 320, "height": 240, "has_pose": True, "has_pictures": True}
    first |= {"K": [[320, 0, 159.5], [0, 320, 119.5], [0, 0, 1]], "pixel_aspect": 1}
    assert (len(overview.pop("cameras")), overview.pop("sequence")["name"]) == (4, "walk")
    assert member().get("overview/")["cameras"][0] == first
    assert overview == {
        "middle_frame": 8,
        "has_boxes": False,
        "runs": 0,
        "untracked_frames": 16,
        "tracks": {"proposed": 0, "accepted": 0, "verified": 0},
        "open_comments": 0,
        "audit": None,
        "done_frames": 0,
        "first_undone_frame": 0,
        "release": None,
    }


def test_a_sequence_without_poses_or_frames_has_a_page_too(sequence, shared_scene):
    bare = create_sequence(sequence.project, "bare", shared_scene)
    editor, calibration = Editor(bare, "annotator"), bare.calibrations.get()
    cameras = [{name: each[name] for name in ("name", "width", "height")} for each in calibration.cameras]
    calibration.followed_by(cameras=cameras).save()
    bare.recordings.filter(camera=1).delete()
    bare.frames.all().delete()
    overview = editor.get("overview/")
    assert [each["has_pose"] for each in overview["cameras"]] == [False] * 4
    assert [each["has_pictures"] for each in overview["cameras"]] == [True, False, True, True]
    assert (overview["middle_frame"], overview["first_undone_frame"], overview["untracked_frames"]) == (None, None, 0)
    assert editor.http.get(f"/sequences/{bare.pk}/overview/").status_code == 200


def test_a_track_counts_once_under_its_lowest_state_and_a_deleted_one_not_at_all(sequence, member):
    stage_run(sequence, [walk(number, 0, 15, (number - 2, 0)) for number in (1, 2, 3, 4)])
    editor = member()
    people = editor.refresh()
    editor.do("accept", identities=[people[1]], state="verified", first=0, last=7)
    editor.do("accept", identities=[people[2]], state="accepted")
    editor.do("accept", identities=[people[3]], state="verified")
    editor.do("delete", identity=people[4])
    editor.draw({0: -3})
    assert editor.get("overview/")["tracks"] == {"proposed": 1, "accepted": 1, "verified": 2}


def test_frames_are_untracked_outside_the_runs_but_not_between_a_runs_steps(sequence, member):
    editor = member()
    stage_run(sequence, [walk(1, 0, 3, (0, 0))], within=slice(4))
    stage_run(sequence, [walk(1, 8, 15, (1, 1))], step=2, within=slice(8, None))
    sequence.runs.update(rate=2)
    # The second run ends at frame 14, which stands for 15 too.
    assert untracked(editor) == 4
    editor.do("mark_done", first=4, last=5, done=True)
    assert untracked(editor) == 2


def test_without_a_run_the_tracks_say_how_far_the_labelling_reaches(member):
    editor = member()
    editor.draw({0: 0, 11: 1})
    editor.do("mark_done", first=0, last=5, done=True)
    overview = editor.get("overview/")
    assert (overview["untracked_frames"], overview["done_frames"], overview["first_undone_frame"]) == (4, 6, 6)


def test_the_latest_audit_is_shown_until_an_edit_makes_it_stale(sequence):
    stage_run(sequence, [walk(1, 0, 15, (0, 0))])
    auditor = Auditor(sequence)
    auditor.passes()
    assert auditor.get("overview/")["audit"]["state"] == "passed"
    auditor.draw({0: 2})
    assert auditor.get("overview/")["audit"]["state"] == "stale"


def test_the_latest_named_release_is_outdated_by_an_edit_but_not_by_a_comment(sequence):
    curator = Curator(sequence)
    person = curator.draw({0: 0, 15: 1})
    curator.do("mark_done", first=0, last=15, done=True)

    def latest():
        release = curator.get("overview/")["release"]
        return release and (release["name"], release["outdated"])

    finished(curator.post("exports/", {"format": "csv"}))
    assert latest() is None
    curator.freeze("v1")
    curator.do("comment", identity=person, frame=0, comment=str(uuid.uuid4()), text="A hat")
    assert (latest(), curator.get("overview/")["open_comments"]) == (("v1", False), 1)
    curator.draw({0: 2})
    assert latest() == ("v1", True)
    second = curator.freeze("v2")
    assert latest() == ("v2", False)
    (second.folder / CONTENTS).unlink()
    assert latest() == ("v2", True)
    sequence.releases.filter(name="v2").update(deleted=second.created)
    assert latest() == ("v1", True)
