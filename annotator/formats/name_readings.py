"""The patterns that a folder's names may have, found from how the names vary."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise, product
from string import digits

from natsort import natsorted

from annotator.formats.name_clocks import DAY, HOUR, may_be_interleaved, unrolled
from annotator.formats.name_columns import (
    CAMERA_WORDS,
    FRAME_WORDS,
    Column,
    Time,
    columns_of,
    shape_of,
    times_in,
    without_hashes,
)
from annotator.formats.name_patterns import Pattern, Reading, reading_of, stem
from calibration.readers.cameras_json import MAX_CAMERAS

_CAMERA, _FRAME, _NO_TIME = "{camera}", "{frame}", Time({}, True)
_BLOCKS, _BLOCK = 6, 40
_MOST_VARYING = 4
_MOST_READINGS = 6
_FEW = 5


def readings_of(names: Sequence[str], are_videos: bool = False) -> list[Reading]:
    """The likeliest first. One with a fault comes alone, if there is no other. Names that fit none are left out."""
    starts = range(0, len(names), max(_BLOCK, len(names) // _BLOCKS))
    sample = list(dict.fromkeys([*(name for at in starts for name in names[at : at + _BLOCK]), *names[-_BLOCK:]]))
    readings = list[Reading]()
    # Names that the sample's patterns do not fit join the sample.
    for _ in range(3):
        patterns = _patterns(sample, are_videos)
        if [each.text for each in patterns] == [each.pattern.text for each in readings]:
            break
        readings = [reading_of(pattern, names) for pattern in patterns]
        if readings and readings[0].count == len(names):
            break
        known = {
            *sample,
            *(name for reading in readings[:1] for each in reading.cameras.values() for name in each.names),
        }
        missed = [name for name in names if name not in known]
        sample += missed[:: len(missed) // (2 * _BLOCK) + 1]
    sound = [each for each in readings if not each.fault]
    rolled = [each.pattern.text.replace(_FRAME, "{rolling}") for each in sound if _may_roll_over(each)]
    rolled += [each.pattern.text.replace("{hour}", "{rolling_hour}") for each in sound if _may_jump(each)]
    rolled += [each.pattern.text.replace(_FRAME, "{minute}{second}") for each in sound if _may_pass_an_hour(each)]
    return [*sound, *(reading_of(Pattern(text), names) for text in rolled)] or readings[:1]


def _local_times(reading: Reading) -> list[list[int]]:
    """Of each camera, if they are a wall clock's."""
    pattern = reading.pattern
    if "hour" not in pattern.fields or "zone" in pattern.fields:
        return []
    return [
        list(each.times or sorted(named.time or 0 for named in filter(None, map(pattern.read, each.names))))
        for each in reading.cameras.values()
    ]


def _may_jump(reading: Reading) -> bool:
    # With AM and PM, only summer time makes a dated clock jump.
    has_halves = {"am_pm", "year"} <= set(reading.pattern.fields)
    shortened = (times[-1] - times[0] - max(own := unrolled(times)) + min(own) for times in _local_times(reading))
    return any(0 < each <= (HOUR if has_halves else DAY) for each in shortened)


def may_repeat_an_hour(reading: Reading) -> bool:
    return any(map(may_be_interleaved, _local_times(reading)))


def may_ignore_the_day(reading: Reading) -> bool:
    """It ignores a number in front of the clock time or the frame, although that may be the day."""
    text, cameras = reading.pattern.text, reading.cameras.values()
    if re.search(r"\{number\}.*\{hour\}", text):
        return "{year}" not in text and any(times[-1] < DAY for times in _local_times(reading))
    return bool(re.search(r"\{number\}.*\{frame\}$", text) and not reading.pattern.is_timed) and any(
        len({stem(name).rstrip(digits) for name in each.names}) <= len(each.names) / 2
        and natsorted(each.names, stem) != [*each.names]
        for each in cameras
    )


def _may_roll_over(reading: Reading) -> bool:
    """A camera's IMG_9999 is followed by IMG_0001."""
    return not reading.pattern.is_timed and any(
        each.numbers
        and each.numbers[-1] in (999, 9999, 99999)
        and each.numbers[0] <= 1
        and max(later - earlier for earlier, later in pairwise(each.numbers)) > each.numbers[-1] / 2
        for each in reading.cameras.values()
    )


