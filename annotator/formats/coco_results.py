"""COCO results: a list of `image_id`, `category_id`, `bbox` and `score`.

The format knows no cameras or frames. A COCO data set file beside it names each image's file; without one, the
results are one camera's, and `image_id` is its frame number or its file's name.
"""

import re
from array import array
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from annotator.data.tables import Detections
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.detections_csv import MAX_PIXELS, from_rows
from annotator.formats.recordings import frame_number
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

recognises = Mark((".json",), r'(?s)\A\s*\[\s*\{.*"image_id"')
_is_data_set = Mark((".json",), r'(?s)\A\s*\{.*"(file_name|category_id|categories)"')

_COCO_IDS = [each for each in range(1, 91) if each not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
_COCO_NAMES = re.split(
    r",\s*",
    """person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, stop sign,
    parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella,
    handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard,
    surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange,
    broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv, laptop,
    mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors,
    teddy bear, hair drier, toothbrush""",
)

_Place = Annotated[FiniteFloat, Field(ge=-MAX_PIXELS, le=MAX_PIXELS)]
_Extent = Annotated[FiniteFloat, Field(ge=0, le=MAX_PIXELS)]


class _Result(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[_Place, _Place, _Extent, _Extent]
    score: FiniteFloat


class _Image(BaseModel):
    id: int | str
    file_name: str


class _Category(BaseModel):
    id: int
    name: str


class _DataSet(BaseModel):
    images: list[_Image]
    categories: list[_Category] = []


def _data_set_beside(path: Path) -> _DataSet | None:
    found = [other for other in sorted(path.parent.glob("[!.]*.json")) if _is_data_set(other)]
    if len(found) > 1:
        raise InputError(f"both {found[0].name} and {found[1].name} could list its images; keep one beside it", path)
    return open_json(found[0], MAX_LARGE_JSON_BYTES).read(_DataSet) if found else None


def _labels(results: list[_Result], data_set: _DataSet | None) -> dict[int, str]:
    """Of each category that has a box."""
    used = {result.category_id for result in results}
    if data_set and data_set.categories:
        names = {each.id: each.name for each in data_set.categories}
    else:
        # COCO's categories start at 1, with people. Only YOLO's numbering has a 0, and it leaves no gaps.
        names = dict(zip(count() if 0 in used else _COCO_IDS, _COCO_NAMES, strict=False))
    words = {each: " ".join(re.findall(r"\w[\w./-]*", names.get(each, "")))[:50].strip() for each in used}
    return {each: words[each] or f"category {each}"[:50] for each in used}


def read(path: Path, target: Target) -> Detections:
    document, data_set = open_json(path, MAX_LARGE_JSON_BYTES), _data_set_beside(path)
    results, values = document.read(list[_Result]), array("d")
    files = {str(image.id): image.file_name for image in data_set.images} if data_set else None
    labels, pictures = _labels(results, data_set), dict[str, tuple[int, int]]()

    def picture(image: str, row: int) -> tuple[int, int]:
        if files is not None and image not in files:
            raise document.error(f"the data set beside it has no image {image[:100]}", row, "image_id")
        name = Path((files[image] if files else image).replace("\\", "/"))
        named = None if target.camera else target.named_in(name.with_suffix(""))
        camera, number = target.camera_of(path) if named is None else named, frame_number(name.name[-200:])
        if number is None or number > MAX_WHOLE_NUMBER or (target.pictures and number not in target.pictures[camera]):
            raise document.error(f"camera {target.names[camera]} has no frame {str(name)[:100]}", row, "image_id")
        return number, camera

    for row, result in enumerate(results):
        if (image := str(result.image_id)) not in pictures:
            pictures[image] = picture(image, row)
        values.extend((*pictures[image], *result.bbox, result.score))
    if len(set(pictures.values())) < len(pictures):
        raise InputError("two images have one camera and frame number; put each camera's name in their paths", path)
    return from_rows(values, [labels[result.category_id] for result in results])
