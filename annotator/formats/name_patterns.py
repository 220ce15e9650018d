"""Patterns such as `{camera}_{frame}`, which say where in a file's name its camera, frame and time are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.name_clocks import DAY, HOUR, SECOND, past_midnight, past_the_hour, unrolled
from calibration.errors import InputError

MAX_PATTERN = 1000
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# In nanoseconds.
UNITS = {"seconds": SECOND, "milliseconds": 10**6, "microseconds": 10**3, "nanoseconds": 1}
_CALENDAR = ("year", "month", "day", "hour", "rolling_hour", "minute", "second")
_TIME = {*UNITS, *_CALENDAR, "fraction", "am_pm", "zone"}
SUMMER_ZONES, WINTER_ZONES = "[CEW]EST|BST|(?:[ACEMNP]|A[CEK]|NZ)DT", "[CEW]ET|GMT|(?:[ACEMNP]|A[CEK]|NZ)ST"
# No field gives back what it has taken, so a match takes time in proportion to the name's length.
_NUMBER = r"(?<![0-9])[0-9]{1,30}+(?![0-9])"
_FIELDS = dict.fromkeys(["frame", "rolling", "number", *UNITS], _NUMBER) | dict.fromkeys(_CALENDAR, "[0-9]{1,2}+")
_FIELDS |= {
    "year": "(?:[0-9]{4}|[0-9]{2})",
    "month": f"(?:[0-9]{{1,2}}+|(?i:{'|'.join(MONTHS)})[a-z]*+)",
    "fraction": "[0-9]{1,30}+",
    "am_pm": "[AaPp][Mm]",
    "zone": f"(?:[-+][01][0-9][-_.:]?[0-5][0-9]|{SUMMER_ZONES}|{WINTER_ZONES})",
    "hash": r"[^\W_]++",
}
_WILD = {"*": ".*?", "{camera}": "(.*?)"}
DATED = re.compile(r"(20\d\d[-_./]?\d\d[-_./]?\d\d)(?:/(\d\d))?(?:/|$)")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")
_HASH = re.compile(
    r"(?:_(?:jpe?g|png|bmp|webp|tiff?))?\.rf\.[0-9a-z]+$|[ ._-]*+[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I
)


def stem(name: str) -> str:
    """What is read of a name: it is without its folders, its suffix, a UUID and what Roboflow adds."""
    folders, _, name = name.rpartition("/")
    name = _SUFFIX.sub("", unicodedata.normalize("NFC", name[-255:]))
    if dated := folders.startswith("./") and DATED.match(folders, 2):
        # Recorders keep a folder for each day, and some have one for each hour in it.
        name = f"{dated[1]} {dated[2] + name[2:3] if dated[2] else ''}{name}"
    if ".m" in name or ". m" in name:
        name = re.sub(r"(?<![^\W0-9_])([ap])\. ?m\b\.?", r"\1m", name)
    return _HASH.sub("", name) if len(name) > 32 or ".rf." in name else name


class Named(NamedTuple):
    """What a name says. These sort into the order of the files."""

    camera: str
    # Nanoseconds since 1970 or, without a date, since midnight.
    time: int | None
    counters: tuple[int, ...]
    name: str


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = text
        self.fields = [each for each in re.findall(r"\{([^{}]*)\}", text) if each not in ("number", "hash")]
        if unknown := [each for each in self.fields if each not in (*_FIELDS, "camera")]:
            known = ", ".join(f"{{{each}}}" for each in ["camera", *_FIELDS])
            raise InputError(f"a pattern has no field {{{unknown[0][:40]}}}; the fields are {known}")
        if twice := [each for each, count in Counter(self.fields).items() if count > 1 and each in _TIME]:
            raise InputError(f"the pattern has {{{twice[0]}}} twice; write {{number}} for a number to ignore")
        self._cameras, self._frames = (
            [place for place, each in enumerate(self.fields) if each == kind] for kind in ("camera", "frame")
        )
        self._times = [(place, each) for place, each in enumerate(self.fields) if each in _TIME]
        self._rolling = self.fields.index("rolling") if "rolling" in self.fields else None
        self.counts_in_seconds = re.search(r"\{seconds?\}.\{frame\}", text) is not None
        self.is_timed = bool(self._times)
        first, *others = re.split(r"(\*|\{camera\})", unicodedata.normalize("NFC", text))
        loose = [_WILD[wild] + _rigid(rest) for wild, rest in zip(others[::2], others[1::2], strict=True)]
        # As in fnmatch, only the last wildcard may try again.
        self._regex = re.compile(_rigid(first) + "".join([*(f"(?>{each})" for each in loose[:-1]), *loose[-1:]]), re.S)

    def read(self, name: str) -> Named | None:
        """A typed pattern may spell out the suffix and the hash."""
        match = self._regex.fullmatch(stem(name))
        if not match:
            whole = unicodedata.normalize("NFC", name[name.rfind("/") + 1 :][-255:])
            bare = _SUFFIX.sub("", whole)
            whole = bare if self.text.endswith("{camera}") else whole
            if not (match := self._regex.fullmatch(bare) or self._regex.fullmatch(whole)):
                return None
        values = match.groups()
        try:
            time = _time({field: values[place] for place, field in self._times}) if self._times else None
        except ValueError:
            return None
        camera = "_".join([values[place] for place in self._cameras]).strip(" ._-") if self._cameras else ""
        counters = [int(values[place]) for place in self._frames]
        if self._rolling is not None:
            digits = values[self._rolling]
            counters.append(int(digits if digits >= "5" else f"1{digits}"))
        return Named(camera, time, tuple(counters), name)


def _rigid(text: str) -> str:
    # Many programs print a time on the full second without its fraction.
    if text.endswith(("{second}.{fraction}", "{seconds}.{fraction}")):
        return _rigid(text.removesuffix(".{fraction}")) + r"(?:\.|$)([0-9]{0,30}+)"
    parts = re.split(r"\{([^{}]*)\}", text)
    parts[::2] = [re.escape(each).replace(r"\?", ".") for each in parts[::2]]
    parts[1::2] = [_FIELDS[each] if each in ("number", "hash") else f"({_FIELDS[each]})" for each in parts[1::2]]
    return "".join(parts)


def typed_patterns(text: str | None) -> list[Pattern]:
    """Folders that are named in different ways each have theirs, parted by `|`."""
    if len(text := text or "") > MAX_PATTERN:
        raise InputError(f"a pattern may have at most {MAX_PATTERN:,} characters")
    patterns = [Pattern(each.strip()) for each in text.split("|") if each.strip()]
    if any(not each.fields for each in patterns):
        raise InputError("a pattern says where the frame or the time is, as in {camera}_{frame} or *_{seconds}")
    return patterns


@lru_cache(maxsize=64)
def _day(year: str | None, month: str, day: str | None) -> int:
    if year is None and day is None:
        return 0
    number = int(month) if month.isdigit() else MONTHS.index(month[:3].lower()) + 1
    return (date(int(("20" + (year or "00"))[-4:]), number, int(day or 1)) - date(1970, 1, 1)).days


def _ahead(zone: str) -> int:
    """Of UTC or, for a zone's name, of that zone's winter time."""
    if zone.isalpha():
        return HOUR if re.fullmatch(SUMMER_ZONES, zone) else 0
    return int(zone[:3]) * HOUR + int(zone[0] + zone[-2:]) * 60 * SECOND


def _time(values: dict[str, str]) -> int:
    hour = int(values.get("hour") or values.get("rolling_hour", "0"))
    minute, second = int(values.get("minute", 0)), int(values.get("second", 0))
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError
    if "am_pm" in values:
        hour = hour % 12 + 12 * (values["am_pm"].lower() == "pm")
    time = _day(values.get("year"), values.get("month", "1"), values.get("day")) * DAY
    time += (hour * 3600 + minute * 60 + second) * SECOND + int(values.get("fraction", "")[:9].ljust(9, "0"))
    if zone := values.get("zone"):
        time -= _ahead(zone)
    return time + sum([int(values[unit]) * size for unit, size in UNITS.items() if unit in values])


@dataclass(frozen=True)
class Series:
    """One camera's files in their order, with their numbers, their times or both."""

    names: tuple[str, ...]
    numbers: tuple[int, ...] | None = None
    times: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Reading:
    pattern: Pattern
    cameras: dict[str, Series]
    # Why the files have no order, and the file that shows it.
    fault: tuple[str, str] | None = None

    @property
    def count(self) -> int:
        return sum(len(each.names) for each in self.cameras.values())

    @property
    def order(self) -> list[tuple[str, ...]]:
        return sorted(each.names for each in self.cameras.values())


