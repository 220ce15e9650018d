"""What AI City's two formats share: scenes of videos, pinhole cameras, and frames that count from 0."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from annotator.data.tables import Instants
from annotator.formats.dataset import Dataset, Rows
from annotator.formats.datasets.export import PartExport
from annotator.formats.datasets.keys import FRAMES, IDS, Counting
from annotator.formats.datasets.layout import rate_of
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


def scene_chunks(folder: Path, export: PartExport, videos: Sequence[Path]) -> Iterator[tuple[Instants, Rows]]:
    """Gives the labels to write, if they are not withheld. Then it writes their keys, and the videos."""
    for chunk in export.chunks(counted=not export.source.pictures):
        if export.labelled:
            yield chunk
    COUNTING.write_frames(folder / FRAMES, export.part)
    export.write_left_out(folder)
    if export.labelled:
        COUNTING.write_ids(folder / IDS, export.ids, export.dataset.id_shift(export.source))
    if export.source.pictures:
        # One after the other, since an encoder holds many pictures.
        pictures = (None for camera, path in enumerate(videos) for _ in _film(path, export, camera))
        for count, _ in enumerate(pictures, start=1):
            export.dataset.advance(int(count % len(videos) == 0))


def _film(path: Path, export: PartExport, camera: int) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    width, height = export.cameras[camera].width, export.cameras[camera].height
    rate = max(Fraction(rate_of(export.part)).limit_denominator(1001), Fraction(1, 1000))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, dict(_ENCODING), width=width, height=height)
        stream.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        for frame in export.part.instants.frame.tolist():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(export.picture_or_black(camera, frame), "rgb24")))
            yield
        container.mux(stream.encode(None))


def notes_of(dataset: Dataset) -> list[str]:
    notes = [f"AI City's frames count from 0: {FRAMES} gives their source numbers and times, and which are done."]
    if any(dataset.id_shift(part.source) for part in dataset.written):
        notes.append(f"AI City's ids start at 1, so each is ours plus one: see {IDS}.")
    return notes
