"""KITTI tracking: in each split, a sequence for each camera, with the cuboids in that camera's levelled coordinates."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from annotator.data.classes import preset_named
from annotator.formats.dataset import Dataset, DatasetSequence, Part
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.keys import Counting
from annotator.formats.datasets.optics import pinhole
from annotator.formats.views import View
from calibration.arrays import Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import wrap_angle

_COUNTING = Counting("kitti", first_frame=0)
_TYPES = {"car": "Car", "van": "Van", "truck": "Truck", "tram": "Tram", "cyclist": "Cyclist", "bicycle": "Cyclist"}
_OTHER = "Misc"
_ROW = "%d %d %s %d %d %.6f" + " %.2f" * 4 + " %.6f" * 7 + "\n"
_DONT_CARE = "%d -1 DontCare -1 -1 -10" + " %.2f" * 4 + " -1000 -1000 -1000 -10 -1 -1 -1\n"
# Below each share, of a box that is in the picture or uncovered, `truncated` or `occluded` rises by one.
_INSIDE, _UNCOVERED = (0.95, 0.5), (0.9, 0.5)
# KITTI's "unknown", which its scorer ignores.
_MARKED_HIDDEN = 3
_LEVEL_DEGREES = 2


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes = ["KITTI's frames count from 0: frames/ gives their source numbers and times, and which are done."]
    listed = defaultdict[str, dict[str, dict[str, object]]](dict)
    for export in exports(dataset, pinhole):
        home, sequences = folder / export.part.split, listed[export.part.split]
        # KITTI's pictures are numbered without gaps, so each camera counts those that it has.
        shown = {
            index: own for index in range(len(export.cameras)) if len((own := export.part.shown_by(index)).instants)
        }
        names = {index: f"{number:04d}" for number, index in enumerate(shown, start=len(sequences))}
        _write_part(home, export, names, shown)
        classes = {number: export.source.classes[number] for number in sorted(export.ids)}
        for index, name in names.items():
            about = {"sequence": export.source.name, "camera": export.cameras[index].name}
            sequences[name] = about | {"frames": len(shown[index].instants), "classes": classes}
        notes += export.explain_lenses(folder / export.path) + _on_tilt(export.cameras)
    for split, sequences in listed.items():
        seqmap = "".join(f"{name} empty 000000 {about['frames']:06d}\n" for name, about in sequences.items())
        layout.write_text(folder / split / f"evaluate_tracking.seqmap.{split}", seqmap)
        layout.write_json(folder / split / "sequences.json", sequences)
    others = {
        name for own in dataset.sources for name in dataset.classes_of(own).values() if _type(own, name) == _OTHER
    }
    note = (
        f"KITTI has no type for {', '.join(sorted(others))}, so those are {_OTHER}: sequences.json has their classes."
    )
    return notes + [note] * bool(others)


def _type(source: DatasetSequence, class_name: str) -> str:
    if source.is_person(class_name):
        return "Pedestrian"
    preset = preset_named(class_name)
    return _TYPES.get(preset.name if preset else class_name.casefold(), _OTHER)


def _level_from_world(camera: Camera) -> Floats:
    """The rotation of a camera in the same place whose y points straight down: one angle then describes a cuboid."""
    _, picture_down, axis = camera.R
    # A camera that looks straight down faces the top of its picture.
    x, y, _ = axis if np.hypot(*axis[:2]) > 0.1 else -picture_down
    x, y = np.array([x, y]) / np.hypot(x, y)
    return np.array([[y, -x, 0], [0, 0, -1], [x, y, 0]])


def _on_tilt(cameras: list[Camera]) -> list[str]:
    tilted = ", ".join(each.name for each in cameras if -each.R[1, 2] < np.cos(np.radians(_LEVEL_DEGREES)))
    note = (
        f"KITTI assumes a level camera, so the cuboids of {tilted} are in levelled coordinates and the tilt is in P2."
        " Project them with the whole of P2: its diagonal and last columns are not the focal length and centre."
    )
    return [note] * bool(tilted)


def _calibration(camera: Camera) -> str:
    """The world stands in for the lidar's coordinates, which gives a way from one camera to another."""
    level = _level_from_world(camera)
    projection = np.column_stack([camera.K @ camera.R @ level.T, np.zeros(3)])
    matrices = dict.fromkeys(("P0", "P1", "P2", "P3"), projection) | {
        "R0_rect": np.eye(3),
        "Tr_velo_to_cam": np.column_stack([level, -level @ camera.centre]),
        "Tr_imu_to_velo": np.eye(3, 4),
    }
    return "".join(f"{name}:{''.join(f' {x + 0.0:.12e}' for x in each.flat)}\n" for name, each in matrices.items())


def _write_part(folder: Path, export: PartExport, names: dict[int, str], shown: dict[int, Part]) -> None:
    """`names` and `shown` have the number and the share of the part of each camera that has pictures."""
    for index, name in names.items():
        layout.write_text(folder / "calib" / f"{name}.txt", _calibration(export.cameras[index]))
        _COUNTING.write_frames(folder / "frames" / f"{name}.csv", shown[index])

    def file_name(camera: int, frame: int) -> str:
        return f"image_02/{names[camera]}/{_COUNTING.frames(shown[camera], frame):06d}.png"

    for instants, rows in export.chunks():
        views = export.views(rows)
        for index, name in names.items() if export.labelled else ():
            view, own = views[index], shown[index]
            frames = _COUNTING.frames(own, instants.frame[export.source.shows(index, instants.frame)])
            objects = _objects(view, _COUNTING.frames(own, view.rows.tracks.frame), export.source)
            # The sort is stable, and some readers take a frame's rows to be together.
            ordered = sorted(_ignored(view.camera, frames) + objects, key=lambda row: row[0])
            layout.append(folder / "label_02" / f"{name}.txt", "".join(text for _, text in ordered))
            export.append_box_sources(folder / "box_sources" / f"{name}.txt", view.source)
        export.write_pictures(folder, instants, file_name)


def _objects(view: View, frames: Ints, source: DatasetSequence) -> list[tuple[int, str]]:
    """Each one's frame and line."""
    tracks, level = view.rows.tracks, _level_from_world(view.camera)
    cuboids, types = tracks.cuboids, {name: _type(source, name) for name in set(tracks.class_name)}
    location = (cuboids.position - view.camera.centre) @ level.T
    heading = np.column_stack([np.cos(cuboids.yaw), np.sin(cuboids.yaw)]) @ level[:, :2].T
    rotation_y = np.arctan2(-heading[:, 2], heading[:, 0])
    alpha = wrap_angle(rotation_y - np.arctan2(location[:, 0], location[:, 2]))
    truncated = np.digitize(view.inside, _INSIDE)
    occluded = np.where(view.marked_hidden, _MARKED_HIDDEN, np.digitize(view.uncovered, _UNCOVERED))
    numbers = np.column_stack([truncated, occluded, alpha, view.clipped, cuboids.size[:, ::-1], location, rotation_y])
    columns = (frames.tolist(), tracks.id.tolist(), tracks.class_name, layout.rounded(numbers, 6))
    return [(frame, _ROW % (frame, id_, types[name], *row)) for frame, id_, name, row in zip(*columns, strict=True)]


def _ignored(camera: Camera, frames: Ints) -> list[tuple[int, str]]:
    bounds = [(*np.min(outline, axis=0), *np.max(outline, axis=0)) for outline in camera.ignored]
    return [(frame, _DONT_CARE % (frame, *box)) for frame in frames.tolist() for box in bounds]
