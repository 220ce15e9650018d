"""The names of classes that a file of boxes gives only by number."""

import re
from pathlib import Path

from pydantic import TypeAdapter

from annotator.formats.boxes import class_named
from calibration.readers.files import Mark, open_yaml, read_text

COCO_IDS = [each for each in range(1, 91) if each not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
COCO_NAMES = re.split(
    r",\s*",
    """person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, stop sign,
    parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella,
    handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard,
    surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange,
    broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv, laptop,
    mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors,
    teddy bear, hair drier, toothbrush""",
)
is_data_yaml = Mark((".yaml", ".yml"), r"(?m)^names\s*:")
_NAMES: TypeAdapter[list[str] | dict[int, str]] = TypeAdapter(list[str] | dict[int, str])
_LISTS = ("*.yaml", "*.yml", "classes.txt", "*.names", "labels.txt", "*.labels")
# As from labels/train/C1 to a data set's own folder.
_FOLDERS_UP = 4


def is_class_list(path: Path) -> bool:
    return any(map(path.match, _LISTS)) and (path.suffix not in (".yaml", ".yml") or is_data_yaml(path))


def class_list_near(folder: Path) -> Path | None:
    """In the folder, or in the nearest above it that has one."""
    for each in [folder.absolute(), *folder.absolute().parents][:_FOLDERS_UP]:
        for pattern in _LISTS:
            if found := [path for path in sorted(each.glob(pattern)) if path.is_file() and is_class_list(path)]:
                return min(found, key=lambda path: path.stem != "data")
    return None


def names_in(path: Path) -> dict[int, str]:
    """By number, from 0."""
    listed = open_yaml(path).read(_NAMES, "names") if is_data_yaml(path) else read_text(path).strip().split("\n")
    return {key: class_named(name) for key, name in (enumerate(listed) if isinstance(listed, list) else listed.items())}
