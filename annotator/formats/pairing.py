"""Which recording belongs to which camera of a calibration, as far as their names tell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence


def plain_name(name: str) -> tuple[str, ...]:
    """Its words and numbers, without case, punctuation or leading zeros: `View_001` is `view 1`."""
    words = re.findall(r"[0-9]+|[^\W0-9_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(word.lstrip("0") or "0" for word in words)


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", name)))


def _alike(recordings: Sequence[str], cameras: Sequence[str], key: Callable[[str], Hashable]) -> dict[str, str]:
    """The pairs whose key no third name has."""
    counts, by_key = Counter(map(key, [*recordings, *cameras])), {key(name): name for name in cameras}
    found = {name: by_key[key(name)] for name in recordings if key(name) in by_key and counts[key(name)] == 2}
    return {recording: camera for recording, camera in found.items() if key(recording)}


def _counted_from(names: Sequence[str]) -> int | None:
    """0 or 1, if the names count up from there without a gap."""
    numbers = sorted(map(_numbers, names))
    return next((start for start in (0, 1) if numbers == [(start + step,) for step in range(len(names))]), None)


def pair(recordings: Sequence[str], cameras: Sequence[str], subset_by_number: bool) -> tuple[dict[str, str], bool]:
    """The camera of each recording for which the names leave no doubt, and whether more than names was needed."""
    named = _alike(recordings, cameras, plain_name) | _alike(recordings, cameras, str.casefold)
    starts = {_counted_from(recordings), _counted_from(cameras)}
    if starts == {0, 1} and len(recordings) == len(cameras):
        # Among cam0 to cam3 and cam1 to cam4, equal names could be the very pairs that are wrong.
        in_order = zip(sorted(recordings, key=_numbers), sorted(cameras, key=_numbers), strict=True)
        return ({}, False) if named else (dict(in_order), True)
    if named:
        return named, False
    if len(recordings) == len(cameras) == 1:
        return {recordings[0]: cameras[0]}, False
    numbered = _alike(recordings, cameras, _numbers)
    same_start = ((0,) in map(_numbers, recordings)) == ((0,) in map(_numbers, cameras))
    complete = len(numbered) == len(recordings) and (subset_by_number or len(numbered) == len(cameras))
    return (numbered, True) if complete and same_start else ({}, False)
