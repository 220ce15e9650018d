"""Files' names set out in columns of words and numbers, and the columns that may hold a time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.name_clocks import past_midnight
from annotator.formats.name_patterns import MONTHS, SUMMER_ZONES, UNITS, WINTER_ZONES, Pattern

CAMERA_WORDS = {"c", "cam", "camera", "view", "ch", "channel", "sensor"}
FRAME_WORDS = {"f", "fr", "frm", "frame", "frames", "img", "image", "pic", "idx", "index", "dsc"}
_TOKEN = re.compile(r"\0|[0-9]+|[^\W0-9_]+|[^\0]")
_WORD = re.compile(r"([^\W_]+)")
_DATES = ("year month day", "day month year", "month day year")
_CLOCK = "hour minute second"
# Of a number: by the digits of a time since 1970, by those of a part of a second, and by the letters after it.
_EPOCHS = dict(zip((10, 13, 16, 19), UNITS, strict=True))
_PARTS = {3: "milliseconds", 6: "microseconds", 9: "nanoseconds"}
_SYMBOLS = {"ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


@dataclass(frozen=True)
class Column:
    values: tuple[str, ...]
    # The letters in front of it, if every name has the same ones.
    word: str

    @property
    def varies(self) -> bool:
        return len(set(self.values)) > 1

    @property
    def is_number(self) -> bool:
        return all(value.isascii() and value.isdigit() for value in self.values)

    @property
    def is_hash(self) -> bool:
        return set(self.values) == {"\0"}

    @property
    def width(self) -> int:
        return max(map(len, self.values))

    @property
    def is_padded(self) -> bool:
        return len(set(map(len, self.values))) == 1

    @property
    def ignored(self) -> str:
        """Its place in a pattern that makes no use of it."""
        if self.varies:
            return "{number}" if self.is_number else "*"
        return "{hash}" if self.is_hash else re.sub(r"[{}*|]", "?", self.values[0])


def shape_of(stem: str) -> str:
    return re.sub("[0-9]+", "0", stem)


def without_hashes(stems: Sequence[str]) -> list[str]:
    """A hash is a word of one length in which letters and digits change places from name to name."""
    words = [_WORD.split(each) for each in stems]
    for step in range(1, min(map(len, words), default=0), 2):
        for place in (step, -1 - step):
            values = [each[place] for each in words]
            if len(values[0]) < 6 or not all(len(each) == len(values[0]) and each.isascii() for each in values):
                continue
            layouts = {re.sub("[A-Za-z]", "a", re.sub("[0-9]", "0", each)) for each in values}
            is_long = len(values[0]) >= 16 and all(re.fullmatch("(?i)(?=.*[a-f].*[a-f])[0-9a-f]+", v) for v in values)
            if is_long or (
                len(layouts) > min(len(set(values)) / 2, 12) and len(layouts) > 1 and "0a" in " ".join(layouts)
            ):
                for each in words:
                    each[place] = "\0"
    return ["".join(each) for each in words]


def columns_of(stems: Sequence[str]) -> list[Column]:
    """Lined up from both ends. What is left in the middle is one column."""
    rows = [_TOKEN.findall(each) for each in stems]

    def is_alike(place: int) -> bool:
        return len({"0" if (token := row[place]).isdigit() else token.isalpha() or token for row in rows}) == 1

    shortest = min(map(len, rows))
    head = next((place for place in range(shortest) if not is_alike(place)), shortest)
    tail = next((place for place in range(shortest) if not is_alike(-1 - place)), shortest)
    if head < max(map(len, rows)):
        tail = min(tail, shortest - head) if head >= tail else tail
        head = min(head, shortest - tail)
        # The middle takes in the varying words at its sides: `door` and `back_yard` are one column.
        while head and not rows[0][head - 1].isdigit() and len({row[head - 1] for row in rows}) > 1:
            head -= 1
        while tail and not rows[0][-tail].isdigit() and len({row[-tail] for row in rows}) > 1:
            tail -= 1
        rows = [[*row[:head], "".join(row[head : len(row) - tail]), *row[len(row) - tail :]] for row in rows]
    columns, word = [], ""
    for values in zip(*rows, strict=True):
        columns.append(Column(values, word))
        if any(character.isalnum() for value in set(values) for character in value):
            word = values[0].lower() if len(set(values)) == 1 and values[0].isalpha() else ""
    return columns


class Time(NamedTuple):
    # The fields of a pattern, by column.
    fields: Mapping[int, str]
    # The columns could hardly be anything else.
    is_sure: bool


def times_in(columns: Sequence[Column], are_videos: bool) -> list[Time]:
    """The ways to read the first time that varies or, if none does, the first time."""
    found, taken = list[list[Time]](), set[int]()
    for start, column in enumerate(columns):
        if start not in taken and (column.is_number or _is_month(column)):
            wholes = (_with_zone(columns, each) for each in _whole(columns, start, are_videos))
            times = [each for whole in wholes for each in _with_fraction(columns, whole)]
            if times:
                found.append(times)
                taken |= {place for each in times if each.is_sure for place in each.fields}
    varying = [times for times in found if any(columns[place].varies for each in times for place in each.fields)]
    return next(iter([times for times in varying if times[0].is_sure] or varying or found), [])


def _is_month(column: Column) -> bool:
    return all(value[:3].lower() in MONTHS for value in column.values)


def _following(columns: Sequence[Column], place: int) -> int | None:
    """The next number, if only what parts the numbers of a date or a time comes before it."""
    between = ""
    for later in range(place + 1, len(columns)):
        if columns[later].is_number or _is_month(columns[later]):
            return later if re.fullmatch(r"(?i)[\W_]{0,3}(?:[thms年月日時时分]|at)?[\W_]?", between) else None
        between += "long" if columns[later].varies or columns[later].is_hash else columns[later].values[0]
    return None


def _whole(columns: Sequence[Column], start: int, are_videos: bool) -> Iterator[Time]:
    """Times that start in this column, without the part of a second that may follow them."""
    first = columns[start]
    after = "".join(each.values[0] for each in columns[start + 1 : start + 2])
    ends_a_word = start > 0 and columns[start - 1].values[0].isalpha() and min(map(len, first.values)) < 2
    if ends_a_word or (first.word in CAMERA_WORDS and first.width < 4):
        return
    clock = _calendar(columns, start, _CLOCK.split())
    for form in (f"{{}} {_CLOCK}", "{} hour minute", *[f"{_CLOCK} {{}}"] * (first.width <= 2)):
        if times := [time for date in _DATES if (time := _calendar(columns, start, form.format(date).split()))]:
            yield from [clock] if are_videos and clock and _is_start_and_end(columns, times[0]) else times
            return
    if clock:
        yield clock
        return
    short = [*_DATES, *["minute second"] * are_videos]
    if times := [time for order in short if (time := _calendar(columns, start, order.split()))]:
        yield from times
    elif first.is_number and first.is_padded and first.width in _EPOCHS and all(v[0] in "12" for v in first.values):
        yield Time({start: f"{{{_EPOCHS[first.width]}}}"}, True)
    elif first.is_number and after in _SYMBOLS:
        yield Time({start: f"{{{_SYMBOLS[after]}}}"}, False)
    elif first.is_number and first.width <= 30 and max(map(int, first.values)) > MAX_WHOLE_NUMBER and first.varies:
        yield from (Time({start: f"{{{unit}}}"}, False) for unit in _PARTS.values())
    elif first.is_number and after == "." and _following(columns, start) == start + 2 and not are_videos:
        has_unit = any(each.values[0] in ("s", "sec") for each in columns[start + 3 : start + 4])
        is_seconds = has_unit or ((first.varies or not int(first.values[0])) and first.word not in FRAME_WORDS)
        yield from [Time({start: "{seconds}", start + 2: "{fraction}"}, False)] * is_seconds


def _is_start_and_end(columns: Sequence[Column], time: Time) -> bool:
    """A clip's `10.05.10-10.06.10` also looks like a date and a clock time."""
    rows = ["".join(row) for row in zip(*(columns[at].values for at in time.fields), strict=True)]

    def seconds(clock: str) -> int:
        return int(clock[:2]) * 3600 + int(clock[2:4]) * 60 + int(clock[4:])

    return all(len(row) == 12 and row.isdigit() and 0 < seconds(row[6:]) - seconds(row[:6]) <= 3600 for row in rows)


