"""Invented ways to name the pictures of several cameras, with the order and the times that are meant."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

CAMERAS = [
    ["cam1", "cam2", "cam10"],
    ["C0", "C1", "C2"],
    ["door", "back_yard", "hall"],
    ["left", "right", "top"],
    ["out2", "out4", "out13"],
    ["camera_01", "camera_02", "camera_03"],
    ["1", "2", "3"],
    ["s110_south1_8mm", "s110_south2_8mm", "s110_north_8mm"],
    ["Tür", "café", "北门"],
]
CLOCKS = ["%Y%m%d_%H%M%S", "%Y-%m-%d_%H-%M-%S", "%Y%m%d%H%M%S", "%Y-%m-%dT%H.%M.%S", "%d-%m-%Y %H.%M.%S", "%H-%M-%S"]
CLOCKS += ["%m-%d-%Y_%Hh%Mm%S", "%y%m%d_%H%M%S", "%d-%b-%Y_%H-%M-%S", "%Y_%m_%d_%H_%M_%S"]
STARTS = [(2024, 5, 1, 10, 0, 0), (2024, 12, 31, 23, 59, 57), (2025, 3, 1, 9, 59, 58), (2023, 2, 28, 12, 59, 55)]


@dataclass
class Scheme:
    # By folder.
    files: dict
    # Of each camera: its files in their order, with their frame numbers or seconds.
    cameras: list
    has_times: bool


def _counter(rng):
    word, width = rng.choice(["", "", "frame_", "img", "f", "shot-"]), rng.choice([0, 4, 6, 8])
    first, step = rng.choice([0, 1, 7, 95, 998, 12345]), rng.choice([1, 1, 5, 30])
    return lambda index, _: (f"{word}{first + index * step:0{width}d}", first + index * step)


def _time(rng):
    start = datetime(*rng.choice(STARTS), tzinfo=UTC) + timedelta(microseconds=rng.choice([0, 600_000, 43_000]))
    clock, mark = rng.choice([*CLOCKS, *["epoch"] * 6]), rng.choice("._-")
    part = rng.choice(["", "ms", "us", "ns", "ns unpadded", "float", "joined ms", "joined us"])
    is_joined = part.startswith("joined") and clock in ("epoch", "%Y%m%d%H%M%S")
    period = rng.choice([1, 2, 30]) * 1000 if not part else rng.choice([40, 100, 200, 500, 1100])

    def name(index, camera):
        moment = start + timedelta(milliseconds=index * period + camera * 7 * bool(part))
        whole, us = str(int(moment.timestamp())) if clock == "epoch" else moment.strftime(clock), moment.microsecond
        digits = {"ms": f"{us // 1000:03d}", "us": f"{us:06d}", "ns": f"{us:06d}000", "ns unpadded": str(us * 1000)}
        digits |= {"float": f"{us:06d}".rstrip("0") or "0", "": ""}
        between = "" if is_joined or not part else "." if part == "float" else mark
        return whole + between + digits[part.removeprefix("joined ")], index * period / 1000

    return name


def invented(seed):
    rng = random.Random(seed)
    has_times, is_shared = rng.random() < 0.6, rng.random() < 0.6
    place, cameras = (_time if has_times else _counter)(rng), rng.choice(CAMERAS)[: rng.choice([2, 3])]
    prefix, mark = rng.choice(["", "", "site_", "run3-", "2021_final_"]), rng.choice(["_", "-", "__", " "])
    layout = rng.choice(["{camera}{mark}{place}", "{place}{mark}{camera}", *["{place}"] * 2 * (not is_shared)])
    suffix = rng.choice(["", "", "", "_rgb", "_1920x1080", "_jpg.rf.{long}", "_{short}", "-{long}"])
    prefix = "{short}_" if rng.random() < 0.1 else prefix
    count, scheme = rng.choice([3, 5, 12, 30]), Scheme({}, [], has_times)
    indexes = [index for index in range(count) if count < 10 or rng.random() < 0.9]
    for number, camera in enumerate(cameras):
        files = []
        for index in indexes:
            text, value = place(index, number)
            long = f"{rng.getrandbits(128):032x}"
            name = (prefix + layout + suffix).format(camera=camera, mark=mark, place=text, long=long, short=long[:8])
            files.append((f"{name}.jpg", value))
        scheme.cameras.append(files)
        scheme.files.setdefault("images" if is_shared else camera, []).extend(name for name, _ in files)
    return scheme
