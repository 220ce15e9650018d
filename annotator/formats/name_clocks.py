"""Clocks that jump during a recording: at midnight, after 12 o'clock, and when summer time starts or ends."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

SECOND = 10**9
HOUR = 3600 * SECOND
DAY = 24 * HOUR
# Most other places change their clocks when one of these does, by the local clock.
_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Asia/Jerusalem", "Africa/Cairo"),
    *("America/New_York", "America/Santiago", "Australia/Sydney", "Pacific/Auckland"),
)


def _past_the_turn(times: Sequence[int], period: int, gap: int) -> list[int]:
    """Times before a longer gap than that belong to the clock's next turn."""
    for earlier, later in pairwise(sorted(times)):
        if later - earlier > gap:
            return [time + period * (time <= earlier) for time in times]
    return list(times)


def past_midnight(times: Sequence[int]) -> list[int]:
    """Clock times without a date that lie 20 hours apart are those of one night."""
    return _past_the_turn(times, DAY, 20 * HOUR) if max(times) < DAY else list(times)


def past_the_hour(times: Sequence[int]) -> list[int]:
    """Minutes and seconds without an hour, as the shortest recording that fits them."""
    return _past_the_turn(times, HOUR, HOUR // 2)


@lru_cache(maxsize=256)
def _may_shift(hours: int, by: int) -> bool:
    """Whether a clock may be set forward (1) or back (-1) in that hour since 1970 or, without a date, of the day."""
    if not 24 <= hours < 2_400_000:
        return hours in (1, 2, 3)
    first = datetime(1970, 1, 1) + timedelta(hours=hours + 0.5)
    second = first.replace(fold=1)
    shifts = (
        first.replace(tzinfo=zone).timestamp() - second.replace(tzinfo=zone).timestamp()
        for zone in map(ZoneInfo, _ZONES)
    )
    return 3600 * by in shifts


def _without_skipped_hour(times: Sequence[int]) -> list[int]:
    for earlier, later in pairwise(sorted(times)):
        if later // HOUR - earlier // HOUR == 2 and _may_shift(earlier // HOUR + 1, 1):
            return [time - HOUR * (time >= later) for time in times]
    return list(times)


def _period(times: Sequence[int]) -> int | None:
    """After which a clock that shows these times may have started again."""
    first, last = min(times), max(times)
    if first // HOUR == last // HOUR:
        return HOUR if _may_shift(first // HOUR, -1) else None
    hours = {time % DAY // HOUR for time in times}
    if min(hours) > 0 and max(hours) == 12 and last - first < 36 * HOUR:
        return 12 * HOUR
    return DAY if last < DAY else None


def unrolled(times: Sequence[int]) -> list[int]:
    """As the shortest recording that shows these times, if its clock jumped once. Otherwise as they are."""
    if not (period := _period(times)):
        return _without_skipped_hour(times)
    places = sorted({time % period for time in times})
    _, start = max(((place - before) % period, place) for before, place in pairwise([places[-1], *places]))
    first = min(time for time in times if time % period == start)
    shifted = [first + (time - first) % period for time in times]
    days = [time // DAY for _, time in sorted(zip(shifted, times, strict=True))]
    is_shorter = max(shifted) - first < max(times) - min(times)
    fits = is_shorter and len(places) == len(set(times)) and days == sorted(days)
    return shifted if fits else _without_skipped_hour(times)


def may_be_interleaved(times: Sequence[int]) -> bool:
    """Whether these rising times come unevenly in an hour that may have been on the clock twice."""
    inside = [at for at, time in enumerate(times) if _may_shift(time // HOUR, -1)]
    around = times[max(inside[0] - 2, 0) : inside[-1] + 3] if inside[1:] else ()
    steps = [later - earlier for earlier, later in pairwise(around) if later != earlier]
    return bool(steps) and max(steps) > 1.2 * min(steps)