def _calendar(columns: Sequence[Column], start: int, order: list[str]) -> Time | None:
    """A column holds one of the fields, or several with all their digits."""
    fields, left, place = dict[int, str](), [*order], start
    while left:
        column, room, fields[place] = columns[place], columns[place].width, ""
        if _is_month(column):
            room = 2 if left[0] == "month" else 0
        elif room > 2 and not (column.is_padded and (room % 2 == 0 or room > 6)):
            return None
        short_year = order[-1] == "second" and (room in (2, 6) or (room == 12 and left[0] == "year"))
        short_year &= column.is_padded
        while left and (size := 4 if left[0] == "year" and not short_year else 2) <= max(room, 2 * (room == 1)):
            fields[place], room = fields[place] + f"{{{left.pop(0)}}}", room - size
            if room <= 0:
                break
        if not fields[place] or (room > 0 and (left or order[-1] != "second" or len(order) < 6 or room % 3)):
            return None
        fields[place] += "{fraction}" * (room > 0)
        if left:
            if (following := _following(columns, place)) is None:
                return None
            place = following
    if not _is_parted_evenly(columns, fields):
        return None
    halves = [at for at, each in enumerate(columns) if {value.lower() for value in each.values} <= {"am", "pm"}]
    fields |= {at: "{am_pm}" for at in halves[:1] if "hour" in order}
    pattern = Pattern(" ".join(fields.values()))
    rows = list(zip(*(columns[at].values for at in fields), strict=True))
    times = [named.time for row in rows if (named := pattern.read(" ".join(row))) and named.time is not None]
    if len(times) < len(rows) or ("year" in order and not all(0 < each < 3 * 10**18 for each in times)):
        return None
    return _judged(columns, Time(fields, True), place, order, times)


