"""What AI City's two formats share: scenes of videos, pinhole cameras, and frames that count from 0."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from annotator.data.tables import Instants
from annotator.formats.dataset import Dataset, Part, Rows
from annotator.formats.datasets.keys import FRAMES, IDS, Counting, id_shift
from annotator.formats.datasets.layout import rate_of
from annotator.formats.datasets.optics import Optics
from annotator.formats.datasets.scenes import write_left_out
from calibration.arrays import Floats
from calibration.camera import Camera

COUNTING = Counting("aicity", first_frame=0)
# The encoder's output depends on how many threads it has.
_ENCODING = {"crf": "17", "preset": "veryfast", "threads": "4"}


def projection_of(camera: Camera) -> Floats:
    return np.asarray(camera.K @ np.column_stack([camera.R, camera.t]))


def homography_of(camera: Camera) -> Floats:
    """From x and y on the ground's plane to pixels."""
    return np.asarray(projection_of(camera) @ [[1, 0, 0], [0, 1, 0], [0, 0, camera.ground.level], [0, 0, 1]])


def scene_chunks(
    folder: Path, dataset: Dataset, part: Part, optics: Optics, videos: Sequence[Path]
) -> Iterator[tuple[Instants, Rows]]:
    """Gives the labels to write, if they are not withheld. Then it writes their keys, and the videos."""
    source, ids = part.source, set[int]()
    for instants, rows in dataset.scan(part) if source.pictures else dataset.chunks(part):
        if dataset.shows_labels(part):
            ids.update(rows.tracks.id.tolist())
            yield instants, rows
    COUNTING.write_frames(folder / FRAMES, part)
    write_left_out(folder, part)
    if dataset.shows_labels(part):
        COUNTING.write_ids(folder / IDS, ids, id_shift(dataset, source))
    if source.pictures:
        # One after the other, since an encoder holds many pictures.
        pictures = (None for camera, path in enumerate(videos) for _ in _film(path, part, optics, camera))
        for count, _ in enumerate(pictures, start=1):
            dataset.advance(int(count % len(videos) == 0))


def _film(path: Path, part: Part, optics: Optics, camera: int) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    width, height = optics.cameras[camera].width, optics.cameras[camera].height
    rate = max(Fraction(rate_of(part)).limit_denominator(1001), Fraction(1, 1000))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, dict(_ENCODING), width=width, height=height)
        stream.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        for frame in part.instants.frame.tolist():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(optics.picture_or_black(camera, frame), "rgb24")))
            yield
        container.mux(stream.encode(None))


def notes_of(dataset: Dataset) -> list[str]:
    notes = [f"AI City's frames count from 0: {FRAMES} gives their source numbers and times, and which are done."]
    if any(id_shift(dataset, part.source) for part in dataset.written):
        notes.append(f"AI City's ids start at 1, so each is ours plus one: see {IDS}.")
    return notes
