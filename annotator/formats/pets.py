"""PETS 2009's labels, in CVML: boxes in one view, which become people standing on the ground."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated
from xml.parsers import expat

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from annotator.data.classes import PERSON_SIZE
from annotator.data.tables import Tracks
from annotator.formats.csv_rows import Whole
from annotator.formats.labels import MAX_COORDINATE_M, MAX_SIZE_M, MIN_SIZE_M, Labels
from annotator.formats.pairing import plain_name
from annotator.formats.target import Target
from annotator.wording import count_of
from calibration.arrays import Ints
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.readers import cameras_json
from calibration.readers.files import Mark, describe, read_text
from calibration.standing import stand_in_boxes

recognises = Mark((".xml",), r"(?s)<dataset\b.*<frame\b")


class _Frame(BaseModel):
    number: Whole


class _Object(BaseModel):
    id: Whole


class _Box(BaseModel):
    xc: FiniteFloat
    yc: FiniteFloat
    w: Annotated[FiniteFloat, Field(gt=0)]
    h: Annotated[FiniteFloat, Field(gt=0)]


_ELEMENTS: dict[str, type[BaseModel]] = {"frame": _Frame, "object": _Object, "box": _Box}


def _elements(path: Path) -> Iterator[tuple[int, BaseModel]]:
    """In the file's order, each with its line."""
    parser, found = expat.ParserCreate(), []
    parser.StartElementHandler = lambda tag, attributes: found.append((parser.CurrentLineNumber, tag, attributes))
    try:
        parser.Parse(read_text(path), True)
    except expat.ExpatError as error:
        raise InputError(f"the XML is cut off or damaged ({error})", path, error.lineno) from error
    for line, tag, attributes in found:
        try:
            if tag in _ELEMENTS:
                yield line, _ELEMENTS[tag].model_validate(attributes)
        except ValidationError as error:
            raise InputError(describe(error, [tag]), path, line) from error


def read(path: Path, target: Target) -> Labels:
    # The published labels are those of view 1.
    view_1 = next((index for index, name in enumerate(target.names) if plain_name(name) == ("view", "1")), None)
    index = target.camera_of(path, view_1)
    (camera,), pictures = cameras_json.placed([target.playback.cameras[index]], path), target.pictures
    listed, person = [], None
    rows: dict[tuple[int, int], list[float]] = {}
    for line, element in _elements(path):
        if isinstance(element, _Frame):
            if pictures and element.number not in pictures[index]:
                raise InputError(f"camera {camera.name} has no frame {element.number}", path, line)
            listed.append(element.number)
        elif isinstance(element, _Object):
            person = element.id
        elif isinstance(element, _Box):
            if person is None or not listed or (listed[-1], person) in rows:
                raise InputError("each person must have one box in a frame", path, line)
            left, top = element.xc - element.w / 2, element.yc - element.h / 2
            rows[listed[-1], person] = [line, left, top, element.w, element.h]
    (picture, ids), table = np.array([*rows], np.int64).reshape(-1, 2).T, np.reshape([*rows.values()], (-1, 5))
    feet, heights, stands = stand_in_boxes(camera, table[:, 1:])
    if not (stands := stands & (np.abs(feet).max(axis=1) < MAX_COORDINATE_M)).all():
        cause = f"this box does not stand on the ground in {camera.name}; is it another camera's?"
        raise InputError(cause, path, int(table[stands.argmin(), 0]))
    size = np.tile(PERSON_SIZE, (len(ids), 1))
    for number in np.unique(ids):
        size[ids == number, 2] = np.median(heights[ids == number]).clip(MIN_SIZE_M, MAX_SIZE_M)
    tracks = Tracks(picture, ids, Cuboids(feet, size, np.zeros(len(ids))), np.ones(len(ids)))
    target.notes.append(f"The people stand where the bottoms of their boxes in {camera.name} meet the ground.")
    return _at_frames(tracks, np.unique(np.array(listed, np.int64)), target, index)


def _at_frames(tracks: Tracks, pictures: Ints, target: Target, camera: int) -> Labels:
    """From the camera's own picture numbers, which differ from the sequence's frames if it started late."""
    frames = target.playback.instants.frame
    if not len(frames):
        return Labels(tracks, pictures)
    shown, first = np.unique(target.playback.pictures_at(camera, frames), return_index=True)
    if unshown := len(np.setdiff1d(pictures, shown)):
        target.notes.append(
            f"Left out the labels of {count_of(unshown, 'picture')} that the sequence has no frame for."
        )
    tracks = tracks[np.isin(tracks.frame, shown)]
    renumbered = replace(tracks, frame=frames[first[np.searchsorted(shown, tracks.frame)]])
    return Labels(renumbered, frames[first[np.isin(shown, pictures)]])
