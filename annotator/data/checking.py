"""Checking the arrays that a researcher's code hands over, so that an error says what was expected."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.data.tables import Instants, Tracks
from calibration.cuboid import Cuboids
from calibration.errors import InputError


def described(value: object) -> str:
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return f"{type(value).__name__} of shape {tuple(shape)}"
    if isinstance(value, tuple | list):
        return f"{type(value).__name__} of length {len(value)}"
    return "None" if value is None else type(value).__name__


def checked_array(value: Any, shape: tuple[int | str, ...], what: str, kind: type = float) -> NDArray[Any]:
    """A name in `shape` stands for any size. A list will do for an array."""
    numbers = "whole numbers" if kind is int else "finite numbers"
    expected = f"{what} must be an array of {numbers} of shape {str(shape).replace(chr(39), '')}"
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{expected}, not {described(value)}: {error}") from None
    if array.shape == (0,):
        array = array.reshape(0, *(size if isinstance(size, int) else 0 for size in shape[1:]))
    fits = (isinstance(size, str) or size == own for size, own in zip(shape, array.shape, strict=True))
    if array.ndim != len(shape) or not all(fits):
        raise InputError(f"{expected}, not {described(value)}")
    good = (np.abs(array) < 2**53) & (array == array.round()) if kind is int else np.isfinite(array)
    if not good.all():
        raise InputError(f"{expected}, but one is {array[~good][0]}")
    return array.astype(np.int64) if kind is int else array


def checked_names(value: Any, count: int, what: str) -> NDArray[Any]:
    names = np.asarray(value, object)
    if names.shape != (count,) or not all(isinstance(each, str) for each in names.tolist()):
        raise InputError(f"{what} must be a list of {count} strings, not {described(value)}")
    return names


def checked_tracks(tracks: object, instants: Instants, what: str) -> Tracks:
    if not isinstance(tracks, Tracks):
        raise InputError(f"{what} must be annotator.data.tables.Tracks, not {described(tracks)}")
    if not isinstance(given := tracks.cuboids, Cuboids):
        raise InputError(f"`cuboids` of {what} must be calibration.cuboid.Cuboids, not {described(given)}")
    frame = checked_array(tracks.frame, ("n",), f"`frame` of {what}", int)
    count = len(frame)
    ids = checked_array(tracks.id, (count,), f"`id` of {what}", int)
    cuboids = Cuboids(
        checked_array(given.position, (count, 3), f"`position` of {what}"),
        checked_array(given.size, (count, 3), f"`size` of {what}"),
        checked_array(given.yaw, (count,), f"`yaw` of {what}"),
    )
    score = checked_array(tracks.score, (count,), f"`score` of {what}")
    names = checked_names(tracks.class_name, count, f"`class_name` of {what}")
    if len(absent := frame[~np.isin(frame, instants.frame)]):
        raise InputError(f"`frame` of {what} must be among the frames of `instants`, but one is {absent[0]}")
    order = np.lexsort((frame, ids))
    if len(twice := order[1:][(np.diff(ids[order]) == 0) & (np.diff(frame[order]) == 0)]):
        row = twice[0]
        raise InputError(f"{what} must have one row for an id and a frame, but id {ids[row]} has two in {frame[row]}")
    return Tracks(frame, ids, cuboids, score, names)
