"""The Python client's times on a small and a large sequence, and how long a colleague's edits wait meanwhile."""

import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.client import connect
from annotator.data.tables import Tracks
from annotator.formats import scene_folder, tracks_csv
from calibration.cuboid import Cuboids
from calibration.readers import cameras_json
from tests.installation import Installation
from tests.scenes import REGION, corner_cameras, cuboid, walkers

PEOPLE, TRACK_FRAMES, FPS = 50, 1000, 25


def crowd(frames):
    """Everybody has a keyframe in every frame, and is replaced by somebody new after TRACK_FRAMES."""
    frame, place = np.divmod(np.arange(frames * PEOPLE), PEOPLE)
    position = np.column_stack([3 * np.sin(frame / 100 + place), 3 * np.cos(frame / 130 + 2 * place), 0 * frame])
    cuboids = Cuboids(position, np.tile([0.5, 0.5, 1.75], (len(frame), 1)), np.sin(frame / 50))
    return Tracks(frame, frame // TRACK_FRAMES * PEOPLE + place, cuboids, np.ones(len(frame)))


@contextmanager
def timed(what, colleague, sequence):
    """The colleague saves twice a second."""
    url, waits, ended = f"sequences/{sequence.id}/", [], threading.Event()
    person = colleague.ask(url + "tracks/?first=0&last=0")["tracks"][0]["id"]

    def edit():
        while not ended.wait(0.5):
            move = colleague.operation(1, kind="set_keyframe", identity=person, frame=0, cuboid=cuboid(len(waits) / 99))
            sent = time.monotonic()
            colleague.ask(url + "operations/", move)
            waits.append(time.monotonic() - sent)

    (thread := threading.Thread(target=edit)).start()
    started = time.monotonic()
    try:
        yield
    finally:
        taken = time.monotonic() - started
        ended.set()
        thread.join()
    edits = f", a colleague's edit p95 {1000 * np.percentile(waits, 95):.0f} ms" if waits else ""
    print(f"  {what}: {taken:.2f} s{edits}", flush=True)


def measure(project, colleague, folder, frames):
    folder.mkdir()
    cameras_json.write(folder / "cameras.json", corner_cameras())
    scene_folder.write_case(folder, FPS, REGION)
    tracks_csv.write_tracks(folder / "truth.csv", walkers(1, 1))
    np.savetxt(folder / "frames.txt", np.arange(frames), "%d")
    sequence, tracks = project.import_folder(folder, labels="truth.csv"), crowd(frames)
    print(f"{len(tracks):,} cuboids in {frames:,} frames")
    with timed("add", colleague, sequence):
        sequence.labels().add(tracks)
    with timed("read", colleague, sequence):
        labels = sequence.labels()
    read = labels.tracks[labels.tracks.id > 1]
    np.testing.assert_allclose(read.cuboids.position, tracks.cuboids.position, atol=1e-9)
    with timed("update", colleague, sequence):
        labels.update(replace(read, cuboids=replace(read.cuboids, yaw=read.cuboids.yaw / 2)))
    with timed("read 100 frames", colleague, sequence):
        sequence.labels(frames - 100)
    with timed("release and download", colleague, sequence):
        project.make_release(folder.name, [sequence]).download(folder / "release.zip")


def main():
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as installation:
        (colleague,) = installation.clients(1)
        installation.start()
        with connect(installation.url, token=installation.command("make_token")) as project:
            for frames in (100, 20_000):
                measure(project, colleague, Path(folder, f"crowd-{frames}"), frames)


if __name__ == "__main__":
    main()
