"""The Python client against a real server."""

import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotator import load_release
from annotator.client import Conflict, InputError, JobFailed, Question, Refused, connect, importing
from annotator.client.connection import Connection
from annotator.data.tables import Tracks
from tests import stairs
from tests.installation import Installation
from tests.scenes import walkers

PAGE = Path(__file__).parents[2] / "docs/reference/client.md"
# Appended to the page's code.
REPORT = """
import sys
assert not {"django", "torch", "celery"} & sys.modules.keys()
np.save("proposed.npy", tracks.cuboids.position[tracks.id == tracks.id[0]])
"""


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("home")) as installation:
        installation.start()
        yield installation


@pytest.fixture(scope="module")
def token(installation):
    return installation.command("make_token").strip()


@pytest.fixture
def project(installation, token, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.client.importing.user_cache_path", lambda name: tmp_path / "cache")
    with connect(installation.url, token=token) as project:
        yield project


@pytest.fixture
def hall(project, scene_folder, tmp_path, request):
    """With three verified tracks in 16 frames, and no pictures."""
    (folder := tmp_path / "hall").mkdir()
    for name in ("cameras.json", "case.json", "truth.csv", "frames.txt"):
        shutil.copy(scene_folder / name, folder)
    return project.import_folder(folder, request.node.name[:100], labels="truth.csv")


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("annotator.client.labels._KEYFRAMES_AT_ONCE", 5)
    monkeypatch.setattr("annotator.client.reading._FIRST_FRAMES", 3)


def shifted(tracks, metres):
    return replace(tracks, cuboids=replace(tracks.cuboids, position=tracks.cuboids.position + np.array([0, metres, 0])))


def assert_same(tracks, expected):
    expected = expected.in_frame_order()
    assert (tracks.frame.tolist(), tracks.id.tolist()) == (expected.frame.tolist(), expected.id.tolist())
    np.testing.assert_allclose(tracks.cuboids.corners_in_world, expected.cuboids.corners_in_world, atol=1e-4)


def test_the_page_runs_from_import_to_download_without_django_or_torch(installation, token, scene_folder, tmp_path):
    shutil.copytree(scene_folder, tmp_path / "hall")
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL))
    script = code.replace("http://127.0.0.1:8000", installation.url) + REPORT
    variables = installation.environment | {"ANNOTATOR_TOKEN": token, "XDG_CACHE_HOME": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=variables, text=True, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    assert "the new track has the number 4" in ran.stdout
    assert "The user local has meanwhile changed" in ran.stdout
    train, test = load_release(tmp_path / "hall-v1.zip").splits.values()
    assert [len(frame.ids) for frame in (*train, *test)] == [4] * 8 + [3] * 8
    assert (len(train), all(frame.done for frame in train)) == (12, True)
    assert train[5].cuboids.position[3] == pytest.approx([-1, 3, 0])
    assert train[5].cuboids.position[0] == pytest.approx(np.load(tmp_path / "proposed.npy")[5] + [0.05, 0, 0])


def test_what_is_written_in_parts_is_read_back_in_parts(hall, small_parts):
    labels, truth = hall.labels(), walkers(16)
    assert_same(labels.tracks, truth)
    assert (labels.done.all(), labels.instants.time[4]) == (True, 1)
    new = shifted(truth[(truth.frame != 7) & (truth.id < 3)], 0.7)
    assert labels.add(replace(new, id=new.id + 50), state="proposed") == {51: 4, 52: 5}
    labels.update(shifted(truth, 0.1))
    now = hall.labels()
    assert_same(now.tracks, Tracks.concatenate([shifted(truth, 0.1), replace(new, id=new.id + 3)]))
    assert (now.states == np.where(now.tracks.id > 3, "proposed", "verified")).all()
    with pytest.raises(InputError, match="track 4 is only proposed"):
        now.mark_done()
    labels.verify(4, last=2)
    labels.delete([1, 2, 3, 5])
    late = hall.labels(2, 3)
    assert (late.tracks.id.tolist(), late.states.tolist()) == ([4, 4], ["verified", "proposed"])


def test_cuboids_between_keyframes_stand_on_the_stairs(project, scene_folder, tmp_path):
    folder = shutil.copytree(scene_folder, tmp_path / "stairs", ignore=shutil.ignore_patterns("frames"))
    (folder / "ground.obj").write_bytes(stairs.as_obj(*stairs.quads()))
    sequence, climber = project.import_folder(folder, labels="truth.csv"), stairs.climbers(16, 3)[::2]
    sequence.labels().add(climber[np.array([0, 15])], interpolate=True)
    tracks = sequence.labels().tracks
    np.testing.assert_allclose(tracks.cuboids.position[tracks.id == 4][10:], climber.cuboids.position[10:], atol=0.01)


def test_a_conflict_in_the_last_part_keeps_the_colleagues_work_and_undoes_the_other_parts(hall, small_parts):
    mine, theirs = hall.labels(), hall.labels()
    theirs.update(shifted(theirs.tracks[-1:], 1))
    before = hall.labels().tracks
    with pytest.raises(Conflict, match=r"meanwhile changed .* 3 in frame 15"):
        mine.update(shifted(mine.tracks, 0.2))
    assert_same(hall.labels().tracks, before)
    mine.update(shifted(mine.tracks[:3], 0.2))


def test_an_edit_in_the_middle_of_a_reading_is_never_read_in_half(hall, small_parts, monkeypatch):
    colleague, get = hall.labels(), Connection.get
    waiting = [lambda: colleague.delete(2)]

    def get_and_edit(connection, route, **query):
        answer = get(connection, route, **query)
        if route.endswith("tracks/") and waiting:
            waiting.pop()()
        return answer

    monkeypatch.setattr(Connection, "get", get_and_edit)
    assert set(hall.labels().tracks.id) == {1, 3}


def test_a_wrong_change_is_explained_and_changes_nothing(hall):
    labels = hall.labels(0, 7)
    tracks, huge = labels.tracks, replace(labels.tracks.cuboids, size=labels.tracks.cuboids.size * 1000)
    for change, error, message in [
        (lambda: labels.add(tracks.cuboids.position), InputError, r"must be .*Tracks, not ndarray of shape \(24, 3\)"),
        (lambda: labels.add(shifted(tracks, np.nan)), InputError, "`position` .* but one is nan"),
        (lambda: labels.add(replace(tracks, id=tracks.id * 0)), InputError, "id 0 has two"),
        (lambda: labels.update(walkers(16)), InputError, "but one is 8"),
        (lambda: labels.delete(1, last=9), InputError, "only the frames 0-7 were read"),
        (lambda: labels.delete([1, 9]), InputError, "no track 9"),
        (lambda: labels.update(replace(tracks, cuboids=huge)), Refused, "50"),
        (lambda: labels.add(tracks.with_classes({3: "yeti"})), Refused, "yeti"),
        (lambda: hall.labels(20, 30), InputError, "none of the frames 0-15"),
        (lambda: hall.propose(detections="mine"), InputError, "no set of boxes 'mine'"),
    ]:
        with pytest.raises(error, match=message):
            change()
    assert_same(hall.labels().tracks, walkers(16))


def test_an_import_asks_and_then_sends_no_file_again(project, scene_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(scene_folder, tmp_path / "asked", ignore=shutil.ignore_patterns("case.json", "?[0-9].jpg"))
    sent, send = [], importing._send
    monkeypatch.setattr(importing, "_send", lambda *arguments: (sent.append(arguments[2].path), send(*arguments)))
    monkeypatch.setattr(importing, "_PIECE_BYTES", 4000)
    with pytest.raises(Question, match="`fps`") as asked:
        project.import_folder(folder)
    sequence = project.import_folder(folder, **{asked.value.option: 5})
    assert sorted(sent) == sorted(each.relative_to(folder).as_posix() for each in folder.rglob("*.*"))
    assert project.sequence("asked").labels().instants.time == pytest.approx(np.arange(10) / 5)
    with pytest.raises(InputError, match="already has a sequence named asked"):
        project.import_folder(folder)
    (run := sequence.propose()).cancel()
    with pytest.raises(JobFailed):
        run.wait()


def test_withheld_labels_are_saved_only_where_asked(project, hall, tmp_path):
    release = project.make_release("secret", hall, {"train": (0, 7), "test": (8, 15)}, withheld=["test"])
    public = release.download(tmp_path / "public.zip", withheld=tmp_path / "withheld.zip")
    assert [split[0].labelled for split in load_release(public).splits.values()] == [True, False]
    assert any("test" in name for name in zipfile.ZipFile(tmp_path / "withheld.zip").namelist())


def test_a_wrong_token_or_project_is_told_without_the_token(installation, token):
    with pytest.raises(Refused, match="token") as refused:
        connect(installation.url, token="mca_wrong")
    assert refused.value.status == 401
    with pytest.raises(InputError, match="no project 'Lab'; there are 'Default'"):
        connect(installation.url, "Lab", token=token)
    for arguments in [(token,), (installation.url, token)]:
        with pytest.raises(InputError) as wrong:
            connect(*arguments, token=token)
        assert token not in str(wrong.value)