def _is_parted_evenly(columns: Sequence[Column], fields: Mapping[int, str]) -> bool:
    """A date's numbers have one mark between them, or none, and so have a clock's."""
    for group in (("year", "month", "day"), ("hour", "minute", "second")):
        places = [at for at, text in fields.items() if any(f"{{{field}}}" in text for field in group)]
        marks = {columns[at + 1].values[0] for at in places[:-1]}
        if sum(f"{{{field}}}" in "".join(fields.values()) for field in group) == 3 and len(places) == 2:
            return False
        if len(marks) > 1 and not any(map(str.isalpha, marks)):
            return False
    return True


def _judged(columns: Sequence[Column], time: Time, last: int, order: list[str], times: list[int]) -> Time | None:
    """Counters can look like clocks: `000058` may be either, and `100059` followed by `100100` is a clock."""
    column, has_date = columns[last], "year" in order
    if has_date and len(order) == 3:
        year = columns[next(at for at, text in time.fields.items() if "year" in text)]
        is_all = sum(each.varies for each in columns) == sum(columns[at].varies for at in time.fields)
        is_date = year.width == 4 or (year.width == 8 and order[0] == "year")
        return (
            time._replace(is_sure=columns[last - 1].values[0] != "_" or year.width == 8) if is_all and is_date else None
        )
    if order[0] == "minute":
        return time if column.width == 2 and columns[last - 1].values[0] in ".m" and len(time.fields) == 2 else None
    if order[-1] == "minute":
        return time if column.width == 2 else None
    if column.width != 6 and has_date:
        return time
    if column.width != 6:
        is_clock = all(columns[at].is_padded and columns[at].width == 2 for at in list(time.fields)[1:3])
        return time._replace(is_sure=columns[last - 1].values[0] != "_") if is_clock else None
    numbers, seconds = sorted(set(map(int, column.values))), sorted(set(past_midnight(times)))
    steps = [[later - earlier for earlier, later in pairwise(each)] for each in (numbers, seconds)]
    is_clock = len(set(steps[1])) < len(set(steps[0]))
    if has_date:
        return time._replace(is_sure=is_clock or numbers[-1] >= 10_000 or not column.varies)
    return time if is_clock and numbers[-1] >= 10_000 else None


