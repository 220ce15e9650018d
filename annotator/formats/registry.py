"""Which module reads or writes what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from annotator.data.tables import Detections
from annotator.formats import pets, tracks_csv, wildtrack
from annotator.formats.box_files import files_for, read_boxes
from annotator.formats.dataset import Dataset
from annotator.formats.datasets import (
    ai_city_2024,
    ai_city_2025,
    coco,
    csv_folders,
    cvat,
    kitti,
    market,
    mot,
    multicam_gt,
    native,
    native_labels,
    nuscenes,
    openlabel,
    openlabel_labels,
    wildtrack_folders,
    yolo,
)
from annotator.formats.labels import Labels
from annotator.formats.target import Reader, Target
from calibration.camera import any_placed
from calibration.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    # What it cannot hold, to follow "Cannot hold: ".
    lacks: str
    # Fills an empty folder, and returns what the user should know of the result.
    write: Callable[[Path, Dataset], list[str]]
    # It is made of pictures, or of parts of them.
    needs_pictures: bool = False
    # And embeddings.
    holds_detections: bool = False
    # Its own readers do not take a frame that is not done for complete. Otherwise such frames are left out.
    marks_done: bool = False
    # In the pictures, and so they can be tight.
    holds_boxes: bool = True


FORMATS = {
    each.name: each
    for each in (
        Format(
            "native",
            "Our own, for load_release",
            "the pictures' exact pixels, since it has them as JPEG",
            native.write,
            holds_detections=True,
            marks_done=True,
        ),
        Format(
            "csv",
            "CSV tables",
            "2D boxes, or digits below a micrometre",
            csv_folders.write,
            marks_done=True,
            holds_boxes=False,
        ),
        Format(
            "wildtrack",
            "Wildtrack",
            "sizes, headings, heights above the ground, positions finer than 2.5 cm, classes, attributes, origins,"
            " marks of hiding, or lens distortion",
            wildtrack_folders.write,
        ),
        Format("mot", "MOTChallenge", "anything 3D, classes other than person, attributes or origins", mot.write),
        Format(
            "aicity2024",
            "AI City 2024",
            "sizes, headings, heights above the ground, people whom no camera sees, other classes, attributes,"
            " origins, marks of hiding, or lens distortion",
            ai_city_2024.write,
        ),
        Format("aicity2025", "AI City 2025", "attributes or lens distortion", ai_city_2025.write),
        Format("coco", "COCO", "anything 3D", coco.write, marks_done=True),
        Format("openlabel", "ASAM OpenLABEL 1.0", "fisheye lenses", openlabel.write, marks_done=True),
        Format("cvat", "CVAT for video", "anything 3D", cvat.write),
        Format("multicam-gt", "multicam-gt", "attributes or fisheye lenses", multicam_gt.write, marks_done=True),
        Format(
            "nuscenes",
            "nuScenes",
            "2D boxes, marks of hiding, or lens distortion",
            nuscenes.write,
            holds_boxes=False,
        ),
        Format(
            "yolo",
            "Ultralytics YOLO",
            "anything 3D, tracks, attributes, origins, hidden boxes or ignored areas",
            yolo.write,
        ),
        Format(
            "kitti",
            "KITTI tracking",
            "attributes, origins, objects that no camera sees, or lens distortion",
            kitti.write,
        ),
        Format(
            "market1501",
            "Market-1501 crops",
            "anything but a crop a second of each person who is well in view",
            market.write,
            needs_pictures=True,
            # A crop claims nothing about the rest of its frame.
            marks_done=True,
        ),
    )
}
# The first also gets the files that nobody recognises, since it can say what its header lacks.
LABEL_READERS = [
    Reader("tracks CSV", tracks_csv.recognises, tracks_csv.read_into),
    Reader("Wildtrack or MultiviewX labels", wildtrack.recognises_labels, wildtrack.read_labels),
    Reader("PETS labels", pets.recognises, pets.read),
    Reader("a release in our own format", native_labels.recognises, native_labels.read),
    Reader("AI City 2024 labels", ai_city_2024.recognises, ai_city_2024.read),
    Reader("AI City 2025 labels", ai_city_2025.recognises, ai_city_2025.read),
    Reader(openlabel_labels.TITLE, openlabel_labels.recognises, openlabel_labels.read),
    Reader("multicam-gt labels", multicam_gt.recognises, multicam_gt.read),
    Reader("Invision labels", multicam_gt.recognises_frames, multicam_gt.read_frames),
    Reader("nuScenes tables", nuscenes.recognises, nuscenes.read),
]


def reader_of(path: Path, readers: Sequence[Reader[T]]) -> Reader[T] | None:
    return next((reader for reader in readers if reader.recognises(path)), None)


def _read(path: Path, readers: Sequence[Reader[T]], target: Target) -> T:
    reader = reader_of(path, readers)
    if not reader and path.suffix.lower() == ".zip":
        raise InputError("unpack the zip, and give the file in it", path)
    if not reader and path.exists() and (path.is_dir() or path.suffix.lower() in (".json", ".xml")):
        raise InputError(f"this is none of: {', '.join(each.title for each in readers)}", path)
    return (reader or readers[0]).read(path, target)


def _labels_in(path: Path) -> Path:
    """An export's folder stands for the labels in it. Of AI City's two files, the JSON holds more."""
    if not path.is_dir() or reader_of(path, LABEL_READERS):
        return path
    found = [each for each in sorted(path.iterdir()) if reader_of(each, LABEL_READERS)]
    found = [each for each in found if each.suffix == ".json" or each.with_suffix(".json") not in found]
    if len(found) > 1:
        raise InputError(
            f"there are several sets of labels here; give one of {', '.join(each.name for each in found[:10])}", path
        )
    return found[0] if found else path


def holds_only_boxes(path: Path) -> bool:
    """An export's folder may have boxes beside its cuboids."""
    if path.is_dir() and any(
        reader_of(each, LABEL_READERS) and not _is_box_file(each) for each in (path, *path.iterdir())
    ):
        return False
    return bool(files_for(path))


def _is_box_file(path: Path) -> bool:
    return path.is_file() and bool(files_for(path))


def require_calibration(path: Path, target: Target) -> None:
    if not any_placed(target.playback.cameras):
        raise InputError("labels stand in the world, so the cameras must be calibrated first", path)


def read_labels(path: Path, target: Target) -> Labels:
    require_calibration(path, target)
    if path.is_dir() and not reader_of(path, LABEL_READERS) and openlabel_labels.frame_files(path):
        return openlabel_labels.read(path, target)
    labels = _read(path := _labels_in(path), LABEL_READERS, target)
    if not (len(labels.tracks) or path.is_dir()):
        raise InputError("it holds no labels", path)
    return labels


def read_detections(paths: Sequence[Path], target: Target) -> Detections:
    return read_boxes(paths, target).detections
