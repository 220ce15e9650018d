"""COCO's detection format: a file for each split, with video, frame and track numbers added as CocoVID has them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.formats.dataset import Dataset
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import Items, rounded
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
            for export in exports(dataset, split=split):
                videos += _write_part(folder / "images" / split, export, categories, images, annotations)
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
    """People are 1, as in COCO."""
    return {name: index + 1 for index, name in enumerate(layout.class_names(dataset, instead_of_people=[PERSON]))}


def _write_part(
    folder: Path, export: PartExport, categories: dict[str, int], images: Items, annotations: Items
) -> list[dict[str, object]]:
    """Returns its videos."""
    part, parts = export.part, export.dataset.parts
    earlier = parts[: parts.index(part)]
    first_video = 1 + sum(len(each.source.cameras) for each in earlier)
    first_image = 1 + sum(len(each.source.cameras) * len(each.instants) for each in earlier)
    videos = [(export.path.relative_to(part.split) / name).as_posix() for name in export.camera_names]

    def file_name(camera: int, frame: int) -> str:
        return f"{videos[camera]}/{frame:08d}.jpg"

    for instants, rows in export.chunks():
        missing = export.write_pictures(folder, instants, file_name)
        for index, view in enumerate(export.views(rows)):
            camera, records = view.camera, _records(view, part.source.classes, categories)
            for record, source in zip(records, view.sources, strict=True) if export.tight else ():
                record["box_source"] = source
            for number, place, time, done, people in export.frames(instants, view.rows):
                if (index, number) in missing:
                    continue
                image_id = first_image + index * len(part.instants) + place
                file = {"file_name": file_name(index, number), "width": camera.width, "height": camera.height}
                where = {"video_id": first_video + index, "frame_id": place, "frame": number, "time": rounded(time, 6)}
                images.add({"id": image_id, **file, **where, "done": done})
                for record, identity in zip(records[people], view.rows.tracks.id[people].tolist(), strict=True):
                    if attributes := part.source.attributes_at(identity, number):
                        record["attributes"] = attributes
                for record in records[people] + _crowds(camera, done, categories) if export.labelled else ():
                    # From 1: pycocotools takes a match with annotation 0 for no match.
                    annotations.add({"id": annotations.count + 1, "image_id": image_id, **record})
    about = {"sequence": part.source.name, "fps": layout.rate_of(part)}
    return [
        {"id": first_video + index, "name": videos[index], **about, "camera": camera}
        for index, camera in enumerate(cameras_json.to_records(export.cameras))
    ]


def _records(view: View, classes: Mapping[int, str], categories: dict[str, int]) -> list[dict[str, object]]:
    columns = (view.rows.tracks.id.tolist(), rounded(view.box, 2), rounded(view.visibility, 3), view.rows.origins)
    return [
        {
            "category_id": categories[classes[number]],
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


def _crowds(camera: Camera, done: bool, categories: dict[str, int]) -> list[dict[str, object]]:
    """Where people may be who have no label: in the ignored areas, and anywhere if the frame is not done."""
    whole = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [camera.width, camera.height]
    crowds: list[dict[str, object]] = []
    for outline in camera.ignored if done else [whole]:
        low, size = np.min(outline, axis=0), np.ptp(outline, axis=0)
        shape = {"bbox": rounded([*low, *size], 2), "area": rounded(size.prod(), 2), "iscrowd": 1}
        shape |= {"segmentation": [rounded(np.ravel(outline), 2)], "instance_id": -1}
        crowds += [{"category_id": category, **shape} for category in categories.values()]
    return crowds