def _may_pass_an_hour(reading: Reading) -> bool:
    """As minutes and seconds, 5959 is followed by 0000."""
    return (
        reading.pattern.fields.count("frame") == 1
        and not reading.pattern.is_timed
        and any(
            each.numbers
            and each.numbers[0] < 100
            and 5900 <= each.numbers[-1] < 6000
            and all(number % 100 < 60 for number in each.numbers)
            and max(later - earlier for earlier, later in pairwise(each.numbers)) > 3000
            for each in reading.cameras.values()
        )
    )


def _with_fractions(stems: dict[str, str]) -> dict[str, str]:
    """Many programs print a time on the full second without its fraction."""
    parts = [match for each in stems.values() if (match := re.fullmatch(r"(.*[0-9])\.([0-9]+)", each))]
    if 3 * len(parts) < len(stems):
        return stems
    zeros = {shape_of(each[1]): "." + "0" * len(each[2]) for each in sorted(parts, key=lambda each: -len(each[2]))}
    return {name: each + zeros.get(shape_of(each), "") for name, each in stems.items()}


def _patterns(names: Sequence[str], are_videos: bool) -> list[Pattern]:
    stems = {name: each for name in names if re.search("[0-9]", each := stem(name))}
    if not stems:
        return []
    stems = _with_fractions(stems)
    readings = _candidates(stems, are_videos)
    if len(readings) != 1 or readings[0].fault or len(readings[0].cameras) > 1 or readings[0].count < len(stems):
        # A name unlike all the others is a stray, such as a copy or a floor plan.
        shapes = dict(zip(stems, map(shape_of, without_hashes([*stems.values()])), strict=True))
        counts = Counter(shapes.values())
        usual = {name: stems[name] for name, shape in shapes.items() if counts[shape] > 1}
        if len(usual) < len(stems) and max(counts.values()) >= _FEW * (len(stems) - len(usual)) / 2:
            readings = _candidates(usual, are_videos) if usual else readings
    return [each.pattern for each in readings]


def _candidates(stems: Mapping[str, str], are_videos: bool) -> list[Reading]:
    columns = columns_of(without_hashes([*stems.values()]))
    times = times_in(columns, are_videos)

    def tried(time: Time) -> list[Reading]:
        texts = dict.fromkeys(_text(columns, {**time.fields, **roles}) for roles in _roles(columns, time, are_videos))
        return [each for text in texts if (each := reading_of(Pattern(text), stems)).count == len(stems)]

    found = [each for time in times for each in tried(time)]
    is_timed = any(not each.fault and _is_timed(each) and not _are_stills(each) for each in found)
    if not (are_videos or (is_timed and any(time.is_sure for time in times))):
        untimed = tried(_NO_TIME)
        found = [*untimed, *found] if not is_timed else [*found, *untimed]
    sound = [each for each in found if not each.fault and len(each.cameras) <= MAX_CAMERAS]
    return _distinct(_likely(sound, are_videos))[:_MOST_READINGS] or found[:1]


def _roles(columns: Sequence[Column], time: Time, are_videos: bool) -> Iterator[dict[int, str]]:
    """What each varying column may be. The last number comes first as the frame."""
    numbers = [place for place, each in enumerate(columns) if each.is_number and place not in time.fields]
    varying = [place for place, each in enumerate(columns) if each.varies and place not in time.fields]
    counters = [place for place in varying if place in numbers]
    cameras = [place for place in counters if columns[place].word in CAMERA_WORDS and columns[place].width <= 3]
    if not time.fields and counters == cameras and counters[-1:] == numbers[-1:]:
        cameras = cameras[:-1]
    # Where no number varies there is one frame, which several cameras may show.
    still = dict.fromkeys(numbers[-1:] if counters == cameras and not time.fields else [], _FRAME)

    def choices(place: int) -> list[str]:
        column = columns[place]
        if place in cameras:
            return [_CAMERA]
        if not column.is_number:
            return [column.ignored, _CAMERA]
        if are_videos:
            return [column.ignored, _CAMERA] if column.width < 6 else [column.ignored]
        return [_FRAME] if column.word in FRAME_WORDS else [column.ignored, _FRAME, _CAMERA]

    free = [place for place in varying if len(choices(place)) > 1]
    for roles in product(*map(choices, varying)) if len(free) <= _MOST_VARYING else ():
        if time.fields or still or _FRAME in roles:
            yield dict(zip(varying, roles, strict=True)) | still


