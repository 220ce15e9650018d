"""COCO's detection format: a file for each split, with video, frame and track numbers added as CocoVID has them."""

from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.formats.dataset import Dataset, Part
from annotator.formats.datasets import layout
from annotator.formats.datasets.layout import Items, rounded
from annotator.formats.datasets.optics import Optics
from annotator.formats.views import View
from calibration.camera import Camera
from calibration.readers import cameras_json


def write(folder: Path, dataset: Dataset) -> list[str]:
    categories = _categories(dataset)
    # One project's sequences agree on who is a person.
    groups = {name: PERSON if dataset.sources[0].is_person(name) else name for name in categories}
    for split in dict.fromkeys(part.split for part in dataset.written):
        with layout.gathering(folder) as images, layout.gathering(folder) as annotations:
            videos = []
            for part in dataset.written:
                if part.split == split:
                    videos += _PartWriter(dataset, part, categories, annotations).write(folder, images)
            document = {
                "info": {"description": f"{dataset.name}: {split}"},
                "licenses": [],
                "categories": [
                    {"id": id_, "name": name, "supercategory": groups[name]} for name, id_ in categories.items()
                ],
                "videos": videos,
                "images": images,
                "annotations": annotations,
            }
            name = "image_info" if split in dataset.withheld and not dataset.answers else "instances"
            layout.write_json(folder / "annotations" / f"{name}_{split}.json", document)
    if all(len(part.done_frames) == len(part.instants) for part in dataset.written):
        return []
    return ["A picture whose frame is not done is covered by a crowd region, so no detection in it counts as false."]


def _categories(dataset: Dataset) -> dict[str, int]:
    """People are 1, as in COCO. Those that only the answers have come last, so the others' ids are the public's."""
    public = {name for classes in dataset.public_classes.values() for name in classes.values()}
    others = {name for source in dataset.sources for name in source.classes.values()} if dataset.answers else set()
    people = sorted(filter(dataset.sources[0].is_person, public), key=lambda name: (name != PERSON, name))
    names = dict.fromkeys([*(people or [PERSON]), *sorted(public), *sorted(others)])
    return {name: index + 1 for index, name in enumerate(names)}


class _PartWriter:
    def __init__(self, dataset: Dataset, part: Part, categories: dict[str, int], annotations: Items) -> None:
        self._dataset, self._part, self._categories, self._annotations = dataset, part, categories, annotations
        earlier = dataset.parts[: dataset.parts.index(part)]
        self._first_video = 1 + sum(len(each.source.cameras) for each in earlier)
        self._first_image = 1 + sum(len(each.source.cameras) * len(each.instants) for each in earlier)
        # Under the split's folder of images.
        self._home = layout.part_path(dataset, part).relative_to(part.split)
        self._names = layout.camera_names(part.source)

    def write(self, folder: Path, images: Items) -> list[dict[str, object]]:
        """Returns its videos."""
        dataset, part, optics = self._dataset, self._part, Optics(self._dataset, self._part.source)
        root, labelled = folder / "images" / part.split, dataset.shows_labels(part)
        for instants, rows in dataset.chunks(part):
            missing = optics.write_pictures(instants, lambda camera, frame: root / self._file_name(camera, frame))
            for index, view in enumerate(optics.views(rows)):
                camera, records = view.camera, self._records(view)
                frames = layout.frames_of(instants, view.rows.tracks.frame)
                for (frame, people), time, done in zip(
                    frames, rounded(instants.time, 6), part.done(instants), strict=True
                ):
                    if (index, frame) in missing:
                        continue
                    place = int(part.places(frame))
                    image_id = self._first_image + index * len(part.instants) + place
                    size = {"width": camera.width, "height": camera.height}
                    where = {"video_id": self._first_video + index, "frame_id": place, "frame": frame, "time": time}
                    images.add(
                        {"id": image_id, "file_name": self._file_name(index, frame), **size, **where, "done": done}
                    )
                    for record in records[people.start : people.stop] + (
                        self._crowds(camera, done) if labelled else []
                    ):
                        # From 1: pycocotools takes a match with annotation 0 for no match.
                        self._annotations.add({"id": self._annotations.count + 1, "image_id": image_id, **record})
        records = cameras_json.to_records(optics.cameras)
        return [
            {"id": self._first_video + index, "name": (self._home / name).as_posix(), "sequence": part.source.name}
            | {"fps": layout.rate_of(part), "camera": records[index]}
            for index, name in enumerate(self._names)
        ]

    def _file_name(self, camera: int, frame: int) -> str:
        return (self._home / self._names[camera] / f"{frame:08d}.jpg").as_posix()

    def _records(self, view: View) -> list[dict[str, object]]:
        columns = (view.rows.tracks.id.tolist(), rounded(view.box, 2), rounded(view.visibility, 3), view.rows.origins)
        return [
            {
                "category_id": self._categories[self._part.source.classes[number]],
                "bbox": box,
                "area": round(box[2] * box[3], 2),
                "iscrowd": 0,
                "segmentation": [],
                "instance_id": number,
                "visibility": visibility,
                "origin": origin,
            }
            for number, box, visibility, origin in zip(*columns, strict=True)
        ]

    def _crowds(self, camera: Camera, done: bool) -> list[dict[str, object]]:
        """Where people may be who have no label: in the ignored areas, and anywhere if the frame is not done."""
        whole = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [camera.width, camera.height]
        crowds: list[dict[str, object]] = []
        for outline in camera.ignored if done else [whole]:
            low, size = np.min(outline, axis=0), np.ptp(outline, axis=0)
            shape = {"bbox": rounded([*low, *size], 2), "area": rounded(size.prod(), 2), "iscrowd": 1}
            shape |= {"segmentation": [rounded(np.ravel(outline), 2)], "instance_id": -1}
            crowds += [{"category_id": category, **shape} for category in self._categories.values()]
        return crowds
