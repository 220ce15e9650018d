import shutil

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import done_frames, instants_of
from calibration.errors import InputError
from tests.editing import Editor, command, cuboid, xs


def table(folder, rows, name="labels.csv"):
    path = folder / name
    path.write_text("frame,id,x,y\n" + "".join(f"{frame},{number},{x},0\n" for frame, number, x in rows))
    return path


@pytest.fixture
def without_pictures(db, scene_folder, tmp_path):
    def create(name):
        shutil.copy(scene_folder / "cameras.json", tmp_path)
        command("import_sequence", tmp_path, "--name", name, "--fps", 10)
        return Sequence.objects.get(name=name)

    return create


def test_ids_and_gaps_survive(sequence, member, tmp_path):
    present = {0: range(9), 7: [0, 1, 2, 6, 7, 8], 10: range(9)}
    command("import_labels", "walk", table(tmp_path, [(f, number, 1) for number in present for f in present[number]]))
    assert {number: list(track) for number, track in xs(sequence).items()} == {n: [*f] for n, f in present.items()}
    member().draw({0: 0})
    assert list(xs(sequence)) == [0, 7, 10, 11]


def test_sparse_labels_are_joined_until_a_frame_lacks_the_id_and_mark_no_frame_done(sequence, tmp_path):
    said = command("import_labels", "walk", table(tmp_path, [(0, 1, 0), (4, 1, 4), (8, 2, 0), (12, 1, 12)]))
    assert xs(sequence)[1] == {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 12: 12}
    assert done_frames(sequence).tolist() == []
    assert "No frame is marked done" in said
    command("export", "walk", "--format", "csv", "--out", tmp_path / "out")
    assert len((tmp_path / "out/all/tracks.csv").read_text().splitlines()) == 1 + 6 + 1
    assert (tmp_path / "out/all/frames.txt").read_text() == ""


def test_complete_marks_the_frames_with_labels_done_in_the_log(sequence, tmp_path):
    said = command("import_labels", "walk", table(tmp_path, [(0, 1, 0), (1, 1, 1), (4, 1, 4)]), "--complete")
    assert (list(xs(sequence)[1]), done_frames(sequence).tolist()) == ([0, 1, 2, 3, 4], [0, 1, 4])
    assert "Marked 3 frames done" in said
    logged = [(step["step"], step["first"], step["last"]) for step in sequence.edits.get().steps]
    assert logged == [("Done", 0, 1), ("Done", 4, 4)]


def test_frames_txt_marks_an_empty_frame_done(sequence, tmp_path):
    (tmp_path / "frames.txt").write_text("0\n4\n8\n")
    command("import_labels", "walk", table(tmp_path, [(0, 1, 0), (8, 1, 8)]))
    assert xs(sequence) == {1: {0: 0, 8: 8}}
    assert done_frames(sequence).tolist() == [0, 4, 8]


def test_a_second_file_continues_people_but_never_overwrites_them(sequence, tmp_path):
    command("import_labels", "walk", table(tmp_path, [(0, 1, 0), (1, 1, 1)]), "--complete")
    command("import_labels", "walk", table(tmp_path, [(2, 1, 2)]), "--complete")
    with pytest.raises(InputError, match=r"labels\.csv: walk already has a track 1 at frame 2"):
        command("import_labels", "walk", table(tmp_path, [(2, 0, 5), (2, 1, 5), (3, 0, 5)]), "--complete")
    assert xs(sequence) == {1: {0: 0, 1: 1, 2: 2}}
    assert (sequence.identities.count(), sequence.segments.count()) == (1, 2)
    assert done_frames(sequence).tolist() == [0, 1, 2]


def test_a_proposal_gives_up_its_number_to_an_imported_id(sequence, member, tmp_path):
    member().draw({0: 9})
    sequence.segments.update(state=0)
    command("import_labels", "walk", table(tmp_path, [(0, 1, 1), (0, 2, 2)]))
    assert xs(sequence) == {1: {0: 1}, 2: {0: 2}, 3: {0: 9}}


def test_people_of_no_stated_class_get_the_projects_class_of_people(sequence, tmp_path):
    (person,) = sequence.project.classes
    sequence.project.classes = [person | {"name": "pedestrian"}]
    sequence.project.save()
    command("import_labels", "walk", table(tmp_path, [(0, 1, 1)]))
    assert sequence.identities.get().label == "pedestrian"


def test_a_frame_that_the_sequence_lacks_is_refused_with_its_line(sequence, tmp_path):
    with pytest.raises(InputError, match=r"labels\.csv, line 3: the sequence has no frame 16"):
        command("import_labels", "walk", table(tmp_path, [(15, 1, 0), (16, 1, 0)]))
    assert not sequence.identities.exists()


def test_a_sequence_without_pictures_takes_its_frames_from_the_first_import(without_pictures, tmp_path):
    sequence = without_pictures("bare")
    command("import_labels", "bare", table(tmp_path, [(1800, 1, 0), (1805, 1, 1)]))
    sequence.refresh_from_db()
    assert instants_of(sequence).time.tolist() == [180, 180.5]


def test_an_edit_and_a_window_cost_the_same_in_a_long_sequence(without_pictures, tmp_path):
    costs = []
    for frames in (100, 3000):
        sequence = without_pictures(str(frames))
        rows = [(f, number, 0) for f in range(frames) for number in (1, 2, 3 + f // 100)]
        command("import_labels", frames, table(tmp_path, rows))
        editor = Editor(sequence, "annotator")
        people = editor.refresh()
        editor.get("")
        with CaptureQueriesContext(connection) as queries:
            window = editor.get("tracks/", first=40, last=60)
            editor.do("set_keyframe", identity=people[1], frame=45, cuboid=cuboid(1))
            editor.do("undo", target=editor.do("swap", identity=people[1], other=people[2], frame=50))
        keyframes = sum(len(segment["keyframes"]) for track in window["tracks"] for segment in track["segments"])
        costs.append((len(queries), keyframes, [len(edit.steps) for edit in sequence.edits.order_by("revision")]))
    assert costs[0] == costs[1]
