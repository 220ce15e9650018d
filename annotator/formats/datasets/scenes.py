"""The files that make an exported folder a scene that imports again."""

from pathlib import Path

from annotator.data.tables import Instants
from annotator.formats import scene_folder
from annotator.formats.dataset import DatasetSequence, Part
from annotator.formats.datasets.layout import lines, write_text
from annotator.formats.datasets.optics import Optics
from annotator.formats.tracks_csv import DONE_FRAMES, LEFT_OUT
from calibration.camera import ground_of


def write_case(folder: Path, source: DatasetSequence) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scene_folder.write_case(folder, source.fps, source.region, ground_of(source.cameras))


def write_done_frames(folder: Path, part: Part) -> None:
    write_text(folder / DONE_FRAMES, lines("%d\n", part.done_frames))


def write_left_out(folder: Path, part: Part) -> None:
    if len(part.left_out):
        write_text(folder / LEFT_OUT, lines("%d\n", part.left_out))


def picture_path(camera_name: str, frame: int) -> str:
    return f"frames/{camera_name}/{frame:08d}.jpg"


def write_frames(folder: Path, optics: Optics, instants: Instants) -> None:
    optics.write_pictures(instants, lambda camera, frame: folder / picture_path(optics.cameras[camera].name, frame))
