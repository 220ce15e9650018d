import json
from datetime import timedelta
from itertools import accumulate, pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from diskcache import Cache
from django.utils import timezone

from annotator.apps.jobs.previews import clear_jpegs, resume_previews
from annotator.apps.jobs.runner import run_job
from annotator.apps.sequences import chunks, vp9
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.pictures import encode
from annotator.formats.recordings import read_picture
from tests.editing import Editor, command
from tests.formats.filming import number_on, numbered
from tests.scenes import write_video


@pytest.fixture
def film(db, tmp_path, settings):
    """Imports two videos of 100 numbered pictures, of which C2 starts 3 frames late. The cache is empty."""
    settings.HOME = tmp_path / "home"
    (tmp_path / "scene").mkdir()
    chunks.chunk_cache.cache_clear()
    for name in ("C1", "C2"):
        write_video(tmp_path / f"scene/{name}.mp4", numbered(100), 10)

    def imported(*options):
        command("import_sequence", tmp_path / "scene", "--name", "f", "--uncalibrated", "--offset", "C2=0.3", *options)
        return Editor(Sequence.objects.get(), "annotator"), Sequence.objects.get()

    yield imported
    chunks.chunk_cache.cache_clear()


def copied(editor, camera, frames):
    """The number on each frame's small copy, read as the API's reference says, with a decoder of its own."""
    answer = editor.http.get(f"{editor.url}chunks/{frames[0]}/", {"camera": camera, "also": frames[1:]})
    line, data = answer.content.split(b"\n", 1)
    header = json.loads(line)
    packets = [data[start:end] for start, end in pairwise([0, *accumulate(header["sizes"])])]

    def number(places):
        decoder = av.CodecContext.create("libvpx-vp9", "r")
        decoded = [frame for place in places for frame in decoder.decode(av.Packet(packets[place]))]
        return number_on(decoded[-1].to_ndarray(format="rgb24")) if decoded else "not copied"

    return [None if places is None else number(places) for places in header["pictures"][0]]


def test_any_frames_come_from_the_chunks_in_any_order_once_the_job_has_run(film):
    editor, sequence = film()
    assert copied(editor, 1, [2, 3]) == [None, "not copied"]
    run_job(sequence.jobs.get().pk)
    assert copied(editor, 1, [102, 35, 34, 2, 3, 70, 35]) == [99, 32, 31, None, 0, 67, 32]
    assert copied(editor, 0, list(range(101))) == [*range(100), None]


def test_with_a_stride_a_chunk_is_still_for_as_many_frames(film):
    editor, sequence = film("--stride", "3")
    run_job(sequence.jobs.get().pk)
    assert copied(editor, 1, [3, 6, 99]) == [0, 3, 96]
    assert sorted(len(chunks.chunk_cache()[key]) for key in chunks.chunk_cache() if "/" in key) == [2, 2, 32, 32]


def test_a_request_for_no_such_picture_or_for_too_many_is_refused(film):
    editor, _ = film()
    queries = [{"camera": 2}, {"camera": 0, "also": 500}, {"camera": [0] * 6, "also": list(range(99))}, {}]
    assert [editor.http.get(f"{editor.url}chunks/0/", query).status_code for query in queries] == [404, 404, 400, 400]


def test_the_job_goes_first_to_where_someone_waited_and_stops_at_the_budget(film):
    editor, sequence = film()
    chunks.chunk_cache().reset("cull_limit", 0)
    chunks.chunk_cache().reset("size_limit", 10)
    assert editor.http.get(f"{editor.url}previews/70/", {"camera": 0}).status_code == 200
    run_job(sequence.jobs.get().pk)
    assert copied(editor, 0, [0, 70, 99]) == ["not copied", 70, "not copied"]
    assert sequence.jobs.get().message.startswith("Stopped before frame 96, at ANNOTATOR_PREVIEW_GB")


@pytest.mark.parametrize(("state", "hours_ago", "again"), [("done", 1, 1), ("done", 0, 0), ("cancelled", 1, 0)])
def test_copies_that_someone_misses_are_made_again_unless_a_job_has_just_ended(film, state, hours_ago, again):
    editor, sequence = film()
    sequence.jobs.update(state=state, created=timezone.now() - timedelta(hours=hours_ago))
    resume_previews()
    assert sequence.jobs.count() == 1
    editor.http.get(f"{editor.url}previews/70/", {"camera": 0})
    resume_previews()
    resume_previews()
    assert sequence.jobs.count() == 1 + again
    run_job(sequence.jobs.latest("pk").pk)
    assert copied(editor, 0, [0, 70]) == ([0, 70] if again else ["not copied"] * 2)
    assert chunks.wanted_frames() == {}


def test_a_chunk_that_was_cut_off_is_as_if_it_were_not_there(film, settings):
    editor, sequence = film()
    chunks.chunk_cache().disk.min_file_size = 0
    run_job(sequence.jobs.get().pk)
    for path in Path(settings.HOME, "chunks").rglob("*.val"):
        path.write_bytes(path.read_bytes()[:20])
    assert copied(editor, 0, [5]) == ["not copied"]


def test_the_jpegs_of_the_last_version_and_those_that_stood_in_are_cleared(film, settings, monkeypatch):
    editor, _ = film()
    with Cache(settings.HOME / "previews") as old:
        old["key/0/0"] = bytes(50_000)
    editor.http.get(f"{editor.url}previews/70/", {"camera": 0})
    clear_jpegs()
    assert len([key for key in chunks.chunk_cache() if "/" in key]) == 1
    later = timezone.now().timestamp() + 7200
    monkeypatch.setattr("diskcache.core.time.time", lambda: later)
    clear_jpegs()
    assert [key for key in chunks.chunk_cache() if "/" in key] == []
    assert not (settings.HOME / "previews").exists()


def test_real_pictures_are_as_sharp_as_their_jpegs_in_a_fifth_of_the_room(shared):
    paths = [shared / f"cases/basketball/frames/out2/{frame}.jpg" for frame in range(1, 1 + chunks.CHUNK_FRAMES)]
    pictures = [cv2.resize(read_picture(path, 2), (640, 360), interpolation=cv2.INTER_AREA) for path in paths]
    packets, jpegs = list(vp9.encode(pictures, vp9.FINEST)), [encode(picture, 80) for picture in pictures]
    assert sum(map(len, packets)) < sum(map(len, jpegs)) / 5
    for index in (31, 0, 7, 6):
        jpeg = cv2.imdecode(np.frombuffer(jpegs[index], np.uint8), cv2.IMREAD_COLOR_RGB)
        assert cv2.PSNR(vp9.decode(packets[0], packets[index]), pictures[index]) > cv2.PSNR(jpeg, pictures[index]) - 1


def test_a_busy_scene_is_encoded_more_coarsely_to_fit_its_room():
    rng = np.random.default_rng(0)
    pictures = [cv2.resize(rng.integers(256, size=(12, 16, 3), dtype=np.uint8), (160, 120)) for _ in range(16)]
    finest = sum(map(len, vp9.encode(pictures, vp9.FINEST)))
    assert vp9.quantiser_for(pictures, 16, 1.1 * finest) == vp9.FINEST
    coarser = vp9.quantiser_for(pictures, 16, 0.75 * finest)
    assert sum(map(len, vp9.encode(pictures, coarser))) == pytest.approx(0.75 * finest, rel=0.15)