def reading_of(pattern: Pattern, names: Iterable[str]) -> Reading:
    """Of the names that fit the pattern."""
    by_camera: dict[str, list[Named]] = {}
    for named in filter(None, map(pattern.read, names)):
        by_camera.setdefault(named.camera, []).append(named)
    found = {camera: _series(rows, pattern) for camera, rows in by_camera.items()}
    fault = next((fault for _, fault in found.values() if fault), None)
    return Reading(pattern, {camera: series for camera, (series, _) in found.items()}, fault)


def _series(rows: list[Named], pattern: Pattern) -> tuple[Series, tuple[str, str] | None]:
    rolls = "rolling_hour" in pattern.fields
    if rows[0].time is not None and (rolls or rows[0].time < DAY):
        is_hourless = "minute" in pattern.fields and "hour" not in pattern.fields
        shifted = (unrolled if rolls else past_the_hour if is_hourless else past_midnight)(
            [row.time or 0 for row in rows]
        )
        rows = [row._replace(time=time) for row, time in zip(rows, shifted, strict=True)]
    rows.sort(key=itemgetter(1, 2))
    names, times = tuple(row.name for row in rows), tuple(row.time for row in rows if row.time is not None)
    numbers = tuple(row.counters[0] for row in rows) if len(rows[0].counters) == 1 else None
    for earlier, later in pairwise(rows):
        if earlier[1:3] == later[1:3]:
            cause = f"is also frame {later.counters[0]}" if numbers else "has the same place in the order"
            return Series(names), (f"{earlier.name} {cause}", later.name)
    if numbers and max(numbers) > MAX_WHOLE_NUMBER:
        return Series(names), (f"a frame number is at most {MAX_WHOLE_NUMBER}", names[numbers.index(max(numbers))])
    is_timed = bool(times) and all(earlier < later for earlier, later in pairwise(times))
    if numbers and any(earlier >= later for earlier, later in pairwise(numbers)):
        seconds = sorted(set(times))
        if (
            pattern.counts_in_seconds
            and not is_timed
            and any(later - earlier == SECOND for earlier, later in pairwise(seconds))
        ):
            first, rate = min(numbers), max(numbers) - min(numbers) + 1
            times = tuple(time + (number - first) * SECOND // rate for time, number in zip(times, numbers, strict=True))
            is_timed = True
        numbers = None
    # A counter that starts again in each clip only gives the order.
    return Series(names, numbers or (None if is_timed else tuple(range(len(rows)))), times if is_timed else None), None
