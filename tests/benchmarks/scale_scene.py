"""The long sequences of `make bench-scale`. These functions run inside `annotator shell`."""

import json
import time
from pathlib import Path

import av
import cv2
import numpy as np
from django.db import transaction

from annotator.apps.accounts.services import local_user, open_project
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Origin, State
from annotator.apps.labels.staging import StagingArea
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.chunks import Chunks
from annotator.apps.sequences.selectors import footage_of, instants_of, playback_of, sequence_named
from annotator.apps.sequences.services import create_sequence, staged_detections
from annotator.data.tables import Detections, Tracks
from annotator.formats import scene_folder
from annotator.formats.assembly import read_scene
from annotator.server.processes import let_editors_go_first
from calibration.cuboid import Cuboids
from calibration.readers import cameras_json
from calibration.region import Region
from tests.benchmarks import crowd_scene

FPS, VISIBLE, TRACK_FRAMES, SIZE = 25, 50, 1000, (320, 180)
RUN_FRAMES, WORKED_FRAMES = 20_000, 500


def film(folder, frames):
    """Eight cameras with the same video. It has a moving pattern where the annotators work, and is then grey."""
    if not (folder / "cameras.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        cameras, grey = [camera.resized(*SIZE) for camera in crowd_scene.cameras()], av.VideoFrame(*SIZE, "yuv420p")
        for plane in grey.planes:
            plane.update(bytes([128]) * plane.buffer_size)
        with av.open(str(first := folder / f"{cameras[0].name}.mp4"), "w") as video:
            stream = video.add_stream("libx264", rate=FPS, options={"preset": "ultrafast"})
            stream.width, stream.height = SIZE
            pattern = cv2.resize(np.random.default_rng(0).integers(0, 256, (45, 80, 3), np.uint8), SIZE)
            for number in range(frames):
                picture = av.VideoFrame.from_ndarray(np.roll(pattern, number, 1)) if number < WORKED_FRAMES else grey
                picture.pts = number
                video.mux(stream.encode(picture))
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
    with staged_detections(sequence.key, _boxes(footage_of(sequence).cameras)) as stored:
        stored(sequence, "boxes")
    for camera, reel in enumerate(playback_of(sequence).reels if frames > RUN_FRAMES else ()):
        chunks = Chunks(sequence, camera, reel.recording)
        for rows in chunks.by_chunk(np.arange(WORKED_FRAMES)).values():
            chunks.make(reel, rows)


def _boxes(cameras):
    """Around the first people, in every frame of theirs."""
    people, parts = Tracks.concatenate([walker(number, _frames_of(number)) for number in range(1, VISIBLE + 1)]), []
    for index, camera in enumerate(cameras):
        bounds, seen = people.cuboids.boxes_in(camera)
        box, frames = np.c_[bounds[seen, :2], bounds[seen, 2:] - bounds[seen, :2]], people.frame[seen]
        parts.append(Detections(frames, 0 * frames + index, box, np.ones(len(box))))
    return Detections.concatenate(parts)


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