def _with_zone(columns: Sequence[Column], time: Time) -> Time:
    """A zone follows the seconds or their fraction: `+0200`, `-05:00`, or names that change, such as CEST and CET."""
    last = max(time.fields)
    if "{year}" not in "".join(time.fields.values()):
        return time
    start = last + 1 + 2 * (_following(columns, last) == last + 2 and columns[last + 1].values[0] in ".,")
    for first, count in ((start, 4), (start, 2), (start + 1, 1), (start, 1)):
        texts = {"".join(row) for row in zip(*(each.values for each in columns[first : first + count]), strict=True)}
        names = f"|{SUMMER_ZONES}|{WINTER_ZONES}" * (len(texts) == 2)
        # After a minus, most numbers are counters.
        if 0 < len(texts) <= 2 and all(re.fullmatch(rf"(\+[01]\d|-0[3-9])[-_.:]?(00|30|45){names}", t) for t in texts):
            places = range(first, min(first + count, len(columns)))
            return time._replace(fields={**time.fields, **dict.fromkeys(places, ""), first: "{zone}"})
    return time


def _with_fraction(columns: Sequence[Column], whole: Time) -> Iterator[Time]:
    """The number after the seconds may be a part of a second, a counter or a camera."""
    last = max(place for place, field in whole.fields.items() if field not in ("{am_pm}", "{zone}", ""))
    place = _following(columns, last)
    if not whole.fields[last].endswith(("{second}", "{seconds}")) or place != last + 2 or columns[place].width > 9:
        yield whole
        return
    column, has_point = columns[place], columns[last + 1].values[0] in ".,"
    is_another_time = any(_calendar(columns, place, each.split()) for each in (f"{_DATES[0]} {_CLOCK}", _CLOCK))
    if not column.is_number or place in whole.fields or (is_another_time and not (has_point and column.width > 2)):
        yield whole
        return
    fields = ["{fraction}"]
    # ROS's seconds and nanoseconds are often printed without the zeros in front, and floats without those behind.
    unit = _PARTS.get(9 if column.width > 6 else column.width)
    if unit and not column.is_padded and not any(v[0] == "0" != v for v in column.values):
        fields = [f"{{{unit}}}", *fields[: not any(v[-1] == "0" != v for v in column.values)]]
    seconds = list(zip(*(columns[at].values for at in whole.fields), strict=True))
    rows = sorted({(second, int(value)) for second, value in zip(seconds, column.values, strict=True)})
    steps = [later[1] - earlier[1] for earlier, later in pairwise(rows)]
    in_step = sum(step == 1 for step in steps) > len(steps) / 2
    is_too_quick = bool(steps) and max(map(abs, steps)) < 10**column.width / 2000 and len(set(seconds)) == 1
    if column.varies and (in_step or is_too_quick) and not (has_point and column.width <= 3):
        yield whole
        return
    is_sure = has_point or column.width in (6, 9)
    is_sure |= column.width in _PARTS and (not column.varies or min(steps, default=0) < 0)
    if is_sure or column.varies:
        yield from (Time({**whole.fields, place: field}, whole.is_sure and is_sure) for field in fields)
    if not is_sure:
        yield whole
