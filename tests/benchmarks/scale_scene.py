"""The long sequences of `make bench-scale`. These functions run inside `annotator shell`."""

import json
import time
from pathlib import Path

import av
import numpy as np
from django.db import transaction

from annotator.apps.accounts.services import local_user, open_project
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Origin, State
from annotator.apps.labels.staging import StagingArea
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import instants_of, sequence_named
from annotator.apps.sequences.services import create_sequence
from annotator.data.tables import Tracks
from annotator.formats import scene_folder
from annotator.formats.assembly import read_scene
from annotator.server.processes import let_editors_go_first
from calibration.cuboid import Cuboids
from calibration.readers import cameras_json
from calibration.region import Region
from tests.benchmarks import crowd_scene

FPS, VISIBLE, TRACK_FRAMES, SIZE = 25, 50, 1000, (320, 180)
RUN_FRAMES = 20_000


def film(folder, frames):
    """Eight cameras with the same grey video."""
    if not (folder / "cameras.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        cameras, grey = [camera.resized(*SIZE) for camera in crowd_scene.cameras()], av.VideoFrame(*SIZE, "yuv420p")
        for plane in grey.planes:
            plane.update(bytes([128]) * plane.buffer_size)
        with av.open(str(first := folder / f"{cameras[0].name}.mp4"), "w") as video:
            stream = video.add_stream("libx264", rate=FPS, options={"preset": "ultrafast"})
            stream.width, stream.height = SIZE
            for grey.pts in range(frames):
                video.mux(stream.encode(grey))
            video.mux(stream.encode(None))
        for camera in cameras[1:]:
            (folder / f"{camera.name}.mp4").write_bytes(first.read_bytes())
        scene_folder.write_case(folder, FPS, Region(0, 0, 24, 16))
        cameras_json.write(folder / "cameras.json", cameras)
    return folder


def walker(number, frames, aside_m=0.0):
    """In one of 50 lanes, on a path that winds, so that keyframe decimation leaves keyframes."""
    lane, along = (number - 1) % VISIBLE, frames % TRACK_FRAMES / TRACK_FRAMES
    x, y = 1 + 4.5 * (lane % 5) + 3 * along, 0.7 + 1.5 * (lane // 5) + aside_m + 0.3 * np.sin(60 * along)
    cuboids = Cuboids(np.c_[x, y, 0 * x], np.tile([0.4, 0.45, 1.75], (len(x), 1)), 0 * x)
    return Tracks(frames, np.full(len(x), number), cuboids, np.ones(len(x)))


def _frames_of(number):
    first = (number - 1) // VISIBLE * TRACK_FRAMES
    return np.arange(first, first + TRACK_FRAMES)


def store(folder, name, frames):
    """With verified people, who have a keyframe each second."""
    sequence = create_sequence(open_project("Default"), name, read_scene(film(Path(folder), frames)))
    with transaction.atomic():
        draft = Draft(sequence, local_user())
        for number in range(1, frames // TRACK_FRAMES * VISIBLE + 1):
            own = _frames_of(number)
            shelf = StagingArea(draft.new_person(), State.VERIFIED, Origin.IMPORT, 1)
            shelf.add(walker(number, np.append(own[::FPS], own[-1])))
        draft.commit({"kind": "import", "file": "scale"})


def store_runs(name, times):
    """Each finds the labelled people of its range and as many others, and replaces the proposals of the one before."""
    sequence = sequence_named(name)
    tracked, people = instants_of(sequence)[: RUN_FRAMES + 1 : 5][:-1], RUN_FRAMES // TRACK_FRAMES * VISIBLE
    found = [
        walker(number + others, np.intersect1d(_frames_of(number), tracked.frame), 0.75 * bool(others))
        for number in range(1, people + 1)
        for others in (0, people)
    ]
    # As a worker does.
    let_editors_go_first()
    print("ready", flush=True)
    input()
    spans = []
    for _ in range(times):
        started = time.monotonic()
        publish(sequence, local_user(), Tracks.concatenate(found), tracked, 1, lambda people: None)
        spans.append(time.monotonic() - started)
    proposed = sequence.segments.filter(state=State.PROPOSED)
    print(json.dumps({"storing_s": round(max(spans), 1), "proposed_segments": proposed.count()}), flush=True)
