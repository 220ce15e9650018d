import numpy as np

from annotator.apps.accounts.services import open_project
from annotator.apps.review import contexts
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.tables import Instants
from annotator.formats.scene import Scene
from tests.apps.review.staging import Reviewer, stage_run, walk
from tests.editing import Editor
from tests.scenes import corner_cameras


def test_the_person_frames_are_the_cuboids_however_unevenly_the_frames_are_spaced(db, monkeypatch):
    sequence = create_sequence(open_project("Lab"), "hall", Scene(corner_cameras(), [None] * 4, 4, None))
    adopt_frames(sequence, Instants(np.arange(60), np.cumsum(np.tile([0.4, 0.4, 0.2], 20))))
    stage_run(sequence, [walk(1, 0, 59, (-3, -2), (3, -2)), walk(2, 10, 29, (3, 2), (0, 2))])
    reviewer = Reviewer(Editor(sequence, "annotator"))
    assert reviewer.hand()["person_frames"] == 80

    monkeypatch.setattr(contexts, "STRETCH_S", 8)
    monkeypatch.setattr(contexts, "_OVERLAP_S", 4)
    first = reviewer.hand()
    assert first["person_frames"] + reviewer.hand(first=first["next"])["person_frames"] == 80, "stretches overlap"


def test_the_contact_sheet_goes_on_at_the_next_stretch_that_has_an_unverified_track(db, monkeypatch):
    sequence = create_sequence(open_project("Lab"), "hall", Scene(corner_cameras(), [None] * 4, 4, None))
    adopt_frames(sequence, Instants(np.arange(80), np.arange(80) / 4))
    stage_run(sequence, [walk(1, 0, 79, (-3, -2), (3, -2)), walk(2, 50, 55, (3, 2), (2, 2))])
    monkeypatch.setattr(contexts, "STRETCH_S", 4)
    monkeypatch.setattr(contexts, "_OVERLAP_S", 0.25)
    editor = Editor(sequence, "annotator")
    assert editor.get("contact-sheet/")["next"] == 16
    editor.do("accept", identities=[editor.refresh()[1]], state="verified")
    assert [editor.get("contact-sheet/", first=first)["next"] for first in (0, 48)] == [48, None]
    assert editor.get("contact-sheet/", last=45)["next"] is None
