"""COCO results: a list of `image_id`, `category_id`, `bbox` and `score`.

The format knows no cameras or frames. A COCO data set file beside it names each image's file; without one, the
results are one camera's, and `image_id` is its frame number or its file's name.
"""

from array import array
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from annotator.data.classes import PERSON
from annotator.data.tables import Detections
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.detections_csv import MAX_PIXELS, from_rows
from annotator.formats.recordings import frame_number
from annotator.formats.target import Target
from annotator.wording import count_of
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

recognises = Mark((".json",), r'(?s)\A\s*\[\s*\{.*"image_id"')
_is_data_set = Mark((".json",), r'(?s)\A\s*\{.*"(file_name|category_id|categories)"')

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


def _people(results: list[_Result], data_set: _DataSet | None) -> set[int]:
    if data_set and data_set.categories:
        return {each.id for each in data_set.categories if each.name.lower() in (PERSON, "pedestrian", "people")}
    # COCO's categories start at 1, with people. Only YOLO's numbering has a 0, and there that is people.
    return {0} if any(result.category_id == 0 for result in results) else {1}


def read(path: Path, target: Target) -> Detections:
    document, data_set = open_json(path, MAX_LARGE_JSON_BYTES), _data_set_beside(path)
    results, values = document.read(list[_Result]), array("d")
    files = {str(image.id): image.file_name for image in data_set.images} if data_set else None
    people, pictures = _people(results, data_set), dict[str, tuple[int, int]]()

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
        if result.category_id in people:
            if (image := str(result.image_id)) not in pictures:
                pictures[image] = picture(image, row)
            values.extend((*pictures[image], *result.bbox, result.score))
    if len(set(pictures.values())) < len(pictures):
        raise InputError("two images have one camera and frame number; put each camera's name in their paths", path)
    detections = from_rows(values)
    if others := len(results) - len(detections):
        target.notes.append(
            f"{path.name}: left out {count_of(others, 'box', 'boxes')} of other categories than people."
        )
    return detections
