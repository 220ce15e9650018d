"""Invented releases, held in memory, for the writers."""

from dataclasses import replace

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Instants, Tracks
from annotator.formats.dataset import Dataset, DatasetSequence, Part, Rows
from annotator.formats.footage import Playback
from annotator.formats.registry import FORMATS
from annotator.formats.target import Target
from calibration.cuboid import Cuboids
from tests.scenes import corner_cameras, walkers

FPS = 10


def instants(frames):
    return Instants(np.array(frames, np.int64), np.array(frames) / FPS)


def tracks_of(*rows):
    """From frame, id, x, y, and optionally z, length, width, height and yaw."""
    table = np.array([(*row, *(0, 0.4, 0.6, 1.8, 0)[len(row) - 4 :]) for row in sorted(rows)], float).reshape(-1, 9)
    cuboids = Cuboids(table[:, 2:5], table[:, 5:8], table[:, 8])
    return Tracks(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), cuboids, np.ones(len(table)))


def rows_of(tracks, cameras=4):
    """Verified, and of every origin in turn."""
    return Rows(tracks, tracks.frame % 4, np.full(len(tracks), 2), np.zeros((len(tracks), cameras), bool))


def source_of(labels=None, name="walk", cameras=None, classes=None, **more):
    cameras, labels = cameras or corner_cameras(), walkers(16) if labels is None else labels
    rows = labels if isinstance(labels, Rows) else rows_of(labels, len(cameras))
    classes = dict.fromkeys(rows.tracks.id.tolist(), PERSON) | (classes or {})
    rows = replace(rows, tracks=rows.tracks.with_classes(classes))
    return DatasetSequence(name, FPS, cameras, classes, rows.at, **more)


def with_pictures(source):
    """Each is one grey: 10 for each frame, and 1 for each camera."""

    def picture(camera, frame):
        size = (source.cameras[camera].height, source.cameras[camera].width, 3)
        return np.full(size, (10 * frame + camera) % 256, np.uint8)

    return replace(source, pictures=picture)


def dataset_of(*sources, splits=None, unfinished=(), **more):
    splits = splits or {"all": range(16)}
    parts = [
        Part(name, source, instants(frames), np.setdiff1d(frames, unfinished).astype(np.int64))
        for name, frames in splits.items()
        for source in sources
    ]
    return Dataset("bench", parts, **more)


def export(name, folder, dataset):
    """Returns the notes as one text."""
    folder.mkdir(parents=True, exist_ok=True)
    return " ".join(FORMATS[name].write(folder, dataset))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def target_of(frames=range(16), cameras=None, **more):
    cameras = cameras or corner_cameras()
    return Target(Playback(cameras, [None] * len(cameras), instants(frames), FPS), **more)
