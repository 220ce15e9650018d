"""Which recording belongs to which camera of a calibration, as far as their names tell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise

from annotator.formats.name_columns import CAMERA_WORDS

_Numbers = Mapping[str, tuple[int, ...]]


def folded(name: str) -> str:
    """Without case, and with accents written in one way."""
    return unicodedata.normalize("NFC", name).casefold()


def plain_name(name: str) -> tuple[str, ...]:
    """Its words and numbers, without case, punctuation or leading zeros: `View_001` is `view 1`."""
    words = re.findall(r"[0-9]+|[^\W0-9_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(word.lstrip("0") or "0" for word in words)


def _all_numbers(names: Sequence[str]) -> _Numbers:
    return {name: tuple(map(int, re.findall("[0-9]+", name))) for name in names}


def _telling_numbers(names: Sequence[str]) -> _Numbers:
    """The one after a word for a camera, as in `terrace1-c0`, or else those that differ between the names."""
    marked = {
        name: tuple(
            int(word) for before, word in pairwise(plain_name(name)) if before in CAMERA_WORDS and word.isdecimal()
        )
        for name in names
    }
    if all(marked.values()) and len(set(marked.values())) == len(names):
        return marked
    numbers = _all_numbers(names)
    if len(names) < 2 or len(set(map(len, numbers.values()))) > 1:
        return numbers
    differing = [place for place, values in enumerate(zip(*numbers.values(), strict=True)) if len(set(values)) > 1]
    return {name: tuple(each[place] for place in differing) for name, each in numbers.items()}


def _only(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Those whose recording and camera are in no other."""
    recordings, cameras = (Counter(each[side] for each in pairs) for side in (0, 1))
    return {recording: camera for recording, camera in pairs if recordings[recording] == cameras[camera] == 1}


def _alike(
    recordings: Sequence[str], cameras: Sequence[str], key: Callable[[str], Hashable], own: Callable[[str], Hashable]
) -> dict[str, str]:
    """The pairs whose key no third name has. `own` gives a camera's."""
    counts, by_key = Counter([*map(key, recordings), *map(own, cameras)]), {own(name): name for name in cameras}
    return {
        name: by_key[key(name)] for name in recordings if key(name) and key(name) in by_key and counts[key(name)] == 2
    }


def _contained(recordings: Sequence[str], cameras: Sequence[str]) -> dict[str, str]:
    """One name is a part of the other, as `cam01` is of `int_cam01_img`."""
    words = {name: f" {' '.join(plain_name(name))} " for name in [*recordings, *cameras]}
    worded = {name for name in words if any(word.isalpha() for word in plain_name(name))}

    def holds(long: str, short: str) -> bool:
        return short in worded and words[short] in words[long]

    return _only(
        [(each, camera) for each in recordings for camera in cameras if holds(each, camera) or holds(camera, each)]
    )


def _counted_from(numbers: _Numbers) -> int | None:
    """0 or 1, if they count up from there without a gap."""
    rising = sorted(numbers.values())
    return next((start for start in (0, 1) if rising == [(start + step,) for step in range(len(rising))]), None)


def pair(recordings: Sequence[str], cameras: Sequence[str], subset_by_number: bool) -> tuple[dict[str, str], bool]:
    """The camera of each recording for which the names leave no doubt, and whether more than names was needed."""
    named = _alike(recordings, cameras, plain_name, plain_name) | _alike(recordings, cameras, folded, folded)
    ours, theirs = _telling_numbers(recordings), _telling_numbers(cameras)
    if {_counted_from(ours), _counted_from(theirs)} == {0, 1} and len(recordings) == len(cameras):
        # Among cam0 to cam3 and cam1 to cam4, equal names could be the very pairs that are wrong.
        in_order = zip(sorted(recordings, key=ours.__getitem__), sorted(cameras, key=theirs.__getitem__), strict=True)
        is_plain = ours == _all_numbers(recordings) and theirs == _all_numbers(cameras)
        return ({}, False) if named or (not is_plain and _contained(recordings, cameras)) else (dict(in_order), True)
    if named:
        return named, False
    if len(recordings) == len(cameras) == 1:
        return {recordings[0]: cameras[0]}, False
    for numbers_of in (_all_numbers, _telling_numbers):
        ours, theirs = numbers_of(recordings), numbers_of(cameras)
        numbered = _alike(recordings, cameras, ours.__getitem__, theirs.__getitem__)
        same_start = ((0,) in ours.values()) == ((0,) in theirs.values())
        if same_start and len(numbered) == len(recordings) and (subset_by_number or len(numbered) == len(cameras)):
            return numbered, True
    contained = _contained(recordings, cameras) if len(recordings) * len(cameras) <= 10**5 else {}
    return contained, bool(contained)