def _text(columns: Sequence[Column], roles: Mapping[int, str]) -> str:
    """A camera's name takes in the words around it, up to the frame or the time."""
    parts = [roles.get(place, column.ignored) for place, column in enumerate(columns)]
    text = ""
    for _, run in groupby(
        range(len(parts)), lambda at: parts[at] == _CAMERA or not ("{" in parts[at] or parts[at] == "*")
    ):
        places = list(run)
        if varying := [place for place in places if parts[place] == _CAMERA]:
            words = [place for place in places if parts[place].isalnum() and parts[place].lower() not in FRAME_WORDS]
            first, last = min(words + varying), max(words + varying)
            parts[first : last + 1] = [_CAMERA] + [""] * (last - first)
        text += "".join(parts[place] for place in places)
    return text


def _is_timed(reading: Reading) -> bool:
    return all(each.times for each in reading.cameras.values())


def _are_stills(reading: Reading) -> bool:
    """Most of its cameras would have one picture, and there would be more than two of them."""
    return len(reading.cameras) > max(2, reading.count / 2)


def overlap(reading: Reading) -> bool:
    """Its cameras record at the same time."""
    spans = sorted(
        (places[0], places[-1]) for each in reading.cameras.values() if (places := each.times or each.numbers)
    )
    return any(later[0] <= earlier[1] for earlier, later in pairwise(spans))


def _mixes_cameras(reading: Reading) -> bool:
    """It ignores a word that changes back and forth as time goes on, or a number that is part of a word."""
    return re.search(r"\*|[^\W0-9_]\{number\}", reading.pattern.text) is not None


def _miscounts(reading: Reading) -> bool:
    """Its counter does not rise with its time, and is not one that starts again each second."""
    pattern = reading.pattern
    if not pattern.is_timed or _FRAME not in pattern.text or pattern.counts_in_seconds:
        return False
    return is_renumbered(reading) or not all(each.numbers for each in reading.cameras.values())


def _longest_gap(reading: Reading) -> int:
    times = sorted(time for each in reading.cameras.values() for time in each.times or ())
    return max((later - earlier for earlier, later in pairwise(times)), default=0)


def _likely(readings: list[Reading], are_videos: bool) -> list[Reading]:
    def without(unlikely: list[Reading]) -> list[Reading]:
        return [each for each in readings if not any(each is other for other in unlikely)] or readings

    if not are_videos:
        readings = without([each for each in readings if _are_stills(each) and len(each.cameras) > _FEW])
        readings = without(
            [each for each in readings if re.search("[0-9]{4}$", min(each.cameras)) and len(each.cameras) == each.count]
        )
        readings = without([each for each in readings if len(each.cameras) == each.count > 1 and not _is_timed(each)])
    readings = without([each for each in readings if _miscounts(each)])
    # Of day first and month first, the one that goes straight on past midnight.
    gaps = [(each, _longest_gap(each)) for each in readings if "year" in each.pattern.fields and _is_timed(each)]
    unbroken = [set(each.cameras) for each, gap in gaps if gap < HOUR]
    readings = without([each for each, gap in gaps if gap > DAY and set(each.cameras) in unbroken])
    if any(_is_timed(each) and overlap(each) for each in readings):
        readings = without([each for each in readings if _mixes_cameras(each)])
    return readings


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Of readings that put the same files in the same order, only those that differ in their times are rivals."""

    def rank(reading: Reading) -> tuple[bool, bool, bool, int]:
        is_counted = reading.pattern.fields.count("frame") == 1 and not is_renumbered(reading)
        fields = len(reading.pattern.fields) * (not _is_timed(reading))
        return is_renumbered(reading), len(reading.cameras) ** 2 > reading.count, not is_counted, fields

    def timing(reading: Reading) -> list[list[int]]:
        return sorted([time - each.times[0] for time in each.times] for each in reading.cameras.values() if each.times)

    kept = list[Reading]()
    for reading in sorted(readings, key=rank):
        is_useful = _is_timed(reading) or not is_renumbered(reading)
        if not any(each.order == reading.order and (timing(each) == timing(reading) or not is_useful) for each in kept):
            kept.append(reading)
    return kept


def is_renumbered(reading: Reading) -> bool:
    """Its counter starts again, so the names give neither the frame numbers nor the times."""
    for each in reading.cameras.values():
        last = reading.pattern.read(each.names[-1])
        if not each.times and last and each.numbers and last.counters != each.numbers[-1:]:
            return True
    return False
