"""COCO's data sets, and its results: a list of `image_id`, `category_id`, `bbox` and `score`.

Results know no cameras or frames. A data set beside them names each image's file; without one, they are one camera's,
and `image_id` is its frame number or its file's name.
"""

from collections.abc import Mapping, Set
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from annotator.formats.boxes import MAX_PIXELS, Boxes, BoxList, class_named, identity_among, identity_text
from annotator.formats.class_lists import COCO_IDS, COCO_NAMES
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Document, Mark, open_json

recognises_results = Mark((".json",), r'(?s)\A\s*\[\s*\{.*"image_id"')
_starts_a_data_set = Mark(
    (".json",),
    r'(?s)\A\s*\{.*"(images|annotations|categories)"\s*:\s*\[\s*\{[^{}]*'
    r'"(file_name|image_id|category_id|segmentation|supercategory|id"[^{}]*"name|name"[^{}]*"id)"',
)
# Label Studio puts such a list of classes beside YOLO's files.
_lists_only_classes = Mark((".json",), r'(?s)\A(?!.*"(images|annotations)")(?=.{0,8000}\Z).*\}\s*\Z')

_Place = Annotated[FiniteFloat, Field(ge=-MAX_PIXELS, le=MAX_PIXELS)]
_Extent = Annotated[FiniteFloat, Field(ge=0, le=MAX_PIXELS)]
_IDENTITY = AliasChoices("identity", "global_id", "person_id", "instance_id", "track_id", "tracking_id", "object_id")


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[_Place, _Place, _Extent, _Extent]
    score: FiniteFloat = Field(1.0, validation_alias=AliasChoices("score", "confidence", "conf"))
    iscrowd: bool | None = None
    ignore: Any = None
    # Detectron2's: 0 for corners.
    bbox_mode: Any = None
    area: Any = None
    # SAHI adds it to results.
    category_name: Any = None
    identity: Any = Field(None, validation_alias=_IDENTITY)
    attributes: Any = None
    # Ultralytics adds it to results.
    file_name: str | None = None


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: _Extent | None = None
    height: _Extent | None = None
    video_id: Any = None
    # Only our own export has it.
    done: Any = None


class _Category(BaseModel):
    id: int
    name: str
    supercategory: str | None = None


class _DataSet(BaseModel):
    images: list[_Image]
    categories: list[_Category] = []
    videos: list[dict[str, Any]] = []


def recognises_data_set(path: Path) -> bool:
    return _starts_a_data_set(path) and not _lists_only_classes(path)


def data_sets_beside(path: Path) -> list[Path]:
    return [other for other in sorted(path.parent.glob("[!.]*.json")) if recognises_data_set(other)]


def read_results(path: Path, target: Target) -> Boxes:
    if len(beside := data_sets_beside(path)) > 1:
        raise InputError(f"both {beside[0].name} and {beside[1].name} could list its images; keep one beside it", path)
    data_set = open_json(beside[0], MAX_LARGE_JSON_BYTES).read(_DataSet) if beside else None
    return _read(open_json(path, MAX_LARGE_JSON_BYTES), (), data_set, BoxList(path, target))


def read_data_set(path: Path, target: Target) -> Boxes:
    document = open_json(path, MAX_LARGE_JSON_BYTES)
    data_set, found = document.read(_DataSet), BoxList(path, target)
    return _read(document, ("annotations",), data_set, found) if "annotations" in document.data else found.boxes()


def _labels(used: Set[int], categories: list[_Category], found: BoxList) -> dict[int, str]:
    """Of each category that has a box."""
    names = {each.id: each.name for each in categories}
    if not categories:
        # COCO's categories start at 1, with people. Only YOLO's numbering has a 0, and it leaves no gaps.
        names = dict(zip(count() if 0 in used else COCO_IDS, COCO_NAMES, strict=False))
        if used - {0}:
            found.note(f"nothing names its categories, so they were numbered as in {'YOLO' if 0 in used else 'COCO'}.")
    elif 0 in used and 0 not in names:
        # Where the list cannot explain the numbers, none of its names can be trusted.
        names = dict(enumerate(names[key] for key in sorted(names))) if max(used) < len(names) else {}
        meaning = f"0 was read as {names[0][:50]}, and so on" if names else "its names were not used"
        found.note(f"its categories count from 0, but the data set's list has no 0, so {meaning}.")
    labels = {each: class_named(names.get(each, "")) or f"category {each}"[:50] for each in used}
    for each in categories:
        if (group := class_named(each.supercategory or "")) not in ("", "none"):
            found.target.supercategories[class_named(each.name)] = group
    return labels


def _has_corners(annotation: _Annotation) -> bool:
    left, top, right, bottom = annotation.bbox
    if annotation.bbox_mode is not None or not isinstance(annotation.area, int | float):
        return bool(annotation.bbox_mode == 0)
    area = (right - left) * (bottom - top)
    return left < right and area < 0.9 * right * bottom and 0.999 * area < annotation.area < 1.001 * area


def _of_other_sequences(data_set: _DataSet, found: BoxList) -> set[str]:
    """The images, in our own export of several sequences."""
    sequences = {str(each.get("id")): str(each["sequence"]) for each in data_set.videos if "sequence" in each}
    if len(names := sorted(set(sequences.values()))) < 2:
        return set()
    own = names[found.target.among(names, found.path)]
    return {str(each.id) for each in data_set.images if sequences.get(str(each.video_id)) != own}


def _read(document: Document, keys: tuple[str, ...], data_set: _DataSet | None, found: BoxList) -> Boxes:
    annotations = document.read(list[_Annotation], *keys)
    images: Mapping[str, _Image] = {str(each.id): each for each in data_set.images} if data_set else {}
    others, kept = _of_other_sequences(data_set, found) if data_set else set(), dict[int, _Annotation]()
    names: dict[str, str] = {}
    for row, each in enumerate(annotations):
        if data_set and str(each.image_id) not in images:
            cause = f"the data set {'' if keys else 'beside it '}has no image {str(each.image_id)[:100]}"
            raise document.error(cause, *keys, row, "image_id")
        if each.ignore == 1 and not each.iscrowd:
            found.leave_out("marked to be ignored")
        elif each.iscrowd or (image := str(each.image_id)) in others:
            found.leave_out("crowd regions" if each.iscrowd else "of other sequences")
        else:
            names[image], kept[row] = images[image].file_name if images else each.file_name or image, each
    ours = any(each.done is not None for each in images.values())
    pictures = dict(zip(names, found.named(list(names.values()), by_frame=ours), strict=True))
    for image, picture in pictures.items():
        found.check(*picture, names[image], lambda cause: InputError(cause, found.path))
    stated = {each.category_id: each.category_name for each in kept.values() if isinstance(each.category_name, str)}
    categories = [_Category(id=key, name=name) for key, name in stated.items()]
    categories = categories or (data_set.categories if data_set else [])
    labels = _labels({each.category_id for each in kept.values()}, categories, found)
    if corners := 2 * sum(map(_has_corners, kept.values())) > len(kept):
        found.note("by its bbox_mode or area, a bbox ends with the right and bottom, so it was read like that.")
    sizes = {key: (each.width or 0, each.height or 0) for key, each in images.items()}
    for each in kept.values():
        image, identity = str(each.image_id), (identity_text(each.identity), False)
        if not identity[0] and isinstance(each.attributes, dict):
            identity = identity_among(each.attributes)
        left, top, width, height = each.bbox
        box = (left, top, width - left, height - top) if corners else each.bbox
        found.add(pictures[image], box, each.score, labels[each.category_id], identity, sizes.get(image))
    return found.boxes()
